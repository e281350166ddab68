package postgres

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/storetest"
)

func TestTheSuiteOfEveryStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		url := pgtest.URL(t)
		return func() store.Store { return must(Open(t.Context(), url)) }
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openAt(t *testing.T, url string) *Store {
	t.Helper()
	s := must(Open(t.Context(), url))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happens that " + what)
		}
	}
}

// answer stores that many responses in the dataset maths, by the students 0 to 9, each with an event named for its id.
func answer(ctx context.Context, s store.Store, count int) error {
	return s.Edit(ctx, store.Edit{Dataset: "maths", Create: true}, func(e store.Editor) error {
		if len(e.Bank().Exercises) == 0 {
			_ = e.ChangeBank(store.BankChange{Exercises: []dataset.Exercise{{ID: "e"}}}) // Later calls fail too.
		}
		responses, students, first := make([]dataset.Response, count), make([]string, count), e.NewResponseIDs(count)
		for i := range responses {
			id := first + int64(i)
			students[i] = fmt.Sprint(id % 10)
			responses[i] = dataset.Response{ID: id, Student: students[i], Exercise: "e", Event: fmt.Sprint(id)}
		}
		if err := e.AddMissingStudents(students); err != nil {
			return err
		}
		return e.AddResponses(responses)
	})
}

// responsesIn returns those of the dataset maths, by student and id.
func responsesIn(ctx context.Context, s store.Store) (all []dataset.Response, err error) {
	err = s.Read(ctx, "maths", func(r store.Reader) error {
		students, err := r.Roster(store.Roster{})
		if err != nil {
			return err
		}
		return r.Histories(students, func(_ int, history []dataset.Response) error {
			all = append(all, history...)
			return nil
		})
	})
	return all, err
}

func TestServersSeeEachOthersAnswersAtOnceThroughAFullJournal(t *testing.T) {
	t.Parallel()
	const batch, batchesEach = 4000, 1 + journalSize/4000/3
	url, ctx := pgtest.URL(t), t.Context()
	servers := []*Store{openAt(t, url), openAt(t, url), openAt(t, url)}
	must(0, answer(ctx, servers[0], 0))
	var writing sync.WaitGroup
	for i, own := range servers {
		writing.Go(func() {
			for range batchesEach {
				before := len(must(responsesIn(ctx, own)))
				must(0, answer(ctx, own, batch))
				if after := len(must(responsesIn(ctx, servers[(i+1)%3]))); after < before+batch || after%batch != 0 {
					t.Errorf("after a batch on top of %d responses, the next server has %d", before, after)
				}
			}
		})
	}
	writing.Wait()

	const total = 3 * batch * batchesEach
	ids := map[int64]bool{}
	for _, response := range must(responsesIn(ctx, servers[0])) {
		ids[response.ID] = true
	}
	must(0, servers[1].Edit(ctx, store.Edit{Dataset: "maths"}, func(e store.Editor) error {
		found, journalled := must(e.ByEvent([]string{"7", fmt.Sprint(total)})), e.(*editor).header.Journalled
		if len(ids) != total || len(found) != 2 || journalled >= journalSize {
			t.Errorf("there are %d ids, %d in the journal, and the events give %v", len(ids), journalled, found)
		}
		return store.ErrUnchanged
	}))
}

func TestAStudentWhomAnotherServerHasErasedIsAddedAgainByTheirNextAnswer(t *testing.T) {
	t.Parallel()
	url, ctx := pgtest.URL(t), t.Context()
	first, second := openAt(t, url), openAt(t, url)
	for _, edit := range []store.Edit{{Dataset: "maths"}, {Dataset: "maths", Replace: true}} {
		must(0, answer(ctx, first, 10))
		must(0, second.Edit(ctx, edit, func(e store.Editor) error { return e.Erase("3") }))
		must(0, answer(ctx, first, 10))
		must(0, second.Read(ctx, "maths", func(r store.Reader) error {
			if roster := must(r.Roster(store.Roster{})); len(roster) != 10 || r.Info().Students != 10 {
				t.Errorf("after %+v, there are %d students: %v", edit, r.Info().Students, roster)
			}
			return nil
		}))
	}
}

