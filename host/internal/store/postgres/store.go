package postgres

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/store"
)

// Store is an open store.
type Store struct {
	// hosts has the settings for each host of the URL.
	hosts []*pgxpool.Config
	// link is the latest one, which may have ended.
	link atomic.Pointer[link]
	// editing maps the name of a dataset to its *commits.Queue.
	editing sync.Map
	peers   *peers.Group

	// lifetime ends when the store is closed, and background is the work that it ends.
	lifetime   context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup
	// inUse is held for reading by every session, so that Close can wait for them.
	inUse sync.RWMutex
}

var _ store.Store = (*Store)(nil)

var errClosed = errors.New("the store is closed")

// Open opens the store in the database at a URL. It makes or migrates the schema, and refuses a newer one untouched.
// No error has the URL's password.
func Open(ctx context.Context, url string) (*Store, error) {
	return openWith(ctx, url, func(conn *pgx.Conn, host *pgxpool.Config) error {
		if err := migrate(ctx, conn); err != nil {
			return err
		}
		return migrateQueue(ctx, conn, host)
	})
}

// OpenToBackUp refuses an older schema too, since the servers that use it could not start on a migrated one.
func OpenToBackUp(ctx context.Context, url string) (store.BackupSource, error) {
	s, err := openWith(ctx, url, func(conn *pgx.Conn, _ *pgxpool.Config) error { return checkUpToDate(ctx, conn) })
	if err != nil {
		return nil, err
	}
	return s, nil
}

func openWith(ctx context.Context, url string, makeReady func(*pgx.Conn, *pgxpool.Config) error) (*Store, error) {
	hosts, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	conn, host, err := findPrimary(ctx, hosts)
	if err != nil {
		return nil, err
	}
	if err = makeReady(conn, host); err == nil {
		_, err = conn.Exec(ctx, `SELECT `+markInUse)
	}
	if err != nil {
		hangUp(conn)
		return nil, err
	}
	s := &Store{hosts: hosts}
	s.peers = peers.Join(sharing{s})
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	s.link.Store(newLink(s.lifetime, host))
	s.background.Go(func() { s.watch(conn) })
	s.background.Go(s.keepSweeping)
	return s, nil
}

// Exists reports whether the database at a URL has a store. It changes nothing.
func Exists(ctx context.Context, url string) (bool, error) {
	conn, err := connectTo(ctx, url)
	if err != nil {
		return false, err
	}
	defer hangUp(conn)
	var exists bool
	err = conn.QueryRow(ctx,
		`SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = `+ownSchema+` AND tablename = $1)`,
		versionsTable).Scan(&exists)
	return exists, err
}

// Close implements [store.Store].
func (s *Store) Close() error {
	s.peers.Close()
	s.inUse.Lock()
	s.end(errClosed)
	s.inUse.Unlock()
	s.background.Wait()
	return nil
}

// Check implements [store.Store].
func (s *Store) Check(ctx context.Context) error {
	return s.use(ctx, func(db *session) error { return db.exec(`SELECT FROM datasets LIMIT 0`) })
}
