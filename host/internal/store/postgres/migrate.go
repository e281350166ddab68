package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// A release's migrations must leave the schema usable by the release before, which runs during a rolling upgrade.
//
//go:embed migrations/*.sql
var migrations embed.FS

const (
	versionsTable = "schema_versions"
	oldestServer  = 14
	// ownSchema is the name of the store's schema, in SQL. That need not exist yet.
	ownSchema = `(parse_ident(split_part(current_setting('search_path'), ',', 1)))[1]`
)

// knownVersion is that of a schema which is up to date. The migrations are numbered from 1, with no gap.
func knownVersion() int64 {
	steps, _ := migrations.ReadDir("migrations") // The name is valid.
	return int64(len(steps))
}

// checkDatabase refuses a database that cannot hold this user's store, and returns its name and the schema's.
func checkDatabase(ctx context.Context, conn *pgx.Conn) (database, schema string, err error) {
	var (
		encoding string
		server   int
	)
	err = conn.QueryRow(ctx, `
		SELECT current_database(), `+ownSchema+`, current_setting('server_encoding'),
			current_setting('server_version_num')::integer / 10000`,
	).Scan(&database, &schema, &encoding, &server)
	switch {
	case err != nil:
		err = fmt.Errorf("the store's schema has no name: %s; correct search_path in the URL", wordsOf(err))
	case server < oldestServer:
		err = fmt.Errorf("the database is PostgreSQL %d; use version %d or later", server, oldestServer)
	case encoding != "UTF8" && encoding != "SQL_ASCII": // One name that it lacks a letter of would fail a whole view.
		err = fmt.Errorf("the database's encoding is %s, which cannot hold every name; "+
			"make one with CREATE DATABASE ... ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0", encoding)
	default:
		err = checkOwner(ctx, conn, schema)
	}
	return database, schema, err
}

// checkUpToDate refuses a schema of any version but the known one. It changes nothing.
func checkUpToDate(ctx context.Context, conn *pgx.Conn) error {
	_, schema, err := checkDatabase(ctx, conn)
	if err != nil {
		return err
	}
	stored, err := storedVersion(ctx, conn, schema)
	if err == nil && stored < knownVersion() {
		return fmt.Errorf("the store's schema has version %d, and this cogdiag would have to bring it to version %d; "+
			"use the release that its servers run", stored, knownVersion())
	}
	return err
}

// migrate brings the schema up to date, each step whole or not at all. Servers that start together take turns.
// A schema that is up to date is only read.
func migrate(ctx context.Context, conn *pgx.Conn) error {
	database, schema, err := checkDatabase(ctx, conn)
	if err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtextextended($1, 0))`, "migrating "+schema); err != nil {
		return fmt.Errorf("waiting for another server's migration: %w", err)
	}
	user := quoted(conn.Config().User)
	if err := makeSchema(ctx, conn, schema); err != nil {
		return fmt.Errorf("the schema %s cannot be made: %s; run CREATE SCHEMA %[1]s AUTHORIZATION %[3]s in the "+
			"database %s", quoted(schema), wordsOf(err), user, quoted(database))
	}
	switch err := migrateTables(ctx, conn, schema); {
	case codeOf(err) == codeNoRight:
		return fmt.Errorf("the store cannot be opened: %s; make %s the owner of the schema %s and of all that is in it",
			wordsOf(err), user, quoted(schema))
	case codeOf(err) == codeTableExists:
		return fmt.Errorf("the schema %s is in other use: %s; name an empty one by adding search_path=NAME to the URL",
			quoted(schema), wordsOf(err))
	case err != nil:
		return err
	}
	_, err = conn.Exec(ctx, `SELECT pg_advisory_unlock_all()`)
	return err
}

// makeSchema looks first, since CREATE SCHEMA IF NOT EXISTS needs the right to make one.
func makeSchema(ctx context.Context, conn *pgx.Conn, schema string) error {
	var exists bool
	err := conn.QueryRow(ctx, `SELECT to_regnamespace($1) IS NOT NULL`, quoted(schema)).Scan(&exists)
	if err != nil || exists {
		return err
	}
	_, err = conn.Exec(ctx, `CREATE SCHEMA `+quoted(schema))
	return err
}

func migrateTables(ctx context.Context, conn *pgx.Conn, schema string) error {
	stored, err := storedVersion(ctx, conn, schema)
	if err != nil || stored == knownVersion() {
		return err
	}
	if stored == 0 {
		// Without the right, the schema would be passed over in silence, and the error would not name the cause.
		if err := tryToCreate(ctx, conn, schema); err != nil {
			return err
		}
	}
	database := stdlib.OpenDB(*conn.Config(), stdlib.OptionAfterConnect(configure))
	defer database.Close()
	steps, _ := fs.Sub(migrations, "migrations") // The name is valid.
	provider, err := goose.NewProvider(goose.DialectPostgres, database, steps, goose.WithTableName(versionsTable))
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("bringing the store's schema to version %d: %w", knownVersion(), err)
	}
	return nil
}

// storedVersion is 0 for a schema that has not been used. It refuses one that is newer than is known.
func storedVersion(ctx context.Context, conn *pgx.Conn, schema string) (version int64, err error) {
	table := pgx.Identifier{schema, versionsTable}.Sanitize()
	err = conn.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+table).Scan(&version)
	if codeOf(err) == codeNoTable {
		return 0, nil
	}
	if version > knownVersion() {
		return 0, fmt.Errorf("the store's schema has version %d, and this cogdiag knows up to version %d; "+
			"upgrade cogdiag", version, knownVersion())
	}
	return version, err
}

func tryToCreate(ctx context.Context, conn *pgx.Conn, schema string) error {
	_, err := conn.Exec(ctx, `BEGIN; CREATE TABLE `+pgx.Identifier{schema, "datasets"}.Sanitize()+` ()`)
	_, rollbackErr := conn.Exec(ctx, `ROLLBACK`)
	return errors.Join(err, rollbackErr)
}

// checkOwner refuses a store whose tables are another user's. Grants are not enough: only an owner can vacuum, and so
// finish an erasure.
func checkOwner(ctx context.Context, conn *pgx.Conn, schema string) error {
	var owner string
	err := conn.QueryRow(ctx, `
		SELECT tableowner FROM pg_tables
		WHERE schemaname = $1 AND tablename IN ($2, 'students') AND NOT pg_has_role(tableowner, 'USAGE')
		AND EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = $2)`,
		schema, versionsTable).Scan(&owner)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("the store belongs to %s; name that user in the URL, or back it up as %[1]s and restore it as %s",
		quoted(owner), quoted(conn.Config().User))
}
