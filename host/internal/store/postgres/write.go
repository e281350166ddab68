package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"cogdiag/host/internal/store"
	"cogdiag/host/internal/wait"
)

const (
	// longestCommit bounds the wait for a synchronous standby that has gone.
	longestCommit = 30 * time.Second
	// longestOutcomeSearch bounds the attempts to find out how a commit ended.
	longestOutcomeSearch = 2 * time.Second
	// tokenLife is how long a row stays in the table of commits.
	tokenLife = 10 * time.Minute
)

// write runs change in a transaction, and commits it. If the error is not [store.ErrOutcomeUnknown], it is certain
// whether the change was made. What change leaves queued goes with the commit, and should be quick.
//
// Each transaction adds a row with a random token to the table of commits. If the connection is lost before the answer
// comes, that row is looked for on another connection, which may be to a standby that has taken over.
func (s *Store) write(ctx context.Context, change func(tx *session) error) error {
	var (
		token    = rand.Text()
		sent     time.Time
		lostWith error
	)
	err := s.use(ctx, func(tx *session) error {
		tx.queue(`BEGIN`)
		// A server that has frozen must not keep its locks for ever.
		tx.queue(`SET LOCAL idle_in_transaction_session_timeout = '1min'`)
		if err := change(tx); err != nil {
			return err
		}
		if !tx.hasAnswered { // A connection that had ended already is then found out before the commit.
			_ = tx.send()
		}
		if tx.err != nil {
			return tx.err
		}
		if tx.ctx.Err() != nil {
			return reasonFor(tx.ctx)
		}
		sent = time.Now()
		err := tx.commit(token)
		if wasRefused := codeOf(err) != "" && !tx.conn.IsClosed(); !wasRefused {
			lostWith = err
		}
		return err
	})
	if lostWith == nil {
		return err
	}
	committed, err := s.wasCommitted(token)
	switch {
	case committed:
		return nil
	case err != nil, time.Since(sent) > tokenLife/2:
		return fmt.Errorf("%w (%s)", store.ErrOutcomeUnknown, wordsOf(lostWith))
	default:
		return lostWith
	}
}

// commit goes on if the caller leaves, so that its outcome is known.
func (db *session) commit(token string) error {
	ctx, cancel := context.WithTimeout(db.link.ctx, longestCommit)
	defer cancel()
	db.queue(`INSERT INTO commits (token, committed) VALUES ($1, true)`, token)
	db.queue(`COMMIT`)
	return db.sendWithin(ctx)
}

// wasCommitted finds out how the transaction with a token ended. It does so by writing that row: this waits for a
// transaction that is still under way, makes one that has yet to arrive fail, and is itself answered only when any
// synchronous standby has all that came before.
func (s *Store) wasCommitted(token string) (committed bool, err error) {
	ctx, cancel := context.WithTimeout(s.lifetime, longestOutcomeSearch)
	defer cancel()
	for {
		err = s.use(ctx, func(db *session) (err error) {
			committed, err = one[bool](db, `
				INSERT INTO commits (token, committed) VALUES ($1, false)
				ON CONFLICT (token) DO UPDATE SET made = commits.made
				RETURNING committed`, token)
			return err
		})
		if !errors.Is(err, store.ErrUnavailable) || !wait.For(ctx, watchPause) {
			return committed && err == nil, err
		}
	}
}

// keepSweeping removes what has expired, until the store is closed.
func (s *Store) keepSweeping() {
	for wait.For(s.lifetime, time.Minute) {
		_ = s.sweep(s.lifetime) // The next sweep makes up for one that fails.
	}
}

func (s *Store) sweep(ctx context.Context) error {
	return s.use(ctx, func(db *session) error {
		db.lockTable("commits")
		db.queue(`DELETE FROM commits WHERE made < now() - $1::interval`, tokenLife)
		db.queue(`DELETE FROM receipts WHERE day < $1`, store.OldestReceiptDay())
		db.queue(`DELETE FROM items WHERE expires < $1`, time.Now())
		return db.send()
	})
}
