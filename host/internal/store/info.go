package store

import (
	"reflect"
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
)

// Info is a dataset's size and state. No revision is ever used twice in a store, even by two datasets.
type Info struct {
	Created   time.Time `json:"created"`
	Students  int       `json:"students"`
	Responses int       `json:"responses"`
	// LastResponse is the highest id that has been given to a response.
	LastResponse int64 `json:"last_response"`
	// Revision rises with every edit, in the order in which readers come to see them. BankRevision takes its value
	// when the bank changes.
	Revision     uint64 `json:"revision"`
	BankRevision uint64 `json:"bank_revision"`
	// ErasureRevision takes it when a student is erased, and RegroupRevision when one is taken out of a group.
	ErasureRevision uint64 `json:"erasure_revision,omitzero"`
	RegroupRevision uint64 `json:"regroup_revision,omitzero"`
}

// NewInfo describes a dataset that an edit is making. This and the methods that change an Info are for stores.
func NewInfo(revision uint64) Info {
	return Info{Created: time.Now().UTC(), Revision: revision, BankRevision: revision}
}

// TakeResponseIDs is [Editor.NewResponseIDs].
func (i *Info) TakeResponseIDs(count int) (first int64) {
	first = i.LastResponse + 1
	i.LastResponse += int64(count)
	return first
}

// PutStudent accounts for a student who is new or replaces an earlier one. It reports false if nothing changes.
func (i *Info) PutStudent(earlier dataset.Student, replaces bool, student dataset.Student) bool {
	if !replaces {
		i.Students++
		return true
	}
	hasLeft := func(group string) bool { return !slices.Contains(student.Groups, group) }
	if slices.ContainsFunc(earlier.Groups, hasLeft) {
		i.RegroupRevision = i.Revision
	}
	return !reflect.DeepEqual(earlier, student)
}

// EraseStudent accounts for the erasure of a student who had that many responses.
func (i *Info) EraseStudent(responses int) {
	i.Students--
	i.Responses -= responses
	i.ErasureRevision = i.Revision
}
