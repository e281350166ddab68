package peers

import (
	"context"
	"errors"
	"sync"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/lock"
)

// Database is what a store provides so that several servers can share it.
type Database interface {
	// Hold calls do while it holds the lock of that name. It ends do's context if the lock is lost.
	// Unless it is to wait, it returns [ErrHeld] when another has the lock.
	Hold(ctx context.Context, name string, wait bool, do func(context.Context) error) error

	// Stamps returns the stamp of every subject that exists, as they are at one moment.
	Stamps(ctx context.Context) (map[Topic]map[string]string, error)
	// Signal changes the stamp of a subject that the store does not stamp by itself.
	Signal(ctx context.Context, topic Topic, name string) error
	// Listen calls heard whenever a stamp may have changed, until ctx ends or the connection fails.
	Listen(ctx context.Context, heard func()) error

	// PutNote replaces the note of that name. A nil note removes it.
	PutNote(ctx context.Context, name string, note []byte) error
	// Note returns nil if there is none of that name.
	Note(ctx context.Context, name string) ([]byte, error)
}

// ErrHeld means that somebody else has a lock.
var ErrHeld = errors.New("the lock is held")

// Group is the servers of one store, as one of them sees it. It is safe for concurrent use.
type Group struct {
	// database is nil in a group of one.
	database Database
	// locks maps a name to its *lock.Mutex. Whoever wants a lock queues here first, and so needs no connection to wait.
	locks sync.Map
	// notes maps a name to its bytes, in a group of one.
	notes sync.Map

	watcher
}

// Alone returns the group of a server that has its store to itself.
func Alone() *Group { return &Group{} }

// Join returns the group of the servers that use a database. The caller must Close it.
func Join(database Database) *Group {
	g := &Group{database: database}
	g.lifetime, g.end = context.WithCancel(context.Background())
	return g
}

// Of returns the group of a store that servers can share, and a group of one for any other.
func Of(store any) *Group {
	if shared, ok := store.(interface{ Peers() *Group }); ok {
		return shared.Peers()
	}
	return Alone()
}

// IsShared reports whether there may be other servers.
func (g *Group) IsShared() bool { return g.database != nil }

// Exclusively calls do while no other caller, on any server, holds the lock of that name.
// If the lock is lost, as when the database fails over, do's context ends.
func (g *Group) Exclusively(ctx context.Context, name string, do func(context.Context) error) error {
	own := g.lockOf(name)
	if err := own.LockWithin(ctx); err != nil {
		return err
	}
	defer own.Unlock()
	if !g.IsShared() {
		return do(ctx)
	}
	return g.database.Hold(ctx, name, true, do)
}

// UnlessHeld is [Group.Exclusively], but returns [ErrHeld] in place of waiting.
func (g *Group) UnlessHeld(ctx context.Context, name string, do func(context.Context) error) error {
	own := g.lockOf(name)
	if !own.TryLock() {
		return ErrHeld
	}
	defer own.Unlock()
	if !g.IsShared() {
		return do(ctx)
	}
	return g.database.Hold(ctx, name, false, do)
}

func (g *Group) lockOf(name string) *lock.Mutex {
	found, _ := g.locks.LoadOrStore(name, new(lock.Mutex))
	return found.(*lock.Mutex)
}

// Post leaves a note for every server, as JSON. A nil note removes the one of that name.
// A note must tell of no student, since an erasure does not reach it.
func (g *Group) Post(ctx context.Context, name string, note any) (err error) {
	var encoded []byte
	if note != nil {
		if encoded, err = json.Marshal(note); err != nil {
			return err
		}
	}
	switch {
	case g.IsShared():
		return g.database.PutNote(ctx, name, encoded)
	case note == nil:
		g.notes.Delete(name)
	default:
		g.notes.Store(name, encoded)
	}
	return nil
}

// Read decodes a note into what note points to, which stays as it is if there is none.
func (g *Group) Read(ctx context.Context, name string, note any) (err error) {
	var encoded []byte
	if g.IsShared() {
		encoded, err = g.database.Note(ctx, name)
	} else if found, ok := g.notes.Load(name); ok {
		encoded = found.([]byte)
	}
	if err != nil || encoded == nil {
		return err
	}
	return json.Unmarshal(encoded, note)
}

// A store behind a network wraps these. Package store has them under the same names.
var (
	ErrUnavailable    = errors.New("the database is not available")
	ErrOutcomeUnknown = errors.New("the database was lost before it confirmed a change")
)

// IsAway reports whether something failed only because the database was lost, and is worth another try.
func IsAway(err error) bool {
	return errors.Is(err, ErrUnavailable) || errors.Is(err, ErrOutcomeUnknown)
}
