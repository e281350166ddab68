package service

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAnswerDuringTheRefreshForAFirstNewcomerGetsARefreshOfItsOwn(t *testing.T) {
	var c viewCache
	c.view.Store(&view{})
	if c.schedule(func() {}); c.scheduled.Load() {
		t.Fatal("a view with no newcomers is refreshed")
	}
	c.refreshing.Lock()
	defer c.refreshing.Unlock()
	if c.schedule(func() {}); !c.scheduled.Load() {
		t.Error("the answer is left out until another comes")
	}
}

func TestOnlyOneRefreshWaitsBehindASlowOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c viewCache
		c.scheduled.Store(true)
		c.refreshing.Lock()
		go c.runScheduled(func() {})
		if synctest.Wait(); !c.scheduled.Load() {
			t.Error("another refresh can be scheduled while one waits")
		}
		c.refreshing.Unlock()
		if synctest.Wait(); c.scheduled.Load() {
			t.Error("no refresh can be scheduled after one has run")
		}
	})
}

func TestAQuestionWaitsForARefreshOnlyUntilItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c viewCache
		c.refreshing.Lock()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := c.current(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
