// Package pgtest gives each test a store of its own on a real PostgreSQL. make test-postgres starts one, and names it
// in [Variable].
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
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
	withConnection(tb, location, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

// OnDisk returns every byte of a store's files: those in its folder, or those of its tables and their indexes.
func OnDisk(tb testing.TB, location string) (all []byte) {
	tb.Helper()
	if !strings.Contains(location, "://") {
		paths, _ := filepath.Glob(filepath.Join(location, "*")) // The pattern is valid.
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				tb.Fatal(err)
			}
			all = append(all, content...)
		}
		return all
	}
	Exec(tb, location, `CHECKPOINT`)
	return Value[[]byte](tb, location, `
		WITH own AS (SELECT oid, reltoastrelid FROM pg_class WHERE relnamespace = current_schema()::regnamespace)
		SELECT string_agg(pg_read_binary_file(pg_relation_filepath(oid)), '')
		FROM (SELECT oid FROM own UNION SELECT reltoastrelid FROM own) AS files`)
}

// Value returns the one value that a query gives.
func Value[T any](tb testing.TB, location, sql string, args ...any) (value T) {
	tb.Helper()
	withConnection(tb, location, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, sql, args...).Scan(&value)
	})
	return value
}

func withConnection(tb testing.TB, location string, use func(context.Context, *pgx.Conn) error) {
	tb.Helper()
	ctx := context.WithoutCancel(tb.Context()) // It is also for cleaning up.
	conn, err := pgx.Connect(ctx, location)
	if err != nil {
		tb.Fatal(err)
	}
	defer conn.Close(ctx)
	if err := use(ctx, conn); err != nil {
		tb.Fatal(err)
	}
}
