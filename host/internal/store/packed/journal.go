package packed

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// Journal finds the entries of a dataset's journal, from one emptying to the next. It only grows, so those who see
// different amounts of the journal can share it: each says how many entries they see. It is safe for concurrent use.
type Journal struct {
	// Revision tells this journal from the dataset's earlier and later ones.
	Revision uint64

	// catchingUp is held while batches are fetched and added, and guards lastBatch.
	catchingUp sync.Mutex
	lastBatch  int
	entries    atomic.Int64

	mu        sync.RWMutex
	byStudent map[string][]entry
	// byEvent has, for each event, every student whose entries have had it.
	byEvent map[string][]string
	// batches has the students of each batch, in order.
	batches []batchStudents
}

type batchStudents struct {
	revision uint64
	// first is the place of the batch's first entry.
	first    int
	students []string
}

type entry struct {
	// place counts up from 0 through the whole journal.
	place int
	// revision is that of the edit which wrote it.
	revision uint64
	Response
}

// Batch is the entries that were written together.
type Batch struct {
	// Number is above 0, and above that of the batch before.
	Number   int
	Revision uint64
	// Students has the student of each response.
	Students  []string
	Responses []Response
}

// NewJournal returns an index with no entries.
func NewJournal(revision uint64) *Journal {
	return &Journal{Revision: revision, byStudent: map[string][]entry{}, byEvent: map[string][]string{}}
}

// Len returns how many entries have been indexed.
func (j *Journal) Len() int { return int(j.entries.Load()) }

// CatchUp makes sure that so many entries are indexed. If some are lacking, fetch must return, in order, the batches
// whose numbers follow after. The index keeps their memory.
func (j *Journal) CatchUp(entries int, fetch func(after int) ([]Batch, error)) error {
	if j.Len() >= entries {
		return nil
	}
	j.catchingUp.Lock()
	defer j.catchingUp.Unlock()
	if j.Len() >= entries {
		return nil
	}
	batches, err := fetch(j.lastBatch)
	if err != nil {
		return err
	}
	for _, batch := range batches {
		j.add(batch)
	}
	return nil
}

func (j *Journal) add(batch Batch) {
	j.mu.Lock()
	defer j.mu.Unlock()
	first := j.Len()
	for i, response := range batch.Responses {
		student := batch.Students[i]
		j.byStudent[student] = append(j.byStudent[student], entry{first + i, batch.Revision, response})
		if event := response.Event(); len(event) > 0 && !slices.Contains(j.byEvent[string(event)], student) {
			j.byEvent[string(event)] = append(j.byEvent[string(event)], student)
		}
	}
	j.batches = append(j.batches, batchStudents{batch.Revision, first, batch.Students})
	j.lastBatch = batch.Number
	j.entries.Add(int64(len(batch.Responses)))
}

// ApplyTo returns a student's history after the journal's first entries.
func (j *Journal) ApplyTo(history []Response, student string, entries int) []Response {
	j.mu.RLock()
	defer j.mu.RUnlock()
	for _, own := range j.byStudent[student] {
		if own.place >= entries {
			break
		}
		if !own.IsCorrection() {
			history = append(history, own.Response)
		} else if place, found := Find(history, own.ID()); found {
			history[place] = own.Response
		}
	}
	return history
}

// ChangedSince returns the students for whom an edit after a revision wrote one of the journal's first entries.
// It may list a student many times.
func (j *Journal) ChangedSince(revision uint64, entries int) (ids []string) {
	j.mu.RLock()
	defer j.mu.RUnlock()
	for _, batch := range slices.Backward(j.batches) {
		if batch.revision <= revision {
			break
		}
		if batch.first < entries {
			ids = append(ids, batch.students...)
		}
	}
	return ids
}

// The methods below are for the dataset's editor, who sees every entry.

// Students returns those who have an entry, in order.
func (j *Journal) Students() []string {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return slices.Sorted(maps.Keys(j.byStudent))
}

// EntriesOf appends a student's entries, and returns the revision that wrote the last.
func (j *Journal) EntriesOf(dst []Response, student string) (entries []Response, revision uint64) {
	j.mu.RLock()
	defer j.mu.RUnlock()
	for _, own := range j.byStudent[student] {
		dst, revision = append(dst, own.Response), own.revision
	}
	return dst, revision
}

// StudentsOfEvent appends the students whose entries have had an event.
func (j *Journal) StudentsOfEvent(dst []string, event string) []string {
	j.mu.RLock()
	defer j.mu.RUnlock()
	return append(dst, j.byEvent[event]...)
}
