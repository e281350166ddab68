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

// migrate brings the schema up to date, each step whole or not at all. Servers that start together take turns.
// A schema that is up to date is only read.
func migrate(ctx context.Context, conn *pgx.Conn) error {
	var (
		schema, database string
		server           int
	)
	err := conn.QueryRow(ctx, `
		SELECT `+ownSchema+`, current_database(), current_setting('server_version_num')::integer / 10000`,
	).Scan(&schema, &database, &server)
	if err != nil {
		return fmt.Errorf("the store's schema has no name: %s; correct search_path in the URL", wordsOf(err))
	}
	if server < oldestServer {
		return fmt.Errorf("the database is PostgreSQL %d; use version %d or later", server, oldestServer)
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
	database := stdlib.OpenDB(*conn.Config(), stdlib.OptionAfterConnect(configure))
	defer database.Close()
	steps, _ := fs.Sub(migrations, "migrations") // The name is valid.
	provider, err := goose.NewProvider(goose.DialectPostgres, database, steps, goose.WithTableName(versionsTable))
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version

	stored, err := storedVersion(ctx, conn, schema)
	switch {
	case err != nil:
		return err
	case stored > known:
		return fmt.Errorf("the store's schema has version %d, and this cogdiag knows up to version %d; upgrade cogdiag",
			stored, known)
	case stored == 0:
		// Without the right, the schema would be passed over in silence, and the error would not name the cause.
		if err := tryToCreate(ctx, conn, schema); err != nil {
			return err
		}
	}
	if stored < known {
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("bringing the store's schema to version %d: %w", known, err)
		}
	}
	return checkRights(ctx, conn)
}

// storedVersion is 0 for a schema that has not been used.
func storedVersion(ctx context.Context, conn *pgx.Conn, schema string) (version int64, err error) {
	table := pgx.Identifier{schema, versionsTable}.Sanitize()
	err = conn.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+table).Scan(&version)
	if codeOf(err) == codeNoTable {
		return 0, nil
	}
	return version, err
}

func tryToCreate(ctx context.Context, conn *pgx.Conn, schema string) error {
	_, err := conn.Exec(ctx, `BEGIN; CREATE TABLE `+pgx.Identifier{schema, "datasets"}.Sanitize()+` ()`)
	_, rollbackErr := conn.Exec(ctx, `ROLLBACK`)
	return errors.Join(err, rollbackErr)
}

// checkRights refuses a user who does not own the tables. Grants are not enough: only an owner can vacuum, and so
// finish an erasure.
func checkRights(ctx context.Context, conn *pgx.Conn) error {
	var owner string
	err := conn.QueryRow(ctx, `
		SELECT pg_get_userbyid(relowner) FROM pg_class
		WHERE oid = 'students'::regclass AND NOT pg_has_role(relowner, 'USAGE')`).Scan(&owner)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("the store's tables belong to %s; name that user in the URL, or run GRANT %[1]s TO %s",
		quoted(owner), quoted(conn.Config().User))
}
