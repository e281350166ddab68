package main

import (
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
	"cogdiag/sdk/interval"
	"cogdiag/sdk/tensor"
)

// scorer is a fitted model, ready for questions.
type scorer struct {
	estimator estimator
	options   sdk.Options
	bank      *sdk.Bank
	fitted    fitted
	*likelihood
	// masteryShares has, for each concept, the share of each class that has it.
	masteryShares [][]float32
	// tags has each exercise's concepts, and effects its chances as terms.
	tags    []profile
	effects []float64
	// bySample holds the [classScores] made so far.
	bySample sync.Map
}

func (e estimator) Load(_ context.Context, model *sdk.EstimatorModel) (sdk.Scorer, error) {
	l, err := e.newLattice(&model.Bank, model.Options)
	if err != nil {
		return nil, err
	}
	f, err := e.readState(model.State, l)
	if err != nil {
		return nil, err
	}
	return e.newScorer(model.Options, &model.Bank, l, f), nil
}

func (e estimator) newScorer(options sdk.Options, bank *sdk.Bank, l *lattice, f fitted) *scorer {
	p := f.parameters(l)
	s := &scorer{estimator: e, options: options, bank: bank, fitted: f, likelihood: newLikelihood(l, p)}
	for exercise := range l.exercises() {
		s.tags = append(s.tags, profileOf(bank.Tags.Row(exercise)...))
		s.effects = append(s.effects, asTerms(ofExercise(l, exercise, f.chances))...)
	}
	for concept := range l.concepts {
		masteryShares := make([]float32, l.classes())
		for i, class := range l.classOf {
			if profile(i).Has(concept) {
				masteryShares[class] += float32(f.profiles[i] / p.shares[class])
			}
		}
		s.masteryShares = append(s.masteryShares, masteryShares)
	}
	return s
}

// withNewcomers returns the query's patterns, and a scorer that knows any newcomers which the query brings.
func (s *scorer) withNewcomers(ctx context.Context, query *sdk.Query) (*scorer, tensor.Lists, error) {
	bank := s.bank.Extend(&query.Added)
	students, err := mark(&query.Cohort, bank, s.options)
	if err != nil || query.Added.Empty() {
		return s, students, err
	}
	l, f, err := s.fitNewcomers(ctx, bank, students)
	if err != nil {
		return nil, students, err
	}
	return s.estimator.newScorer(s.options, bank, l, f), students, nil
}

// Extend implements [sdk.Extender]. The state has the layout of any other, so Load needs to know nothing of newcomers.
func (s *scorer) Extend(ctx context.Context, added *sdk.Bank, cohort *sdk.Cohort) (*sdk.State, error) {
	bank := s.bank.Extend(added)
	students, err := mark(cohort, bank, s.options)
	if err != nil {
		return nil, err
	}
	_, f, err := s.fitNewcomers(ctx, bank, students)
	if err != nil {
		return nil, err
	}
	return new(s.estimator.state(f)), nil
}

// fitNewcomers fits the chances of each exercise of bank that s lacks, with all that training found held fixed.
func (s *scorer) fitNewcomers(ctx context.Context, bank *sdk.Bank, students tensor.Lists) (*lattice, fitted, error) {
	l, err := s.estimator.newLattice(bank, s.options)
	if err != nil {
		return nil, fitted{}, err
	}
	given, err := s.estimator.readKnown(s.options[parametersOption], bank, l)
	if err != nil {
		return nil, fitted{}, err
	}
	known := s.exercises()
	var respondents tensor.Lists
	for student := range students.Len() {
		// A pattern is sorted by exercise, so an answer to a newcomer comes last.
		if pattern := students.Row(student); len(pattern) > 0 && int(pattern[len(pattern)-1]) >= wrong(known) {
			respondents.Append(pattern...)
		}
	}
	profiles := withConcepts(s.fitted.profiles, l.concepts)
	e := newEM(l, merge(respondents))
	e.priors = e.pooledPriors(s.fitted.discrimination(s.lattice))
	e.holdsShares = true
	start := parameters{e.start().chances, l.gather(profiles)}
	e.hold(start, given.chances)
	e.hold(start, s.chancesByExercise())
	until := stopping{s.options.Float(toleranceOption), s.options.Int(maxIterationsOption)}
	mode, err := e.solve(ctx, start, until, func(int) {})
	if err != nil {
		return nil, fitted{}, err
	}
	answers := slices.Concat(s.fitted.answers, e.answersBehind(mode.counts)[s.groups():])
	return l, fitted{mode.from.chances, answers, profiles}, nil
}

