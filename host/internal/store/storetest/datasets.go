package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// want compares values as they print.
func (s *subject) want(want string, got ...any) {
	s.Helper()
	if printed := fmt.Sprintln(got...); printed != want+"\n" {
		s.Errorf("got  %swant %s", printed, want)
	}
}

func testBank(s *subject) {
	random, texts := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	for step := range 40 {
		change := store.BankChange{Settings: &dataset.Settings{SecureFrom: float64(step)}}
		for _, place := range random.Perm(8) {
			id, text := fmt.Sprint(place), fmt.Sprint(step)
			switch random.IntN(6) {
			case 0, 1:
				change.Exercises = append(change.Exercises, dataset.Exercise{ID: id, Text: text})
				change.Concepts = append(change.Concepts, dataset.Concept{ID: id, Name: text})
				change.Quizzes = append(change.Quizzes, dataset.Quiz{ID: id, Name: text})
				texts[id] = text
			case 2:
				change.DeletedExercises = append(change.DeletedExercises, id)
				delete(texts, id)
			}
		}
		change.DeletedConcepts, change.DeletedQuizzes = change.DeletedExercises, change.DeletedExercises
		s.edit(func(e store.Editor) { check(e.ChangeBank(change)) })
		if step%5 == 0 {
			s.restart()
		}
		want := dataset.Dataset{Settings: *change.Settings}
		for _, id := range slices.Sorted(maps.Keys(texts)) {
			want.Exercises = append(want.Exercises, dataset.Exercise{ID: id, Text: texts[id]})
			want.Concepts = append(want.Concepts, dataset.Concept{ID: id, Name: texts[id]})
			want.Quizzes = append(want.Quizzes, dataset.Quiz{ID: id, Name: texts[id]})
		}
		s.read(func(r store.Reader) {
			s.want(fmt.Sprint(want, true), *r.Bank(), r.Info().BankRevision == r.Info().Revision)
		})
	}
}

func testStudents(s *subject) {
	s.edit(func(e store.Editor) {
		check(e.PutStudents([]dataset.Student{
			{ID: "c", Groups: []string{"x", "y"}},
			{ID: "a", Groups: []string{"gone"}},
			{ID: "b", Name: "B", Groups: []string{"y"}},
		}))
	})
	s.edit(func(e store.Editor) {
		check(e.PutStudents([]dataset.Student{{ID: "a", Groups: []string{"x"}}}))
		check(e.AddMissingStudents([]string{"b", "d", "d"}))
	})
	s.read(func(r store.Reader) {
		both := []string{"y", "x"}
		s.want("[{x 2} {y 2}] 4 3", must(r.Groups()), must(r.CountStudents(nil)), must(r.CountStudents(both)))
		s.want("[a b c d] [b c] [b] []",
			must(r.Roster(store.Roster{})), must(r.Roster(store.Roster{After: "a", Limit: 2})),
			must(r.Roster(store.Roster{Groups: both, After: "a", Limit: 1})),
			must(r.Roster(store.Roster{Groups: []string{"gone"}})))
		found := must(r.Students([]string{"d", "nobody", "b"}))
		s.want("2 d B", len(found), found[0].ID, found[1].Name)
	})
}

func keysOf(records []store.Record, err error) (keys []string) {
	for _, record := range must(records, err) {
		keys = append(keys, record.Key+"="+string(record.Value))
	}
	return keys
}

func testRecords(s *subject) {
	record := func(kind, key, student, value string) store.Record {
		return store.Record{Kind: kind, Key: key, Student: student, Value: []byte(value)}
	}
	s.edit(func(e store.Editor) {
		check(e.AddMissingStudents([]string{"1", "10"}))
		check(e.PutRecords([]store.Record{
			record("k", "b2", "1", "old"), record("k", "b1", "1", "1"), record("k", "a", "", "2"),
			record("k", "c", "10", "3"), record("k", "d", "1", "4"),
			record("ka", "b3", "1", "5"), record("j", "b4", "", "6"),
		}))
	})
	s.edit(func(e store.Editor) {
		check(e.PutRecords([]store.Record{record("k", "b2", "10", "new")}))
		check(e.DeleteRecords("k", []string{"d", "absent"}))
	})
	s.read(func(r store.Reader) {
		for want, span := range map[string]store.Span{
			"[a=2 b1=1 b2=new c=3]": {},
			"[b1=1 b2=new]":         {Prefix: "b"},
			"[b2=new]":              {After: "b1", Limit: 1},
			"[b2=new b1=1]":         {Prefix: "b", Backward: true},
			"[b1=1 a=2]":            {Backward: true, After: "b2"},
			"[c=3]":                 {Backward: true, Limit: 1},
		} {
			s.want(want, keysOf(r.Records("k", span)))
		}
		s.want("[b3=5] [b1=1 b3=5]", keysOf(r.Records("ka", store.Span{Backward: true})), keysOf(r.RecordsOf("1")))
		values := must(r.RecordValues("k", []string{"c", "b", "a", "c", "z"}))
		s.want(`["3" "" "2" "3" ""] true`, fmt.Sprintf("%q", values), values[1] == nil)
		s.want("2 true", string(must(r.Record("k", "a"))), must(r.Record("k", "d")) == nil)
	})
	s.edit(func(e store.Editor) { check(e.Erase("1")) })
	s.read(func(r store.Reader) {
		s.want("[a=2 b2=new c=3] []", keysOf(r.Records("k", store.Span{})), keysOf(r.Records("ka", store.Span{})))
	})
}

