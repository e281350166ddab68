package postgres

import (
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"cogdiag/host/internal/store/postgres/pgtest"
)

// wantRefusal checks that a URL is refused in one line, which has a remedy and no part of the password.
func wantRefusal(t *testing.T, location, remedy string) {
	t.Helper()
	_, err := Open(t.Context(), location)
	wantError(t, err, remedy)
	if err != nil && (strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "secret")) {
		t.Errorf("%s is refused with %q", location, err)
	}
}

func TestAMalformedURLIsRefusedWithoutItsPassword(t *testing.T) {
	for location, remedy := range map[string]string{
		"postgres://ada:secret@127.0.0.1:port/school":                   "postgres://USER",
		"postgres://ada:secret%zz@127.0.0.1/school":                     "%25",
		"postgres://ada:a secret@127.0.0.1/school":                      "%20",
		"postgres://ada:secret@127.0.0.1/school?sslrootcert=absent.pem": "absent.pem",
		"postgres://ada:secret@127.0.0.1/school?sslmode=perhaps":        "options",
		"postgres://127.0.0.1/school?password=secret&port=x":            "options",
		"postgres://ada:1/secret@127.0.0.1/school":                      "%2F",
		"postgres://ada:a@secret@127.0.0.1/school":                      "%40",
		"postgres://ada:1?secret@127.0.0.1/school":                      "%3F",
	} {
		_, err := parseURL(location)
		wantError(t, err, remedy)
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("%s is refused with %q", location, err)
		}
	}
}

func TestAWrongURLOrAMissingRightIsOneLineWithTheRemedy(t *testing.T) {
	t.Parallel()
	admin, user := pgtest.URL(t), pgtest.NewName()
	schema := must(url.Parse(admin)).Query().Get("search_path")
	as := func(user string) string {
		return pgtest.Changed(t, admin, func(u *url.URL) { u.User = url.UserPassword(user, "secret") })
	}
	proxy := pgtest.NewProxy(t, admin)
	proxy.Set(pgtest.Refusing)
	wantRefusal(t, proxy.URL, "that PostgreSQL is running")
	wantRefusal(t, pgtest.Changed(t, admin, func(u *url.URL) { u.Path = "/absent" }), "CREATE DATABASE")
	wantRefusal(t, admin+"&default_transaction_read_only=on", "name the primary")
	wantRefusal(t, as(user), "correct the user")

	pgtest.Exec(t, admin, `CREATE USER `+user+` PASSWORD 'secret'`)
	defer pgtest.Exec(t, admin, `DROP OWNED BY `+user+` CASCADE; DROP USER `+user)
	wantRefusal(t, as(user), "CREATE SCHEMA")
	pgtest.Exec(t, admin, `CREATE SCHEMA `+schema)
	wantRefusal(t, as(user), "the owner of the schema")
	pgtest.Exec(t, admin, `GRANT USAGE ON SCHEMA `+schema+` TO `+user)
	wantRefusal(t, as(user), "the owner of the schema")
	pgtest.Exec(t, admin, `ALTER SCHEMA `+schema+` OWNER TO `+user+`; CREATE TABLE students ()`)
	wantRefusal(t, as(user), "in other use")
	pgtest.Exec(t, admin, `DROP TABLE students`)

	s := must(Open(t.Context(), as(user)))
	must(0, answer(t.Context(), s, 1))
	must(s.Compact(t.Context()))
	must(0, s.Close())
	pgtest.Exec(t, admin, `ALTER TABLE students OWNER TO CURRENT_USER`)
	wantRefusal(t, as(user), "name that user")
}

func TestAStoreThatAnotherUserMadeIsRefusedWithItsOwner(t *testing.T) {
	t.Parallel()
	admin, user := pgtest.URL(t), pgtest.NewName()
	must(0, openAt(t, admin).Close())
	pgtest.Exec(t, admin, `CREATE USER `+user+` PASSWORD 'secret'`)
	defer pgtest.Exec(t, admin, `DROP USER `+user)
	asUser := pgtest.Changed(t, admin, func(u *url.URL) { u.User = url.UserPassword(user, "secret") })
	wantRefusal(t, asUser, "belongs to "+quoted(pgtest.Value[string](t, admin, `SELECT current_user`)))
}

func TestADatabaseThatCannotHoldEveryNameIsRefused(t *testing.T) {
	t.Parallel()
	admin, name := pgtest.URL(t), pgtest.NewName()
	pgtest.Exec(t, admin, `CREATE DATABASE `+name+` ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0`)
	defer pgtest.Exec(t, admin, `DROP DATABASE `+name+` WITH (FORCE)`)
	wantRefusal(t, pgtest.Changed(t, admin, func(u *url.URL) { u.Path = "/" + name }), "ENCODING 'UTF8'")
}

func TestADescriptionOfAURLHasNoPassword(t *testing.T) {
	for location, want := range map[string]string{
		"postgres://ada:secret@a:1,b:2/school":                "postgres://a:1,b:2/school",
		"postgres://a:1/school?password=secret&search_path=s": "postgres://a:1/school?search_path=s",
		"postgres://ada:1/secret@a/school":                    "a database",
	} {
		if got := Describe(location); got != want {
			t.Errorf("%s is described as %s", location, got)
		}
	}
}

func TestTheMigrationsAreNumberedWithNoGap(t *testing.T) {
	for i, step := range must(migrations.ReadDir("migrations")) {
		if !strings.HasPrefix(step.Name(), fmt.Sprintf("%05d_", i+1)) {
			t.Errorf("migration %d is %s", i+1, step.Name())
		}
	}
}

func TestABackupNeverMigrates(t *testing.T) {
	t.Parallel()
	location := pgtest.URL(t)
	must(0, openAt(t, location).Close())
	must(0, must(OpenToBackUp(t.Context(), location)).Close())
	pgtest.Exec(t, location, `DELETE FROM `+versionsTable+` WHERE version_id > 1`)
	_, err := OpenToBackUp(t.Context(), location)
	wantError(t, err, "the release that its servers run")
}

func TestServersThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	location := pgtest.URL(t)
	var starting sync.WaitGroup
	for range 6 {
		starting.Go(func() { must(0, answer(t.Context(), openAt(t, location), 1)) })
	}
	starting.Wait()
	repeats := pgtest.Value[int](t, location, `SELECT count(*) - count(DISTINCT version_id) FROM `+versionsTable)
	if stored := must(responsesIn(t.Context(), openAt(t, location))); repeats != 0 || len(stored) != 6 {
		t.Errorf("%d steps were repeated, and there are %d responses", repeats, len(stored))
	}
}

func TestANewerSchemaIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	location := pgtest.URL(t)
	must(0, openAt(t, location).Close())
	pgtest.Exec(t, location, `DELETE FROM `+versionsTable+` WHERE version_id = 2;
		INSERT INTO `+versionsTable+` (version_id, is_applied) VALUES (99, true)`)
	const state = `SELECT string_agg(oid || ' ' || xmin, ',' ORDER BY oid) || (SELECT count(*) FROM schema_versions)
		FROM pg_class WHERE relnamespace = current_schema()::regnamespace`
	before := pgtest.Value[string](t, location, state)
	wantRefusal(t, location, "version 99")
	if pgtest.Value[string](t, location, state) != before {
		t.Error("the schema changed")
	}
}
