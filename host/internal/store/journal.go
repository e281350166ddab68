package store

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"sync"

	"cogdiag/host/internal/dataset"
)

// journalSize is how many responses fill a journal. It bounds the memory that a dataset's responses take.
const journalSize = 1 << 17

// Entry is a response with its student.
type Entry struct {
	Student string
	Response
}

// Append gives ids to a batch of responses, and stores them. A student who is new is added.
func (e *Editor) Append(entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var batch []byte
	students := e.bucket.Bucket(studentsBucket)
	for i := range entries {
		entry := &entries[i]
		if students.Get([]byte(entry.Student)) == nil {
			if err := e.PutStudent(dataset.Student{ID: entry.Student}); err != nil {
				return err
			}
		}
		if err := e.number(&entry.Response); err != nil {
			return err
		}
		batch = entry.appendTo(append(append(batch, entry.Student...), endOfID))
	}
	journal := e.bucket.Bucket(journalBucket)
	journal.FillPercent = 1
	if err := journal.Put(numberKey(int(entries[0].ID)), batch); err != nil {
		return err
	}
	if e.Journalled += len(entries); e.Journalled >= journalSize {
		return e.settle()
	}
	return nil
}

// journalled yields the responses in the batches that follow the response with that id.
func (r *Reader) journalled(after int64) iter.Seq2[string, Response] {
	return func(yield func(string, Response) bool) {
		cursor := r.bucket.Bucket(journalBucket).Cursor()
		for key, batch := cursor.Seek(numberKey(int(after + 1))); key != nil; key, batch = cursor.Next() {
			for len(batch) > 0 {
				student, rest, _ := bytes.Cut(batch, []byte{endOfID})
				if !yield(string(student), unpackResponse(rest)) {
					return
				}
				batch = rest[responseSize:]
			}
		}
	}
}

// settle moves the journal's responses to their students.
func (e *Editor) settle() error {
	if e.Journalled == 0 {
		return nil
	}
	byStudent := map[string][]Response{}
	for student, response := range e.journalled(0) {
		byStudent[student] = append(byStudent[student], response)
	}
	for _, student := range slices.Sorted(maps.Keys(byStudent)) {
		if err := e.file(student, byStudent[student]); err != nil {
			return err
		}
	}
	e.Journalled, e.JournalRevision = 0, e.Revision
	if err := e.bucket.DeleteBucket(journalBucket); err != nil {
		return err
	}
	return createBuckets(e.bucket.CreateBucket, journalBucket)
}

// journal indexes one revision of a dataset's journal by student. It only grows.
type journal struct {
	revision uint64

	mu        sync.RWMutex
	last      int64
	byStudent map[string][]Response
}

// journalAt returns the index of a revision. A reader who has been overtaken gets one of their own.
func (i *index) journalAt(revision uint64) *journal {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.journal != nil && i.journal.revision == revision {
		return i.journal
	}
	j := &journal{revision: revision, byStudent: map[string][]Response{}}
	if i.journal == nil || i.journal.revision < revision {
		i.journal = j
	}
	return j
}

func (j *journal) catchUp(r *Reader) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.last >= r.LastResponse {
		return
	}
	for student, response := range r.journalled(j.last) {
		j.byStudent[student] = append(j.byStudent[student], response)
	}
	j.last = r.LastResponse
}

// appendResponses leaves out what came after last, which a later reader has added.
func (j *journal) appendResponses(dst []Response, student string, last int64) []Response {
	j.mu.RLock()
	defer j.mu.RUnlock()
	for _, response := range j.byStudent[student] {
		if response.ID <= last {
			dst = append(dst, response)
		}
	}
	return dst
}
