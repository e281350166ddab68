package service

import (
	"cmp"
	"context"
	"time"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/text"
)

// Picker is [analysis.Practice] or [analysis.MostInformative].
type Picker func(context.Context, analysis.Class, analysis.NextRequest) ([]analysis.NextExercise, error)

// Next picks exercises for the question's one student.
func (s *Service) Next(
	ctx context.Context, who auth.Identity, q Question, request analysis.NextRequest, pick Picker,
) (Result[[]analysis.NextExercise], error) {
	q.isAboutFuture, request.Today = true, time.Now()
	return ask(ctx, s, who, q, func(class analysis.Class) ([]analysis.NextExercise, error) {
		for _, concept := range request.Concepts {
			if err := cmp.Or(CheckConcept(class.Bank, concept), class.Model.CheckConcept(concept)); err != nil {
				return nil, err
			}
		}
		for _, exercise := range request.Among {
			if _, stored := class.Bank.ExerciseIndex(exercise); !stored {
				return nil, unknownExercise(exercise, q.Dataset)
			}
			if err := class.Model.CheckExercise(exercise); err != nil {
				return nil, err
			}
		}
		return pick(ctx, class, request)
	})
}

// SuggestTags proposes concepts for a dataset's untagged exercises. It needs no model.
func (s *Service) SuggestTags(ctx context.Context, who auth.Identity, name string) ([]analysis.TagSuggestion, error) {
	data, err := s.whole(ctx, who, name)
	if err != nil {
		return nil, err
	}
	// Each untagged exercise is compared with every exercise and concept.
	const mostComparisons = 500_000_000
	if countUntagged(data.Exercises)*(len(data.Exercises)+len(data.Concepts)) > mostComparisons {
		return nil, message.Unsupported("too_many_to_suggest",
			"{untagged} untagged exercises of {exercises} are too many for a server to suggest tags for; "+
				"tag more of them first",
			countUntagged(data.Exercises), len(data.Exercises))
	}
	return analysis.SuggestTags(ctx, s.rt.Text, text.Request{}, data)
}
