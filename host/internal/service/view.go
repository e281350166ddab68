package service

import (
	"context"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// view is a model with the newcomers of a dataset taken in, as they were at one revision.
type view struct {
	*model.Snapshot
	revision     uint64
	warnings     []string
	hasNewcomers bool
	// witnesses have answered a newcomer. They are kept only for a model that computes newcomers in every call.
	witnesses []dataset.Student
	// refusal is why the model cannot take the newcomers, if it cannot. The view is then the model as it was trained.
	refusal error
	took    time.Duration
}

// readNewcomers returns the bank, with the students who have answered an exercise that is new to the view.
func (v *view) readNewcomers(r *store.Reader) (*dataset.Dataset, error) {
	if v.hasNewcomers = !v.KnowsAll(&r.Bank.Dataset); !v.hasNewcomers {
		return &r.Bank.Dataset, nil
	}
	isNew := r.Bank.Marked(func(exercise string) bool { return !v.Knows(exercise) })
	for id := range r.Roster(nil, "") {
		if r.CountResponses(id, isNew) > 0 {
			v.witnesses = append(v.witnesses, dataset.Student{ID: id})
		}
	}
	return withBank(r, v.witnesses)
}

func (v *view) takeIn(ctx context.Context, data *dataset.Dataset) error {
	switch extended, err := v.Extend(ctx, data); {
	case err == nil:
		v.Snapshot = extended
	case sdk.CodeOf(err) == sdk.CodeUnsupported: // Adding next week's quiz must not stop every diagnosis.
		v.refusal, v.hasNewcomers = err, false
		v.warnings = []string{"the new exercises are left out, and a student who answers one cannot be diagnosed: " + err.Error()}
	default:
		return err
	}
	if v.refusal != nil || !v.RecomputesNewcomers() {
		v.witnesses = nil
	}
	return nil
}

// admit refuses answers to exercises that the model could not take.
func (v *view) admit(data *dataset.Dataset) error {
	if v.refusal == nil || v.KnowsAll(data) {
		return nil
	}
	return v.refusal
}
