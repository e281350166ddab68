package analysis

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/text"
	"cogdiag/internal/kernel"
)

// suggestedTags is how many concepts are suggested for an exercise.
const suggestedTags = 5

// Besides the best concept, those among the first likelyTags that score likelyScore or more are worth offering.
const likelyTags, likelyScore = 3, 0.05

// TagSuggestion is the likeliest concepts of an untagged exercise, best first.
type TagSuggestion struct {
	Exercise string         `json:"exercise"`
	Text     string         `json:"-"`
	Concepts []SuggestedTag `json:"concepts" doc:"Empty if the exercise has neither text nor answers."`
}

// SuggestedTag is a concept for an exercise.
type SuggestedTag struct {
	dataset.Concept
	Score  float64 `json:"score" doc:"The chance that it is the right one. What the concepts leave of 1 is the chance of one that is not listed yet."`
	Likely bool    `json:"likely" doc:"Whether it is worth offering to a teacher: the best always is."`
}

// SuggestTags ranks the concepts for each untagged exercise. The evidence is how like a concept's name and exercises
// it reads, and how like them it is answered. What each piece is worth is learned from the tagged exercises,
// each taken as if it had no tags. The request's items are data's.
func SuggestTags(
	ctx context.Context, source *text.Source, request text.Request, data *dataset.Dataset,
) ([]TagSuggestion, error) {
	var tagged, untagged []int32
	for i, exercise := range data.Exercises {
		if len(exercise.Concepts) == 0 {
			untagged = append(untagged, int32(i))
		} else {
			tagged = append(tagged, int32(i))
		}
	}
	switch {
	case len(untagged) == 0:
		return nil, nil
	case len(data.Concepts) == 0:
		return nil, message.Invalid("concepts", "no_concepts_to_suggest",
			"there are none to choose from; tag some exercises, or list the concepts with their names")
	}
	bank, err := readTagBank(ctx, source, request, data)
	if err != nil {
		return nil, err
	}
	weights, err := bank.learnWeights(ctx, tagged, untagged)
	if err != nil {
		return nil, err
	}
	listed := bank.chanceListed()
	suggestions := make([]TagSuggestion, len(untagged))
	return suggestions, bank.eachEvidence(ctx, untagged, func(i int, evidence kernel.Matrix) {
		exercise := data.Exercises[untagged[i]]
		suggestions[i] = TagSuggestion{Exercise: exercise.ID, Text: exercise.Text}
		if has := bank.clues[untagged[i]]; has != 0 {
			suggestions[i].Concepts = bestTags(data.Concepts, chances(evidence, weights[has]), listed)
		}
	})
}

// readTagBank embeds a dataset's text, and arranges the dataset for comparing exercises.
func readTagBank(
	ctx context.Context, source *text.Source, request text.Request, data *dataset.Dataset,
) (*tagBank, error) {
	request.Items = text.Items{Exercises: slices.Clone(data.Exercises), Concepts: data.Concepts}
	for i := range request.Exercises {
		// With their concepts' names in their text, the tagged would not be like the untagged.
		request.Exercises[i].Concepts = nil
	}
	directions, err := source.Directions(ctx, request)
	if err != nil {
		return nil, err
	}
	return newTagBank(data, directions), nil
}

// chanceListed estimates the chance that an untagged exercise tests a concept that the bank has at all. As Good and
// Turing saw, the more concepts have been met just once, the likelier the next is to be new. Each of those stands for
// one that is still unmet, and each side starts at 1. So one example gives a half, and many tend to 1.
func (b *tagBank) chanceListed() float32 {
	listed, unlisted := 1, 1
	for concept := range b.tested.Len() {
		exercises := len(b.tested.Row(concept))
		listed += max(exercises, 1)
		if exercises == 1 {
			unlisted++
		}
	}
	return float32(listed) / float32(listed+unlisted)
}

// bestTags takes each concept's score among the concepts, and the chance that any of them is right.
func bestTags(concepts []dataset.Concept, scores []float32, listed float32) []SuggestedTag {
	var tags []SuggestedTag
	for rank, concept := range kernel.Largest(scores, suggestedTags) {
		likely := rank == 0 || rank < likelyTags && scores[concept] >= likelyScore
		tags = append(tags, SuggestedTag{concepts[concept], Rounded(listed * scores[concept]), likely})
	}
	return tags
}
