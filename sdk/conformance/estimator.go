package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// otherStudents is the size of the second school.
const otherStudents = 4 * students

type estimator struct {
	sdk.Estimator
	options sdk.Options

	request sdk.FitRequest
	state   sdk.State
	scorer  sdk.Scorer
}

func (s *estimator) checks() []check {
	checks := []check{
		{name: "refit", run: s.refit},
		{name: "independence", run: s.independence},
		{name: "capabilities", run: s.capabilities},
	}
	can := s.Describe().Capabilities
	if can.KeepsNewcomers {
		checks = append(checks, check{name: "kept newcomers", run: s.keptNewcomers})
	}
	if can.ReadsOrder {
		checks = append(checks, check{name: "sittings", run: s.sittings}, check{name: "extremes", run: s.extremes})
	}
	if can.EveryStep {
		checks = append(checks, check{name: "reading ahead", run: s.readingAhead})
	}
	return checks
}

func (s *estimator) cohort(size int, seed uint64) sdk.Cohort {
	return newCohort(size, exercises, seed, s.Describe().Capabilities)
}

// addText gives text features to a model that asks for them.
func (s *estimator) addText(bank *sdk.Bank) {
	if width := min(s.options.Int("text_components"), usualWidth); width > 0 {
		random := newRandom(0)
		bank.ExerciseText = nn.Normal(random, bank.Tags.Len(), width, 1)
		bank.ConceptText = nn.Normal(random, len(bank.Concepts), width, 1)
	}
}

func (s *estimator) prepare(ctx context.Context) (err error) {
	bank := newBank(s.Describe().Limits)
	s.request = sdk.FitRequest{Options: s.options, Bank: bank, Cohort: s.cohort(students, 1), Seed: 1, Threads: 1}
	s.addText(&s.request.Bank)
	if s.state, s.scorer, err = s.fit(ctx, s.request); err != nil {
		return err
	}
	one := &sdk.Query{Cohort: s.student(0), Pairs: cells(1, []int32{exercises - 1})}
	if _, err := s.scorer.Score(ctx, one); err != nil {
		return during("scoring one pair", err)
	}
	if _, err := s.scorer.Score(ctx, everything(s.student(students-1), &s.request.Bank, sdk.Bank{})); err != nil {
		return during("scoring a student with no answers", err)
	}
	_, err = s.scorer.(sdk.Explainer).Explain(ctx, exercises-1, one)
	return during("explaining an exercise", optional(err))
}

func (s *estimator) fit(ctx context.Context, request sdk.FitRequest) (sdk.State, sdk.Scorer, error) {
	fit, err := s.Fit(ctx, &request)
	if err != nil {
		return sdk.State{}, nil, during("fitting", err)
	}
	scorer, err := s.Load(ctx, &sdk.EstimatorModel{Options: s.options, Bank: request.Bank, State: fit.State})
	return fit.State, scorer, during("loading", err)
}

func (s *estimator) student(i int) sdk.Cohort {
	alone := sdk.Cohort{Students: 1, Responses: s.request.Responses.OfStudents([]int32{int32(i)})}
	if keys := s.request.StudentKeys; keys != nil {
		alone.StudentKeys = keys[i : i+1]
	}
	return alone
}

// everything asks about all of a cohort, on every exercise and concept. Its pairs are the cells of its grid.
func everything(cohort sdk.Cohort, known *sdk.Bank, added sdk.Bank) *sdk.Query {
	bank := known.Extend(&added)
	query := &sdk.Query{Cohort: cohort, Added: added}
	query.Grid = backwards(bank.Tags.Len())
	query.Concepts = backwards(len(bank.Concepts))
	query.Pairs = cells(cohort.Students, query.Grid)
	for _, concept := range query.Concepts {
		var sample []int32
		for position, exercise := range query.Grid {
			if slices.Contains(bank.Tags.Row(int(exercise)), concept) {
				sample = append(sample, int32(position))
			}
		}
		query.Samples.Append(sample...)
	}
	return query
}

func (s *estimator) scoreAll(ctx context.Context, scorer sdk.Scorer, cohort sdk.Cohort) (*sdk.Scores, error) {
	scores, err := scorer.Score(ctx, everything(cohort, &s.request.Bank, sdk.Bank{}))
	return scores, during("scoring", err)
}

func (s *estimator) observe(ctx context.Context) (figures, error) {
	scores, err := s.scoreAll(ctx, s.scorer, s.request.Cohort)
	if err != nil {
		return nil, err
	}
	return figuresOf(scores), nil
}

func figuresOf(scores *sdk.Scores) figures {
	return figures{
		"a probability": slices.Concat(scores.Pairs, scores.Grid.Data), "a mastery": scores.Mastery.Data,
		"an interval": slices.Concat(scores.Low.Data, scores.High.Data),
	}
}

