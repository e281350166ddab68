package advise

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/text"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// tagsShown is how many concepts are suggested for an exercise.
const tagsShown = 5

// TagSuggestion is the likeliest concepts of an untagged exercise, best first. It has none if the exercise has
// neither text nor answers.
type TagSuggestion struct {
	Exercise *dataset.Exercise
	Concepts []*dataset.Concept
	// Scores are shares of 1 over all the bank's concepts.
	Scores []float32
}

// SuggestTags ranks the concepts for each untagged exercise. The evidence is how like a concept's name and exercises
// it reads, and how like them it is answered. What each piece is worth is learned from the tagged exercises,
// each taken as if it had no tags. The request's items are data's.
func SuggestTags(ctx context.Context, source *text.Source, request text.Request, data *dataset.Dataset) ([]TagSuggestion, error) {
	var tagged, untagged []int32
	request.Items = text.Items{Exercises: slices.Clone(data.Exercises), Concepts: data.Concepts}
	for i, exercise := range data.Exercises {
		// With their concepts' names in their text, the tagged would not be like the untagged.
		if request.Exercises[i].Concepts = nil; len(exercise.Concepts) == 0 {
			untagged = append(untagged, int32(i))
		} else {
			tagged = append(tagged, int32(i))
		}
	}
	switch {
	case len(untagged) == 0:
		return nil, nil
	case len(data.Concepts) == 0:
		return nil, sdk.Invalid("concepts", "there are none to choose from; tag some exercises, or list the concepts with their names in concepts.csv")
	}
	directions, err := source.Directions(ctx, request)
	if err != nil {
		return nil, err
	}
	bank := newTagBank(data, directions)
	weights, err := bank.learnWeights(ctx, tagged, untagged)
	if err != nil {
		return nil, err
	}
	suggestions := make([]TagSuggestion, len(untagged))
	return suggestions, bank.eachEvidence(ctx, untagged, func(i int, evidence kernel.Matrix) {
		s, has := &suggestions[i], bank.clues[untagged[i]]
		if s.Exercise = &data.Exercises[untagged[i]]; has == 0 {
			return
		}
		scores := chances(evidence, weights[has])
		for _, concept := range kernel.Largest(scores, tagsShown) {
			s.Concepts, s.Scores = append(s.Concepts, &data.Concepts[concept]), append(s.Scores, scores[concept])
		}
	})
}
