package store

import (
	"bytes"
	"iter"
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
)

// journalSize is how many responses fill a journal. It bounds the memory that a dataset's responses take.
const journalSize = 1 << 17

// Entry is a response with its student.
type Entry struct {
	Student string
	Response
}

func (e Entry) appendTo(batch []byte) []byte {
	return e.Response.appendTo(append(append(batch, e.Student...), endOfID))
}

// Append gives ids to a batch of responses, and stores them. A student who is new is added.
func (e *Editor) Append(entries []Entry) error {
	if len(entries) == 0 {
		return nil
	}
	var batch []byte
	for i := range entries {
		entry := &entries[i]
		if e.students.Get([]byte(entry.Student)) == nil {
			if err := e.PutStudent(dataset.Student{ID: entry.Student}); err != nil {
				return err
			}
		}
		if err := e.number(&entry.Response); err != nil {
			return err
		}
		batch = entry.appendTo(batch)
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
