package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/store"
	"cogdiag/host/internal/wait"
)

// session is one call's use of a connection. It holds statements back until an answer is needed, and then sends them in
// one round trip. After a failure it sends nothing more, so whoever queues a statement need not wait to hear of it.
type session struct {
	// ctx ends with the caller's, and with the link.
	ctx  context.Context
	link *link
	conn *pgx.Conn

	queued pgx.Batch
	err    error
	// hasAnswered means that the connection has been seen to work.
	hasAnswered bool
}

// use runs work on a connection. Each round trip is a transaction of its own, unless work begins one.
func (s *Store) use(ctx context.Context, work func(*session) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.inUse.RLock()
	defer s.inUse.RUnlock()
	l := s.link.Load()
	wasStale, err := l.use(ctx, work)
	if wasStale { // The others in the pool are likely to have ended too, as in a restart.
		l.pool.Reset()
		_, err = l.use(ctx, work)
	}
	return err
}

// use reports wasStale if the connection had ended before work could do anything.
func (l *link) use(caller context.Context, work func(*session) error) (wasStale bool, err error) {
	if l.ctx.Err() != nil {
		return false, l.whyLost()
	}
	ctx, cancel := l.within(caller)
	defer cancel(nil)

	pooled, err := l.pool.Acquire(ctx)
	if err != nil {
		if ctx.Err() != nil {
			return false, reasonFor(ctx)
		}
		return false, unavailable(errors.New(explainRefusal(l.host.ConnConfig, err)))
	}
	defer pooled.Release()
	db := &session{ctx: ctx, link: l, conn: pooled.Conn()}
	defer db.rollBack()
	err = work(db)
	return !db.hasAnswered && ctx.Err() == nil && errors.Is(err, store.ErrUnavailable), err
}

// reasonFor tells the loss of a link from the end of the caller's own context.
func reasonFor(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, store.ErrUnavailable) {
		return cause
	}
	return ctx.Err()
}

// rollBack ends any transaction that is still open. If it fails, the pool closes the connection, which does the same.
func (db *session) rollBack() {
	if conn := db.conn.PgConn(); !conn.IsClosed() && conn.TxStatus() != 'I' {
		_ = conn.Exec(db.link.ctx, "ROLLBACK").Close()
	}
}

// queue holds a statement back until the next round trip. Strings go as their bytes, which is what a bytea needs.
func (db *session) queue(sql string, args ...any) *pgx.QueuedQuery {
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			args[i] = []byte(arg)
		case []string:
			list := make([][]byte, len(arg))
			for j, text := range arg {
				list[j] = []byte(text)
			}
			args[i] = list
		}
	}
	return db.queued.Queue(sql, args...)
}

// fail makes the session's next round trip return an error, unless that is nil.
func (db *session) fail(err error) {
	if db.err == nil {
		db.err = err
	}
}

// send makes a round trip with what has been queued.
func (db *session) send() error { return db.sendWithin(db.ctx) }

func (db *session) sendWithin(ctx context.Context) error {
	batch := db.queued
	db.queued = pgx.Batch{}
	if db.err != nil || batch.Len() == 0 {
		return db.err
	}
	switch err := db.conn.SendBatch(ctx, &batch).Close(); {
	case err == nil:
		db.hasAnswered = true
	case db.link.ctx.Err() != nil:
		db.err = db.link.whyLost()
	case ctx.Err() != nil && ctx == db.ctx:
		db.err = reasonFor(ctx)
	default:
		db.err = explainFailure(db.conn, err)
	}
	return db.err
}

func (db *session) exec(sql string, args ...any) error {
	db.queue(sql, args...)
	return db.send()
}

// forEachRow has visit called for each row of a query's answer, when that comes.
func forEachRow(query *pgx.QueuedQuery, visit func(row pgx.Rows) error) {
	query.Query(func(rows pgx.Rows) error {
		for rows.Next() {
			if err := visit(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// scanInto has a query's row scanned, when that comes. With no row, the destinations stay as they are.
func scanInto(query *pgx.QueuedQuery, destinations ...any) {
	forEachRow(query, func(row pgx.Rows) error { return row.Scan(destinations...) })
}

// one returns the value that a query gives, or the zero value if it gives no row.
func one[T any](db *session, sql string, args ...any) (value T, err error) {
	scanInto(db.queue(sql, args...), &value)
	err = db.send()
	return value, err
}

// texts returns a query's one column, which is a bytea.
func (db *session) texts(sql string, args ...any) (texts []string, err error) {
	forEachRow(db.queue(sql, args...), func(row pgx.Rows) error {
		texts = append(texts, string(row.RawValues()[0]))
		return nil
	})
	err = db.send()
	return texts, err
}

// decodeInto has a query's one column, which is JSON in a bytea, appended to a list when it comes.
func decodeInto[T any](query *pgx.QueuedQuery, list *[]T) {
	forEachRow(query, func(row pgx.Rows) error {
		*list = append(*list, *new(T))
		return json.Unmarshal(row.RawValues()[0], &(*list)[len(*list)-1])
	})
}

// all returns a query's one column, which is JSON in a bytea.
func all[T any](db *session, sql string, args ...any) (values []T, err error) {
	decodeInto(db.queue(sql, args...), &values)
	err = db.send()
	return values, err
}

// encode returns a value as JSON, or fails the session.
func (db *session) encode(value any) []byte {
	encoded, err := json.Marshal(value)
	db.fail(err)
	return encoded
}

// lockTable queues the taking of an advisory lock that is named after a table, until the transaction ends.
func (db *session) lockTable(table string) {
	db.queue(fmt.Sprintf(`SELECT pg_advisory_xact_lock('%s'::regclass::oid::bigint)`, table))
}

// briefWait is the longest wait for a lock that others would queue up behind.
const briefWait = 200 * time.Millisecond

// useInGaps is [Store.use] for work that has set its lock_timeout to briefWait. It tries until the work gets its locks,
// less and less often, since each try holds others up.
func (s *Store) useInGaps(ctx context.Context, work func(*session) error) error {
	const longestGap = 25 * briefWait
	for gap := briefWait; ; gap = min(2*gap, longestGap) {
		if err := s.use(ctx, work); codeOf(err) != codeLockTimeout {
			return err
		}
		wait.For(ctx, gap)
	}
}
