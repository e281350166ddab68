package service

import (
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
)

// When answers alone are worth a training.
const (
	// They must have grown by a tenth, within these bounds.
	fewestNewAnswers, plentyOfNewAnswers = 30, 5000
	// A dataset with so many responses is large, and answers retrain it at most once a day.
	largeDataset = 10_000
	day          = 24 * time.Hour
	// Any change is enough after this long, so that a trickle of answers or corrections is learnt too.
	week = 7 * day
)

// datasetState is what decides whether a dataset's model is due to be trained.
type datasetState struct {
	checkpoint store.Checkpoint
	bank       *dataset.Dataset
}

func stateOf(r store.Reader) datasetState {
	return datasetState{store.Checkpoint{Info: r.Info(), Time: time.Now().UTC()}, r.Bank()}
}

// mayBeTrained reports whether the dataset has the least that a first model takes.
func (d datasetState) mayBeTrained() bool {
	isTagged := func(exercise dataset.Exercise) bool { return len(exercise.Concepts) > 0 }
	return d.checkpoint.Responses > 0 && slices.ContainsFunc(d.bank.Exercises, isTagged)
}

// reasonToTrain says why a version that is not pinned is due to be followed by another, and is empty if it is not.
// editsIn is [model.Model.EditsIn] of that version.
func (d datasetState) reasonToTrain(current store.Version, editsIn func(*dataset.Dataset) model.Edits) store.Reason {
	if current.Reason == store.StandIn {
		return store.First
	}
	last := current.Considered
	if last.Time.IsZero() {
		last = current.Seen
	}
	if !last.Created.Equal(d.checkpoint.Created) {
		return store.Replaced
	}
	if d.checkpoint.BankRevision != current.Considered.BankRevision {
		switch edits := editsIn(d.bank); {
		case len(edits.Retagged) > 0 || edits.Concepts:
			return store.Tags
		case edits.Exercises:
			return store.Exercises
		}
	}
	if answersAreDue(last, d.checkpoint) {
		return store.Answers
	}
	return ""
}

func answersAreDue(last, now store.Checkpoint) bool {
	waited := now.Time.Sub(last.Time)
	if now.Responses >= largeDataset && waited < day {
		return false
	}
	added := int(now.LastResponse - last.LastResponse)
	removed := max(0, last.Responses+added-now.Responses)
	enough := min(max(last.Responses/10, fewestNewAnswers), plentyOfNewAnswers)
	return added+removed >= enough || waited >= week && now.Revision != last.Revision
}
