package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// MergeRequest names a student who is the same child as another.
type MergeRequest struct {
	Student string `json:"student" minLength:"1" doc:"The id of the one who goes. Uploads and batches that use it then reach the one who is kept."`
	Prefer  string `json:"prefer,omitempty" enum:"kept,other" doc:"Whose mark to keep where both have one for a question in a sitting."`
}

// Merging says what making two students one did.
type Merging struct {
	Change  int             `json:"change,omitzero" required:"false" doc:"The id by which to undo it."`
	Student dataset.Student `json:"student" doc:"The one who is kept. They are in the groups of both, so the teachers of each see all their marks."`
	Moved   int             `json:"moved_responses"`
	Dropped int             `json:"dropped_responses" doc:"Those that both had, of which one is kept."`
}

// MergeStudents makes another student one with the student who has an id.
func (s *Service) MergeStudents(
	ctx context.Context, who auth.Identity, name, id string, request MergeRequest, dryRun bool,
) (merging Merging, err error) {
	edit := store.Edit{Dataset: name, Action: "merge-students"}
	changeID, err := s.editUndoably(ctx, who, edit, func(h *historyEditor) error {
		kept, keptResponses, err := studentWithResponses(h, who, id)
		if err != nil {
			return err
		}
		other, otherResponses, err := studentWithResponses(h, who, request.Student)
		if err != nil {
			return err
		}
		merger, err := change.Merge(kept, other, keptResponses, otherResponses, request.Prefer)
		if err != nil {
			return err
		}
		merging = Merging{
			Student: merger.Student, Moved: len(merger.Moved), Dropped: len(merger.Dropped) + len(merger.Replaced),
		}
		if err := h.merge(merger, other); err != nil {
			return err
		}
		return rollBackIf(dryRun)
	})
	if err == nil {
		s.dropViews(name)
	}
	merging.Change = changeID
	return merging, exceptDryRun(err)
}

func studentWithResponses(r store.Reader, who auth.Identity, id string) (dataset.Student, []dataset.Response, error) {
	found, err := findStudents(r, who, []string{id})
	if err != nil {
		return dataset.Student{}, nil, err
	}
	responses, err := responsesOf(r, id)
	return found[0], responses, err
}

// merge hands the other student's records over too, so that erasing the one who is kept reaches all that tells of
// either.
func (h *historyEditor) merge(merger change.Merger, other dataset.Student) error {
	kept := merger.Student.ID
	records, err := h.RecordsOf(other.ID)
	if err != nil {
		return err
	}
	records = slices.DeleteFunc(records, func(r store.Record) bool { return r.Kind == formerIDKind })
	record := &change.MergeRecord{Student: other, Moved: merger.Moved, Dropped: merger.Dropped}
	for _, r := range records {
		record.Records = append(record.Records, [2]string{r.Kind, r.Key})
	}
	h.of(kept).Merged = record
	h.summary.Students++
	return errors.Join(
		giveRecords(h, records, kept),
		h.Erase(other.ID),
		h.PutStudents([]dataset.Student{merger.Student}),
		h.remove(merger.Replaced),
		h.moveTo(kept, merger.Moved),
	)
}

// unmerge gives a merged student back their own, and returns the responses that the other is left with.
func (u *undoer) unmerge(
	kept string, merged *change.MergeRecord, responses []dataset.Response,
) ([]dataset.Response, error) {
	other := merged.Student
	if taken, err := u.Students([]string{other.ID}); err != nil || len(taken) > 0 {
		return nil, cmp.Or(err, message.Conflict("merged_id_taken",
			"another student has the id {student:q} now; merge or erase them first", other.ID))
	}
	moved := change.Unmerge(merged, responses)
	if err := errors.Join(u.RemoveResponses(moved), u.putUnrecorded([]dataset.Student{other})); err != nil {
		return nil, err
	}
	restorable := slices.DeleteFunc(merged.Dropped, func(r dataset.Response) bool { return !u.canHold(r) })
	theirs := slices.Concat(moved, restorable)
	u.Restored += len(theirs)
	u.noteUsed(theirs)
	if err := u.moveTo(other.ID, theirs); err != nil {
		return nil, err
	}
	records, err := u.RecordsOf(kept)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(r store.Record) bool {
		return !slices.Contains(merged.Records, [2]string{r.Kind, r.Key})
	})
	if err := giveRecords(u, records, other.ID); err != nil {
		return nil, err
	}
	return responsesOf(u, kept)
}

func giveRecords(e store.Editor, records []store.Record, student string) error {
	for i := range records {
		records[i].Student = student
	}
	return e.PutRecords(records)
}
