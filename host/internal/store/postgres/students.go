package postgres

import (
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

func (r *reader) Students(ids []string) ([]dataset.Student, error) {
	students := make([]dataset.Student, 0, len(ids))
	if len(ids) == 1 {
		stored, err := r.oneStudent(ids[0])
		if err != nil {
			return nil, err
		}
		return appendStudent(students, ids[0], stored.value)
	}
	for chunk := range slices.Chunk(ids, rowsPerTrip) {
		query := r.db.queue(`
			SELECT (SELECT coalesce(value, '') FROM students WHERE dataset = $1 AND id = asked.id)
			FROM unnest($2::bytea[]) WITH ORDINALITY AS asked (id, place) ORDER BY place`, r.id, chunk)
		forEachRow(query, func(row pgx.Rows) (err error) {
			students, err = appendStudent(students, chunk[0], row.RawValues()[0])
			chunk = chunk[1:]
			return err
		})
		if err := r.db.send(); err != nil {
			return nil, err
		}
	}
	return students, nil
}

// appendStudent takes a value that is nil if there is no such student, and empty for one who has only an id.
func appendStudent(students []dataset.Student, id string, value []byte) (_ []dataset.Student, err error) {
	if value == nil {
		return students, nil
	}
	student := dataset.Student{ID: id}
	if len(value) > 0 {
		err = json.Unmarshal(value, &student)
	}
	return append(students, student), err
}

// limitOf turns a limit of 0, which takes all, into one for SQL.
func limitOf(limit int) int {
	if limit == 0 {
		return math.MaxInt
	}
	return limit
}

func (r *reader) Roster(roster store.Roster) ([]string, error) {
	if roster.Groups == nil {
		return r.db.texts(`SELECT id FROM students WHERE dataset = $1 AND id > $2 ORDER BY id LIMIT $3`,
			r.id, roster.After, limitOf(roster.Limit))
	}
	return r.db.texts(`
		SELECT DISTINCT student FROM unnest($2::bytea[]) AS asked (name), LATERAL (
			SELECT student FROM memberships WHERE dataset = $1 AND name = asked.name AND student > $3
			ORDER BY student LIMIT $4
		) AS members ORDER BY student LIMIT $4`, r.id, roster.Groups, roster.After, limitOf(roster.Limit))
}

func (r *reader) CountStudents(groups []string) (int, error) {
	if groups == nil {
		return r.header.Students, nil
	}
	return one[int](r.db, `SELECT count(DISTINCT student) FROM memberships WHERE dataset = $1 AND name = ANY ($2)`,
		r.id, groups)
}

func (r *reader) Groups() (groups []store.Group, err error) {
	query := r.db.queue(`SELECT name, count(*) FROM memberships WHERE dataset = $1 GROUP BY name ORDER BY name`, r.id)
	forEachRow(query, func(row pgx.Rows) error {
		groups = append(groups, store.Group{Name: string(row.RawValues()[0])})
		return row.Scan(nil, &groups[len(groups)-1].Students)
	})
	err = r.db.send()
	return groups, err
}

func (r *reader) ChangedSince(revision uint64) ([]string, error) {
	return r.db.texts(`
		SELECT id FROM students WHERE dataset = $1 AND changed > $2
		UNION SELECT student FROM runs WHERE dataset = $1 AND changed > $2
		UNION SELECT unnest(students) FROM journal WHERE dataset = $1 AND emptied = $3 AND revision > $2
		ORDER BY 1`, r.id, revision, r.header.JournalRevision)
}

// memberships has pairs of a group and a student.
type memberships struct{ groups, students []string }

// addUnless adds a student's groups, apart from some.
func (m *memberships) addUnless(student dataset.Student, except []string) {
	for _, group := range student.Groups {
		if !slices.Contains(except, group) {
			m.groups, m.students = append(m.groups, group), append(m.students, student.ID)
		}
	}
}

func (e *editor) join(m memberships) {
	if len(m.groups) > 0 {
		e.db.queue(`INSERT INTO memberships SELECT $1, * FROM unnest($2::bytea[], $3::bytea[]) ON CONFLICT DO NOTHING`,
			e.id, m.groups, m.students)
	}
}

func (e *editor) leave(m memberships) {
	for i, group := range m.groups {
		e.db.queue(`DELETE FROM memberships WHERE dataset = $1 AND name = $2 AND student = $3`,
			e.id, group, m.students[i])
	}
}

func (e *editor) PutStudents(students []dataset.Student) error {
	students = lastOfEach(students, func(student dataset.Student) string { return student.ID })
	for chunk := range slices.Chunk(students, rowsPerTrip) {
		if err := e.putStudents(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) putStudents(students []dataset.Student) error {
	asked := make([]string, len(students))
	for i, student := range students {
		asked[i] = student.ID
	}
	stored, err := e.Students(asked)
	if err != nil {
		return err
	}
	var (
		ids              []string
		values           [][]byte
		leaving, joining memberships
	)
	for _, student := range students {
		var earlier dataset.Student
		found := len(stored) > 0 && stored[0].ID == student.ID
		if found {
			earlier, stored = stored[0], stored[1:]
		}
		if e.header.PutStudent(earlier, found, student) {
			ids, values = append(ids, student.ID), append(values, e.db.encode(student))
			e.noteContentChange()
			e.window.outdate(student.ID)
			leaving.addUnless(earlier, student.Groups)
			joining.addUnless(student, earlier.Groups)
		}
	}
	e.db.queue(`
		INSERT INTO students SELECT $1, id, value, $4 FROM unnest($2::bytea[], $3::bytea[]) AS put (id, value)
		ON CONFLICT (dataset, id) DO UPDATE SET value = excluded.value, changed = excluded.changed`,
		e.id, ids, values, e.header.Revision)
	e.leave(leaving)
	e.join(joining)
	return e.db.err
}

func (e *editor) AddMissingStudents(ids []string) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return e.present[id] })
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for chunk := range slices.Chunk(ids, rowsPerTrip) {
		// The subquery stays a look-up for each id, where NOT EXISTS might become a scan of all the students.
		added, err := one[int](e.db, `
			WITH added AS (
				INSERT INTO students SELECT $1, id, NULL, $3 FROM unnest($2::bytea[]) AS asked (id)
				WHERE (SELECT true FROM students WHERE dataset = $1 AND id = asked.id) IS NULL
				RETURNING 1
			) SELECT count(*) FROM added`, e.id, chunk, e.header.Revision)
		if err != nil {
			return err
		}
		e.notePresent(chunk)
		e.header.Students += added
		if added > 0 {
			e.noteContentChange()
			e.window = window{}
		}
	}
	return nil
}

func (e *editor) Erase(id string) error {
	found, err := e.Students([]string{id})
	if err != nil || len(found) == 0 {
		return err
	}
	responses, err := e.eraseResponses(id)
	if err != nil {
		return err
	}
	e.header.EraseStudent(responses)
	e.noteContentChange()
	delete(e.present, id)
	var leaving memberships
	leaving.addUnless(found[0], nil)
	e.leave(leaving)
	e.deleteRecordsOf(id)
	e.db.queue(`DELETE FROM students WHERE dataset = $1 AND id = $2`, e.id, id)
	e.db.markResidue()
	return e.db.err
}
