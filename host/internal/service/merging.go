package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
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
		var students [2]dataset.Student
		var responses [2][]dataset.Response
		for i, id := range []string{id, request.Student} {
			found, err := findStudents(h, who, []string{id})
			if err != nil {
				return err
			}
			students[i] = found[0]
			if responses[i], err = responsesOf(h, id); err != nil {
				return err
			}
		}
		merger, err := change.Merge(students[0], students[1], responses[0], responses[1], request.Prefer)
		if err != nil {
			return err
		}
		merging = Merging{
			Student: merger.Student, Moved: len(merger.Moved), Dropped: len(merger.Dropped) + len(merger.Replaced),
		}
		if err := h.merge(merger, students[1]); err != nil {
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

// withCurrentIDs returns responses in which a merged student's former id is the one that they have now.
func withCurrentIDs(r store.Reader, responses []dataset.Response) ([]dataset.Response, error) {
	if former, err := r.Records(formerIDKind, store.Span{Limit: 1}); err != nil || len(former) == 0 {
		return responses, err
	}
	ids := make([]string, len(responses))
	for i, response := range responses {
		ids[i] = response.Student
	}
	mergedInto, err := r.RecordValues(formerIDKind, ids)
	if err != nil {
		return nil, err
	}
	responses = slices.Clone(responses)
	current := map[string]string{}
	for i, id := range ids {
		if mergedInto[i] == nil && len(otherSpellings(id)) == 0 {
			continue
		}
		if current[id] == "" {
			student, _, err := currentStudent(r, id)
			if err != nil {
				return nil, err
			}
			current[id] = cmp.Or(student.ID, id)
		}
		responses[i].Student = current[id]
	}
	return responses, nil
}
