package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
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

// live keeps a model's view of one dataset up to date.
//
// The view that most questions use is refreshed in the background. There may be very many others, for teachers and for
// versions that are asked for by number, so each of those is refreshed on demand.
type live struct {
	viewKey
	served *Served
	// teaches has the groups of a teacher's view.
	teaches  []string
	onDemand bool

	// view is nil before the first refresh and after a failed one, so that the next question tries again.
	view       atomic.Pointer[view]
	refreshing lock.Mutex
	scheduled  atomic.Bool
	// stale means that the dataset has changed since a view that is made on demand. used is in Unix seconds.
	stale atomic.Bool
	used  atomic.Int64
}

func (s *Service) liveOf(ctx context.Context, who auth.Identity, q Question) (*live, error) {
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
	found, ok := served.lives.Load(key)
	if !ok {
		fresh := &live{viewKey: key, served: served, teaches: who.Groups, onDemand: who.Teacher() || q.Version > 0}
		found, _ = served.lives.LoadOrStore(key, fresh)
	}
	return found.(*live), nil
}

// closeViews forgets the views that are picked, and returns the others.
func (m *Served) closeViews(picks func(*live) bool) (others []*live) {
	for key, found := range m.lives.Range {
		if l := found.(*live); picks(l) {
			m.lives.CompareAndDelete(key, l)
		} else {
			others = append(others, l)
		}
	}
	return others
}

// livesOf returns every open version's views of a dataset, after it has closed those that are picked.
func (s *Service) livesOf(name string, closes func(*live) bool) (lives []*live) {
	for _, served := range s.opened() {
		lives = append(lives, served.closeViews(func(l *live) bool { return l.dataset == name && closes(l) })...)
	}
	return slices.DeleteFunc(lives, func(l *live) bool { return l.dataset != name })
}

func (s *Service) closeIdleViews(name string) {
	s.livesOf(name, func(l *live) bool { return l.onDemand && time.Since(time.Unix(l.used.Load(), 0)) > idleView })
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
	for _, l := range s.livesOf(name, func(l *live) bool { return l.onDemand }) {
		memory.KeepOnly(ctx, 0) // The change is stored, and the refresh may need its room.
		done := make(chan struct{})
		go func() {
			defer close(done)
			l.refreshing.Lock()
			defer l.refreshing.Unlock()
			s.renewInBackground(l)
		}()
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

func (s *Service) answersChanged(name string) {
	s.wakeKeeper(name)
	for _, l := range s.livesOf(name, closesNone) {
		if l.onDemand {
			l.stale.Store(true)
		} else {
			l.schedule(func() { s.renewInBackground(l) })
		}
	}
}

func closesNone(*live) bool { return false }

// bankChangedElsewhere only saves the next question some time, since that finds out by [Service.isBehind].
func (s *Service) bankChangedElsewhere(name string) {
	s.prepareResults(name)
	for _, l := range s.livesOf(name, closesNone) {
		if !l.onDemand && l.scheduled.CompareAndSwap(false, true) {
			go l.runScheduled(func() { s.renewInBackground(l) })
		}
	}
}

// isBehind reports whether a question must wait for a view of the bank that it has just read. Whoever changed the bank
// has waited only for the views of their own server, and may be asking another now.
func (s *Service) isBehind(v *view, bankRevision uint64) bool {
	return s.peers.IsShared() && v.bankRevision != bankRevision
}

// renewInBackground leaves a failure to be met by whoever asks next. The caller holds the view's lock.
func (s *Service) renewInBackground(l *live) {
	err := s.inBackground(s.lifetime, func(ctx context.Context) error {
		_, err := l.renew(ctx)
		return err
	})
	if err != nil {
		l.view.Store(nil)
	}
}

// dropViews follows an erasure. A view may hold students' answers to new exercises, and rests on them in any case.
// A refresh that is under way may have read them too, so this waits for it.
func (s *Service) dropViews(name string) {
	for _, l := range s.livesOf(name, func(l *live) bool { return l.onDemand }) {
		l.drop()
	}
}

func (l *live) drop() {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	switch v := l.view.Load(); {
	case v == nil:
	case v.followsAnswers:
		l.view.Store(nil)
	default:
		v.results.forgetErased(context.Background(), l.served.store, l.dataset)
	}
}

func (l *live) schedule(renew func()) {
	if l.isSettled() {
		return
	}
	pause := shortestPause
	if v := l.view.Load(); v != nil {
		pause = min(max(pause, 2*v.took), longestPause)
	}
	if l.scheduled.CompareAndSwap(false, true) {
		time.AfterFunc(pause, func() { l.runScheduled(renew) })
	}
}

// runScheduled stays scheduled until its turn comes, so that refreshes which take longer than the pause do not pile up.
func (l *live) runScheduled(renew func()) {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	l.scheduled.Store(false)
	renew()
}

// isSettled reports whether answers cannot change the view. A refresh under way may be bringing in the first newcomer.
func (l *live) isSettled() bool {
	if l.refreshing.IsLocked() {
		return false
	}
	v := l.view.Load()
	return v != nil && !v.followsAnswers
}

// current returns the last view, and makes one if there is none or it is due.
func (l *live) current(ctx context.Context) (*view, error) {
	v := l.view.Load()
	if l.onDemand {
		l.used.Store(time.Now().Unix())
	}
	if v == nil || l.isDue(v) && l.stale.CompareAndSwap(true, false) {
		return l.refresh(ctx)
	}
	return v, nil
}

// isDue reports whether a view that is made on demand is old enough to be made again, if the dataset has changed.
func (l *live) isDue(v *view) bool {
	const rest = 10
	if v.followsAnswers {
		return l.onDemand && time.Since(v.made) > max(shortestPause, rest*v.took)
	}
	return len(l.teaches) > 0 && time.Since(v.made) > teachersSnapshotLife
}

// refresh returns a view that is no older than the call.
func (l *live) refresh(ctx context.Context) (*view, error) {
	if err := l.refreshing.LockWithin(ctx); err != nil {
		return nil, err
	}
	defer l.refreshing.Unlock()
	return l.renew(ctx)
}

// renew replaces the view. The caller holds refreshing.
func (l *live) renew(ctx context.Context) (*view, error) {
	v, err := l.compute(ctx)
	if ctx.Err() == nil {
		l.view.Store(v)
	}
	return v, err
}

func (l *live) compute(ctx context.Context) (_ *view, err error) {
	defer func() { // A refresh in the background has nothing else between a fault and the end of the process.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("refreshing model %s: %v\n%s", l.served.Name, fault, debug.Stack())
		}
	}()
	began := time.Now()
	trained, err := l.served.openFor(ctx, l.teaches)
	if err != nil {
		return nil, err
	}
	v, since := l.view.Load(), uint64(0)
	if v != nil && !v.TextHasArrived() {
		since = v.revision
	}
	data, err := l.readViewData(ctx, trained.Snapshot, since)
	if err != nil {
		return nil, err
	}
	if data.revision == since {
		return v, nil
	}
	before := v
	if v, err = newView(ctx, trained.Snapshot, data); err != nil {
		return nil, err
	}
	v.warnings = append(v.warnings, trained.warnings()...)
	if l.served.isStandIn {
		v.warnings = append(v.warnings, message.New("model_stands_in",
			"a simpler model that reads no text stands in, until the usual one can be trained"))
	}
	v.made, v.took = time.Now(), time.Since(began)
	v.basis, v.results = basisOf(trained.Snapshot, data.bank, data.respondents), newResultsByScope()
	if since != 0 && v.basis == before.basis {
		v.results = before.results
	}
	return v, nil
}
