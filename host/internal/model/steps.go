package model

import (
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// PredictSteps returns the expected score of each of data's responses, from the student's earlier steps alone.
// The model must declare [sdk.Capabilities.EveryStep] and count every attempt. It must also have been fitted to every
// exercise that data has a response to, since a newcomer is computed from later answers too.
func (s *Snapshot) PredictSteps(ctx context.Context, data *dataset.Dataset) ([]float32, error) {
	answers := s.answers(data)
	histories := answers.respondents()
	isWhole := answers.counted.Len() == data.Responses.Len() && !slices.ContainsFunc(histories, answers.hasNewcomer)
	if !isWhole || !s.description.Capabilities.EveryStep {
		return nil, errors.New("the model cannot predict every one of these responses")
	}
	return s.scoreSteps(ctx, answers)
}

// scoreSteps returns the expected score of each counted response, from the student's earlier steps alone.
func (s *Snapshot) scoreSteps(ctx context.Context, answers *answers) ([]float32, error) {
	histories := answers.respondents()
	if err := s.admit(ctx, answers, histories); err != nil {
		return nil, err
	}
	probabilities := make([]float32, answers.counted.Len())
	for lo, hi := range s.batches(histories, func(int) int { return 0 }) {
		scores, err := s.score(ctx, answers.query(histories[lo:hi], sdk.Query{EveryStep: true}))
		if err != nil {
			return nil, err
		}
		for i, position := range answers.positions(histories[lo:hi]) {
			probabilities[position] = scores.Responses[i]
		}
	}
	return probabilities, nil
}
