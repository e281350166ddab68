package postgres

import (
	"bytes"

	"github.com/jackc/pgx/v5"
)

// window is a stretch of a dataset's students that has been read ahead, with their runs.
//
// Whoever asks for one student mostly wants their history next, and an upload asks for one student after another in
// order of id. Neither should cost a round trip each time. So the window moves on when it is left, and grows for as
// long as it is of use.
type window struct {
	// It has every student whose id is at least from and under to. Its zero value covers no id.
	from, to string
	students map[string]storedStudent
	// asked has the ids that it has answered for, and outdated those that have been written since.
	asked, outdated map[string]bool
}

// storedStudent is as the tables have a student. The value is nil if there is no such student.
type storedStudent struct{ value, runs []byte }

func (w *window) covers(id string) bool { return w.from <= id && id < w.to && !w.outdated[id] }

// outdate is for a student whose description or runs are being written.
func (w *window) outdate(id string) {
	if w.covers(id) {
		w.outdated[id] = true
	}
}

func (r *reader) oneStudent(id string) (storedStudent, error) {
	if !r.window.covers(id) {
		size := 1
		if isOnward := id >= r.window.to; isOnward {
			size = min(max(1, 4*len(r.window.asked)), r.studentsPerTrip())
		}
		if err := r.moveWindow(id, size); err != nil {
			return storedStudent{}, err
		}
	}
	r.window.asked[id] = true
	return r.window.students[id], nil
}

func (r *reader) moveWindow(from string, size int) error {
	moved := window{
		from: from, students: map[string]storedStudent{}, asked: map[string]bool{}, outdated: map[string]bool{},
	}
	query := r.db.queue(`
		SELECT id, coalesce(value, ''), `+runsOfStudent+`
		FROM students AS asked WHERE dataset = $1 AND id >= $2 ORDER BY id LIMIT $3`, r.id, from, size)
	forEachRow(query, func(row pgx.Rows) error {
		raw := row.RawValues()
		moved.students[string(raw[0])] = storedStudent{bytes.Clone(raw[1]), bytes.Clone(raw[2])}
		moved.to = string(raw[0]) + "\x00"
		return nil
	})
	if err := r.db.send(); err != nil {
		return err
	}
	if len(moved.students) < size {
		moved.to = max(from, "\xff") + "\xff" // No student follows, and no UTF-8 text has this byte.
	}
	r.window = moved
	return nil
}
