package postgres

import (
	"bytes"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/store/packed"
)

const (
	// fullRun is the size in bytes at which a run ends. Adding to a run rewrites it, and each run is a page to read.
	fullRun = 768
	// lastRun is the number of the run that is still being added to.
	lastRun = math.MaxInt64
	// responsesPerTrip is about how many responses one statement reads or writes.
	responsesPerTrip = 100_000
)

// runsOfStudent is the runs, end to end, of the student asked.id in the dataset $1.
const runsOfStudent = `
	(SELECT string_agg(responses, '' ORDER BY number) FROM runs WHERE dataset = $1 AND student = asked.id)`

// runsOf returns each student's runs, end to end.
func (r *reader) runsOf(students []string) (all [][]byte, err error) {
	if len(students) == 1 {
		stored, err := r.oneStudent(students[0])
		return [][]byte{stored.runs}, err
	}
	query := r.db.queue(`SELECT `+runsOfStudent+`
		FROM unnest($2::bytea[]) WITH ORDINALITY AS asked (id, place) ORDER BY place`, r.id, students)
	forEachRow(query, func(row pgx.Rows) error {
		all = append(all, bytes.Clone(row.RawValues()[0]))
		return nil
	})
	err = r.db.send()
	return all, err
}

// studentsPerTrip is how many histories of the average length one statement reads.
func (r *reader) studentsPerTrip() int {
	average := 1 + r.header.Responses/max(1, r.header.Students)
	return min(1+responsesPerTrip/average, rowsPerTrip)
}

// load is a [packed.Loader].
func (r *reader) load(students []string, visit func(student int, history []packed.Response) error) error {
	if len(students) == 0 {
		return nil
	}
	if err := r.indexJournal(); err != nil {
		return err
	}
	var history []packed.Response
	place := 0
	for chunk := range slices.Chunk(students, r.studentsPerTrip()) {
		runs, err := r.runsOf(chunk)
		if err != nil {
			return err
		}
		for i, student := range chunk {
			history = r.journal.applyTo(packed.Split(history[:0], runs[i]), student)
			if err := visit(place, history); err != nil {
				return err
			}
			place++
		}
	}
	return nil
}

// runWriter adds responses to the runs of many students in few statements. It takes each student once.
// A failure is left in the session.
type runWriter struct {
	*editor
	students  []string
	runs      [][]byte
	revisions []uint64
	responses int
	// events has those of the responses, and owners has their students.
	events, owners []string
}

// append puts responses after a student's, as of a revision.
func (w *runWriter) append(student string, responses []packed.Response, revision uint64) {
	for _, response := range responses {
		w.noteEvent(response.Event(), student)
	}
	w.appendRun(student, responses, revision)
}

func (w *runWriter) noteEvent(event []byte, student string) {
	if len(event) > 0 {
		w.events, w.owners = append(w.events, string(event)), append(w.owners, student)
	}
}

func (w *runWriter) appendRun(student string, responses []packed.Response, revision uint64) {
	run := []byte{}
	for _, response := range responses {
		run = append(run, response...)
	}
	w.students = append(w.students, student)
	w.runs = append(w.runs, run)
	w.revisions = append(w.revisions, revision)
	w.responses += len(responses)
	if len(w.students) >= rowsPerTrip || w.responses >= responsesPerTrip {
		w.flush()
	}
}

// replace puts a history in the place of a student's runs, which had the events in before.
func (w *runWriter) replace(student string, before map[string]bool, history []packed.Response) {
	for _, response := range history {
		if event := response.Event(); before[string(event)] {
			delete(before, string(event))
		} else {
			w.noteEvent(event, student)
		}
	}
	w.deleteRuns(student, before)
	w.appendRun(student, history, w.header.Revision)
}

func (w *runWriter) flush() {
	if len(w.students) == 0 {
		return
	}
	for _, student := range w.students {
		w.window.outdate(student)
	}
	w.db.queue(`
		INSERT INTO runs
		SELECT $1, student, $5, responses, changed
		FROM unnest($2::bytea[], $3::bytea[], $4::bigint[]) AS added (student, responses, changed)
		ON CONFLICT (dataset, student, number) DO UPDATE SET
			responses = runs.responses || excluded.responses,
			changed = excluded.changed,
			number = CASE WHEN length(runs.responses) + length(excluded.responses) < $6
				THEN runs.number ELSE nextval('run_numbers') END`,
		w.id, w.students, w.runs, w.revisions, int64(lastRun), fullRun)
	if len(w.events) > 0 {
		w.db.queue(`
			INSERT INTO events SELECT DISTINCT ON (event) $1::bigint, event, student
			FROM unnest($2::bytea[], $3::bytea[]) AS added (event, student)
			ON CONFLICT (dataset, event) DO UPDATE SET student = excluded.student`, w.id, w.events, w.owners)
	}
	_ = w.db.send()
	*w = runWriter{editor: w.editor}
}

// eventsOf returns the events in a history.
func eventsOf(history []packed.Response) map[string]bool {
	events := map[string]bool{}
	for _, response := range history {
		if event := response.Event(); len(event) > 0 {
			events[string(event)] = true
		}
	}
	return events
}

// deleteRuns removes a student's runs and some of their events, but not an event that has passed to another student.
func (e *editor) deleteRuns(student string, events map[string]bool) {
	e.window.outdate(student)
	e.db.queue(`DELETE FROM runs WHERE dataset = $1 AND student = $2`, e.id, student)
	for event := range events {
		e.db.queue(`DELETE FROM events WHERE dataset = $1 AND event = $2 AND student = $3`, e.id, event, student)
	}
}
