package postgres

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/storetest"
)

func TestTheViewOfResponsesAgreesWithTheStore(t *testing.T) {
	t.Parallel()
	url, ctx, random := pgtest.URL(t), t.Context(), rand.New(rand.NewPCG(1, 2))
	s := openAt(t, url)
	for step := range 4 { // The correction moves the first two batches to runs, and the last stays in the journal.
		must(0, s.Edit(ctx, store.Edit{Dataset: "maths", Create: true}, func(e store.Editor) error {
			must(0, e.ChangeBank(store.BankChange{Exercises: []dataset.Exercise{{ID: "a"}, {ID: "ab"}, {ID: "b"}}}))
			must(0, e.AddMissingStudents([]string{"0", "é"}))
			if step == 2 {
				return e.ReplaceResponses([]dataset.Response{{ID: 2, Student: "0", Exercise: "b", Score: 1e-40}})
			}
			responses := make([]dataset.Response, 300)
			for i := range responses {
				responses[i] = storetest.RandomResponse(random, []string{"é", "0"}[i%2])
				responses[i].ID, responses[i].Arrival = e.NewResponseIDs(1), 1
			}
			return e.AddResponses(responses)
		}))
	}
	var viewed []dataset.Response
	must(0, s.use(ctx, func(db *session) error {
		forEachRow(db.queue(`
			SELECT id, student, exercise, score, coalesce(max_score, 0),
				coalesce(extract(epoch FROM answered_at) * 1000, 0)::bigint, date_only, coalesce(answer_order, 0),
				coalesce(choice, ''), coalesce(event, ''), coalesce(sitting, '')
			FROM warehouse_responses WHERE dataset = 'maths' ORDER BY student COLLATE "C", id`),
			func(row pgx.Rows) error {
				var r dataset.Response
				defer func() { viewed = append(viewed, r) }()
				return row.Scan(&r.ID, &r.Student, &r.Exercise, &r.Score, &r.MaxScore, &r.Time, &r.DateOnly, &r.Order,
					&r.Choice, &r.Event, &r.Sitting)
			})
		return db.send()
	}))
	stored := must(responsesIn(ctx, s))
	for i := range stored {
		stored[i].Arrival = 0
		if stored[i].Choice != "" {
			stored[i].Choice = "chose é\uFFFD"
		}
		if i < len(viewed) && viewed[i] != stored[i] {
			t.Fatalf("the view has %+v for %+v", viewed[i], stored[i])
		}
	}
	if len(stored) != 900 || !slices.Equal(stored, viewed) {
		t.Errorf("the view has %d of %d responses", len(viewed), len(stored))
	}
}

func TestAWarehouseReadsTheViewsWithNoRightToTheTables(t *testing.T) {
	t.Parallel()
	url, user := pgtest.URL(t), pgtest.NewName()
	s := openAt(t, url)
	must(0, s.Edit(t.Context(), store.Edit{Dataset: "maths", Create: true}, func(e store.Editor) error {
		must(0, e.ChangeBank(store.BankChange{
			Exercises: []dataset.Exercise{{ID: "e", Concepts: []string{"sums"}, Text: "1+1\x00 \\u0000"}},
			Concepts:  []dataset.Concept{{ID: "sums", Name: "Sums", Parent: "number"}},
			Quizzes: []dataset.Quiz{
				{ID: "q", Name: "Week 1", Sittings: []dataset.Sitting{{ID: "s", Date: "2026-09-14"}}},
			},
		}))
		must(0, e.PutStudents([]dataset.Student{{ID: "7", Name: "Zoë", Groups: []string{"7a"}}}))
		must(0, e.AddMissingStudents([]string{"8"}))
		return e.AddResponses([]dataset.Response{{ID: e.NewResponseIDs(1), Student: "7", Exercise: "e", Score: 0.5}})
	}))
	schema := pgtest.Value[string](t, url, `SELECT current_schema()`)
	pgtest.Exec(t, url, `CREATE ROLE `+user+`; GRANT USAGE ON SCHEMA `+schema+` TO `+user)
	defer pgtest.Exec(t, url, `DROP OWNED BY `+user+`; DROP ROLE `+user)
	for view, want := range map[string]string{
		"datasets": `{"dataset": "maths", "revision": 1, "students": 2, "responses": 1}`,
		"students": `{"name": "Zoë", "dataset": "maths", "student": "7"}{"dataset": "maths", "student": "8"}`,
		"groups":   `{"dataset": "maths", "student": "7", "group_name": "7a"}`,
		"exercises": `{"text": "1+1` + "\uFFFD" + ` \\u0000", "dataset": "maths", ` +
			`"concepts": ["sums"], "exercise": "e"}`,
		"concepts": `{"name": "Sums", "parent": "number", "concept": "sums", "dataset": "maths"}`,
		"sittings": `{"date": "2026-09-14", "quiz": "q", "attempt": 1, "dataset": "maths", "sitting": "s", ` +
			`"quiz_name": "Week 1"}`,
		"responses": `{"id": 1, "score": 0.5, "dataset": "maths", "student": "7", "exercise": "e", "revision": 1, ` +
			`"date_only": false}`,
	} {
		view = schema + ".warehouse_" + view
		pgtest.Exec(t, url, `GRANT SELECT ON `+view+` TO `+user)
		got := pgtest.Value[string](t, url+"&role="+user,
			`SELECT string_agg(jsonb_strip_nulls(to_jsonb(v) - 'created')::text, '' ORDER BY v) FROM `+view+` AS v`)
		if got != want {
			t.Errorf("%s has %s", view, got)
		}
	}
}
