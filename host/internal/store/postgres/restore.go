package postgres

import (
	"context"
	"io"
	"os"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/bolt"
)

// Every open store shares one advisory lock, on the connection that watches the database. It goes by the schema's name,
// so it outlasts a DROP SCHEMA.
const (
	inUseLock = `hashtextextended('using ' || ` + ownSchema + `, 0)`
	markInUse = `pg_try_advisory_lock_shared(` + inUseLock + `)`
)

const hasBeenUsed = `SELECT EXISTS (SELECT FROM audit UNION ALL SELECT FROM datasets UNION ALL SELECT FROM models)`

var (
	errStoreExists = message.Conflict("store_exists", "the database holds a store already; name another database "+
		"or search_path in the URL, or if that store is not needed, stop its servers and drop its schema")
	errServersRunning = message.Conflict("servers_running",
		"a server is running on this store; stop all its servers, and start them after the restore")
)

// Restore makes a store in the database at a URL from a backup, whole or not at all. It never replaces a store.
// It needs room for one copy of the store in the temporary folder.
func Restore(ctx context.Context, url string, backup io.Reader) error {
	if err := checkVacant(ctx, url); err != nil {
		return err
	}
	s, err := Open(ctx, url)
	if err != nil {
		return err
	}
	defer s.Close()
	return bolt.ReadBackup(ctx, os.TempDir(), backup, func(from store.CopySource) error {
		return s.write(ctx, func(tx *session) error {
			tx.queue(`LOCK TABLE audit IN EXCLUSIVE MODE`) // Every other change waits.
			switch isUsed, err := one[bool](tx, hasBeenUsed); {
			case err != nil:
				return err
			case isUsed:
				return errStoreExists
			}
			if err := store.Copy(&target{db: tx}, from); err != nil {
				return err
			}
			return tx.send()
		})
	})
}

// checkVacant refuses, before anything is migrated or unpacked, a schema that has a store or a running server.
func checkVacant(ctx context.Context, url string) error {
	conn, err := connectTo(ctx, url)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	if _, _, err := checkDatabase(ctx, conn); err != nil {
		return err
	}
	var isUsed bool
	_ = conn.QueryRow(ctx, hasBeenUsed).Scan(&isUsed) // There may be no tables yet, and Open explains other failures.
	if isUsed {
		return errStoreExists
	}
	// The wait is for the connection of a server that has only just stopped.
	_, err = conn.Exec(ctx, `SET lock_timeout = '2s'; SELECT pg_advisory_xact_lock(`+inUseLock+`)`)
	if codeOf(err) == codeLockTimeout {
		return errServersRunning
	}
	return err
}
