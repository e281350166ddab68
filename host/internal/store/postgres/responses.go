package postgres

import (
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store/packed"
)

// manyResponses is where a write is large enough to go straight to its students.
const manyResponses = 1 << 14

func (e *editor) NewResponseIDs(count int) int64 { return e.header.TakeResponseIDs(count) }

func (e *editor) AddResponses(responses []dataset.Response) error {
	e.header.Responses += len(responses)
	if len(responses) == 0 {
		return nil
	}
	e.noteContentChange()
	if len(responses) < manyResponses {
		return e.addToJournal(responses)
	}
	students, places := packed.ByStudent(responses)
	if err := e.emptyJournalOf(students); err != nil {
		return err
	}
	var (
		writer = runWriter{editor: e}
		buffer []byte
		added  []packed.Response
	)
	for _, student := range students {
		buffer = buffer[:0]
		for _, place := range places[student] {
			buffer = e.Numbered.Pack(buffer, &responses[place])
		}
		added = packed.Split(added[:0], buffer)
		writer.append(student, added, e.header.Revision)
	}
	writer.flush()
	return e.db.err
}

func (e *editor) ReplaceResponses(responses []dataset.Response) error {
	return e.rewrite(responses, func(history []packed.Response, places []int) ([]packed.Response, bool) {
		for _, place := range places {
			if i, found := packed.Find(history, responses[place].ID); found {
				history[i] = e.Numbered.Pack(nil, &responses[place])
			}
		}
		return history, true
	})
}

func (e *editor) RemoveResponses(responses []dataset.Response) error {
	return e.rewrite(responses, func(history []packed.Response, places []int) ([]packed.Response, bool) {
		left := packed.Without(history, responses, places)
		e.header.Responses -= len(history) - len(left)
		return left, len(left) < len(history)
	})
}

// rewrite stores the history of each student among some responses as change returns it, if that says it has changed.
// change gets the places of the student's own responses in the list.
func (e *editor) rewrite(
	responses []dataset.Response, change func(history []packed.Response, places []int) ([]packed.Response, bool),
) error {
	if len(responses) == 0 {
		return nil
	}
	students, places := packed.ByStudent(responses)
	if err := e.emptyJournalOf(students); err != nil {
		return err
	}
	writer := runWriter{editor: e}
	e.db.fail(e.load(students, func(i int, history []packed.Response) error {
		events := eventsOf(history)
		if history, hasChanged := change(history, places[students[i]]); hasChanged {
			e.noteContentChange()
			writer.replace(students[i], events, history)
		}
		return nil
	}))
	writer.flush()
	return e.db.err
}

// eraseResponses removes all of a student's, and counts them.
func (e *editor) eraseResponses(student string) (count int, err error) {
	if err := e.emptyJournalOf([]string{student}); err != nil {
		return 0, err
	}
	err = e.load([]string{student}, func(_ int, history []packed.Response) error {
		count = len(history)
		e.deleteRuns(student, eventsOf(history))
		return nil
	})
	return count, err
}

func (e *editor) ByEvent(events []string) (map[string]dataset.Response, error) {
	var students []string
	for chunk := range slices.Chunk(events, rowsPerTrip) {
		owners, err := e.db.texts(`
			SELECT DISTINCT student FROM unnest($2::bytea[]) AS asked (event), LATERAL (
				SELECT student FROM events WHERE dataset = $1 AND event = asked.event LIMIT 1
			) AS owners`, e.id, chunk)
		if err != nil {
			return nil, err
		}
		students = append(students, owners...)
	}
	if err := e.indexJournal(); err != nil {
		return nil, err
	}
	for _, index := range e.journal.indexes() {
		for _, event := range events {
			students = index.StudentsOfEvent(students, event)
		}
	}
	return e.FindEvents(events, students)
}
