package store

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"cogdiag/host/internal/dataset"
)

func edit(t *testing.T, s *Store, change func(*Editor) error) {
	t.Helper()
	if err := s.Edit(Edit{Dataset: "maths", Create: true}, change); err != nil {
		t.Error(err)
	}
}

func stored(s *Store) (all map[string][]Response, header Header) {
	all = map[string][]Response{}
	must(0, s.Read("maths", func(r *Reader) error {
		for student := range r.Roster(nil, "") {
			all[student] = r.AppendResponses(nil, student)
		}
		header = r.Header
		return nil
	}))
	return all, header
}

// The ids are prefixes of each other, which keys must tell apart.
var studentIDs = []string{"1", "10", "1\x00", "é", "100"}

func TestADatasetAgreesWithAMapThroughAnyEdits(t *testing.T) {
	dir, random, want := t.TempDir(), rand.New(rand.NewPCG(1, 2)), map[string][]Response{}
	s := open(t, dir)
	edit(t, s, func(*Editor) error { return nil })
	for step := range 120 {
		student := studentIDs[random.IntN(len(studentIDs))]
		switch choice := random.IntN(12); {
		case choice == 0:
			must(0, errors.Join(s.Compact(), s.Close()))
			s = open(t, dir)
		case choice == 1 && want[student] != nil:
			edit(t, s, func(e *Editor) error { return e.Erase(dataset.Student{ID: student}) })
			delete(want, student)
		case choice == 2 && len(want[student]) > 1:
			want[student] = slices.Delete(want[student], 0, 1)
			edit(t, s, func(e *Editor) error { return e.SetResponses(student, want[student]) })
		default:
			entries := make([]Entry, 1+random.IntN(100))
			if step == 100 {
				entries = make([]Entry, journalSize)
			}
			for i := range entries {
				entries[i] = Entry{studentIDs[random.IntN(len(studentIDs))], Response{Exercise: random.Int32(), Score: random.Float32(), Time: random.Int64()}}
			}
			edit(t, s, func(e *Editor) error { return e.Append(entries) })
			for _, entry := range entries {
				want[entry.Student] = append(want[entry.Student], entry.Response)
			}
		}
		got, header := stored(s)
		for student, responses := range want {
			if header.Responses -= len(responses); !slices.Equal(got[student], responses) {
				t.Fatalf("after step %d, student %q has %d responses for %d, or other ones", step, student, len(got[student]), len(responses))
			}
		}
		if len(got) != len(want) || header.Students != len(want) || header.Responses != 0 || header.Journalled >= journalSize {
			t.Fatalf("after step %d, %d students have the header %+v", step, len(want), header)
		}
	}
}

func TestWritersShareCommitsWhileReadersSeeWholeBatches(t *testing.T) {
	const writers, batches = 6, 30
	s := open(t, t.TempDir())
	edit(t, s, func(*Editor) error { return nil })
	refused := errors.New("refused")
	var working sync.WaitGroup
	for writer := range writers {
		working.Go(func() {
			for batch := range batches {
				err := s.Edit(Edit{Dataset: "maths"}, func(e *Editor) error {
					err := errors.Join(
						e.PutBank([]dataset.Exercise{{ID: fmt.Sprint(writer, "-", batch)}}, nil), e.Append([]Entry{{Student: "a"}, {Student: "b"}}))
					switch {
					case writer == 0:
						return refused
					case batch%7 == 0:
						return errors.Join(err, e.settle())
					default:
						return err
					}
				})
				if (writer == 0) != errors.Is(err, refused) || writer > 0 && err != nil {
					t.Errorf("writer %d got %v", writer, err)
				}
				must(0, s.Read("maths", func(r *Reader) error {
					if a, b := len(r.AppendResponses(nil, "a")), len(r.AppendResponses(nil, "b")); a != b || a+b != r.Responses || a != len(r.Bank.Exercises) {
						t.Errorf("a reader sees %d and %d of %d responses, and %d exercises", a, b, r.Responses, len(r.Bank.Exercises))
					}
					return nil
				}))
				if writer == 1 && batch%10 == 0 {
					must(0, s.Compact())
				}
			}
		})
	}
	working.Wait()
	if _, header := stored(s); header.Responses != 2*(writers-1)*batches {
		t.Errorf("%d responses were kept", header.Responses)
	}
}

func TestOnlyASoundBackupIsRestoredAndNeverOverAStore(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	edit(t, s, func(e *Editor) error { return e.Append([]Entry{{Student: "a"}}) })
	var backup bytes.Buffer
	must(0, s.Backup(Operator, &backup))
	sound, flipped := backup.Bytes(), bytes.Clone(backup.Bytes())
	flipped[len(flipped)/2] ^= 1
	fresh := t.TempDir()
	for _, damaged := range [][]byte{nil, sound[:len(sound)-1], flipped} {
		wantError(t, Restore(fresh, bytes.NewReader(damaged)), "backup")
	}
	wantError(t, Restore(dir, bytes.NewReader(sound)), "exists")
	must(0, Restore(fresh, bytes.NewReader(sound)))
	if got, _ := stored(open(t, fresh)); len(got["a"]) != 1 {
		t.Errorf("the restored store has %v", got)
	}
}

func TestARestartWithTheSameFileUndoesNoPromotion(t *testing.T) {
	s := open(t, t.TempDir())
	loaded := Version{Name: "maths", Source: Loaded}
	must(s.AddVersion(Operator, loaded, []byte("loaded")))
	must(0, s.Promote(Operator, "maths", must(s.AddVersion(Operator, Version{Name: "maths", Source: Trained}, []byte("trained"))).Number))
	if again := must(s.AddVersion(Operator, loaded, []byte("loaded"))); again.Number != 1 || again.Current {
		t.Errorf("loading again gave %+v", again)
	}
}

func TestAnEditedBankIsTheOneThatTheFileHas(t *testing.T) {
	s, random := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	for step := range 60 {
		var (
			exercises []dataset.Exercise
			concepts  []dataset.Concept
		)
		for _, id := range "abcdefgh" {
			if random.IntN(5) == 0 {
				exercises = append(exercises, dataset.Exercise{ID: string(id), Text: fmt.Sprint(step)})
				concepts = append(concepts, dataset.Concept{ID: string(id), Name: fmt.Sprint(step)})
			}
		}
		edit(t, s, func(e *Editor) error {
			if err := e.PutBank(exercises, concepts); err != nil || len(e.Bank.Exercises) < 2 {
				return err
			}
			id := e.Bank.Exercises[step%len(e.Bank.Exercises)].ID
			return errors.Join(e.DeleteExercise(id), e.DeleteConcept(id))
		})
		must(0, s.Read("maths", func(r *Reader) error {
			if want := must(readBank(r)); fmt.Sprint(r.Bank) != fmt.Sprint(want) {
				t.Fatalf("after step %d the bank is %v, want %v", step, r.Bank, want)
			}
			return nil
		}))
	}
}
