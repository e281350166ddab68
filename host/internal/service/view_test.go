package service

import (
	"context"
	"slices"
	"testing"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// countingStore counts the students whose histories are searched through it.
type countingStore struct {
	store.Store
	searched int
}

func (s *countingStore) Read(ctx context.Context, name string, read func(store.Reader) error) error {
	return s.Store.Read(ctx, name, func(r store.Reader) error { return read(countingReader{r, s}) })
}

type countingReader struct {
	store.Reader
	counts *countingStore
}

func (r countingReader) CountResponses(students []string, matches func(string) bool) ([]int, error) {
	r.counts.searched += len(students)
	return r.Reader.CountResponses(students, matches)
}

func TestARefreshReadsOnlyRespondentsAndChangedStudentsAndGivesTheSameView(t *testing.T) {
	s, ctx := servedSchool(t), t.Context()
	cacheOn := func(from store.Store) *viewCache {
		served := &Served{Name: "maths", Model: s.current("maths").Model, rt: s.rt, store: from}
		return &viewCache{viewKey: viewKey{dataset: "maths"}, served: served}
	}
	refresh := func(c *viewCache) *view {
		v, err := c.refresh(ctx)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	counts := &countingStore{Store: s.store}
	kept := cacheOn(counts)
	bank := refresh(kept).basis.bank
	concepts := []string{bank.Concepts[0].ID, bank.Concepts[1].ID}

	type change = func(store.Editor) error
	tag := func(exercise string, concepts ...string) change {
		return func(e store.Editor) error {
			return e.ChangeBank(store.BankChange{Exercises: []dataset.Exercise{{ID: exercise, Concepts: concepts}}})
		}
	}
	var last dataset.Response
	answer := func(student, exercise string) change {
		return func(e store.Editor) error {
			last = dataset.Response{ID: e.NewResponseIDs(1), Student: student, Exercise: exercise, Score: 1}
			return e.AddResponses([]dataset.Response{last})
		}
	}
	for _, step := range []struct {
		name     string
		change   change
		searched int
	}{
		{"a new exercise", tag("new", concepts...), 0},
		{"a first respondent", answer("s07", "new"), 1},
		{"another", answer("s03", "new"), 2},
		{"an answer by somebody else", answer("s05", "e01"), 3},
		{"an older exercise by a respondent", answer("s03", "e01"), 2},
		{"a third respondent", answer("s09", "new"), 3},
		{"its removal", func(e store.Editor) error { return e.RemoveResponses([]dataset.Response{last}) }, 3},
		{"an erasure", func(e store.Editor) error { return e.Erase("s07") }, 2},
		{"other tags", tag("e01", concepts...), 19},
	} {
		if err := s.store.Edit(ctx, store.Edit{Dataset: "maths"}, step.change); err != nil {
			t.Fatal(err)
		}
		counts.searched = 0
		got, want := refresh(kept), refresh(cacheOn(s.store))
		if !slices.Equal(got.respondents, want.respondents) || got.basis.respondents != want.basis.respondents {
			t.Errorf("after %s, the view rests on %v, want %v", step.name, got.respondents, want.respondents)
		}
		if counts.searched != step.searched {
			t.Errorf("after %s, %d students are searched, want %d", step.name, counts.searched, step.searched)
		}
	}
}