func TestOtherServersHearOfEveryEditButOneOfRecordsAlone(t *testing.T) {
	t.Parallel()
	s, ctx := openAt(t, pgtest.URL(t)), t.Context()
	must(0, answer(ctx, s, 2))
	first := []dataset.Response{{ID: 1, Student: "1", Exercise: "e"}}
	stamp := func() string { return must(sharing{s}.Stamps(ctx))[peers.Edits]["maths"] }
	for i, change := range []func(store.Editor) error{
		func(e store.Editor) error { return e.PutRecords([]store.Record{{Kind: "k", Value: []byte{1}}}) },
		func(e store.Editor) error { return e.ChangeBank(store.BankChange{Settings: &dataset.Settings{}}) },
		func(e store.Editor) error { return e.PutStudents([]dataset.Student{{ID: "1", Name: "Ada"}}) },
		func(e store.Editor) error { return e.AddMissingStudents([]string{"new"}) },
		func(e store.Editor) error { return e.ReplaceResponses(first) },
		func(e store.Editor) error { return e.RemoveResponses(first) },
		func(e store.Editor) error { return e.AddResponses(first) },
		func(e store.Editor) error { return e.Erase("2") },
	} {
		before := stamp()
		must(0, s.Edit(ctx, store.Edit{Dataset: "maths"}, change))
		if after := stamp(); (after == before) != (i == 0) {
			t.Errorf("edit %d takes the stamp from %s to %s", i, before, after)
		}
	}
}

func TestWhoeverPagesThroughTheAuditTrailMissesNoSlowEvent(t *testing.T) {
	t.Parallel()
	s, ctx := openAt(t, pgtest.URL(t)), t.Context()
	hasID, mayEnd, page := make(chan struct{}), make(chan struct{}), make(chan []store.Event)
	go func() {
		must(0, s.Edit(ctx, store.Edit{Dataset: "maths", Action: "slow", Create: true}, func(e store.Editor) error {
			e.EventID()
			close(hasID)
			<-mayEnd
			return nil
		}))
	}()
	<-hasID
	must(0, s.AddEvent(ctx, store.Event{Action: "quick"}))
	go func() { page <- must(s.Events(ctx, 0, 10)) }()
	time.Sleep(2 * briefWait)
	must(0, s.AddEvent(ctx, store.Event{Action: "not held up by the reader"}))
	close(mayEnd)
	if events := <-page; len(events) != 3 || events[0].Action != "slow" {
		t.Errorf("the first page is %+v", events)
	}
}

// addStudent stores a student with an answer, beside another.
func addStudent(ctx context.Context, s *Store, id string) {
	must(0, answer(ctx, s, 1))
	must(0, s.Edit(ctx, store.Edit{Dataset: "maths"}, func(e store.Editor) error {
		must(0, e.PutStudents([]dataset.Student{{ID: id}}))
		return e.AddResponses([]dataset.Response{{ID: e.NewResponseIDs(1), Student: id, Exercise: "e", Event: id}})
	}))
}

func TestACompactionNamesTheTablesWhoseFilesMayStillHoldTheErased(t *testing.T) {
	const id = "erase-me-4711"
	url, ctx := pgtest.URL(t), t.Context()
	s := openAt(t, url)
	addStudent(ctx, s, id)
	must(0, s.Edit(ctx, store.Edit{Dataset: "maths"}, func(e store.Editor) error { return e.Erase(id) }))

	warnings := must(s.compact(ctx, 0)) // Every table is then too large.
	named := regexp.MustCompile(`: ([a-z, ]+); run VACUUM FULL`).FindStringSubmatch(fmt.Sprint(warnings))
	if named == nil {
		t.Fatalf("the warnings are %v", warnings)
	}
	if !strings.Contains(string(pgtest.OnDisk(t, url)), id) {
		t.Error("a plain VACUUM has left nothing, so there is no need to warn")
	}
	pgtest.Exec(t, url, `VACUUM FULL `+named[1])
	if strings.Contains(string(pgtest.OnDisk(t, url)), id) {
		t.Error("the student is still in the files after the remedy")
	}
}

func TestACompactionWaitsForAReaderWhoStillSeesTheErased(t *testing.T) {
	const id = "erase-me-4711"
	url, ctx := pgtest.URL(t), t.Context()
	s, edit := openAt(t, url), store.Edit{Dataset: "maths"}
	addStudent(ctx, s, id)
	pgtest.Exec(t, url, `ANALYZE students, runs, journal, events`)

	warned := make(chan []message.Message)
	must(0, s.use(ctx, func(reading *session) error {
		reading.beginSnapshot()
		must(0, reading.exec(`SELECT 1`))
		must(0, s.Edit(ctx, edit, func(e store.Editor) error { return e.Erase(id) }))
		go func() { warned <- must(s.Compact(ctx)) }()
		time.Sleep(time.Second)
		return nil
	}))
	if warnings := <-warned; warnings != nil {
		t.Errorf("the warnings are %v", warnings)
	}
	samples := pgtest.Value[string](t, url, `
		SELECT coalesce(string_agg(pg_stats::text, ''), '') FROM pg_stats WHERE schemaname = current_schema()`)
	if strings.Contains(string(pgtest.OnDisk(t, url)), id) || strings.Contains(samples, fmt.Sprintf("%x", id)) {
		t.Error("the student is still in the files or the statistics")
	}
}
