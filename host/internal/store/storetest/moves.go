package storetest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/store"
)

// many is more of anything than a copy takes at once.
const many = 2100

// RunMoves fills an empty store, and moves it by backup through others in turn. Each must have all that the one before
// had, and take more. It closes them.
func RunMoves(t *testing.T, first store.Store, restores ...func(backup []byte) store.Store) {
	s := &subject{T: t, store: first}
	defer func() { _ = s.store.Close() }()
	s.fillEveryPart(0)
	for i, restore := range restores {
		var backup bytes.Buffer
		check(s.store.Backup(t.Context(), &backup))
		before := s.describe()
		check(s.store.Close())
		s.store = restore(backup.Bytes())
		for part, after := range s.describe() {
			if after != before[part] {
				t.Errorf("move %d: the %s were\n%.600s\nand are\n%.600s", i, part, before[part], after)
			}
		}
		s.fillEveryPart(i + 1)
	}
}

// fillEveryPart also checks that revisions and ids go on from where they were.
func (s *subject) fillEveryPart(round int) {
	ctx, name := s.Context(), fmt.Sprint("round ", round)
	random := rand.New(rand.NewPCG(1, uint64(round)))
	var earlier store.Info
	s.edit(func(e store.Editor) { earlier = e.Info() })
	s.edit(func(e store.Editor) {
		change := exercises(append([]string{"gone"}, exerciseIDs...)...)
		change.DeletedExercises, change.Settings = []string{"gone"}, &dataset.Settings{Title: name}
		change.Concepts, change.Quizzes = []dataset.Concept{{ID: name}}, []dataset.Quiz{{ID: name}}
		check(e.ChangeBank(change))
		var responses []dataset.Response
		var records []store.Record
		for i := range many {
			id := fmt.Sprint(i)
			responses = append(responses, RandomResponse(random, id), RandomResponse(random, "0"))
			records = append(records, store.Record{Kind: "k", Key: id, Student: id, Value: []byte(name)})
			check(e.PutReceipt(name+id, []byte(id)))
		}
		add(e, responses...)
		check(e.PutRecords(append(records, store.Record{Kind: "ka", Value: []byte("no key")})))
		check(e.PutStudents([]dataset.Student{{ID: "1", Name: name, Groups: []string{name}}}))
		check(e.Erase("2"))
	})
	s.edit(func(e store.Editor) {
		add(e, dataset.Response{Student: "3", Exercise: "a", Event: name})
		changed := must(e.ChangedSince(earlier.Revision))
		s.want(fmt.Sprint(true, many-1), e.Info().Revision > earlier.Revision, len(changed))
	})
	for _, other := range []string{"kept" + name, "deleted"} {
		check(s.store.Edit(ctx, store.Edit{Dataset: other, Create: true}, func(store.Editor) error { return nil }))
	}
	check(s.store.DeleteDataset(ctx, "admin", "deleted"))
	check(s.store.EditModel(ctx, maths, func(e *store.ModelEdit) error {
		e.File = []byte(name)
		e.LastNumber += 2
		e.Versions = append(e.Versions, store.Version{Number: e.LastNumber, Checksum: store.FileChecksum(e.File)})
		e.Served = append(e.Served, e.LastNumber)
		return nil
	}))
	check(s.store.PutKey(ctx, "admin", auth.Hash{byte(round)}, auth.Key{ID: name}))
	check(s.store.EditJobs(ctx, 10, func(e *jobs.Edit) error {
		e.Put("admin", jobs.Record{Job: jobs.Job{ID: e.LastID + 1, State: jobs.Queued}})
		return nil
	}))
	check(s.store.PutItem(ctx, items.Item{Kind: "note", Key: name, Value: []byte(name)}))
	check(s.store.PutItem(ctx, items.Item{Kind: "notes", Value: []byte(name), Expires: time.Now().Add(time.Hour)}))
}

// describe returns all that can be read from the store, by part.
func (s *subject) describe() map[string]string {
	ctx, parts := s.Context(), map[string]string{}
	note := func(part string, values ...any) {
		parts[part] += string(must(json.Marshal(values, json.Deterministic(true))))
	}
	note("events", must(s.store.Events(ctx, 0, many)))
	note("keys", fmt.Sprint(must(s.store.Keys(ctx))))
	note("jobs", must(s.store.Jobs(ctx)), must(s.store.WaitingJobs(ctx)))
	note("items", must(s.store.Items(ctx, "note", "")), must(s.store.Items(ctx, "notes", "")))
	note("deletions", must(s.store.DeletedAt(ctx, "deleted")).UnixMilli())
	for _, m := range must(s.store.Models(ctx)) {
		for _, checksum := range m.Files() {
			note("models", m, must(s.store.ModelFile(ctx, checksum)))
		}
	}
	for _, name := range must(s.store.DatasetNames(ctx)) {
		check(s.store.Read(ctx, name, func(r store.Reader) error {
			note("banks", name, r.Info(), fmt.Sprint(*r.Bank()))
			note("students", must(r.Students(must(r.Roster(store.Roster{})))), must(r.Groups()))
			note("responses", historiesOf(r))
			note("records", must(r.Records("k", store.Span{})), must(r.Records("ka", store.Span{})))
			note("records", must(r.RecordsOf("1")))
			return nil
		}))
	}
	check(s.store.Edit(ctx, store.Edit{Dataset: maths}, func(e store.Editor) error {
		var receipts strings.Builder
		for i := range many {
			receipts.Write(must(e.Receipt(fmt.Sprint("round 0", i))))
		}
		note("receipts", receipts.String())
		note("responses by event", must(e.ByEvent([]string{"round 0", "round 1"})))
		return store.ErrUnchanged
	}))
	return parts
}
