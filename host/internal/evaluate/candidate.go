package evaluate

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// candidate is a model or a baseline.
type candidate struct {
	name     string
	baseline bool
	can      sdk.Capabilities
	fit      fitter
	// passMark cuts the test answers that it is judged by.
	passMark model.PassMark
}

type (
	// A fitter trains, and returns the way to ask what it has trained.
	fitter func(ctx context.Context, observed *dataset.Dataset, seed uint64) (asker, error)
	asker  func(ctx context.Context, q question) (answer, error)
)

// question asks for predictions of pairs, and diagnoses of students on concepts, from the answers in known.
type question struct {
	known *dataset.Dataset
	pairs sdk.Pairs
	// times is nil, or has when each pair is answered.
	times              []int64
	students, concepts []int32
	// everyStep asks instead for a prediction of each of known's responses, from the student's earlier steps.
	everyStep bool
}

// newMatrix returns zeros for each of the question's students and concepts.
func (q question) newMatrix() tensor.Matrix { return tensor.New(len(q.students), len(q.concepts)) }

// answer has a prediction for each of a question's pairs, and matrices of its students x its concepts.
type answer struct {
	predicted         []float32
	mastery, expected tensor.Matrix
}

// lacks says why the candidate cannot take a scenario, and returns nil if it may.
func (c candidate) lacks(needs sdk.Capabilities) *message.Message {
	switch {
	case needs.NewStudents && !c.can.NewStudents:
		return new(message.New("takes_no_new_students", "the model takes no new students"))
	case needs.NewConcepts && !c.can.NewConcepts:
		return new(message.New("takes_no_new_concepts", "the model takes no new concepts"))
	case needs.NewExercises && !c.can.NewExercises:
		return new(message.New("takes_no_new_exercises", "the model takes no new exercises"))
	default:
		return nil
	}
}

// withBaselines returns the models, and after them the baselines that suit the scenario.
func withBaselines(rt model.Runtime, models []candidate, scenario metrics.Scenario) []candidate {
	factors, all := factor.Estimator{}.Describe(), slices.Clone(models)
	add := func(name string, fit fitter) {
		all = append(all, candidate{name: name, baseline: true, can: factors.Capabilities, fit: fit})
	}
	add(metrics.FactorsName, trained(rt, Variant{Model: factors.Name}))
	if scenario == metrics.Next {
		return append(all, stepBaselines()...)
	}
	add(metrics.IRTName, trained(rt, Variant{Model: factors.Name, Settings: train.IRTSettings()}))
	add(metrics.TrivialName, trivial(func(t metrics.Trivial) metrics.Trivial { return t }))
	add(metrics.ExerciseMeanName, trivial(metrics.Trivial.ExerciseMean))
	if scenario.Needs() != (sdk.Capabilities{}) {
		add("nearest stand-in", standIn(copyNearest))
		add("mean stand-in", standIn(keepMean))
	}
	return all
}

// trained is the path of the commands train, predict and diagnose.
func trained(rt model.Runtime, variant Variant) fitter {
	return func(ctx context.Context, observed *dataset.Dataset, seed uint64) (asker, error) {
		spec := train.Spec{Model: variant.Model, Seed: seed, Settings: variant.Settings, Unchecked: true}
		m, err := train.Run(ctx, rt, observed, spec)
		if err != nil {
			return nil, err
		}
		snapshot, err := m.Open(ctx, rt)
		return func(ctx context.Context, q question) (answer, error) { return askModel(ctx, snapshot, q) }, err
	}
}

func askModel(ctx context.Context, snapshot *model.Snapshot, q question) (answer, error) {
	data := q.known
	a := answer{mastery: q.newMatrix(), expected: q.newMatrix()}
	snapshot, err := snapshot.Extend(ctx, data)
	if err != nil {
		return a, err
	}
	if q.everyStep {
		a.predicted, err = snapshot.PredictSteps(ctx, data)
		return a, err
	}
	pairs := make([]model.Pair, q.pairs.Len())
	for i, student := range q.pairs.Student {
		pairs[i] = model.Pair{Student: data.Students[student].ID, Exercise: data.Exercises[q.pairs.Exercise[i]].ID}
		if q.times != nil {
			pairs[i].Time = q.times[i]
		}
	}
	if a.predicted, err = snapshot.Predict(ctx, data, pairs); err != nil || a.mastery.Empty() {
		return a, err
	}
	var filter model.Filter
	for _, student := range q.students {
		filter.Students = append(filter.Students, data.Students[student].ID)
	}
	for _, concept := range q.concepts {
		filter.Concepts = append(filter.Concepts, data.Concepts[concept].ID)
	}
	var done int
	return a, snapshot.Diagnose(ctx, data, filter, func(d *model.Diagnoses) error {
		a.mastery.RowRange(done, done+len(d.Students)).CopyFrom(d.Mastery)
		a.expected.RowRange(done, done+len(d.Students)).CopyFrom(d.Expected)
		done += len(d.Students)
		return nil
	})
}

// trivial has nothing to train: it is computed from all the known answers, and then changed by vary.
func trivial(vary func(metrics.Trivial) metrics.Trivial) fitter {
	ask := func(_ context.Context, q question) (answer, error) { return askTrivial(q, vary(fitTrivial(q))), nil }
	return func(context.Context, *dataset.Dataset, uint64) (asker, error) { return ask, nil }
}

func fitTrivial(q question) metrics.Trivial {
	counted, _ := q.known.Counted(dataset.Spaced)
	return metrics.FitTrivial(counted, len(q.known.Students), len(q.known.Exercises))
}

func askTrivial(q question, t metrics.Trivial) answer {
	means := q.conceptMeans(tensor.Wrap(len(t.Means), 1, t.Means))
	expected := q.newMatrix()
	for i, student := range q.students {
		for j := range q.concepts {
			expected.Row(i)[j] = t.Expect(student, means.At(j, 0))
		}
	}
	return answer{t.Predict(q.pairs), expected, expected}
}

// conceptMeans returns, for each of the question's concepts, the mean of its exercises' rows.
func (q question) conceptMeans(exercises tensor.Matrix) tensor.Matrix {
	exercisesOf, _ := metrics.Tags(q.known).Transpose(len(q.known.Concepts))
	means := tensor.New(len(q.concepts), exercises.Cols)
	for i, concept := range q.concepts {
		average(means.Row(i), exercises, exercisesOf.Row(int(concept)))
	}
	return means
}
