package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cogdiag/host/internal/wait"
)

const (
	// largestRewrite is the size in bytes up to which a compaction writes a table anew, which stops its readers for a
	// second or two. A larger one is vacuumed where it lies.
	largestRewrite = 128 << 20
	// longestStep bounds a compaction's wait for other transactions, at each step.
	longestStep = 10 * time.Minute
)

var errRowsInUse = errors.New("another transaction in PostgreSQL has kept the deleted rows in use for ten minutes; " +
	"find it in pg_stat_activity, end it, and ask for a compaction")

// markResidue notes that deleted data may be in dead rows.
func (db *session) markResidue() { db.queue(`INSERT INTO residue DEFAULT VALUES`) }

// HasResidue implements [store.Store].
func (s *Store) HasResidue(ctx context.Context) (has bool, err error) {
	err = s.use(ctx, func(db *session) error {
		has, err = one[bool](db, `SELECT true FROM residue LIMIT 1`)
		return err
	})
	return has, err
}

// Compact removes the dead rows of every table that may tell of a student.
func (s *Store) Compact(ctx context.Context) error {
	var deletions []int64
	err := s.use(ctx, func(db *session) (err error) {
		deletions, err = one[[]int64](db, `SELECT array(SELECT id FROM residue)`)
		return err
	})
	if err != nil {
		return err
	}
	if err := withStepLimit(ctx, s.outlastTransactions); err != nil {
		return err
	}
	for _, table := range slices.Concat(tablesOfADataset, []string{"files", "items", "keys", "jobs"}) {
		err := withStepLimit(ctx, func(ctx context.Context) error {
			return s.useInGaps(ctx, func(db *session) error { return db.vacuum(table) })
		})
		if err != nil {
			return fmt.Errorf("compacting the table %s: %w", table, err)
		}
	}
	return s.write(ctx, func(tx *session) error {
		return tx.exec(`DELETE FROM residue WHERE id = ANY ($1)`, deletions)
	})
}

func withStepLimit(ctx context.Context, step func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, longestStep)
	defer cancel()
	err := step(bounded)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return errRowsInUse
	}
	return err
}

// outlastTransactions returns when nobody is left who could still see what has been deleted, since a vacuum keeps rows
// for those. A transaction that has written holds back every snapshot, even in other databases, and so does a standby.
func (s *Store) outlastTransactions(ctx context.Context) error {
	var start string
	err := s.use(ctx, func(db *session) (err error) {
		start, err = one[string](db, `SELECT pg_current_xact_id()::xid::text`)
		return err
	})
	for isHeld := true; isHeld && err == nil; {
		err = s.use(ctx, func(db *session) (err error) {
			isHeld, err = one[bool](db, `
				WITH holders (oldest) AS (
					SELECT backend_xid FROM pg_stat_activity
					UNION ALL SELECT backend_xmin FROM pg_stat_activity
						WHERE (datname <> current_database()) IS NOT TRUE
						AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
					UNION ALL SELECT xmin FROM pg_replication_slots
					UNION ALL SELECT transaction FROM pg_prepared_xacts
				) SELECT true FROM holders WHERE age(oldest) > age($1::text::xid) LIMIT 1`, start)
			return err
		})
		if isHeld {
			wait.For(ctx, 50*time.Millisecond)
		}
	}
	return err
}

func (db *session) vacuum(table string) error {
	size, err := one[int64](db, `SELECT pg_total_relation_size($1::text::regclass)`, table)
	if err != nil {
		return err
	}
	// Neither can be in a transaction, so each statement is a round trip.
	if size > largestRewrite {
		return db.exec(`VACUUM (INDEX_CLEANUP ON) ` + table)
	}
	defer func() { _, _ = db.conn.Exec(db.link.ctx, `SET lock_timeout = 0`) }() // It fails only if the connection has.
	if err := db.exec(`SELECT set_config('lock_timeout', $1, false)`, briefWait.String()); err != nil {
		return err
	}
	return db.exec(`VACUUM FULL ` + table)
}
