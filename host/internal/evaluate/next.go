package evaluate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

const (
	// A model that cannot predict every step is asked about mostAsked answers, from prefixes of mostShown in all.
	mostAsked, mostShown = 10_000, 2_000_000
	// One that can is asked about spotChecks answers that way too, and must say the same within spotTolerance.
	spotChecks, spotTolerance = 20, 0.01
)

// histories is the new students of the scenario [metrics.Next].
type histories struct {
	// data has their answers to the exercises that training met, and no other exercise. A new exercise is computed
	// from everyone's answers to it, later ones included, so no candidate is asked about one.
	data *dataset.Dataset
	// places says where each of data's responses is among all their answers, and fallback predicts every one of those.
	places   []int32
	fallback []float32
	// tested lists the places of the answers that are judged.
	tested []int32
	// sample is nil if every candidate predicts every step.
	sample *metrics.Prefixes
	spots  *metrics.Prefixes
}

// newHistories prepares all, the new students' answers. If sampled, some candidate must be asked about prefixes.
func newHistories(observed *dataset.Dataset, all dataset.Responses, seed uint64, sampled bool) *histories {
	h := &histories{fallback: fitTrivialSteps(observed).PredictSteps(all), tested: kernel.Count(all.Len())}
	h.places, _ = marked(kernel.Pick(observed.Answered(), all.Exercise))
	h.data = answeredOnly(observed)(all.Take(h.places))
	h.spots = metrics.SamplePrefixes(h.data.Responses, seed, spotChecks, mostShown)
	if sampled {
		h.sample = metrics.SamplePrefixes(h.data.Responses, seed, mostAsked, mostShown)
		if len(h.sample.Positions) < len(h.places) {
			h.tested = slices.Sorted(slices.Values(kernel.Pick(h.places, h.sample.Positions)))
		}
	}
	return h
}

// predict returns a candidate's prediction for each tested answer.
func (h *histories) predict(ctx context.Context, c candidate, ask asker) ([]float32, error) {
	var (
		said   []float32
		places = h.places
		err    error
	)
	switch {
	case len(places) == 0:
	case c.can.EveryStep:
		var whole answer
		whole, err = ask(ctx, question{known: h.data, everyStep: true})
		said = whole.predicted
		if err == nil && !c.baseline {
			err = h.checkSpots(ctx, ask, said)
		}
	default:
		said, err = h.askPrefixes(ctx, ask, h.sample)
		places = kernel.Pick(places, h.sample.Positions)
	}
	if err != nil {
		return nil, err
	}
	predicted := slices.Clone(h.fallback)
	for i, place := range places {
		predicted[place] = said[i]
	}
	return kernel.Pick(predicted, h.tested), nil
}

// checkSpots does not take a model's word that it never reads ahead, since it was handed the very answers to predict.
func (h *histories) checkSpots(ctx context.Context, ask asker, everyStep []float32) error {
	fromEarlier, err := h.askPrefixes(ctx, ask, h.spots)
	if err != nil {
		return err
	}
	for i, position := range h.spots.Positions {
		if math.Abs(float64(everyStep[position]-fromEarlier[i])) > spotTolerance {
			return message.Unsupported("reads_ahead",
				"the model predicts an answer differently when it is shown what came later")
		}
	}
	return nil
}

func (h *histories) askPrefixes(ctx context.Context, ask asker, prefixes *metrics.Prefixes) ([]float32, error) {
	known := &dataset.Dataset{Exercises: h.data.Exercises, Concepts: h.data.Concepts, Responses: prefixes.Responses}
	for student := range prefixes.Students {
		known.Students = append(known.Students, dataset.Student{ID: fmt.Sprintf("history %09d", student)})
	}
	said, err := ask(ctx, question{known: known, pairs: prefixes.Asked.Pairs, times: prefixes.Asked.Time})
	return said.predicted, err
}

// stepBaselines returns the baselines that are not models of ours, for the scenario [metrics.Next].
func stepBaselines() []candidate {
	bestLR := func(ctx context.Context, data *dataset.Dataset) (metrics.StepPredictor, error) {
		return metrics.FitBestLR(ctx, data.Responses, metrics.Tags(data), len(data.Concepts))
	}
	elo := func(_ context.Context, data *dataset.Dataset) (metrics.StepPredictor, error) {
		return metrics.FitElo(data.Responses, metrics.Tags(data), len(data.Concepts)), nil
	}
	trivial := func(_ context.Context, data *dataset.Dataset) (metrics.StepPredictor, error) {
		return fitTrivialSteps(data), nil
	}
	exerciseMean := func(_ context.Context, data *dataset.Dataset) (metrics.StepPredictor, error) {
		return metrics.ExerciseMeans(fitTrivialSteps(data).Means), nil
	}
	return []candidate{
		stepBaseline(metrics.BestLRName, bestLR),
		stepBaseline(metrics.EloName, elo),
		stepBaseline(metrics.TrivialName, trivial),
		stepBaseline(metrics.ExerciseMeanName, exerciseMean),
	}
}

func fitTrivialSteps(data *dataset.Dataset) metrics.Trivial {
	return metrics.FitTrivial(data.Responses, len(data.Students), len(data.Exercises))
}

func stepBaseline(name string, fit func(context.Context, *dataset.Dataset) (metrics.StepPredictor, error)) candidate {
	c := candidate{name: name, baseline: true, can: sdk.Capabilities{NewStudents: true, EveryStep: true}}
	c.fit = func(ctx context.Context, observed *dataset.Dataset, _ uint64) (asker, error) {
		// The histories number the exercises that training met, and no others.
		predictor, err := fit(ctx, answeredOnly(observed)(observed.Responses))
		return func(_ context.Context, q question) (answer, error) {
			return answer{predicted: predictor.PredictSteps(q.known.Responses)}, nil
		}, err
	}
	return c
}
