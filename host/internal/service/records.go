package service

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// The kinds of record that a change leaves. Each key starts with the change's id.
const (
	changeKind = "change"
	// bankChangeKind is apart from the change itself, so that a list of changes reads little.
	bankChangeKind    = "change-bank"
	studentChangeKind = "change-student"
)

func changeKey(id int) string { return fmt.Sprintf("%016d", id) }

// changeOfKey returns the id of the change that a record is of.
func changeOfKey(key string) int {
	id, _ := strconv.Atoi(key[:len(changeKey(0))])
	return id
}

// StoredChange is one edit of a dataset. It tells of no student.
type StoredChange struct {
	ID     int       `json:"id" doc:"Its id in the audit trail too."`
	Time   time.Time `json:"time"`
	By     string    `json:"by" doc:"Who made it, as the audit trail names them."`
	ByName string    `json:"by_name,omitempty" doc:"The name that their key had then."`
	Action string    `json:"action" doc:"Such as upload-files, edit-dataset, correct-response or merge-students."`
	Files  []string  `json:"files,omitempty" doc:"The sheets of an upload."`
	// The counts are of what was added, altered or deleted.
	Quizzes   []string  `json:"quizzes,omitempty" doc:"The names of the quizzes that it touched."`
	Added     int       `json:"added_responses"`
	Changed   int       `json:"changed_responses"`
	Removed   int       `json:"removed_responses"`
	Students  int       `json:"students" doc:"How many were added, described otherwise or merged."`
	Exercises int       `json:"exercises" doc:"How many were added, altered or deleted."`
	Concepts  int       `json:"concepts" doc:"How many were added, altered or deleted."`
	CanUndo   bool      `json:"can_undo" doc:"It is false once it has been undone, or if it replaced the dataset."`
	Undone    time.Time `json:"undone,omitzero" required:"false"`
}

// keptChange is a change as the store has it.
type keptChange struct {
	StoredChange
	// Arrival is that of the responses which it added, or 0.
	Arrival int64 `json:"arrival,omitzero"`
}

// recorder gathers what one edit does, so that it can be undone.
type recorder struct {
	summary  StoredChange
	bank     change.BankRecord
	students map[string]*change.StudentRecord
}

// of returns the record of what the edit does to a student.
func (r *recorder) of(student string) *change.StudentRecord {
	if r.students == nil {
		r.students = map[string]*change.StudentRecord{}
	}
	if r.students[student] == nil {
		r.students[student] = &change.StudentRecord{ID: student}
	}
	return r.students[student]
}

// editUndoably is [Service.edit] for an edit that is listed among the dataset's changes. It returns the change's id,
// which is 0 if nothing changed.
func (s *Service) editUndoably(
	ctx context.Context, who auth.Identity, edit store.Edit, apply func(*historyEditor) error,
) (id int, err error) {
	if err := checkSeesEveryone(who); err != nil {
		return 0, err
	}
	err = s.edit(ctx, who, edit, func(e store.Editor) error {
		h := editHistories(e)
		if err := apply(h); err != nil {
			return err
		}
		id, err = h.keepChange(who, edit)
		return err
	})
	return id, err
}

// keepChange stores the record of the edit, unless it changed nothing.
func (h *historyEditor) keepChange(who auth.Identity, edit store.Edit) (id int, err error) {
	r := &h.recorder
	if h.added+r.summary.Students+len(r.students) == 0 && r.bank.IsEmpty() {
		return 0, nil
	}
	kept := keptChange{StoredChange: r.summary}
	kept.ID, kept.Time, kept.Action = h.EventID(), time.Now().UTC(), edit.Action
	kept.By, kept.ByName = who.ID, who.Name
	kept.Added, kept.Changed, kept.Removed = h.added, h.corrected, h.removed
	kept.Exercises, kept.Concepts = len(r.bank.Exercises), len(r.bank.Concepts)
	kept.CanUndo = !edit.Replace
	if h.added > 0 {
		kept.Arrival = h.arrival
	}
	for _, quiz := range r.bank.Quizzes {
		if quiz.After == nil {
			quiz.After = quiz.Before
		}
		kept.Quizzes = append(kept.Quizzes, quiz.After.Name)
	}
	kept.Quizzes = slices.Compact(slices.Sorted(slices.Values(kept.Quizzes)))

	var records recordList
	key := changeKey(kept.ID)
	records.add(changeKind, key, "", kept)
	if kept.CanUndo && !r.bank.IsEmpty() {
		records.add(bankChangeKind, key, "", r.bank)
	}
	for i, student := range slices.Sorted(maps.Keys(r.students)) {
		records.add(studentChangeKind, fmt.Sprintf("%s/%08d", key, i), student, r.students[student])
	}
	return kept.ID, records.put(h)
}

