package store

import "cogdiag/host/internal/dataset"

// Reader is a dataset at one moment. It is valid only in the function that it is passed to, and its methods stop when
// that call's context ends. What they return may be kept, unless they say otherwise.
type Reader interface {
	Info() Info
	// Bank returns the exercises, concepts, quizzes and settings, with no student. It must not be changed.
	Bank() *dataset.Dataset

	// Students returns those of the students that exist, in the order asked.
	Students(ids []string) ([]dataset.Student, error)
	// Roster returns students' ids, in order.
	Roster(roster Roster) ([]string, error)
	// CountStudents counts the students who are in any of the groups or, if that is nil, all.
	CountStudents(groups []string) (int, error)
	// Groups returns the groups that have a student, in order of name.
	Groups() ([]Group, error)
	// ChangedSince returns, in order, the ids of the students whose description or responses have changed since a
	// revision that the dataset has had. Those who were added are among them, and those who were erased are not.
	ChangedSince(revision uint64) ([]string, error)

	// Histories calls visit for each of the students in turn, with their place in the list and their responses in
	// order of id. The slice is valid only during that call, and visit must not change the dataset.
	Histories(students []string, visit func(student int, history []dataset.Response) error) error
	// CountResponses returns how many responses each student has to the exercises that match. nil matches all.
	CountResponses(students []string, matches func(exercise string) bool) ([]int, error)
	// CountInSittings goes through the students in turn, and calls add for each stretch of a history that lies in one
	// sitting. It is much quicker than reading the histories.
	CountInSittings(students []string, add func(student int, sitting string, responses int)) error

	// Record returns the value under a key, or nil if there is none.
	Record(kind, key string) ([]byte, error)
	// RecordValues is [Reader.Record] for many keys. The values are in the order of the keys.
	RecordValues(kind string, keys []string) ([][]byte, error)
	// Records returns the records of one kind that lie in a span of keys.
	Records(kind string, span Span) ([]Record, error)
	// RecordsOf returns all the records that belong to a student, in order of kind and key.
	RecordsOf(student string) ([]Record, error)
}

// Roster picks students in order of id.
type Roster struct {
	// Groups keeps only the students who are in one of them, unless it is nil.
	Groups []string
	// After and Limit cut out a page. A Limit of 0 takes all.
	After string
	Limit int
}

// Group is a class, or any other set of students.
type Group struct {
	Name     string `json:"name"`
	Students int    `json:"students"`
}
