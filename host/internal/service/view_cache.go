package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// The pause before a refresh is twice what the last one took, within these bounds.
const shortestPause, longestPause = time.Second, 4 * time.Second

// idleView is how long a view that is made on demand is kept without being used.
const idleView = 10 * time.Minute

// viewCache keeps a model's view of one dataset up to date.
//
// The view that most questions use is refreshed in the background. There may be very many others, for teachers and for
// versions that are asked for by number, so each of those is refreshed on demand.
type viewCache struct {
	viewKey
	served *Served
	// teacherGroups has the groups of a teacher's view.
	teacherGroups []string
	onDemand      bool

	// view is nil before the first refresh and after a failed one, so that the next question tries again.
	view       atomic.Pointer[view]
	refreshing lock.Mutex
	scheduled  atomic.Bool
	// stale means that the dataset has changed since a view that is made on demand. used is in Unix seconds.
	stale atomic.Bool
	used  atomic.Int64
}

func (s *Service) viewCacheOf(ctx context.Context, who auth.Identity, q Question) (*viewCache, error) {
	if err := cmp.Or(who.CheckDataset(q.Dataset), ctx.Err()); err != nil {
		return nil, err
	}
	if err := s.peers.Fresh(ctx); err != nil {
		return nil, err
	}
	if err := s.adopt(ctx, q.Dataset); err != nil {
		return nil, err
	}
	name := cmp.Or(q.Model, q.Dataset)
	served, err := s.Model(ctx, who, name, q.Version)
	if errors.Is(err, message.ErrNotFound) && name == q.Dataset && q.Version == 0 {
		served, err = s.awaitFirstModel(ctx, who, name)
	}
	if err != nil {
		return nil, err
	}
	key := viewKey{dataset: q.Dataset, groups: groupsKey(who.Groups), asTrained: q.Version > 0 && !q.asIfServed}
	found, ok := served.viewCaches.Load(key)
	if !ok {
		onDemand := who.Teacher() || q.Version > 0
		fresh := &viewCache{viewKey: key, served: served, teacherGroups: who.Groups, onDemand: onDemand}
		found, _ = served.viewCaches.LoadOrStore(key, fresh)
	}
	return found.(*viewCache), nil
}

// viewCachesOf returns those that every open version has for a dataset.
func (s *Service) viewCachesOf(name string) (caches []*viewCache) {
	for _, served := range s.opened() {
		for _, found := range served.viewCaches.Range {
			if c := found.(*viewCache); c.dataset == name {
				caches = append(caches, c)
			}
		}
	}
	return caches
}

// closeViews forgets the views of a dataset that are picked, and returns the others.
func (s *Service) closeViews(name string, picks func(*viewCache) bool) (others []*viewCache) {
	for _, c := range s.viewCachesOf(name) {
		if picks(c) {
			c.served.viewCaches.CompareAndDelete(c.viewKey, c)
		} else {
			others = append(others, c)
		}
	}
	return others
}

func isOnDemand(c *viewCache) bool { return c.onDemand }

func (s *Service) closeIdleViews(name string) {
	s.closeViews(name, func(c *viewCache) bool {
		lastUsed := time.Unix(c.used.Load(), 0)
		return c.onDemand && time.Since(lastUsed) > idleView
	})
}