func (s *scorer) chancesByExercise() map[int][]float64 {
	chances := make(map[int][]float64, s.exercises())
	for exercise := range s.exercises() {
		chances[exercise] = ofExercise(s.lattice, exercise, s.fitted.chances)
	}
	return chances
}

// withOwnPrior returns a scorer whose shares of the profiles are estimated from some students, with the chances held.
func (s *scorer) withOwnPrior(ctx context.Context, students tensor.Lists) (*scorer, error) {
	// The trained shares count for a part of one student. That settles only what the answers leave open.
	const trainedStudents = 0.1
	e := newEM(s.lattice, merge(students))
	start := s.fitted.parameters(s.lattice)
	e.hold(start, s.chancesByExercise())
	floats.AddScaled(e.priors.classes, trainedStudents, start.shares)
	mode, err := e.solve(ctx, start, stopping{tolerance: 1e-4, steps: 200}, func(int) {})
	if err != nil {
		return nil, err
	}
	own := s.fitted
	own.profiles = s.spread(mode.to.shares, s.fitted.profiles)
	return s.estimator.newScorer(s.options, s.bank, s.lattice, own), nil
}

func (s *scorer) Score(ctx context.Context, query *sdk.Query) (*sdk.Scores, error) {
	s, students, err := s.withNewcomers(ctx, query)
	if err == nil && query.OwnPrior {
		s, err = s.withOwnPrior(ctx, students)
	}
	if err != nil {
		return nil, err
	}
	scores := query.NewScores()
	pairs := query.PairsByStudent()
	asked := s.scoresByClass(query)
	err = s.visit(ctx, s.byTerm(students), query.Students, func(_ int, b *block) {
		// Masteries and variances read the classes' rows, which sumRules then uses up.
		variances := make([][blockSize]float32, len(asked))
		for column, concept := range query.Concepts {
			variances[column] = asked[column].variances(b)
			mastery := s.mastery(b, concept)
			for pattern := range b.size {
				scores.Mastery.Row(b.first + pattern)[column] = min(mastery[pattern], 1)
			}
		}
		s.sumRules(b)
		s.fillChances(scores, query, pairs, b)
		if len(asked) > 0 {
			s.fillIntervals(scores, query, students, asked, variances, b)
		}
	})
	return scores, err
}

// fillChances sets the grid and the pairs of a block's students. The block must have its rules summed.
func (s *scorer) fillChances(scores *sdk.Scores, query *sdk.Query, pairsByStudent tensor.Lists, b *block) {
	for pattern := range b.size {
		student := b.first + pattern
		for column, exercise := range query.Grid {
			scores.Grid.Row(student)[column] = s.chance(b, pattern, exercise)
		}
		for _, pair := range pairsByStudent.Row(student) {
			scores.Pairs[pair] = s.chance(b, pattern, query.Pairs.Exercise[pair])
		}
	}
}

// fillIntervals sets the intervals of a block's students, whose rows of the grid must be filled.
func (s *scorer) fillIntervals(
	scores *sdk.Scores, query *sdk.Query, students tensor.Lists, asked []classScores, variances [][blockSize]float32,
	b *block,
) {
	expected := query.ExpectedScores(scores.Grid.RowRange(b.first, b.first+b.size))
	misfits := make([]interval.Misfit, len(asked))
	for pattern := range b.size {
		student := b.first + pattern
		s.measureMisfits(misfits, asked, b, pattern, students.Row(student))
		low, high := scores.Low.Row(student), scores.High.Row(student)
		for column, misfit := range misfits {
			mean, variance := expected.At(pattern, column), variances[column][pattern]
			low[column], high[column] = misfit.Around(mean, variance, classAnswers)
		}
	}
}

// chance returns a pattern's probability of a right answer. The block must have its rules summed.
func (s *scorer) chance(b *block, pattern int, exercise int32) float32 {
	effects := s.effects[s.firstGroup(int(exercise)):]
	sum := effects[0]
	for i, rule := range s.rulesOf(int(exercise)) {
		sum += effects[i+1] * float64(b.byRule[int(rule)*b.size+pattern])
	}
	return probability(sum)
}

// mastery returns each pattern's probability of having a concept.
func (s *scorer) mastery(b *block, concept int32) (mastery [blockSize]float32) {
	for class, share := range s.masteryShares[concept] {
		if share > 0 {
			tensor.AddScaled(mastery[:b.size], share, b.class(class))
		}
	}
	return mastery
}

func probability(value float64) float32 { return float32(min(max(value, 0), 1)) }
