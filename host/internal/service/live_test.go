package service

import (
	"runtime"
	"sync"
	"testing"
)

func TestAnAnswerDuringTheRefreshForAFirstNewcomerGetsARefreshOfItsOwn(t *testing.T) {
	var l live
	l.view.Store(&view{})
	if l.schedule(func() {}); l.scheduled.Load() {
		t.Fatal("a view with no newcomers is refreshed")
	}
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	if l.schedule(func() {}); !l.scheduled.Load() {
		t.Error("the answer is left out until another comes")
	}
}

func TestOnlyOneRefreshWaitsBehindASlowOne(t *testing.T) {
	var (
		l       live
		waiting sync.WaitGroup
	)
	l.scheduled.Store(true)
	l.refreshing.RLock()
	waiting.Go(func() { l.runScheduled(func() {}) })
	for l.refreshing.TryRLock() { // It fails once the refresh waits for its turn.
		l.refreshing.RUnlock()
		runtime.Gosched()
	}
	if !l.scheduled.Load() {
		t.Error("another refresh can be scheduled while one waits")
	}
	l.refreshing.RUnlock()
	if waiting.Wait(); l.scheduled.Load() {
		t.Error("no refresh can be scheduled after one has run")
	}
}