// doOtherWork also finds a row per student in the state of a model that does not declare one.
func (s *estimator) doOtherWork(ctx context.Context) error {
	request := s.request
	request.Cohort, request.Seed = s.cohort(otherStudents, 2), 2
	state, scorer, err := s.fit(ctx, request)
	if err != nil {
		return err
	}
	for name, array := range state.Arrays {
		firstSize := len(s.state.Arrays[name].Data)
		growsWithStudents := firstSize > 0 && len(array.Data)*students == firstSize*otherStudents
		if growsWithStudents && !s.Describe().Capabilities.HoldsStudents {
			return fmt.Errorf("array %s grows with the number of students; "+
				"drop it, or declare that the model holds students", name)
		}
	}
	_, err = s.scoreAll(ctx, scorer, request.Cohort)
	return err
}

func (s *estimator) makeLongCall(ctx context.Context) error {
	const many = 20_000
	request := s.request
	request.Cohort = s.cohort(many, 3)
	_, err := s.Fit(ctx, &request)
	return err
}

func (s *estimator) refit(ctx context.Context) error {
	request := s.request
	request.Threads = 2
	fit, err := s.Fit(ctx, &request)
	if err != nil {
		return err
	}
	arrays := func(state sdk.State) figures {
		all := figures{}
		for name, array := range state.Arrays {
			all["array "+name] = array.Data
		}
		return all
	}
	err = arrays(s.state).compare(arrays(fit.State), exact)
	if !slices.Equal(s.state.JSON, fit.State.JSON) {
		err = errors.New("the state's JSON changed")
	}
	return advise(during("fitted again with the same seed, on two threads", err),
		"seed every generator from the request, store no clock, and add up in an order that threads cannot change")
}

func (s *estimator) independence(ctx context.Context) error {
	const student = students / 2
	together, togetherErr := s.scoreAll(ctx, s.scorer, s.request.Cohort)
	alone, err := s.scoreAll(ctx, s.scorer, s.student(student))
	if err := cmp.Or(togetherErr, err); err != nil {
		return err
	}
	of := func(scores *sdk.Scores, i int) figures {
		return figures{
			"a probability": slices.Concat(row(scores.Grid, i), scores.Pairs[i*exercises:(i+1)*exercises]),
			"a mastery":     row(scores.Mastery, i),
			"an interval":   slices.Concat(row(scores.Low, i), row(scores.High, i)),
		}
	}
	err = during("asked alone", of(together, student).compare(of(alone, 0), rounding))
	// With an order, the next answer need not be the lasting level.
	if !s.Describe().Capabilities.ReadsOrder {
		asPairs := compareValues("a probability", together.Grid.Data, together.Pairs)
		err = cmp.Or(during("asked as pairs and not as a grid", asPairs), err)
	}
	return advise(err,
		"compute each student from their own answers or key, never from their position or the others in the query")
}

func (s *estimator) capabilities(ctx context.Context) error {
	model := s.Describe()
	if model.Capabilities.PartialCredit {
		if err := during("with partial credit", s.tryPartialCredit(ctx)); err != nil && !s.blamesOption(err) {
			return advise(err, "take any score from 0 to 1, or do not declare partial credit")
		}
	}
	if model.Capabilities.NewStudents {
		if _, err := s.scoreAll(ctx, s.scorer, s.cohort(otherStudents, 4)); err != nil {
			const remedy = "compute students from the answers in the query, or do not declare new students"
			return advise(during("with new students", err), remedy)
		}
	}
	return checkNewcomers(ctx, model, &s.request.Bank, func(ctx context.Context, added sdk.Bank) error {
		s.addText(&added)
		// Once with answers to the newcomer, and once without.
		withAnswers := newCohort(students, exercises+1, 1, model.Capabilities)
		_, answered := s.scorer.Score(ctx, everything(withAnswers, &s.request.Bank, added))
		_, unanswered := s.scorer.Score(ctx, everything(s.request.Cohort, &s.request.Bank, added))
		return cmp.Or(answered, unanswered)
	})
}

func (s *estimator) tryPartialCredit(ctx context.Context) error {
	request := s.request
	request.Responses.Score = withPartialCredit(request.Responses.Score)
	_, scorer, err := s.fit(ctx, request)
	if err != nil {
		return err
	}
	_, err = s.scoreAll(ctx, scorer, request.Cohort)
	return err
}

// blamesOption reports whether err asks the user to set one of the model's options, such as a pass mark.
func (s *estimator) blamesOption(err error) bool {
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return false
	}
	_, isOption := s.options[refusal.Field]
	return isOption
}