func testDeletion(s *subject) {
	ctx := s.Context()
	fill := func(e store.Editor) {
		check(e.ChangeBank(exercises("a")))
		add(e, dataset.Response{Student: "s", Exercise: "a", Event: "event"})
		check(e.PutRecords([]store.Record{{Kind: "k", Key: "key", Value: []byte("value")}}))
		check(e.PutReceipt("batch", []byte("receipt")))
	}
	left := func(e store.Editor) string {
		return fmt.Sprintln(e.Info().Students, e.Info().Responses, len(e.Bank().Exercises),
			len(must(e.ByEvent([]string{"event"}))), len(must(e.Record("k", "key"))), len(must(e.Receipt("batch"))))
	}
	const full, empty = "1 1 1 1 5 7\n", "0 0 0 0 0 0\n"
	s.edit(fill)
	s.edit(func(e store.Editor) { s.want(full, left(e)) })
	s.want("false", must(s.store.HasResidue(ctx)))
	check(s.store.Edit(ctx, store.Edit{Dataset: maths, Replace: true}, func(e store.Editor) error {
		s.want(empty+" 2", left(e), e.NewResponseIDs(1))
		fill(e)
		return nil
	}))
	s.want("true true", must(s.store.HasResidue(ctx)), must(s.store.DeletedAt(ctx, maths)).IsZero())
	must(s.store.Compact(ctx))
	s.want("false", must(s.store.HasResidue(ctx)))

	check(s.store.DeleteDataset(ctx, "key", maths))
	s.restart()
	missing := s.store.Read(ctx, maths, func(store.Reader) error { return nil })
	s.want("true [] false true", errors.Is(missing, message.ErrNotFound), must(s.store.DatasetNames(ctx)),
		must(s.store.DeletedAt(ctx, maths)).IsZero(), must(s.store.HasResidue(ctx)))
	s.edit(func(e store.Editor) { s.want(empty, left(e)) })
}

func testAudit(s *subject) {
	ctx, edit := s.Context(), store.Edit{Dataset: maths, By: "key", Action: "act", Create: true}
	for range 2 { // Only the first makes the dataset, which is a change.
		check(s.store.Edit(ctx, edit, func(store.Editor) error { return store.ErrUnchanged }))
	}
	check(s.store.AddEvent(ctx, store.Event{Key: "other", Action: "export"}))
	var promised int
	check(s.store.Edit(ctx, edit, func(e store.Editor) error {
		promised = e.EventID()
		e.SetDetail("detail")
		return nil
	}))
	events := must(s.store.Events(ctx, 0, 10))
	last := events[len(events)-1]
	s.want("3 true key act maths detail",
		len(events), last.ID == promised, last.Key, last.Action, last.Dataset, last.Detail)
	page := must(s.store.Events(ctx, events[0].ID, 1))
	s.want("1 export", len(page), page[0].Action)
	newest, older := must(s.store.EventsBefore(ctx, last.ID+9, 2)), must(s.store.EventsBefore(ctx, events[1].ID, 2))
	s.want("2 act export 1 true",
		len(newest), newest[0].Action, newest[1].Action, len(older), older[0].ID == events[0].ID)
}

func testCancellation(s *subject) {
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	err := s.store.Edit(ctx, store.Edit{Dataset: maths, Create: true}, func(store.Editor) error { return nil })
	s.want("true []", errors.Is(err, context.Canceled), must(s.store.DatasetNames(s.Context())))
}

// testOneByOne is for a store that reads ahead, or remembers what it has read.
func testOneByOne(s *subject) {
	random, counts := rand.New(rand.NewPCG(5, 6)), map[string]int{}
	s.edit(func(e store.Editor) {
		check(e.ChangeBank(exercises("a")))
		for step := range 240 {
			id := fmt.Sprintf("%02d", step%30)
			want, exists := counts[id]
			if found := must(e.Students([]string{id})); len(found) == 1 != exists {
				s.Errorf("at step %d, student %s is found as %v", step, id, found)
			}
			count := must(e.CountResponses([]string{id}, nil))[0]
			s.want(fmt.Sprint(want, exists), count, must(e.Record("k", id)) != nil)

			ahead := fmt.Sprintf("%02d", (step+random.IntN(4))%30)
			switch random.IntN(10) {
			case 0:
				check(e.Erase(ahead))
				delete(counts, ahead)
			case 1, 2, 3:
				add(e, dataset.Response{Student: ahead, Exercise: "a"})
				check(e.PutRecords([]store.Record{{Kind: "k", Key: ahead, Student: ahead, Value: []byte{1}}}))
				counts[ahead]++
			case 4:
				check(e.PutStudents([]dataset.Student{{ID: ahead, Name: "named"}}))
				check(e.PutRecords([]store.Record{{Kind: "k", Key: ahead, Student: ahead, Value: []byte{1}}}))
				counts[ahead] += 0
			}
		}
	})
}
