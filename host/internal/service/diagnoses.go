package service

import (
	"cmp"
	"context"
	"slices"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
)

// Diagnose judges the selected students, from all that they have answered until now.
func (s *Service) Diagnose(ctx context.Context, who auth.Identity, q Question) (Result[analysis.Batches], error) {
	return ask(ctx, s, who, q, func(class analysis.Class) (analysis.Batches, error) {
		return analysis.Diagnose(ctx, class), nil
	})
}

// Matrix diagnoses a page of students, compactly.
func (s *Service) Matrix(ctx context.Context, who auth.Identity, q Question) (Result[*analysis.Matrix], error) {
	return ask(ctx, s, who, q, func(class analysis.Class) (*analysis.Matrix, error) {
		return analysis.MatrixOf(ctx, class)
	})
}

// Impact compares the selected students under the question's version and under another.
func (s *Service) Impact(
	ctx context.Context, who auth.Identity, q Question, version int,
) (Result[*analysis.Impact], error) {
	underOther := q
	underOther.Version, underOther.asIfServed = version, true
	other, err := s.viewCacheOf(ctx, who, underOther)
	if err != nil {
		return Result[*analysis.Impact]{}, err
	}
	// Nothing keeps the view of a version that is not served up to date.
	if _, err := other.refresh(ctx); err != nil {
		return Result[*analysis.Impact]{}, err
	}
	after, err := s.loadResults(ctx, who, underOther, diagnosed)
	if err != nil {
		return Result[*analysis.Impact]{}, err
	}
	return fromResults(ctx, s, who, q, func(before *analysis.ClassResults) (*analysis.Impact, error) {
		return analysis.ImpactOf(before, after.Value), nil
	})
}

// Trend diagnoses the question's one student over time.
func (s *Service) Trend(ctx context.Context, who auth.Identity, q Question) (Result[*analysis.Progress], error) {
	return ask(ctx, s, who, q, func(class analysis.Class) (*analysis.Progress, error) {
		return analysis.Trend(ctx, class, q.Students[0])
	})
}

// Predict returns the expected score of each pair of a stored student and an exercise.
func (s *Service) Predict(
	ctx context.Context, who auth.Identity, q Question, pairs []model.Pair,
) (Result[[]float32], error) {
	if len(pairs) == 0 {
		return Result[[]float32]{}, message.Invalid("pairs", "no_pairs",
			"there are none; list the students and exercises to predict")
	}
	for _, pair := range pairs {
		q.Students = append(q.Students, pair.Student)
	}
	slices.Sort(q.Students)
	q.Students = slices.Compact(q.Students)
	return ask(ctx, s, who, q, func(class analysis.Class) ([]float32, error) {
		for i, pair := range pairs {
			if !class.Model.Knows(pair.Exercise) {
				unknown := Within("pairs", i, "", unknownExercise(pair.Exercise, q.Dataset))
				return nil, cmp.Or(class.Model.CheckExercise(pair.Exercise), unknown)
			}
		}
		return class.Model.Predict(ctx, class.Data, pairs)
	})
}

// Explain says how an exercise works, and how the question's student meets it if it has one.
func (s *Service) Explain(
	ctx context.Context, who auth.Identity, q Question, exercise string,
) (Result[*model.Explanation], error) {
	q.Limit, q.namesNobody = 1, len(q.Students) == 0
	var student string
	if len(q.Students) > 0 {
		student = q.Students[0]
	}
	return ask(ctx, s, who, q, func(class analysis.Class) (*model.Explanation, error) {
		if !class.Model.Knows(exercise) {
			return nil, cmp.Or(class.Model.CheckExercise(exercise), notFound("exercise", exercise))
		}
		return class.Model.Explain(ctx, class.Data, exercise, student)
	})
}
