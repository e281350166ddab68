package model

import (
	"context"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// Pair is a student and an exercise, by id.
type Pair struct {
	Student, Exercise string
}

// Predict returns each pair's expected score, given the answers in data. A student who is not in data gets the prior.
// It takes in any newcomers first, as [Snapshot.Extend] does.
func (s *Snapshot) Predict(ctx context.Context, data *dataset.Dataset, pairs []Pair) ([]float32, error) {
	s, err := s.Extend(ctx, data)
	if err != nil {
		return nil, err
	}
	var (
		answers   = s.answers(data)
		exercises = make([]int32, len(pairs))
		places    = map[string]int{}
		learners  []learner
		asked     [][]int32 // for each learner, the positions of their pairs
	)
	for i, pair := range pairs {
		var ok bool
		if exercises[i], ok = s.ids.exercises[pair.Exercise]; !ok {
			return nil, &UnknownExerciseError{pair.Exercise}
		}
		place, ok := places[pair.Student]
		if !ok {
			place, places[pair.Student] = len(learners), len(learners)
			learners, asked = append(learners, answers.learnerOrStranger(pair.Student)), append(asked, nil)
		}
		asked[place] = append(asked[place], int32(i))
	}
	if err := s.admit(ctx, answers, learners); err != nil {
		return nil, err
	}

	probabilities := make([]float32, len(pairs))
	for lo, hi := range s.batches(learners, func(learner int) int { return len(asked[learner]) }) {
		var (
			query     sdk.Query
			positions []int32
		)
		for student, own := range asked[lo:hi] {
			positions = append(positions, own...)
			for _, position := range own {
				query.Pairs.Student = append(query.Pairs.Student, int32(student))
				query.Pairs.Exercise = append(query.Pairs.Exercise, exercises[position])
			}
		}
		scores, err := s.ask(ctx, s.scorer, answers, learners[lo:hi], &query)
		if err != nil {
			return nil, err
		}
		for i, position := range positions {
			probabilities[position] = scores.Pairs[i]
		}
	}
	return probabilities, nil
}

// learnerOrStranger returns the student with this id, with no answers if the dataset lacks them.
func (a *answers) learnerOrStranger(id string) learner {
	if student, ok := a.data.StudentIndex(id); ok {
		return a.learner(student)
	}
	return learner{Student: dataset.Student{ID: id}}
}