// changed brings the views of a dataset up to date. Whoever changes the bank waits for that, as long as their request
// can, so that their next question has the change. Answers to newcomers are taken in after a pause.
func (s *Service) changed(ctx context.Context, name string, after store.Info) {
	if known := s.adoptionOf(name); known != nil && !known.created.Equal(after.Created) {
		s.doubtAdoption(name)
	}
	if err := s.adopt(context.WithoutCancel(ctx), name); err != nil { // The next question tries again.
		s.logger.Error("a dataset is not looked after", "dataset", name, "error", err)
	}
	if after.BankRevision != after.Revision {
		s.answersChanged(name)
		return
	}
	s.wakeKeeper(name)
	s.prepareResults(name)
	for _, c := range s.closeViews(name, isOnDemand) {
		memory.KeepOnly(ctx, 0) // The change is stored, and the refresh may need its room.
		done := make(chan struct{})
		go func() {
			defer close(done)
			c.refreshing.Lock()
			defer c.refreshing.Unlock()
			s.renewInBackground(c)
		}()
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

func (s *Service) answersChanged(name string) {
	s.wakeKeeper(name)
	for _, c := range s.viewCachesOf(name) {
		if c.onDemand {
			c.stale.Store(true)
		} else {
			c.schedule(func() { s.renewInBackground(c) })
		}
	}
}

// bankChangedElsewhere only saves the next question some time, since that finds out by [Service.isBehind].
func (s *Service) bankChangedElsewhere(name string) {
	s.prepareResults(name)
	for _, c := range s.viewCachesOf(name) {
		if !c.onDemand && c.scheduled.CompareAndSwap(false, true) {
			go c.runScheduled(func() { s.renewInBackground(c) })
		}
	}
}

// isBehind reports whether a question must wait for a view of the bank that it has just read. Whoever changed the bank
// has waited only for the views of their own server, and may be asking another now.
func (s *Service) isBehind(v *view, bankRevision uint64) bool {
	return s.peers.IsShared() && v.bankRevision != bankRevision
}

// renewInBackground leaves a failure to be met by whoever asks next. The caller holds the view's lock.
func (s *Service) renewInBackground(c *viewCache) {
	err := s.inBackground(s.lifetime, func(ctx context.Context) error {
		_, err := c.renew(ctx)
		return err
	})
	if err != nil {
		c.view.Store(nil)
	}
}

// dropViews follows an erasure. A view may hold students' answers to new exercises, and rests on them in any case.
// A refresh that is under way may have read them too, so this waits for it.
func (s *Service) dropViews(name string) {
	s.emails.Delete(name) // It has the student's address.
	for _, c := range s.closeViews(name, isOnDemand) {
		c.drop()
	}
}

func (c *viewCache) drop() {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	switch v := c.view.Load(); {
	case v == nil:
	case v.followsAnswers:
		c.view.Store(nil)
	default:
		v.results.forgetErased(context.Background(), c.served.store, c.dataset)
	}
}

func (c *viewCache) schedule(renew func()) {
	if c.isSettled() {
		return
	}
	pause := shortestPause
	if v := c.view.Load(); v != nil {
		pause = min(max(pause, 2*v.took), longestPause)
	}
	if c.scheduled.CompareAndSwap(false, true) {
		time.AfterFunc(pause, func() { c.runScheduled(renew) })
	}
}

// runScheduled stays scheduled until its turn comes, so that refreshes which take longer than the pause do not pile up.
func (c *viewCache) runScheduled(renew func()) {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	c.scheduled.Store(false)
	renew()
}

// isSettled reports whether answers cannot change the view. A refresh under way may be bringing in the first newcomer.
func (c *viewCache) isSettled() bool {
	if c.refreshing.IsLocked() {
		return false
	}
	v := c.view.Load()
	return v != nil && !v.followsAnswers
}

// current returns the last view, and makes one if there is none or it is due.
func (c *viewCache) current(ctx context.Context) (*view, error) {
	v := c.view.Load()
	if c.onDemand {
		c.used.Store(time.Now().Unix())
	}
	if v == nil || c.isDue(v) && c.stale.CompareAndSwap(true, false) {
		return c.refresh(ctx)
	}
	return v, nil
}

// isDue reports whether a view that is made on demand is old enough to be made again, if the dataset has changed.
func (c *viewCache) isDue(v *view) bool {
	const rest = 10
	if v.followsAnswers {
		return c.onDemand && time.Since(v.made) > max(shortestPause, rest*v.took)
	}
	return len(c.teacherGroups) > 0 && time.Since(v.made) > teachersSnapshotLife
}

// refresh returns a view that is no older than the call.
func (c *viewCache) refresh(ctx context.Context) (*view, error) {
	if err := c.refreshing.LockWithin(ctx); err != nil {
		return nil, err
	}
	defer c.refreshing.Unlock()
	return c.renew(ctx)
}

// renew replaces the view. The caller holds refreshing.
func (c *viewCache) renew(ctx context.Context) (*view, error) {
	v, err := c.compute(ctx)
	if ctx.Err() == nil {
		c.view.Store(v)
	}
	return v, err
}

func (c *viewCache) compute(ctx context.Context) (_ *view, err error) {
	defer func() { // A refresh in the background has nothing else between a fault and the end of the process.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("refreshing model %s: %v\n%s", c.served.Name, fault, debug.Stack())
		}
	}()
	began := time.Now()
	trained, err := c.served.openFor(ctx, c.teacherGroups)
	if err != nil {
		return nil, err
	}
	before := c.view.Load()
	if before != nil && before.TextHasArrived() { // It must be made again, even if the dataset is the same.
		before = nil
	}
	data, err := c.readViewData(ctx, trained.Snapshot, before)
	if err != nil {
		return nil, err
	}
	if before != nil && data.revision == before.revision {
		return before, nil
	}
	v, err := newView(ctx, trained.Snapshot, data)
	if err != nil {
		return nil, err
	}
	v.warnings = append(v.warnings, trained.warnings()...)
	if c.served.isStandIn {
		v.warnings = append(v.warnings, message.New("model_stands_in",
			"a simpler model that reads no text stands in, until the usual one can be trained"))
	}
	v.made, v.took = time.Now(), time.Since(began)
	v.basis = basisOf(trained.Snapshot, data.bank, data.respondents)
	v.results = newResultsByScope()
	if before != nil && v.basis == before.basis {
		v.results = before.results
	}
	return v, nil
}
