package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/wait"
)

// Reads are gathered in memory and stored together, so that no request waits for the disk. The audit trail gets a line
// that only counts the students. Who they were is in a record of each one's own, which an erasure takes with them.
const (
	readsKind = "reads"
	// readsPause is how long a read waits to be stored.
	readsPause = 30 * time.Second
	// A request for more students than this is noted once, as a read of them all.
	mostReadsNoted = 10_000
	// readsPerEdit bounds how long storing them keeps other writers waiting.
	readsPerEdit = 5000
	// everyone stands for all the students of a dataset. No student has this id.
	everyone = ""
)

// StudentReader is somebody who has been shown a student.
type StudentReader struct {
	Key      string    `json:"key" doc:"The id of the key, as in the audit trail."`
	Name     string    `json:"name" doc:"Who held it."`
	Reads    int       `json:"reads" doc:"How many requests showed the student."`
	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	Everyone bool      `json:"in_bulk,omitzero" required:"false" doc:"These were requests for over 10,000 students, who are not listed, so this one may not have been among them."`
}

func (r *StudentReader) add(later StudentReader) {
	if r.Reads == 0 {
		*r = later
		return
	}
	r.Reads += later.Reads
	// Servers store their reads in no set order.
	if later.First.Before(r.First) {
		r.First = later.First
	}
	if !later.Last.Before(r.Last) {
		r.Name, r.Last = later.Name, later.Last
	}
}

// readLog is the reads that have yet to be stored. Its zero value is ready to use.
type readLog struct {
	// storing is held while reads are on their way to the store, so that whoever asks for them finds them there.
	storing sync.Mutex
	mu      sync.Mutex
	pending map[readerOf]map[string]StudentReader // By student.
	// wanted has them stored before the pause is over.
	wanted chan struct{}
}

type readerOf struct{ dataset, key string }

func (l *readLog) studentsOf(reader readerOf) map[string]StudentReader {
	if l.pending == nil {
		l.pending = map[readerOf]map[string]StudentReader{}
	}
	if l.pending[reader] == nil {
		l.pending[reader] = map[string]StudentReader{}
	}
	return l.pending[reader]
}

// note records that somebody is being shown these students.
func (l *readLog) note(who auth.Identity, dataset string, students ...string) {
	if len(students) == 0 {
		return
	}
	now := time.Now().UTC()
	read := StudentReader{Key: who.ID, Name: who.Name, Reads: 1, First: now, Last: now}
	if len(students) > mostReadsNoted {
		students, read.Everyone = []string{everyone}, true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	noted := l.studentsOf(readerOf{dataset, who.ID})
	for _, student := range students {
		reader := noted[student]
		reader.add(read)
		noted[student] = reader
	}
}

// putBack keeps reads that could not be stored, for the next try.
func (l *readLog) putBack(reader readerOf, reads map[string]StudentReader) {
	l.mu.Lock()
	defer l.mu.Unlock()
	noted := l.studentsOf(reader)
	for student, read := range reads {
		if later, ok := noted[student]; ok {
			read.add(later)
		}
		noted[student] = read
	}
}

// forget drops the reads of one student or of [everyone], so that they do not pass to somebody who gets the same id.
func (l *readLog) forget(dataset, student string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for reader, students := range l.pending {
		if reader.dataset == dataset && student == everyone {
			delete(l.pending, reader)
		} else if reader.dataset == dataset {
			delete(students, student)
		}
	}
}

// keepStoringReads runs until the service closes.
func (s *Service) keepStoringReads() {
	for s.lifetime.Err() == nil {
		select {
		case <-time.After(readsPause):
		case <-s.reads.wanted:
		case <-s.lifetime.Done():
		}
		if err := s.storeReads(context.WithoutCancel(s.lifetime)); err != nil {
			s.logger.Error("who has read students could not be stored", "error", err)
		}
	}
}

func (s *Service) storeReads(ctx context.Context) (failure error) {
	s.reads.storing.Lock()
	defer s.reads.storing.Unlock()
	s.reads.mu.Lock()
	pending := s.reads.pending
	s.reads.pending = nil
	s.reads.mu.Unlock()

	for reader, reads := range pending {
		for students := range slices.Chunk(slices.Sorted(maps.Keys(reads)), readsPerEdit) {
			edit := store.Edit{Dataset: reader.dataset, By: reader.key, Action: "read-students"}
			err := s.store.Edit(ctx, edit, func(e store.Editor) error { return putReads(e, students, reads) })
			if err != nil && !errors.Is(err, message.ErrNotFound) {
				s.reads.putBack(reader, reads)
				failure = err
				break
			}
			for _, student := range students {
				delete(reads, student)
			}
		}
	}
	return failure
}

// putReads stores one key's reads of some students, who are in order. Any who have been erased since are passed over.
func putReads(e store.Editor, students []string, reads map[string]StudentReader) error {
	var present []string
	detail := "students: %d"
	if students[0] == everyone {
		present = []string{everyone}
		students = students[1:]
		detail += ", and over 10,000 in bulk"
	}
	stored, err := e.Students(students)
	if err != nil {
		return err
	}
	e.SetDetail(fmt.Sprintf(detail, len(students)))
	present = append(present, idsOf(stored)...)
	keys := make([]string, len(present))
	for i, student := range present {
		keys[i] = readsPrefix(student) + reads[student].Key
	}
	earlier, err := e.RecordValues(readsKind, keys)
	if err != nil {
		return err
	}
	var records []store.Record
	for i, student := range present {
		record := store.Record{Kind: readsKind, Key: keys[i], Student: student}
		var reader StudentReader
		if earlier[i] != nil {
			if err := json.Unmarshal(earlier[i], &reader); err != nil {
				return err
			}
		}
		reader.add(reads[student])
		if record.Value, err = json.Marshal(reader); err != nil {
			return err
		}
		records = append(records, record)
	}
	return e.PutRecords(records)
}

// readsPrefix starts the keys of one student's records. The length keeps one id from being the start of another.
func readsPrefix(student string) string { return fmt.Sprintf("%d/%s/", len(student), student) }

// Readers returns who has been shown a student, the latest first.
func (s *Service) Readers(ctx context.Context, who auth.Identity, name, student string) ([]StudentReader, error) {
	if s.peers.IsShared() { // The other servers are asked for theirs, and get a moment to store them.
		s.tellPeers(ctx, readsWanted, "")
		wait.For(ctx, time.Second)
	}
	if err := s.storeReads(context.WithoutCancel(ctx)); err != nil {
		return nil, err
	}
	var records []store.Record
	err := s.read(ctx, who, name, func(r store.Reader) error {
		if _, err := findStudents(r, who, []string{student}); err != nil {
			return err
		}
		own, err := r.RecordsOf(student)
		if err != nil {
			return err
		}
		inBulk, err := r.Records(readsKind, store.Span{Prefix: readsPrefix(everyone)})
		own = slices.DeleteFunc(own, func(record store.Record) bool { return record.Kind != readsKind })
		records = slices.Concat(own, inBulk)
		return err
	})
	if err != nil {
		return nil, err
	}
	readers := make([]StudentReader, len(records))
	for i, record := range records {
		if err := json.Unmarshal(record.Value, &readers[i]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(readers, func(a, b StudentReader) int {
		return cmp.Or(b.Last.Compare(a.Last), strings.Compare(a.Key, b.Key))
	})
	return readers, nil
}
