package fusion

import (
	"context"
	"slices"
	"sync"

	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// Scorer is a trained model, ready for students. It is safe for concurrent use.
type Scorer struct {
	model
	head sdk.InteractionScorer
	// added is the newcomers that the scorer has taken in, and that the plugin's loaded model lacks.
	added *sdk.Bank
}

var scoringTapes = sync.Pool{New: func() any { return nn.NewTape() }}

func borrowTape() *nn.Tape {
	t := scoringTapes.Get().(*nn.Tape)
	t.Reset(nn.Scoring, 0)
	return t
}

// Factors returns the factors behind the scorer.
func (s *Scorer) Factors() *factor.Model { return s.factors }

// Extend returns a scorer that knows the newcomers in added, computed from their text, their tags and the cohort's
// answers. The known exercises and concepts stay as they are.
func (s *Scorer) Extend(_ context.Context, added *sdk.Bank, cohort *sdk.Cohort) (sdk.Scorer, error) {
	return s.extend(added, cohort), nil
}

func (s *Scorer) extend(added *sdk.Bank, cohort *sdk.Cohort) *Scorer {
	if added.Empty() {
		return s
	}
	extended := *s
	extended.factors = s.factors.Extend(added, cohort)
	extended.added = s.added.Extend(new(withoutText(added)))

	newcomers := s.studentsOnly()
	newcomers.studentColumns = s.columns(cohort)
	g := newGraph(s.architecture, extended.factors.FoldInAsTrained(cohort), newcomers)
	t := borrowTape()
	defer scoringTapes.Put(t)
	extended.frozen = s.forward(t, g, s.frozen).freeze(s.frozen)
	return &extended
}

// studentsOnly is the scope that computes no exercise or concept.
func (s *Scorer) studentsOnly() scope {
	bank := s.factors.Bank()
	return scope{firstExercise: bank.Tags.Len(), firstConcept: len(bank.Concepts)}
}

// columns finds the cohort's students among those that the model holds.
func (s *Scorer) columns(cohort *sdk.Cohort) []int32 {
	held := make(map[string]int32, len(s.students))
	for column, key := range s.students {
		held[key] = int32(column)
	}
	columns := slices.Repeat([]int32{-1}, cohort.Students)
	for student, key := range cohort.StudentKeys {
		if column, ok := held[key]; ok {
			columns[student] = column
		}
	}
	return columns
}

// Score implements [sdk.Scorer].
func (s *Scorer) Score(ctx context.Context, query *sdk.Query) (*sdk.Scores, error) {
	s = s.extend(&query.Added, &query.Cohort)
	scores, err := s.ScoreCohort(ctx, query, s.factors.FoldIn(&query.Cohort))
	if err == nil && query.EveryStep {
		scores.Responses, err = s.predictSteps(ctx, &query.Cohort)
	}
	return scores, err
}

func (s *Scorer) predictSteps(ctx context.Context, students *sdk.Cohort) ([]float32, error) {
	scorePairs := func(query *sdk.Query, cohort *factor.Cohort) ([]float32, error) {
		scores, err := s.ScoreCohort(ctx, query, cohort)
		if err != nil {
			return nil, err
		}
		return scores.Pairs, nil
	}
	return s.factors.PredictSteps(students, s.readsAnswers(), scorePairs)
}

// ScoreCohort is Score for a query that brings no newcomers, and whose cohort the factors have folded in.
func (s *Scorer) ScoreCohort(ctx context.Context, query *sdk.Query, cohort *factor.Cohort) (*sdk.Scores, error) {
	t := borrowTape()
	defer scoringTapes.Put(t)
	question := s.question(t, cohort)
	question.Pairs, question.Grid, question.Concepts = query.Pairs, query.Grid, query.Concepts
	logits, err := s.head.Score(ctx, question)
	if err != nil {
		return nil, err
	}
	return cohort.Scores(query, &factor.NetworkScores{
		Logits: *logits, Weights: s.networkWeights(cohort), Share: s.networkShare, PairShare: s.nextShare,
	}), nil
}

// question puts the cohort to the plugin. Its vectors last as long as the tape's pass.
func (s *Scorer) question(t *nn.Tape, cohort *factor.Cohort) *sdk.InteractionQuery {
	bank := s.factors.Bank()
	vectors := s.frozen.vectors(bank.Tags.Len()-s.added.Tags.Len(), len(bank.Concepts)-len(s.added.Concepts))
	vectors.Students = s.forward(t, newGraph(s.architecture, cohort, s.studentsOnly()), s.frozen).vectors().Students
	return &sdk.InteractionQuery{Vectors: vectors, Added: *s.added}
}

// networkWeights trusts the network less for a short history, since it has seen few of those.
func (s *Scorer) networkWeights(cohort *factor.Cohort) []float32 {
	weights := slices.Repeat([]float32{s.networkShare}, cohort.Students().Rows)
	if s.blend > 0 {
		for student, answers := range cohort.AttemptCounts() {
			weights[student] *= float32(answers) / (float32(answers) + s.blend)
		}
	}
	return weights
}

// Explain implements [sdk.Explainer], if the interaction can.
func (s *Scorer) Explain(ctx context.Context, exercise int, query *sdk.Query) (*sdk.Report, error) {
	explainer, ok := s.head.(sdk.InteractionExplainer)
	if !ok {
		return nil, message.Unsupported("interaction_cannot_explain", "this model cannot explain an exercise")
	}
	s = s.extend(&query.Added, &query.Cohort)
	t, cohort := borrowTape(), s.factors.FoldIn(&query.Cohort)
	defer scoringTapes.Put(t)
	var shifts []float32
	if query.Students > 0 {
		shifts = cohort.TagOffsets(0, exercise)
	}
	return explainer.Explain(ctx, exercise, s.question(t, cohort), shifts)
}
