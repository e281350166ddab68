package service

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/store/bolt"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// servedSchool has twenty students as the dataset maths, with a model of that name.
func servedSchool(t *testing.T) *Service {
	t.Helper()
	ctx, dir := t.Context(), filepath.Join(t.TempDir(), "school")
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(simulate.Write(dir, simulate.Config{Students: 20, Exercises: 20, Concepts: 2, Answers: 12, MaxTags: 1}, 0))
	data, _, err := ingest.ReadPaths([]string{dir}, ingest.Options{})
	check(nil, err)
	plugins := supervisor.New(supervisor.Config{})
	t.Cleanup(plugins.Close)
	rt := model.Runtime{Plugins: plugins, Text: text.NewSource(plugins)}
	spec := train.Spec{Model: "factors", Settings: sdk.Options{model.TextSetting: "0"}}
	trained, err := train.Run(ctx, rt, data, spec)
	check(nil, err)

	kept, err := bolt.Open(t.TempDir())
	check(nil, err)
	t.Cleanup(func() { _ = kept.Close() })
	keys, err := auth.Open(ctx, kept, "a key for tests")
	check(nil, err)
	s, err := New(rt, kept, keys, slog.New(slog.DiscardHandler))
	check(nil, err)
	t.Cleanup(s.Close)
	check(s.Import(ctx, auth.Operator, Upload{Dataset: "maths", Files: os.DirFS(dir)}))
	check(nil, s.Load(ctx, "maths", trained))
	return s
}

func TestOnlyAChangedStudentIsWorkedOutAgainAndAnErasedOneIsForgotten(t *testing.T) {
	s, ctx := servedSchool(t), t.Context()
	q := Question{Selection: Selection{Dataset: "maths"}}
	load := func() map[string]*analysis.Results {
		loaded, err := s.loadResults(ctx, auth.Operator, q, diagnosed)
		if err != nil {
			t.Fatal(err)
		}
		byID := map[string]*analysis.Results{}
		for _, student := range loaded.Value.Students {
			byID[student.ID] = student.Results
		}
		return byID
	}
	before := load()
	batch := Batch{Dataset: "maths", Responses: []dataset.Response{{Student: "s03", Exercise: "e01", Score: 1}}}
	if _, err := s.Append(ctx, auth.Operator, batch); err != nil {
		t.Fatal(err)
	}
	for id, results := range load() {
		if isFresh := results != before[id]; isFresh != (id == "s03") {
			t.Errorf("whether %s was worked out again is %v", id, isFresh)
		}
	}

	if _, err := s.Erase(ctx, auth.Operator, "maths", "s05"); err != nil {
		t.Fatal(err)
	}
	cache, err := s.viewCacheOf(ctx, auth.Operator, q)
	if err != nil {
		t.Fatal(err)
	}
	kept := cache.view.Load().results.whole.students
	if _, isKept := kept["s05"]; isKept || kept["s06"].results != before["s06"] || len(kept) != 19 {
		t.Errorf("after an erasure, these are kept: %v", kept)
	}
}

func TestResultsArePreparedOnlyWhereTheStoreHasAnInterest(t *testing.T) {
	s, ctx := servedSchool(t), t.Context()
	q := Question{Selection: Selection{Dataset: "maths"}}
	prepared := func() int {
		if err := s.prepareIfWanted(ctx, "maths"); err != nil {
			t.Fatal(err)
		}
		cache, err := s.viewCacheOf(ctx, auth.Operator, q)
		if err != nil {
			t.Fatal(err)
		}
		view, err := cache.current(ctx)
		if err != nil {
			t.Fatal(err)
		}
		view.results.whole.busy.Lock()
		defer view.results.whole.busy.Unlock()
		return len(view.results.whole.students)
	}
	if count := prepared(); count != 0 {
		t.Errorf("%d students were prepared for nobody", count)
	}
	if err := s.storeInterest(ctx, "maths"); err != nil {
		t.Fatal(err)
	}
	if count := prepared(); count != 20 {
		t.Errorf("%d students were prepared, want 20", count)
	}
}
