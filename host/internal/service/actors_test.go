package service_test

import (
	"fmt"
	"log/slog"
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/bolt"
)

func TestAnAccountIsThePlatformsMemberWhicheverComesFirst(t *testing.T) {
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	kept, err := bolt.Open(t.TempDir())
	check(kept, err)
	defer kept.Close()
	ctx, who := t.Context(), auth.Operator
	keys, err := auth.Open(ctx, kept, "a key for tests")
	check(keys, err)
	served, err := service.New(model.Runtime{}, kept, keys, slog.New(slog.DiscardHandler))
	check(served, err)
	defer served.Close()

	enrol := func(site, id, address string) {
		members := []connect.Member{{ID: id, Email: address}}
		check(served.Enrol(ctx, who, "maths", connect.Enrolment{Source: connect.Source(site), Members: members}))
	}
	answer := func(id string) {
		statements, err := xapi.Decode(fmt.Appendf(nil, `{"result": {"success": true}, "object": {"id": "urn:q:1"},
			"actor": {"account": {"homePage": "https://example.org/moodle/", "name": %q}},
			"verb": {"id": "http://adlnet.gov/expapi/verbs/answered"}}`, id))
		check(statements, err)
		check(served.TakeStatements(ctx, who, "maths", statements))
	}
	enrol("https://example.org/moodle", "5", "ada@example.org")
	answer("5")
	answer("6")
	enrol("https://example.org/moodle", "6", "ben@example.org")
	enrol("https://example.org/moodle", "7", "cy@example.org")
	enrol("https://example.org/other", "8", "di@example.org")
	for _, id := range []string{"6", "7", "8"} {
		answer(id)
	}

	export, err := served.ExportDataset(ctx, who, "maths", "")
	check(export, err)
	var got string
	for i, student := range export.Value.Students {
		from, to := export.Value.Span(i)
		got += fmt.Sprintf("%s: %d; ", student.ID, to-from)
	}
	const want = "6 at example.org/moodle: 2; 8 at example.org/moodle: 1; " +
		"ada@example.org: 1; cy@example.org: 1; di@example.org: 0; "
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
