package model

import (
	"context"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
)

// NotPredicted is what [Snapshot.PredictLater] gives a response that it has no figure for.
const NotPredicted = -1

// PredictLater returns a figure for each of data's responses: for those that later marks, the score that was expected
// before it was given. The snapshot must have been extended by data's exercises, and by none of the marked responses.
//
// A model that follows a history goes by all of the student's earlier steps, and any other by their unmarked responses.
// A response that the model cannot take is [NotPredicted], and so is each one that is not marked.
func (s *Snapshot) PredictLater(ctx context.Context, data *dataset.Dataset, later []bool) ([]float32, error) {
	r := data.Responses
	var taken []int
	usable := data.Where(func(i int) bool {
		canScore := s.description.Capabilities.PartialCredit || !isPartial(r.Score[i])
		if canScore && s.Knows(data.Exercises[r.Exercise[i]].ID) && s.TakesStudent(data.Students[r.Student[i]].ID) {
			taken = append(taken, i)
			return true
		}
		return false
	})
	isLater := func(i int) bool { return later[taken[i]] }

	var figures []float32
	var err error
	if s.followsEveryStep() {
		figures, err = s.scoreSteps(ctx, s.answers(usable))
	} else {
		figures, err = s.predictFromTheRest(ctx, usable, isLater)
	}
	if err != nil {
		return nil, err
	}
	predicted := make([]float32, r.Len())
	for i := range predicted {
		predicted[i] = NotPredicted
	}
	for i, position := range taken {
		if isLater(i) {
			predicted[position] = figures[i]
		}
	}
	return predicted, nil
}

// followsEveryStep reports whether one pass over a history predicts every response in it.
func (s *Snapshot) followsEveryStep() bool {
	card := &s.model.Card
	_, hasSetting := card.Settings[factor.LearningOption]
	ignoresOrder := hasSetting && !card.Settings.Bool(factor.LearningOption)
	countsAll := attempts(card.Settings) == dataset.All
	return s.description.Capabilities.EveryStep && countsAll && !ignoresOrder && !card.HoldsStudents
}

// predictFromTheRest returns a figure for each of data's responses, which is 0 unless it is a later one.
func (s *Snapshot) predictFromTheRest(
	ctx context.Context, data *dataset.Dataset, isLater func(int) bool,
) ([]float32, error) {
	figures := make([]float32, data.Responses.Len())
	var pairs []Pair
	var positions []int
	for i := range figures {
		if isLater(i) {
			response := data.Response(i)
			pairs = append(pairs, Pair{response.Student, response.Exercise, response.Time})
			positions = append(positions, i)
		}
	}
	predicted, err := s.Predict(ctx, data.Where(func(i int) bool { return !isLater(i) }), pairs)
	if err != nil {
		return nil, err
	}
	for i, position := range positions {
		figures[position] = predicted[i]
	}
	return figures, nil
}
