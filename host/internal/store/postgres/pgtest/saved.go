package pgtest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// The ways in which [Saved.PutBack] empties the tables.
const (
	// Truncating gives them new files, as a restore does.
	Truncating = "TRUNCATE"
	// Deleting leaves no sign, like a machine that has been put back to a snapshot.
	Deleting = "DELETE FROM"
)

// Saved is the rows and the sequences of a store at one moment, apart from those of its queue.
type Saved struct {
	tb               testing.TB
	location, schema string
}

// Save copies a store in which nothing is being written.
func Save(tb testing.TB, location string) Saved {
	tb.Helper()
	s := Saved{tb, location, NewName()}
	Exec(tb, location, fmt.Sprintf(`
		CREATE SCHEMA %[1]s;
		CREATE TABLE %[1]s.sequences AS SELECT sequencename::text AS name, last_value FROM pg_sequences
			WHERE schemaname = current_schema() AND sequencename NOT LIKE 'river%%'`, s.schema))
	tb.Cleanup(func() { Exec(tb, location, `DROP SCHEMA `+s.schema+` CASCADE`) })
	Exec(tb, location, forEachTable(`CREATE TABLE `+s.schema+`.%1$I AS TABLE %1$I`))
	return s
}

// PutBack takes the store back to what was saved, in one transaction, under any servers that are running on it.
func (s Saved) PutBack(emptying string) {
	s.tb.Helper()
	const lockTimeout = "55P03"
	// A replica fires no triggers. The servers lock tables in another order, so this gives way and tries again.
	sql := `SET session_replication_role = replica; SET lock_timeout = '20ms';` +
		forEachTable(`LOCK TABLE %1$I`) +
		forEachTable(emptying+` %1$I; INSERT INTO %1$I OVERRIDING SYSTEM VALUE TABLE `+s.schema+`.%1$I`) +
		`SELECT setval(name, coalesce(last_value, 1), last_value IS NOT NULL) FROM ` + s.schema + `.sequences`
	withConnection(s.tb, s.location, func(ctx context.Context, conn *pgx.Conn) error {
		for {
			_, err := conn.Exec(ctx, sql)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != lockTimeout {
				return err
			}
		}
	})
}

// forEachTable returns SQL that runs statements for each table of the store, whose name takes the place of %1$I.
func forEachTable(statements string) string {
	return `DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename NOT LIKE 'river%'
		LOOP EXECUTE format('` + statements + `', name); END LOOP;
	END $$;`
}
