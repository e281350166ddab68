package bolt

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/storetest"
)

func TestTheSuiteOfEveryStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		dir := t.TempDir()
		return func() store.Store { return must(Open(dir)) }
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s := must(Open(dir))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}

// addAnswers stores that many responses by one student, each with an event named for its id.
func addAnswers(t *testing.T, s *Store, count int) {
	must(0, s.Edit(t.Context(), store.Edit{Dataset: "maths", Create: true}, func(e store.Editor) error {
		must(0, e.ChangeBank(store.BankChange{Exercises: []dataset.Exercise{{ID: "e"}}}))
		must(0, e.AddMissingStudents([]string{"a"}))
		responses, first := make([]dataset.Response, count), e.NewResponseIDs(count)
		for i := range responses {
			id := first + int64(i)
			responses[i] = dataset.Response{ID: id, Student: "a", Exercise: "e", Event: fmt.Sprint(id)}
		}
		return e.AddResponses(responses)
	}))
}

func countAnswers(t *testing.T, s *Store) (count int) {
	must(0, s.Read(t.Context(), "maths", func(r store.Reader) error {
		count = must(r.CountResponses([]string{"a"}, nil))[0]
		return nil
	}))
	return count
}

func TestAFullJournalIsMovedToItsStudents(t *testing.T) {
	const batch, batches = 10_000, 1 + journalSize/10_000
	s := open(t, t.TempDir())
	for range batches {
		addAnswers(t, s, batch)
	}
	must(0, s.Edit(t.Context(), store.Edit{Dataset: "maths"}, func(e store.Editor) error {
		found := must(e.ByEvent([]string{"7", "130001"}))
		journalled := e.(*editor).header.Journalled
		if journalled != 0 || found["7"].ID != 7 || found["130001"].ID != 130001 {
			t.Errorf("%d responses are in the journal, and the events give %v", journalled, found)
		}
		return store.ErrUnchanged
	}))
	if count := countAnswers(t, s); count != batch*batches {
		t.Errorf("%d responses are left", count)
	}
}

func TestOnlyASoundBackupIsRestoredAndNeverOverAStore(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	addAnswers(t, s, 1)
	var backup bytes.Buffer
	must(0, s.Backup(t.Context(), &backup))
	sound, flipped := backup.Bytes(), bytes.Clone(backup.Bytes())
	flipped[len(flipped)/2] ^= 1
	fresh := t.TempDir()
	for _, damaged := range [][]byte{nil, sound[:len(sound)-1], flipped} {
		wantError(t, Restore(fresh, bytes.NewReader(damaged)), "backup")
	}
	wantError(t, Restore(dir, bytes.NewReader(sound)), "exists")
	must(0, Restore(fresh, bytes.NewReader(sound)))
	if count := countAnswers(t, open(t, fresh)); count != 1 {
		t.Errorf("the restored store has %d responses", count)
	}
}

func TestDamageIsFoundAndStoringTheFileAgainMendsIt(t *testing.T) {
	s, file := open(t, t.TempDir()), []byte("file")
	checksum := store.FileChecksum(file)
	put := func(e *store.ModelEdit) error {
		e.Versions, e.File = []store.Version{{Number: 1, Checksum: checksum}}, file
		return nil
	}
	must(0, s.EditModel(t.Context(), "maths", put))
	must(0, s.db.Update(func(tx *bbolt.Tx) error {
		return tx.Bucket(filesBucket).Bucket([]byte(checksum)).Put(numberKey(0), []byte("fale"))
	}))
	_, err := s.ModelFile(t.Context(), checksum)
	wantError(t, err, "damaged")
	must(0, s.EditModel(t.Context(), "maths", put))
	if mended := must(s.ModelFile(t.Context(), checksum)); !bytes.Equal(mended, file) {
		t.Errorf("the file is now %q", mended)
	}
}

func TestANewerStoreIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(0, s.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("99")) }))
	_ = s.Close()
	before := must(os.ReadFile(filepath.Join(dir, fileName)))
	_, err := Open(dir)
	wantError(t, err, "format 99")
	if !bytes.Equal(before, must(os.ReadFile(filepath.Join(dir, fileName)))) {
		t.Error("the file changed")
	}
}

func TestOneProcessOwnsAStoreEvenThroughACompaction(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	second := make(chan error)
	go func() {
		_, err := Open(dir)
		second <- err
	}()
	time.Sleep(lockTimeout / 5) // The second has opened the file by now, and waits for its lock.
	must(s.Compact(t.Context()))
	wantError(t, <-second, "in use")
}
