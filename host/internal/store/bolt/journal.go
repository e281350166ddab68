package bolt

import (
	"bytes"
	"encoding/binary"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store/packed"
)

// A journal is full at this many responses or bytes, which bounds the memory that a dataset's responses take.
const journalSize, journalBytes = 1 << 17, 16 << 20

// catchUp gives an index all the entries that the reader sees.
func (r *reader) catchUp(index *packed.Journal) {
	_ = index.CatchUp(r.header.Journalled, func(after int) (batches []packed.Batch, _ error) { // It cannot fail.
		cursor := r.bucket.Bucket(journalBucket).Cursor()
		for key, stored := cursor.Seek(numberKey(after + 1)); key != nil; key, stored = cursor.Next() {
			batches = append(batches, decodeBatch(key, bytes.Clone(stored)))
		}
		return batches, nil
	})
}

// batchKey orders the journal's batches by their numbers.
func batchKey(number int, revision uint64) []byte {
	return binary.BigEndian.AppendUint64(numberKey(number), revision)
}

// decodeBatch takes responses that each follow their student's id.
func decodeBatch(key, stored []byte) (batch packed.Batch) {
	const numberBytes = 8
	batch.Number = numberOf(key)
	if len(key) > numberBytes { // In format 1, the key is only the number.
		batch.Revision = binary.BigEndian.Uint64(key[numberBytes:])
	}
	for len(stored) > 0 {
		student, rest, _ := bytes.Cut(stored, []byte{endOfID})
		var response packed.Response
		response, stored = packed.Cut(rest)
		batch.Students = append(batch.Students, string(student))
		batch.Responses = append(batch.Responses, response)
	}
	return batch
}

// addToJournal writes responses as one batch.
func (e *editor) addToJournal(responses []dataset.Response, pack func([]byte, *dataset.Response) []byte) error {
	var batch []byte
	for i := range responses {
		batch = append(batch, responses[i].Student...)
		batch = append(batch, endOfID)
		batch = pack(batch, &responses[i])
		delete(e.changedStudents, responses[i].Student) // The batch says that they have changed.
	}
	journal := e.bucket.Bucket(journalBucket)
	journal.FillPercent = 1
	number := 1
	if last, _ := journal.Cursor().Last(); last != nil {
		number += numberOf(last)
	}
	if err := journal.Put(batchKey(number, e.header.Revision), batch); err != nil {
		return err
	}
	e.header.Journalled += len(responses)
	e.header.JournalBytes += len(batch)
	if e.header.Journalled >= journalSize || e.header.JournalBytes >= journalBytes {
		return e.emptyJournal()
	}
	return nil
}

// emptyJournal moves the journal's responses to their students.
func (e *editor) emptyJournal() error {
	if e.header.Journalled == 0 {
		return nil
	}
	index := e.journal()
	for _, student := range index.Students() {
		if err := e.moveFromJournal(index, student); err != nil {
			return err
		}
	}
	// An edit may empty the journal twice, so this is a revision of its own.
	revision, err := e.tx.Bucket(datasetsBucket).NextSequence()
	if err != nil {
		return err
	}
	e.header.Journalled, e.header.JournalBytes, e.header.JournalRevision = 0, 0, revision
	if err := e.bucket.DeleteBucket(journalBucket); err != nil {
		return err
	}
	return createBuckets(e.bucket, journalBucket)
}

func (e *editor) moveFromJournal(index *packed.Journal, student string) error {
	entries, revision := index.EntriesOf(e.spare[:0], student)
	e.spare = entries
	e.noteChange(student, revision)
	if slices.ContainsFunc(entries, packed.Response.IsCorrection) {
		return e.rewriteRuns(student, e.history(nil, student))
	}
	return e.appendToRuns(student, entries)
}
