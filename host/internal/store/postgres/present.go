package postgres

import "strings"

// mostPresent bounds the ids that a server remembers of one dataset.
const mostPresent = 1 << 17

// presentStudents is some of the students who are known to be in a dataset. Nearly every batch is by students who are
// there already, and asking the database about each would be most of its cost.
//
// An editor takes it from the era, and puts it back only after a commit. It holds until somebody is erased.
type presentStudents struct {
	dataset int64
	erasure uint64
	ids     map[string]bool
}

func (e *editor) takePresent() {
	found, _ := e.era.present.LoadAndDelete(e.name)
	e.present = map[string]bool{}
	if known, ok := found.(presentStudents); ok && known.dataset == e.id && known.erasure == e.header.ErasureRevision {
		e.present = known.ids
	}
}

func (e *editor) putBackPresent() {
	e.era.present.Store(e.name, presentStudents{e.id, e.header.ErasureRevision, e.present})
}

func (e *editor) notePresent(ids []string) {
	for _, id := range ids {
		if len(e.present) >= mostPresent {
			return
		}
		e.present[strings.Clone(id)] = true // The id may be a part of a request's whole body.
	}
}
