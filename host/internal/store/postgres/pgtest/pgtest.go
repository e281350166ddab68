// Package pgtest gives each test a store of its own on a real PostgreSQL. make test-postgres starts one, and names it in
// [Variable].
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable is the environment variable with the URL of a database for tests. Its user is a superuser.
const Variable = "COGDIAG_TEST_POSTGRES"

// IsSet reports whether there is a database for tests.
func IsSet() bool { return os.Getenv(Variable) != "" }

// Location returns where a test is to keep its store: in the database if there is one, and otherwise in a new folder.
func Location(tb testing.TB) string {
	tb.Helper()
	if IsSet() {
		return URL(tb)
	}
	return tb.TempDir()
}

// URL returns the location of an empty store, in a schema that goes when the test ends. With no database, it skips the
// test.
func URL(tb testing.TB) string {
	tb.Helper()
	if !IsSet() {
		tb.Skip("this needs PostgreSQL; run make test-postgres")
	}
	base, schema := os.Getenv(Variable), NewName()
	tb.Cleanup(func() { Exec(tb, base, `DROP SCHEMA IF EXISTS `+schema+` CASCADE`) })
	return Changed(tb, base, func(location *url.URL) {
		options := location.Query()
		options.Set("search_path", schema)
		location.RawQuery = options.Encode()
	})
}

// NewName returns a name for a schema, a user or a database that no other test has.
func NewName() string { return "test_" + strings.ToLower(rand.Text()) }

// Changed returns a URL as change leaves it.
func Changed(tb testing.TB, location string, change func(*url.URL)) string {
	tb.Helper()
	parsed, err := url.Parse(location)
	if err != nil {
		tb.Fatal(err)
	}
	change(parsed)
	return parsed.String()
}

// Exec runs statements in the database at a URL.
func Exec(tb testing.TB, location, sql string) {
	tb.Helper()
	ctx := context.WithoutCancel(tb.Context()) // It is also for cleaning up.
	conn, err := pgx.Connect(ctx, location)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, sql); err != nil {
		tb.Fatal(err)
	}
}
