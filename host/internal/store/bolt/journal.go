package bolt

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/dataset"
)

// A journal is full at this many responses or bytes, which bounds the memory that a dataset's responses take.
const journalSize, journalBytes = 1 << 17, 16 << 20

// journalIndex finds the entries of one revision of a dataset's journal. It only grows, so those who see different
// amounts of the journal can share it.
type journalIndex struct {
	revision uint64

	mu sync.RWMutex
	// entries counts those that have been indexed, and lastBatch is the key of the last batch of them.
	entries, lastBatch int
	byStudent          map[string][]journalEntry
	// byEvent has, for each event, every student whose entries have had it.
	byEvent map[string][]string
}

type journalEntry struct {
	// place counts up from 0 through the whole journal.
	place int
	// revision is that of the edit which wrote it.
	revision uint64
	packed
}

func newJournalIndex(revision uint64) *journalIndex {
	return &journalIndex{revision: revision, byStudent: map[string][]journalEntry{}, byEvent: map[string][]string{}}
}

// catchUp indexes what is new in a journal that has that many entries.
func (j *journalIndex) catchUp(journal *bbolt.Bucket, entries int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.entries >= entries {
		return
	}
	cursor := journal.Cursor()
	for key, batch := cursor.Seek(numberKey(j.lastBatch + 1)); key != nil; key, batch = cursor.Next() {
		j.addBatch(bytes.Clone(batch), revisionOfBatch(key))
		j.lastBatch = numberOf(key)
	}
}

// batchKey orders the journal's batches by their numbers.
func batchKey(number int, revision uint64) []byte {
	return binary.BigEndian.AppendUint64(numberKey(number), revision)
}

// revisionOfBatch is 0 for a batch of format 1, whose key is only its number.
func revisionOfBatch(key []byte) uint64 {
	const numberBytes = 8
	if len(key) == numberBytes {
		return 0
	}
	return binary.BigEndian.Uint64(key[numberBytes:])
}

// addBatch takes responses that each follow their student's id.
func (j *journalIndex) addBatch(batch []byte, revision uint64) {
	for len(batch) > 0 {
		id, rest, _ := bytes.Cut(batch, []byte{endOfID})
		student, entry := string(id), journalEntry{place: j.entries, revision: revision}
		entry.packed, batch = cutPacked(rest)
		j.byStudent[student] = append(j.byStudent[student], entry)
		if event := entry.event(); len(event) > 0 && !slices.Contains(j.byEvent[string(event)], student) {
			j.byEvent[string(event)] = append(j.byEvent[string(event)], student)
		}
		j.entries++
	}
}

// applyTo returns a student's history after the journal's first entries, which leaves out what a later reader has added.
func (j *journalIndex) applyTo(history []packed, student string, entries int) []packed {
	j.mu.RLock()
	defer j.mu.RUnlock()
	for _, entry := range j.byStudent[student] {
		if entry.place >= entries {
			break
		}
		if !entry.has(corrects) {
			history = append(history, entry.packed)
		} else if place, found := findByID(history, entry.id()); found {
			history[place] = entry.packed
		}
	}
	return history
}

// addToJournal writes responses as one batch.
func (e *editor) addToJournal(responses []dataset.Response, flags byte) error {
	var batch []byte
	for i := range responses {
		r := &responses[i]
		batch = append(batch, r.Student...)
		batch = append(batch, endOfID)
		batch = pack(batch, r, e.bank.numbers[r.Exercise], flags)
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
	for _, student := range slices.Sorted(maps.Keys(index.byStudent)) {
		if err := e.moveFromJournal(student, index.byStudent[student]); err != nil {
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

func (e *editor) moveFromJournal(student string, entries []journalEntry) error {
	e.noteChange(student, entries[len(entries)-1].revision)
	added := make([]packed, 0, len(entries))
	for _, entry := range entries {
		if entry.has(corrects) {
			return e.rewriteRuns(student, e.history(nil, student))
		}
		added = append(added, entry.packed)
	}
	return e.appendToRuns(student, added)
}
