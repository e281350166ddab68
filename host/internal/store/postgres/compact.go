package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/wait"
)

const (
	// largestRewrite is the size in bytes up to which a compaction writes a table anew, which stops its readers for a
	// second or two. A larger one is vacuumed where it lies.
	largestRewrite = 128 << 20
	// longestStep bounds a compaction's wait for other transactions, at each step. It does not bound the vacuuming of a
	// large table, which takes as long as it takes.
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
func (s *Store) Compact(ctx context.Context) (warnings []message.Message, err error) {
	return s.compact(ctx, largestRewrite)
}

// compact rewrites the tables of up to largest bytes, and only vacuums the others.
func (s *Store) compact(ctx context.Context, largest int64) (warnings []message.Message, err error) {
	var deletions []int64
	err = s.use(ctx, func(db *session) (err error) {
		deletions, err = one[[]int64](db, `SELECT array(SELECT id FROM residue)`)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := withStepLimit(ctx, s.outlastTransactions); err != nil {
		return nil, err
	}
	var large []string
	for _, table := range slices.Concat(tablesOfADataset, []string{"files", "items", "keys", "jobs"}) {
		isRewritten, err := s.compactTable(ctx, table, largest)
		if err != nil {
			return nil, fmt.Errorf("compacting the table %s: %w", table, err)
		}
		if !isRewritten {
			large = append(large, table)
		}
	}
	if len(large) > 0 {
		warnings = append(warnings, message.New("tables_not_rewritten",
			"these tables are too large to rewrite while they are in use, so their files may still hold bytes of what "+
				"was erased, which no query can reach: {tables}; run VACUUM FULL on them in a quiet hour",
			strings.Join(large, ", ")))
	}
	return warnings, s.write(ctx, func(tx *session) error {
		return tx.exec(`DELETE FROM residue WHERE id = ANY ($1)`, deletions)
	})
}

func (s *Store) compactTable(ctx context.Context, table string, largest int64) (isRewritten bool, err error) {
	var size int64
	err = s.use(ctx, func(db *session) (err error) {
		size, err = one[int64](db, `SELECT pg_total_relation_size($1::text::regclass)`, table)
		return err
	})
	if err != nil {
		return false, err
	}
	if size > largest {
		return false, s.use(ctx, func(db *session) error { return db.exec(`VACUUM (INDEX_CLEANUP ON) ` + table) })
	}
	return true, withStepLimit(ctx, func(ctx context.Context) error {
		return s.useInGaps(ctx, func(db *session) error { return db.rewrite(table) })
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

// rewrite takes a round trip for each statement, since a VACUUM cannot be in a transaction.
func (db *session) rewrite(table string) error {
	defer func() { _, _ = db.conn.Exec(db.link.ctx, `SET lock_timeout = 0`) }() // It fails only if the connection has.
	if err := db.exec(`SELECT set_config('lock_timeout', $1, false)`, briefWait.String()); err != nil {
		return err
	}
	return db.exec(`VACUUM FULL ` + table)
}
