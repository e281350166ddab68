package service

import (
	"cmp"
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
)

// One tally predicts about mostTallied answers at most, and holds about mostTalliedHistory to predict them from. Of
// more, it takes those of every so many students.
const mostTallied, mostTalliedHistory = 100_000, 400_000

// tally adds the answers that have arrived since the last one to a version's live accuracy.
func (s *Service) tally(ctx context.Context, version store.Version) error {
	served, err := s.Model(ctx, theServer, version.Name, version.Number)
	if err != nil {
		return err
	}
	trained, err := served.open(ctx)
	if err != nil {
		return err
	}
	var data splitData
	var through store.Checkpoint
	err = s.store.Read(ctx, version.Name, func(r store.Reader) error {
		through = stateOf(r).checkpoint
		if !through.Created.Equal(version.Tallied.Created) {
			return store.NoDataset(version.Name) // It has been replaced this moment.
		}
		changed, err := r.ChangedSince(version.Tallied.Revision)
		if err != nil {
			return err
		}
		ids, err := candidatesToTally(r, trained, changed)
		if err != nil {
			return err
		}
		stride := tallyStride(version.Tallied.Info, through.Info, len(changed))
		// Few of the histories are kept, so memory is reserved for those alone.
		isTallied := studentsToTally(trained, version.Tallied, stride)
		var noRoom error
		data, err = readSplit(r, ids, version.Tallied.LastResponse, func(history []dataset.Response) bool {
			if noRoom != nil || !isTallied(history) {
				return false
			}
			noRoom = memory.ReserveNow(ctx, bytesPerHistory+2*bytesPerReadResponse*len(history))
			return noRoom == nil
		})
		return cmp.Or(noRoom, err)
	})
	if err != nil {
		return err
	}
	if retagged := served.Model.EditsIn(data.Dataset).Retagged; len(retagged) > 0 && trained.TakesExercises() {
		if trained, err = trained.Forget(ctx, retagged); err != nil {
			return err
		}
	}
	test, predicted, err := predictLater(ctx, trained, data)
	if err != nil {
		return err
	}
	return s.noteOnVersion(ctx, version, func(stored *store.Version) {
		if stored.Tallied.LastResponse != version.Tallied.LastResponse {
			return // These answers have been counted meanwhile.
		}
		stored.Tallied = through
		for i, expected := range predicted {
			if expected != model.NotPredicted {
				exercise := test.Exercises[test.Responses.Exercise[i]]
				stored.Tally.Add(test.Responses.Score[i], expected, exercise.Subjective)
			}
		}
	})
}

// candidatesToTally returns the students whom [studentsToTally] may pick. Unless the bank has a newcomer, those are
// only the ones who have changed, so a tally does not read the whole dataset.
func candidatesToTally(r store.Reader, trained *model.Snapshot, changed []string) ([]string, error) {
	isNewcomer := func(exercise dataset.Exercise) bool { return !trained.Fitted(exercise.ID) }
	if slices.ContainsFunc(r.Bank().Exercises, isNewcomer) {
		return r.Roster(store.Roster{})
	}
	return changed, nil
}

// tallyStride says of how many students with new answers a tally takes one. A few answers from everyone, late in a
// term, would otherwise bring the whole dataset into memory.
func tallyStride(from, through store.Info, changedStudents int) int {
	arrived := int(through.LastResponse - from.LastResponse)
	answering := min(changedStudents, arrived) // A change of class or name counts as a change too.
	history := answering * through.Responses / max(through.Students, 1)
	return 1 + max(arrived/mostTallied, history/mostTalliedHistory)
}

// studentsToTally picks those who have new answers, and those who tell of an exercise that the model has not fitted.
func studentsToTally(trained *model.Snapshot, from store.Checkpoint, stride int) func([]dataset.Response) bool {
	met := 0
	isNewcomer := func(response dataset.Response) bool { return !trained.Fitted(response.Exercise) }
	return func(history []dataset.Response) bool {
		if len(history) == 0 || history[len(history)-1].ID <= from.LastResponse {
			return slices.ContainsFunc(history, isNewcomer)
		}
		met++
		return met%stride == 0
	}
}

// startTally counts a version's live accuracy from now on. A version that was trained elsewhere, or before the dataset
// was replaced, may have seen any of the answers that there are.
func (s *Service) startTally(ctx context.Context, version store.Version, now store.Checkpoint) error {
	return s.noteOnVersion(ctx, version, func(stored *store.Version) {
		stored.Tallied = now
		if stored.Seen.Time.IsZero() {
			stored.Seen = now
		}
	})
}

// noteOnVersion changes what is noted of a version, unless it has gone.
func (s *Service) noteOnVersion(ctx context.Context, version store.Version, note func(*store.Version)) error {
	return s.editModel(ctx, version.Name, func(e *store.ModelEdit) error {
		if stored := e.Find(version.Number); stored != nil && stored.Checksum == version.Checksum {
			note(stored)
		}
		return nil
	})
}

// RecentVersions returns each model's current version, and the last few others that have a live accuracy.
func (s *Service) RecentVersions(ctx context.Context) (recent []ListedVersion, err error) {
	const others = 5
	if s.store == nil {
		return nil, nil
	}
	models, err := s.store.Models(ctx)
	for _, m := range models {
		versions, _ := m.List() // A stored model has a version.
		left := others
		for _, version := range slices.Backward(versions) {
			listed := listVersion(version, auth.Operator)
			if !listed.Current && (listed.Live == nil || left == 0) {
				continue
			}
			recent = append(recent, listed)
			if !listed.Current {
				left--
			}
		}
	}
	return recent, err
}
