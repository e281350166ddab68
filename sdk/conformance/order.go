package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cogdiag/sdk"
)

// steps bounds the sittings of a made-up history.
const steps = 6

var firstSitting = time.Date(2026, time.September, 7, 9, 0, 0, 0, time.UTC)

// addOrder deals each student's responses into sittings a day apart. Every fourth student has an order but no times.
func addOrder(r *sdk.Responses, seed uint64) {
	random := newRandom(^seed)
	r.Order, r.Time = make([]int32, r.Len()), make([]int64, r.Len())
	for i := range r.Len() {
		r.Order[i] = random.Int32N(steps)
		if i > 0 && r.Student[i] == r.Student[i-1] && r.Exercise[i] == r.Exercise[i-1] {
			r.Order[i] = max(r.Order[i], r.Order[i-1])
		}
		if r.Student[i]%4 != 3 {
			r.Time[i] = firstSitting.AddDate(0, 0, int(r.Order[i])).UnixMilli()
		}
	}
}

// withSteps returns the cohort with other steps.
func withSteps(cohort sdk.Cohort, step func(i int) int32) sdk.Cohort {
	order := make([]int32, cohort.Responses.Len())
	for i := range order {
		order[i] = step(i)
	}
	cohort.Responses.Order = order
	return cohort
}

// sittings checks that a model reads nothing into the step numbers, or into the order in which a sitting is listed.
//
// A sitting always comes sorted by exercise, so it cannot be shuffled. But a model that reads it as a sequence gives
// just what it gives when every exercise has a step of its own, and something else when those steps are reversed.
func (s *estimator) sittings(ctx context.Context) error {
	cohort := s.request.Cohort
	r := cohort.Responses
	var asListed, renumbered, ascending, descending figures
	for result, step := range map[*figures]func(i int) int32{
		&asListed:   func(i int) int32 { return r.Order[i] },
		&renumbered: func(i int) int32 { return 7 + r.Order[i]*r.Order[i] },
		&ascending:  func(i int) int32 { return r.Order[i]*exercises + r.Exercise[i] },
		&descending: func(i int) int32 { return r.Order[i]*exercises + exercises - 1 - r.Exercise[i] },
	} {
		scores, err := s.scoreAll(ctx, s.scorer, withSteps(cohort, step))
		if err != nil {
			return err
		}
		*result = figuresOf(scores)
	}
	if err := asListed.compare(renumbered, rounding); err != nil {
		return advise(during("with the steps numbered otherwise", err),
			"use only which steps are higher, lower or equal")
	}
	orderMatters := ascending.compare(descending, rounding) != nil
	if orderMatters && (asListed.compare(ascending, rounding) == nil || asListed.compare(descending, rounding) == nil) {
		return errors.New("it reads a sitting's exercises one after another, " +
			"so renaming them would change its figures; take in all the responses that share a step together")
	}
	return nil
}

// extremes asks about histories and times that a platform may send. The reply's own check finds what is not finite.
func (s *estimator) extremes(ctx context.Context) error {
	const tries = 2000
	lastYear := time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
	drilled := s.student(0)
	drilled.Responses = sdk.Responses{
		Pairs: sdk.Pairs{Student: make([]int32, tries), Exercise: make([]int32, tries)},
		Score: slices.Repeat([]float32{1}, tries),
	}
	dated := withSteps(drilled, func(i int) int32 { return int32(i) })
	dated.Responses.Time = slices.Repeat([]int64{1}, tries)
	dated.Responses.Time[tries-1] = lastYear
	for _, c := range []struct {
		name   string
		cohort sdk.Cohort
		asOf   int64
	}{
		{"with thousands of tries in one sitting, and no order or times", drilled, 0},
		{"with thousands of steps from 1970 to 9999", dated, 0},
		{"as of a time before every answer", s.request.Cohort, 1},
		{"as of the year 9999", s.request.Cohort, lastYear},
	} {
		query := everything(c.cohort, &s.request.Bank, sdk.Bank{})
		query.AsOf, query.EveryStep = c.asOf, s.Describe().Capabilities.EveryStep
		if _, err := s.scorer.Score(ctx, query); err != nil {
			return advise(during(c.name, err), "bound every count, and take a gap in time as no less than zero")
		}
	}
	return nil
}

// readingAhead checks each step's predictions against a query that holds the earlier steps alone.
func (s *estimator) readingAhead(ctx context.Context) error {
	cohort := s.cohort(students, 5)
	r := cohort.Responses
	whole, err := s.scorer.Score(ctx, &sdk.Query{Cohort: cohort, EveryStep: true})
	if err != nil {
		return advise(during("asked for every step", err),
			"give a probability for each response, or do not declare every step")
	}
	for step := range int32(steps) {
		var said []float32
		for i, probability := range whole.Responses {
			if r.Order[i] == step {
				said = append(said, probability)
			}
		}
		sitting := r.Where(func(i int) bool { return r.Order[i] == step })
		earlier := &sdk.Query{Cohort: cohort, Pairs: sitting.Pairs, PairTimes: sitting.Time}
		earlier.Responses = r.Where(func(i int) bool { return r.Order[i] < step })
		scores, err := s.scorer.Score(ctx, earlier)
		if err == nil {
			err = compareValues("a probability", said, scores.Pairs)
		}
		if err != nil {
			return advise(during(fmt.Sprintf("asked about step %d as pairs, from the earlier steps alone", step), err),
				"predict a whole sitting before taking in any of it, and use nothing that comes later")
		}
	}
	return nil
}
