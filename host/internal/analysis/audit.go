package analysis

import (
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/analysis/audit"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/text"
	"cogdiag/internal/kernel"
)

// Audit checks a bank's questions. compare names two groups to look for bias between, or none.
func Audit(
	ctx context.Context, source *text.Source, request text.Request, data *dataset.Dataset, compare []string,
) (*audit.Review, error) {
	evidence := &tagEvidence{source: source, request: request, data: data}
	review, err := audit.Run(ctx, data, audit.Request{Compare: compare, TagChances: evidence.chances})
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
	request text.Request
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
	return bank.eachEvidence(ctx, exercises, func(i int, evidence kernel.Matrix) {
		if has := bank.clues[exercises[i]]; has != 0 {
			visit(i, chances(evidence, weights[has]))
		} else {
			visit(i, nil)
		}
	})
}

// readBank goes on without the wording if that cannot be had, since the rest of the audit does not need it.
func (e *tagEvidence) readBank(ctx context.Context) (*tagBank, error) {
	if slices.ContainsFunc(e.data.Exercises, func(exercise dataset.Exercise) bool { return exercise.Text != "" }) {
		bank, err := readTagBank(ctx, e.source, e.request, e.data)
		if err == nil || ctx.Err() != nil || errors.Is(err, message.ErrBusy) || e.request.Profile != "" {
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