// PutStudents records what it replaces.
func (h *historyEditor) PutStudents(students []dataset.Student) error {
	found, err := h.Students(idsOf(students))
	if err != nil {
		return err
	}
	stored := make(map[string]*dataset.Student, len(found))
	for i := range found {
		stored[found[i].ID] = &found[i]
	}
	for _, student := range students {
		before := stored[student.ID]
		if before != nil && before.Name == student.Name && slices.Equal(before.Groups, student.Groups) &&
			slices.Equal(before.Aliases, student.Aliases) {
			continue
		}
		h.summary.Students++
		h.of(student.ID).Description = &change.Revision[dataset.Student]{Before: before, After: &student}
		if before != nil {
			if err := h.forgetFormerIDs(*before); err != nil {
				return err
			}
		}
	}
	return h.putUnrecorded(students)
}

// putUnrecorded stores students whom the change needs no record of.
func (h *historyEditor) putUnrecorded(students []dataset.Student) error {
	var records []store.Record
	for _, student := range students {
		for _, id := range formerIDs(student) {
			record := store.Record{Kind: formerIDKind, Key: id, Student: student.ID, Value: []byte(student.ID)}
			records = append(records, record)
		}
	}
	if err := h.PutRecords(records); err != nil {
		return err
	}
	return h.Editor.PutStudents(students)
}

// ChangeBank records what it replaces.
func (h *historyEditor) ChangeBank(c store.BankChange) error {
	bank, record := h.Bank(), &h.bank
	record.Exercises = appendRevisions(record.Exercises, bank.Exercises, bank.ExerciseIndex,
		c.Exercises, c.DeletedExercises, func(e dataset.Exercise) string { return e.ID })
	record.Concepts = appendRevisions(record.Concepts, bank.Concepts, bank.ConceptIndex, c.Concepts, c.DeletedConcepts,
		func(c dataset.Concept) string { return c.ID })
	record.Quizzes = appendRevisions(record.Quizzes, bank.Quizzes, bank.QuizIndex, c.Quizzes, c.DeletedQuizzes,
		func(q dataset.Quiz) string { return q.ID })
	if c.Settings != nil && *c.Settings != bank.Settings {
		record.Settings = &change.Revision[dataset.Settings]{Before: new(bank.Settings), After: c.Settings}
	}
	return h.Editor.ChangeBank(c)
}

// appendRevisions adds a revision for each item that is put and differs from the stored one, and for each that is
// deleted. index finds an id among the stored items.
func appendRevisions[T any](
	revisions []change.Revision[T], stored []T, index func(id string) (int, bool),
	put []T, deleted []string, idOf func(T) string,
) []change.Revision[T] {
	for _, item := range put {
		i, isStored := index(idOf(item))
		switch {
		case !isStored:
			revisions = append(revisions, change.Revision[T]{After: &item})
		case !reflect.DeepEqual(stored[i], item):
			revisions = append(revisions, change.Revision[T]{Before: &stored[i], After: &item})
		}
	}
	for _, id := range deleted {
		if i, isStored := index(id); isStored {
			revisions = append(revisions, change.Revision[T]{Before: &stored[i]})
		}
	}
	return revisions
}

// studentChange is what one change did to a student.
type studentChange struct {
	change int
	key    string
	change.StudentRecord
}

// changesOfStudent returns what changes have done to a student, earliest first.
func changesOfStudent(r store.Reader, student string) ([]studentChange, error) {
	records, err := r.RecordsOf(student)
	var changes []studentChange
	for _, record := range records {
		if record.Kind != studentChangeKind {
			continue
		}
		own := studentChange{change: changeOfKey(record.Key), key: record.Key}
		if err := json.Unmarshal(record.Value, &own.StudentRecord); err != nil {
			return nil, err
		}
		changes = append(changes, own)
	}
	return changes, err
}

// ListChanges returns up to limit changes whose ids are below before, newest first, and whether there are more.
// If before is 0 it starts from the newest.
func (s *Service) ListChanges(
	ctx context.Context, who auth.Identity, name string, before, limit int,
) (changes []StoredChange, more bool, err error) {
	if err := checkSeesEveryone(who); err != nil {
		return nil, false, err
	}
	span := store.Span{Backward: true, Limit: limit + 1}
	if before > 0 {
		span.After = changeKey(before)
	}
	err = s.read(ctx, who, name, func(r store.Reader) error {
		records, err := r.Records(changeKind, span)
		more = len(records) > limit
		for _, record := range records[:min(len(records), limit)] {
			var kept keptChange
			if err := json.Unmarshal(record.Value, &kept); err != nil {
				return err
			}
			changes = append(changes, kept.StoredChange)
		}
		return err
	})
	return changes, more, err
}
