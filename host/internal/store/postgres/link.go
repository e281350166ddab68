package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"cogdiag/host/internal/wait"
)

// watchPause is the time between two looks at the database.
const watchPause = 250 * time.Millisecond

// link is the store's use of one host, from when that is found to take writes until it is lost.
type link struct {
	host *pgxpool.Config
	// pool is for requests, and sidePool for locks and the queue.
	pool, sidePool *pgxpool.Pool
	// ctx ends with the link, and has the cause.
	ctx context.Context
	end context.CancelCauseFunc
	// refusal is why the latest search for the next host failed, once there has been one.
	refusal atomic.Pointer[error]
	// era is nil until a transaction has begun one.
	era atomic.Pointer[era]
}

func newLink(lifetime context.Context, host *pgxpool.Config) *link {
	l := &link{host: host}
	l.ctx, l.end = context.WithCancelCause(lifetime)
	config := host.Copy()
	config.AfterConnect = configure
	l.pool, _ = pgxpool.NewWithConfig(l.ctx, config) // It refuses only a size that parsing has refused.
	l.sidePool = newSidePool(l.ctx, host)
	context.AfterFunc(l.ctx, l.pool.Close)
	context.AfterFunc(l.ctx, l.sidePool.Close)
	return l
}

// whyLost is the error for calls on a link that has ended. What keeps the database away now may not be what ended the
// link: one that was restarted may have come back with another password.
func (l *link) whyLost() error {
	if refusal := l.refusal.Load(); refusal != nil {
		return unavailable(*refusal)
	}
	return unavailable(context.Cause(l.ctx))
}

// within returns a context that also ends with the link, for a cause that [reasonFor] gives.
func (l *link) within(caller context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(caller)
	stop := context.AfterFunc(l.ctx, func() { cancel(l.whyLost()) })
	return ctx, func(cause error) {
		stop()
		cancel(cause)
	}
}

// connect makes a connection outside the pool. The caller must [hangUp].
func connect(ctx context.Context, host *pgxpool.Config) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, host.ConnConfig)
	if err != nil {
		return nil, err
	}
	if err := configure(ctx, conn); err != nil {
		hangUp(conn)
		return nil, err
	}
	return conn, nil
}

// connectTo is [connect] for whichever host of a URL takes writes.
func connectTo(ctx context.Context, url string) (*pgx.Conn, error) {
	hosts, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	conn, _, err := findPrimary(ctx, hosts)
	return conn, err
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = conn.Close(ctx) // The socket is closed in any case.
}

// configure gives a connection the settings that the store relies on, whatever the database's defaults are.
func configure(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, `
		-- The store has a schema of its own, which the URL may name.
		SELECT set_config('search_path', 'cogdiag', false) FROM pg_settings
			WHERE name = 'search_path' AND source <> 'client';
		-- What has been acknowledged must be on disk.
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
		SET default_transaction_isolation = 'read committed';
		-- Callers bound their own work, and a connection that listens is rightly idle. Not every version has them all.
		SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('statement_timeout', 'lock_timeout',
			'transaction_timeout', 'idle_session_timeout', 'idle_in_transaction_session_timeout');
		-- Every query is written for an index, and a plan that is made for an empty table must serve a full one.
		SET plan_cache_mode = force_generic_plan;
		SET enable_seqscan = off;
		SET jit = off;
		-- The locks of a server whose machine has died are freed within seconds.
		SET tcp_keepalives_idle = 4;
		SET tcp_keepalives_interval = 2;
		SET tcp_keepalives_count = 3;`)
	return err
}

// findPrimary connects to the first of the hosts that takes writes. All are asked at once, so that it is found without
// waiting for one that hangs.
func findPrimary(ctx context.Context, hosts []*pgxpool.Config) (*pgx.Conn, *pgxpool.Config, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		asking   sync.WaitGroup
		choosing sync.Mutex
		chosen   *pgx.Conn
		primary  *pgxpool.Config
		refusals = make([]string, len(hosts))
	)
	for i, host := range hosts {
		asking.Go(func() {
			conn, err := connect(ctx, host)
			if err != nil {
				refusals[i] = explainRefusal(host.ConnConfig, err)
				return
			}
			choosing.Lock()
			defer choosing.Unlock()
			if chosen != nil {
				hangUp(conn)
				return
			}
			chosen, primary = conn, host
			cancel()
		})
	}
	asking.Wait()
	if chosen == nil {
		return nil, nil, errors.New(strings.Join(refusals, ". Also, "))
	}
	return chosen, primary, nil
}

// watch keeps [Store.link] true until the store is closed. No timeout on a query could do that, since a query may
// rightly wait minutes for a lock.
func (s *Store) watch(conn *pgx.Conn) {
	for {
		current := s.link.Load()
		current.end(watchLink(current, conn))
		var host *pgxpool.Config
		for host == nil {
			if s.lifetime.Err() != nil {
				return
			}
			var err error
			if conn, host, err = findPrimary(s.lifetime, s.hosts); err != nil {
				current.refusal.Store(&err)
				wait.For(s.lifetime, watchPause)
			}
		}
		s.link.Store(newLink(s.lifetime, host))
	}
}

// watchLink returns why a link's host can no longer be used. It closes conn.
func watchLink(l *link, conn *pgx.Conn) error {
	defer func() { hangUp(conn) }()
	address := addressOf(l.host.ConnConfig)
	for wait.For(l.ctx, watchPause) {
		isReadOnly, err := askIfReadOnly(l.ctx, conn)
		switch {
		case isReadOnly:
			return fmt.Errorf("%s no longer takes writes", address)
		case errors.Is(err, context.DeadlineExceeded):
			return fmt.Errorf("%s does not answer", address)
		case err != nil: // It may be only this connection that has ended.
			again, err := connect(l.ctx, l.host)
			if err != nil {
				return errors.New(explainRefusal(l.host.ConnConfig, err))
			}
			hangUp(conn)
			conn = again
			l.pool.Reset()
			l.sidePool.Reset()
			l.era.Store(nil)
		}
	}
	return context.Cause(l.ctx)
}

// askIfReadOnly also marks the store as in use, since the connection may be a new one.
func askIfReadOnly(ctx context.Context, conn *pgx.Conn) (isReadOnly bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	row := conn.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean, `+markInUse)
	err = row.Scan(&isReadOnly, nil)
	return isReadOnly, err
}
