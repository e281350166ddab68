package analysis

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/analysis/audit"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/text"
	"cogdiag/internal/kernel"
)

// AuditRequest says how to check a bank.
type AuditRequest struct {
	Text text.Request
	// Compare names two groups to look for bias between, or none.
	Compare []string
	// mostComparisons takes the place of [usualComparisons], unless it is 0.
	mostComparisons int
}

// usualComparisons bounds the pairs of exercises whose wording is compared, which grow with the square of the bank. It
// covers 10,000 exercises. The tags of those that it leaves out are checked by their scores alone.
const usualComparisons = 100_000_000

// Audit checks a bank's questions.
func Audit(
	ctx context.Context, source *text.Source, data *dataset.Dataset, request AuditRequest,
) (*audit.Review, error) {
	evidence := &tagEvidence{source: source, request: request, data: data}
	review, err := audit.Run(ctx, data, audit.Request{Compare: request.Compare, TagChances: evidence.chances})
	if err != nil {
		return nil, err
	}
	review.Notes = append(review.Notes, evidence.notes...)
	labelOf := labelsOf(Class{Bank: data})
	for i, finding := range review.Findings {
		review.Findings[i].Label = labelOf(finding.Exercise)
	}
	return review, nil
}

// tagEvidence is what [SuggestTags] would say of a tagged exercise if it had no tags.
type tagEvidence struct {
	source  *text.Source
	request AuditRequest
	data    *dataset.Dataset
	notes   []message.Message
}

func (e *tagEvidence) chances(ctx context.Context, exercises []int32, visit func(i int, chances []float32)) error {
	bank, err := e.readBank(ctx)
	if err != nil {
		return err
	}
	bank.residuals = nil // The audit weighs the scores itself, and they must not count twice.
	weights, err := bank.learnWeights(ctx, exercises, exercises)
	if err != nil {
		return err
	}
	// In a small bank the weights are mostly their priors, which will do for a suggestion but not for an accusation.
	const halfTrusted = 50
	trust := float32(len(exercises)) / float32(len(exercises)+halfTrusted)
	for _, own := range weights {
		kernel.Linear(own, own, trust, 0)
	}
	compared, rest := e.divide(bank, exercises)
	for _, place := range rest {
		visit(int(place), nil)
	}
	return bank.eachEvidence(ctx, kernel.Pick(exercises, compared), func(i int, evidence kernel.Matrix) {
		place := int(compared[i])
		if has := bank.clues[exercises[place]]; has != 0 {
			visit(place, chances(evidence, weights[has]))
		} else {
			visit(place, nil)
		}
	})
}

// divide returns the places of the exercises that the request has room to compare, and those of the rest. The most
// answered come first, since a wrong tag on one of them misleads most.
func (e *tagEvidence) divide(bank *tagBank, exercises []int32) (compared, rest []int32) {
	places := kernel.Count(len(exercises))
	room := cmp.Or(e.request.mostComparisons, usualComparisons) / len(e.data.Exercises)
	if room >= len(exercises) {
		return places, nil
	}
	answers := func(place int32) int { return len(bank.byExercise.Row(int(exercises[place]))) }
	slices.SortStableFunc(places, func(a, b int32) int { return answers(b) - answers(a) })
	e.notes = append(e.notes, message.New("audit_part_of_wording",
		"in so large a bank, only the {compared} most answered exercises had their tags checked by their wording too",
		room))
	return places[:room], places[room:]
}

// readBank goes on without the wording if that cannot be had, since the rest of the audit does not need it.
func (e *tagEvidence) readBank(ctx context.Context) (*tagBank, error) {
	if slices.ContainsFunc(e.data.Exercises, func(exercise dataset.Exercise) bool { return exercise.Text != "" }) {
		bank, err := readTagBank(ctx, e.source, e.request.Text, e.data)
		if err == nil || ctx.Err() != nil || errors.Is(err, message.ErrBusy) || e.request.Text.Profile != "" {
			return bank, err
		}
		e.notes = append(e.notes, message.New("audit_without_wording",
			"the tags were checked without the exercises' wording, since the text provider is not available"))
	}
	unworded := text.Features{
		Exercises: kernel.New(len(e.data.Exercises), 1),
		Concepts:  kernel.New(len(e.data.Concepts), 1),
	}
	return newTagBank(e.data, unworded), nil
}
