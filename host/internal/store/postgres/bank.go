package postgres

import (
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/packed"
)

// The kinds of row in the table bank.
const (
	exerciseKind = "exercise"
	conceptKind  = "concept"
	quizKind     = "quiz"
	settingsKind = "settings"
)

// rowsPerTrip bounds the rows that one statement reads or writes by their keys, and with that its memory.
const rowsPerTrip = 5000

func (r *reader) readBank() (*packed.Bank, error) {
	const ofKind = `SELECT value FROM bank WHERE dataset = $1 AND kind = $2 ORDER BY id`
	var (
		rest      dataset.Dataset
		exercises []packed.Exercise
		settings  []dataset.Settings
	)
	decodeInto(r.db.queue(ofKind, r.id, exerciseKind), &exercises)
	decodeInto(r.db.queue(ofKind, r.id, conceptKind), &rest.Concepts)
	decodeInto(r.db.queue(ofKind, r.id, quizKind), &rest.Quizzes)
	decodeInto(r.db.queue(ofKind, r.id, settingsKind), &settings)
	if err := r.db.send(); err != nil {
		return nil, err
	}
	rest.Settings = settings[0]
	return packed.NewBank(rest, exercises, r.header.ExerciseNumbers, r.header.BankRevision), nil
}

func (e *editor) ChangeBank(change store.BankChange) error {
	if change.Empty() {
		return nil
	}
	e.noteContentChange()
	var numbered []packed.Exercise
	e.Numbered, numbered = e.Numbered.Changed(change, e.header.Revision)
	e.header.ExerciseNumbers, e.header.BankRevision = e.Numbered.Numbers(), e.header.Revision

	putInBank(e, exerciseKind, numbered, func(exercise packed.Exercise) string { return exercise.ID })
	putInBank(e, conceptKind, change.Concepts, func(concept dataset.Concept) string { return concept.ID })
	putInBank(e, quizKind, change.Quizzes, func(quiz dataset.Quiz) string { return quiz.ID })
	if change.Settings != nil {
		e.putSettings()
	}
	e.deleteFromBank(exerciseKind, change.DeletedExercises)
	e.deleteFromBank(conceptKind, change.DeletedConcepts)
	e.deleteFromBank(quizKind, change.DeletedQuizzes)
	return e.db.send()
}

func (e *editor) putSettings() {
	putInBank(e, settingsKind, []dataset.Settings{e.Numbered.Settings}, func(dataset.Settings) string { return "" })
}

func putInBank[T any](e *editor, kind string, parts []T, idOf func(T) string) {
	for chunk := range slices.Chunk(lastOfEach(parts, idOf), rowsPerTrip) {
		ids, values := make([]string, len(chunk)), make([][]byte, len(chunk))
		numbers := make([]*int32, len(chunk))
		for i, part := range chunk {
			ids[i], values[i] = idOf(part), e.db.encode(part)
			if exercise, ok := any(part).(packed.Exercise); ok {
				numbers[i] = &exercise.Number
			}
		}
		_ = e.db.exec(`
			INSERT INTO bank SELECT $1, $2, * FROM unnest($3::bytea[], $4::bytea[], $5::integer[])
			ON CONFLICT (dataset, kind, id) DO UPDATE SET value = excluded.value, number = excluded.number`,
			e.id, kind, ids, values, numbers)
	}
}

func (e *editor) deleteFromBank(kind string, ids []string) {
	if len(ids) > 0 {
		e.db.queue(`DELETE FROM bank WHERE dataset = $1 AND kind = $2 AND id = ANY ($3)`, e.id, kind, ids)
	}
}

// lastOfEach drops each item that a later one with its key replaces, since one statement may not write a row twice.
func lastOfEach[T any, Key comparable](items []T, keyOf func(T) Key) []T {
	last := make(map[Key]int, len(items))
	for i, item := range items {
		last[keyOf(item)] = i
	}
	if len(last) == len(items) {
		return items
	}
	kept := make([]T, 0, len(last))
	for i, item := range items {
		if last[keyOf(item)] == i {
			kept = append(kept, item)
		}
	}
	return kept
}
