package model

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// resendingScorer serves a plugin that fits newcomers anew from each query. It holds the answers of the students
// who have answered one, and adds those students to every query. So whoever keeps a snapshot that has newcomers
// must drop it when a student is erased.
type resendingScorer struct {
	pluginScorer
	added sdk.Bank
	// held is nil if there are no newcomers.
	held *answers
}

func (r *resendingScorer) Extend(ctx context.Context, added *newcomers) (scorer, error) {
	factors, err := r.factors.Extend(ctx, added)
	if err != nil {
		return nil, err
	}
	extended := &resendingScorer{pluginScorer: r.pluginScorer, added: added.bank, held: added.answers}
	extended.factors = factors
	return extended, nil
}

func (r *resendingScorer) Score(ctx context.Context, q *query) (*sdk.Scores, error) {
	whole := r.complete(q)
	scores, err := r.loaded.Score(ctx, whole)
	if err != nil || whole.Students == q.Students {
		return scores, err
	}
	if err := checkScores(whole, scores); err != nil {
		return nil, err
	}
	for _, figures := range []*tensor.Matrix{&scores.Grid, &scores.Mastery, &scores.Low, &scores.High} {
		*figures = figures.RowRange(0, min(q.Students, figures.Rows))
	}
	scores.Responses = scores.Responses[:min(q.Responses.Len(), len(scores.Responses))]
	return scores, nil
}

func (r *resendingScorer) Explain(ctx context.Context, exercise int, q *query) (*sdk.Report, error) {
	return explainWith(ctx, r.loaded, r.name, exercise, r.complete(q))
}

func (r *resendingScorer) Overhead() int {
	if r.held == nil {
		return 0
	}
	return studentCells*len(r.held.data.Students) + r.held.counted.Len()
}

// complete returns the query with the newcomers, and with the held students after its own.
// A student who is in both is sent once, with the answers that the query has.
func (r *resendingScorer) complete(q *query) *sdk.Query {
	whole := q.Query
	if r.held == nil {
		return &whole
	}
	inQuery := make(map[string]bool, len(q.students))
	for _, student := range q.students {
		inQuery[student.ID] = true
	}
	held := r.heldDuring(q.period)
	others := slices.DeleteFunc(held.respondents(), func(h history) bool {
		return inQuery[h.ID] || !held.hasNewcomer(h)
	})
	whole.Added = r.added
	if len(others) > 0 {
		whole.Cohort = joinCohorts(q.Cohort, held.cohort(others))
	}
	return &whole
}

// heldDuring cuts the held answers as the query's were, so that it makes no difference which of the two has a student.
func (r *resendingScorer) heldDuring(period dataset.Period) *answers {
	data, err := r.held.data.During(period)
	if err != nil { // None of them has a time.
		data = r.held.data.Where(func(int) bool { return period.Contains(0) })
	}
	if data == r.held.data {
		return r.held
	}
	cut := *r.held
	cut.count(data)
	return &cut
}

// joinCohorts returns the students of first, and then those of second.
func joinCohorts(first, second sdk.Cohort) sdk.Cohort {
	a, b := first.Responses, second.Responses
	joined := sdk.Responses{
		Pairs: sdk.Pairs{
			Student:  slices.Concat(a.Student, b.Student),
			Exercise: slices.Concat(a.Exercise, b.Exercise),
		},
		Score: slices.Concat(a.Score, b.Score),
		Time:  joinOptional(a.Time, a.Len(), b.Time, b.Len()),
		Order: joinOptional(a.Order, a.Len(), b.Order, b.Len()),
	}
	for i := a.Len(); i < joined.Len(); i++ {
		joined.Student[i] += int32(first.Students)
	}
	return sdk.Cohort{
		Students:    first.Students + second.Students,
		StudentKeys: slices.Concat(first.StudentKeys, second.StudentKeys),
		Responses:   joined,
	}
}

// joinOptional joins two columns of the given lengths, in which nil stands for all zeros.
func joinOptional[T any](first []T, firstLen int, second []T, secondLen int) []T {
	if first == nil && second == nil {
		return nil
	}
	joined := make([]T, firstLen+secondLen)
	copy(joined, first)
	copy(joined[firstLen:], second)
	return joined
}
