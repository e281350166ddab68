package peers

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/lock"
)

// Topic is a kind of subject that has a stamp.
type Topic string

// The store stamps these by itself, in the transaction that changes them.
const (
	// Keys has one subject, with an empty name.
	Keys Topic = "keys"
	// Models changes with anything that is stored of a model.
	Models Topic = "models"
	// Datasets changes when a dataset is made, replaced or deleted, Banks with its bank, and Edits with any edit of
	// its bank, students or responses.
	Datasets Topic = "datasets"
	Banks    Topic = "banks"
	Edits    Topic = "edits"
	// Erasures changes when a student is erased from a dataset.
	Erasures Topic = "erasures"
	// Eras has one subject, with an empty name. It changes when the database may have lost what it had committed, as
	// in a failover or a restore, so that revisions may be used again. Every other stamp changes with it.
	Eras Topic = "eras"
)

const (
	// lookPause is how often the stamps are compared when no notice comes.
	lookPause = 300 * time.Millisecond
	// trustFor is how long after a comparison a server may still answer from its memory.
	trustFor = 900 * time.Millisecond
	// shortestPause keeps a run of notices from taking the database's time.
	shortestPause = 10 * time.Millisecond
)

// Handler hears that a subject has changed, come or gone, on any server. If it fails, it is called again.
// Requests may be waiting for it, so it must be quick, and must not call [Group.CatchUp] or [Group.Fresh].
type Handler func(ctx context.Context, name string) error

type subscription struct {
	topic  Topic
	handle Handler
	seen   map[string]string
}

// watcher is the part of a group that compares stamps.
type watcher struct {
	lifetime context.Context
	end      context.CancelFunc
	starting sync.Once
	running  sync.WaitGroup

	// comparing guards the subscriptions, and the failure of the last comparison with the time at which that ended.
	comparing     lock.Mutex
	subscriptions []*subscription
	failure       error
	failed        time.Time
	// compared is when the last comparison that succeeded began.
	compared atomic.Pointer[time.Time]
}

// On has a handler hear of the changes to a topic from now on, until cancel is called.
func (g *Group) On(ctx context.Context, topic Topic, handle Handler) (cancel func(), err error) {
	if !g.IsShared() {
		return func() {}, nil
	}
	g.comparing.Lock()
	defer g.comparing.Unlock()
	stamps, err := g.database.Stamps(ctx)
	if err != nil {
		return nil, err
	}
	added := &subscription{topic: topic, handle: handle, seen: stamps[topic]}
	g.subscriptions = append(g.subscriptions, added)
	g.starting.Do(g.startWatching)
	return func() {
		g.comparing.Lock()
		defer g.comparing.Unlock()
		g.subscriptions = slices.DeleteFunc(g.subscriptions, func(s *subscription) bool { return s == added })
	}, nil
}

// Signal has the handlers of a topic hear of a name, on every server that shares the store.
func (g *Group) Signal(ctx context.Context, topic Topic, name string) error {
	if !g.IsShared() {
		return nil
	}
	return g.database.Signal(ctx, topic, name)
}

// Fresh returns once the handlers have heard of every change that is a second old. That is usually so already.
// It fails while the database is away, and the caller must then not answer from memory.
func (g *Group) Fresh(ctx context.Context) error {
	if !g.IsShared() {
		return nil
	}
	return g.compareUnlessSince(ctx, time.Now().Add(-trustFor))
}

// CatchUp returns once the handlers have heard of every change that was made before the call.
func (g *Group) CatchUp(ctx context.Context) error {
	if !g.IsShared() {
		return nil
	}
	return g.compareUnlessSince(ctx, time.Now())
}

func (g *Group) hasComparedSince(moment time.Time) bool {
	last := g.compared.Load()
	return last != nil && last.After(moment)
}

// compareUnlessSince lets those who wait at the same time share one comparison.
func (g *Group) compareUnlessSince(ctx context.Context, moment time.Time) error {
	if g.hasComparedSince(moment) {
		return nil
	}
	if err := g.comparing.LockWithin(ctx); err != nil {
		return err
	}
	defer g.comparing.Unlock()
	if g.hasComparedSince(moment) {
		return nil
	}
	if g.failure != nil && g.failed.After(moment) {
		return g.failure
	}
	began := time.Now()
	// Others wait for the outcome, so it does not end with the request that began it.
	if g.failure = g.compare(g.lifetime); g.failure != nil {
		g.failed = time.Now()
		return g.failure
	}
	g.compared.Store(&began)
	return nil
}

func (g *Group) compare(ctx context.Context) error {
	stamps, err := g.database.Stamps(ctx)
	if err != nil {
		return err
	}
	for _, s := range g.subscriptions {
		for _, name := range differences(s.seen, stamps[s.topic]) {
			if err := s.handle(ctx, name); err != nil {
				return err
			}
		}
		s.seen = stamps[s.topic]
	}
	return nil
}

// differences returns the names whose stamps have changed, come or gone.
func differences(before, after map[string]string) (names []string) {
	for name, stamp := range after {
		if before[name] != stamp {
			names = append(names, name)
		}
	}
	for name := range before {
		if _, remains := after[name]; !remains {
			names = append(names, name)
		}
	}
	return names
}

// startWatching leaves a failure to be met by the requests that call [Group.Fresh], which report it.
func (g *Group) startWatching() {
	notices := make(chan struct{}, 1)
	heard := func() {
		select {
		case notices <- struct{}{}:
		default: // One is waiting already.
		}
	}
	g.running.Go(func() {
		for g.pause(lookPause, nil) {
			_ = g.database.Listen(g.lifetime, heard)
		}
	})
	g.running.Go(func() {
		for g.pause(shortestPause, nil) && g.pause(lookPause, notices) {
			_ = g.CatchUp(g.lifetime)
		}
	})
}

// pause waits for some time or until it is woken, and reports whether the group is still open.
func (g *Group) pause(length time.Duration, wake <-chan struct{}) bool {
	select {
	case <-time.After(length):
	case <-wake:
	case <-g.lifetime.Done():
	}
	return g.lifetime.Err() == nil
}

// Close ends the watching.
func (g *Group) Close() {
	if g.IsShared() {
		g.end()
		g.running.Wait()
	}
}
