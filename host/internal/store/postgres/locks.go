package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"cogdiag/host/internal/peers"
)

// A lock is an advisory lock of one connection, so PostgreSQL frees it when its server's process ends. The holder keeps
// the connection busy, so that it is also freed when the server freezes or is cut off.
const (
	heartbeat = time.Second
	// The holder gives a lock up sooner than the database does, so that two never think that they have it.
	holdersPatience, databasesPatience = 10 * time.Second, "15s"
)

// lockNumber is the SQL for the number of the lock whose name is given in SQL. Each store has locks of its own.
func lockNumber(name string) string {
	return `hashtextextended(current_schema() || '/' || ` + name + `, 0)`
}

func (s sharing) Hold(ctx context.Context, name string, wait bool, do func(context.Context) error) error {
	l := s.link.Load()
	held, lose := l.within(ctx)
	defer lose(nil)
	conn, err := l.lock(held, name, wait)
	if err != nil && !errors.Is(err, peers.ErrHeld) && held.Err() == nil { // The pool may be from before a restart.
		l.sidePool.Reset()
		conn, err = l.lock(held, name, wait)
	}
	switch {
	case errors.Is(err, peers.ErrHeld):
		return err
	case err != nil && held.Err() != nil:
		return reasonFor(held)
	case err != nil:
		return unavailable(errors.New(wordsOf(err)))
	}

	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		if err := keepAlive(l.ctx, conn.Conn(), done); err != nil {
			lose(unavailable(errors.New("a lock was lost: " + wordsOf(err))))
		}
	}()
	defer func() {
		close(done)
		<-stopped
		l.unlock(conn)
	}()
	if err = do(held); err != nil && held.Err() != nil && ctx.Err() == nil {
		return reasonFor(held)
	}
	return err
}

// lock returns a connection that holds a lock.
func (l *link) lock(ctx context.Context, name string, wait bool) (*pgxpool.Conn, error) {
	conn, err := l.sidePool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	take := `pg_try_advisory_lock(` + lockNumber("$1") + `)`
	if wait {
		take = `pg_advisory_lock(` + lockNumber("$1") + `) IS NOT NULL`
	}
	var isTaken bool
	err = conn.QueryRow(ctx, `SELECT `+take+`, set_config('idle_session_timeout', $2, false)`,
		name, databasesPatience).Scan(&isTaken, nil)
	if err == nil && !isTaken {
		err = peers.ErrHeld
	}
	if err != nil {
		l.unlock(conn)
		return nil, err
	}
	return conn, nil
}

// unlock gives a connection back to the pool, with no lock.
func (l *link) unlock(conn *pgxpool.Conn) {
	defer conn.Release()
	ctx, cancel := context.WithTimeout(l.ctx, holdersPatience)
	defer cancel()
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_unlock_all(); SET idle_session_timeout = 0`); err != nil {
		hangUp(conn.Conn())
	}
}

// keepAlive uses a connection until done is closed, and fails if the connection does.
func keepAlive(ctx context.Context, conn *pgx.Conn, done <-chan struct{}) error {
	for {
		select {
		case <-done:
			return nil
		case <-time.After(heartbeat):
		}
		bounded, cancel := context.WithTimeout(ctx, holdersPatience)
		err := conn.Ping(bounded)
		cancel()
		if err != nil {
			return err
		}
	}
}
