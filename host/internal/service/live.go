package service

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
)

// The pause before a refresh is twice what the last one took, within these bounds.
const shortestPause, longestPause = time.Second, 4 * time.Second

// live keeps a model's view of one dataset up to date.
type live struct {
	store   *store.Store
	served  *Served
	dataset string

	// view is nil before the first refresh and after a failed one, so that the next question tries again.
	view       atomic.Pointer[view]
	refreshing sync.Mutex
	scheduled  atomic.Bool
}

// view is a model with the newcomers of a dataset taken in, as they were at one revision.
type view struct {
	*model.Snapshot
	revision     uint64
	warnings     []string
	hasNewcomers bool
	// witnesses have answered a newcomer. They are kept only for a model that computes newcomers in every call.
	witnesses []dataset.Student
	took      time.Duration
}

func (s *Service) liveOf(key auth.Key, q Question) (*live, error) {
	served, err := s.Model(key, cmp.Or(q.Model, q.Dataset), q.Version)
	if err == nil {
		if found, ok := served.lives.Load(q.Dataset); ok {
			return found.(*live), key.CheckDataset(q.Dataset)
		}
	}
	if _, missing := s.Bank(key, q.Dataset); missing != nil || err != nil {
		return nil, cmp.Or(missing, err)
	}
	found, _ := served.lives.LoadOrStore(q.Dataset, &live{store: s.store, served: served, dataset: q.Dataset})
	return found.(*live), nil
}

// changed brings the views of a dataset up to date. Whoever changes the bank waits for that, so that their next
// question has the change. Answers to newcomers are taken in after a pause.
func (s *Service) changed(name string, bankChanged bool) {
	for _, served := range s.served() {
		found, ok := served.lives.Load(name)
		if !ok {
			continue
		}
		// A failure is reported to whoever asks next.
		refresh := func() { _, _ = found.(*live).refresh(s.lifetime) }
		if bankChanged {
			refresh()
		} else {
			found.(*live).schedule(refresh)
		}
	}
}

func (l *live) schedule(refresh func()) {
	pause := shortestPause
	if v := l.view.Load(); v != nil && !v.hasNewcomers {
		return
	} else if v != nil {
		pause = min(max(pause, 2*v.took), longestPause)
	}
	if l.scheduled.CompareAndSwap(false, true) {
		time.AfterFunc(pause, func() {
			l.scheduled.Store(false)
			refresh()
		})
	}
}

// current returns the last view, and makes one if there is none.
func (l *live) current(ctx context.Context) (*view, error) {
	if v := l.view.Load(); v != nil {
		return v, nil
	}
	return l.refresh(ctx)
}

// refresh returns a view that is no older than the call.
func (l *live) refresh(ctx context.Context) (*view, error) {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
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
	trained, err := l.served.open(ctx)
	if err != nil {
		return nil, err
	}
	var (
		v    = l.view.Load()
		bank *dataset.Dataset
		data *dataset.Dataset
	)
	err = l.store.Read(l.dataset, func(r *store.Reader) (err error) {
		if v != nil && v.revision == r.Revision {
			return nil
		}
		v, bank = &view{revision: r.Revision}, &r.Bank.Dataset
		var witnesses []dataset.Student
		if witnesses, v.hasNewcomers = findWitnesses(r, trained); trained.RecomputesNewcomers() {
			v.witnesses = witnesses
		}
		data, err = withBank(r, witnesses)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case data == nil:
		return v, nil
	}
	if v.Snapshot, err = trained.Extend(ctx, data); err != nil {
		return nil, err
	}
	v.warnings, v.took = v.Review(bank), time.Since(began)
	return v, nil
}

// findWitnesses returns the students who have answered an exercise that the model was not trained on.
func findWitnesses(r *store.Reader, trained *model.Snapshot) (witnesses []dataset.Student, hasNewcomers bool) {
	var isNew []bool
	for _, exercise := range r.Bank.Exercises {
		if number, _ := r.Bank.Number(exercise.ID); !trained.Knows(exercise.ID) {
			isNew = append(isNew, make([]bool, max(0, int(number)+1-len(isNew)))...)
			isNew[number] = true
		}
	}
	if isNew == nil {
		return nil, false
	}
	var responses []store.Response
	for id := range r.Roster(nil, "") {
		responses = r.AppendResponses(responses[:0], id)
		if slices.ContainsFunc(responses, func(r store.Response) bool { return int(r.Exercise) < len(isNew) && isNew[r.Exercise] }) {
			witnesses = append(witnesses, dataset.Student{ID: id})
		}
	}
	return witnesses, true
}

func (v *view) covers(data *dataset.Dataset) bool {
	return !slices.ContainsFunc(data.Exercises, func(exercise dataset.Exercise) bool { return !v.Knows(exercise.ID) })
}
