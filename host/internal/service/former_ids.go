package service

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// formerIDKind is the records that lead from an id which a student also goes by to the one that they have.
const formerIDKind = "former-id"

func formerIDs(student dataset.Student) (ids []string) {
	for _, alias := range student.Aliases {
		if alias.Source == dataset.OwnSource && alias.ID != student.ID {
			ids = append(ids, alias.ID)
		}
	}
	return ids
}

func (h *historyEditor) forgetFormerIDs(student dataset.Student) error {
	if ids := formerIDs(student); len(ids) > 0 {
		return h.DeleteRecords(formerIDKind, ids)
	}
	return nil
}

// currentStudent finds a student by their id, or else by one that they had before a merge.
func currentStudent(r store.Reader, id string) (dataset.Student, bool, error) {
	found, err := r.Students(append([]string{id}, otherSpellings(id)...))
	if err == nil && len(found) == 0 {
		var current []byte
		if current, err = r.Record(formerIDKind, id); current != nil {
			found, err = r.Students([]string{string(current)})
		}
	}
	if err != nil || len(found) == 0 {
		return dataset.Student{}, false, err
	}
	return found[0], true, nil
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

// idsNowAndFormer returns a student's id, and those of the students who were merged into them.
func idsNowAndFormer(r store.Reader, id string) ([]string, error) {
	records, err := r.RecordsOf(id)
	ids := []string{id}
	for _, record := range records {
		if record.Kind == formerIDKind {
			ids = append(ids, record.Key)
		}
	}
	return ids, err
}
