package factor

import (
	"context"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// MaxRank is the largest rank that the solver takes.
const MaxRank = 32

// LearningOption is the setting that has a model follow students over time.
const LearningOption = "learning"

// PredatesLearning reports whether these are the resolved settings of a model that has factors of its own, and was
// trained before there was a [LearningOption].
func PredatesLearning(settings sdk.Options) bool {
	return settings["rank"] != "" && settings["offsets"] != "" && settings[LearningOption] == ""
}

// Estimator is the factors with their concept offsets and nothing else. At rank 1 it is two-parameter IRT with offsets.
type Estimator struct{}

// Describe implements [sdk.Estimator].
func (Estimator) Describe() sdk.Description {
	return sdk.Description{
		Name:    "factors",
		Summary: "A low-rank model of the responses, with each student's own offset on each concept.",
		Options: []sdk.Option{
			{Name: "rank", Kind: sdk.KindInt, Default: "12", Min: 1, Max: MaxRank, Help: "factors per student"},
			{
				Name: "offsets", Kind: sdk.KindBool, Default: "true",
				Help: "give each student an offset on each concept, from their own answers on it",
			},
			{
				Name: LearningOption, Kind: sdk.KindBool, Default: "true",
				Help: "follow each student through the order of their answers; false takes them all as one sitting",
			},
			{
				Name: "text_components", Kind: sdk.KindInt, Default: "64", Max: 8192,
				Help: "principal components of the text embeddings; 0 reads no text",
			},
		},
		Capabilities: sdk.Capabilities{
			PartialCredit: true, NewStudents: true, NewExercises: true, NewConcepts: true,
			ReadsOrder: true, EveryStep: true,
		},
		StateVersion: 1,
	}
}

// Fit implements [sdk.Estimator].
func (e Estimator) Fit(ctx context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	fit, _, err := e.FitHolding(ctx, request, Holdout{})
	return fit, err
}

// FitHolding fits without the held responses, predicts them, and then takes them in.
func (Estimator) FitHolding(ctx context.Context, request *sdk.FitRequest, holdout Holdout) (*sdk.Fit, HeldOut, error) {
	session, err := Begin(ctx, request, holdout.Held)
	if err != nil {
		return nil, HeldOut{}, err
	}
	session.FitTrace(session.Trace.Spread)
	var predicted []float32
	if session.Held.Len() > 0 {
		if predicted, err = holdout.Predict(ctx, NewScorer(session.Model), &request.Cohort); err != nil {
			return nil, HeldOut{}, err
		}
	}
	fit := &sdk.Fit{State: sdk.State{Arrays: map[string]kernel.Matrix{}}}
	session.Complete().Store(fit.State.Arrays)
	return fit, HeldOut{Model: predicted, Factors: predicted}, nil
}

// Load implements [sdk.Estimator]. The scorer is a [*Scorer].
func (Estimator) Load(_ context.Context, stored *sdk.EstimatorModel) (sdk.Scorer, error) {
	model, err := Load(stored)
	if err != nil {
		return nil, err
	}
	return &Scorer{model}, nil
}

// Scorer scores with the factors alone.
type Scorer struct{ model *Model }

// NewScorer returns the scorer of a model.
func NewScorer(model *Model) *Scorer { return &Scorer{model} }

// Factors returns the model behind the scorer.
func (s *Scorer) Factors() *Model { return s.model }

// Extend returns a scorer that knows the newcomers in added; see [Model.Extend].
func (s *Scorer) Extend(_ context.Context, added *sdk.Bank, cohort *sdk.Cohort) (sdk.Scorer, error) {
	return &Scorer{s.model.Extend(added, cohort)}, nil
}

// Score implements [sdk.Scorer].
func (s *Scorer) Score(ctx context.Context, query *sdk.Query) (*sdk.Scores, error) {
	extended := &Scorer{s.model.Extend(&query.Added, &query.Cohort)}
	scores := extended.model.FoldIn(&query.Cohort).Scores(query, nil)
	if !query.EveryStep {
		return scores, nil
	}
	scorePairs := func(query *sdk.Query, cohort *Cohort) ([]float32, error) {
		return cohort.pairProbabilities(query, nil), ctx.Err()
	}
	var err error
	scores.Responses, err = extended.model.PredictSteps(&query.Cohort, false, scorePairs)
	return scores, err
}

// ScoreCohort is Score for a query that brings no newcomers, and whose cohort the factors have folded in.
func (s *Scorer) ScoreCohort(_ context.Context, query *sdk.Query, cohort *Cohort) (*sdk.Scores, error) {
	return cohort.Scores(query, nil), nil
}
