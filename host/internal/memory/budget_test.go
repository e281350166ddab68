package memory

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"cogdiag/host/internal/message"
)

// With this limit, large accounts share 448 MiB.
const gibibyte = 1 << 30

func holding(
	t *testing.T, b *Budget, reserve func(context.Context, int) error, mebibytes int,
) (context.Context, *Account) {
	t.Helper()
	ctx, account := b.ForRequest(t.Context())
	if err := reserve(ctx, mebibytes*mebibyte); err != nil {
		t.Fatal(err)
	}
	return ctx, account
}

// expect checks the code of what do returns, where "" is no error, and how long it takes on the test's own clock.
func expect(t *testing.T, code string, took time.Duration, do func() error) {
	t.Helper()
	began, got := time.Now(), ""
	if err := do(); err != nil {
		got = message.Of(err).Code
	}
	if got != code || time.Since(began) != took {
		t.Errorf("got %q after %v, want %q after %v", got, time.Since(began), code, took)
	}
}

func TestWorkWaitsForRoomAndIsThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(gibibyte)
		_, first := holding(t, b, Reserve, 448)
		ask := func(mebibytes int) func() error {
			ctx, _ := b.ForRequest(t.Context())
			return func() error { return Reserve(ctx, mebibytes*mebibyte) }
		}
		expect(t, "memory_too_small", 0, ask(449))
		expect(t, "", 0, ask(1))
		expect(t, "memory_in_use", requestPatience, ask(100))
		time.AfterFunc(time.Second, first.Close)
		expect(t, "", time.Second, ask(100))
	})
}

func TestOneOfTwoThatWaitForEachOtherGivesWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(gibibyte)
		first, _ := holding(t, b, Reserve, 100)
		second, account := holding(t, b, Reserve, 300)
		go expect(t, "", 0, func() error { return Reserve(first, 100*mebibyte) })
		synctest.Wait()
		expect(t, "memory_in_use", 0, func() error { return Reserve(second, 100*mebibyte) })
		account.Close()
		synctest.Wait()
	})
}

func TestStalledBodiesLeaveRoomForOtherWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(gibibyte)
		holding(t, b, Receive, 85)
		holding(t, b, Receive, 85)
		third, _ := b.ForRequest(t.Context())
		expect(t, "memory_in_use", requestPatience, func() error { return Receive(third, 85*mebibyte) })
		holding(t, b, Reserve, 270)
	})
}

func TestAccountsNeverHoldMoreThanTheCapacity(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(gibibyte)
		var (
			held, served atomic.Int64
			clients      sync.WaitGroup
		)
		for seed := range 200 {
			clients.Go(func() {
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				time.Sleep(time.Duration(random.IntN(10_000)) * time.Millisecond)
				ctx, account := b.ForRequest(t.Context())
				defer account.Close()
				for _, reserve := range []func(context.Context, int) error{Receive, Reserve, Reserve} {
					bytes := 1 << random.IntN(29)
					if reserve(ctx, bytes) != nil {
						return
					}
					defer held.Add(-int64(bytes))
					if total := held.Add(int64(bytes)); total > b.capacity {
						t.Errorf("%d bytes are held", total)
					}
					time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
				}
				served.Add(1)
			})
		}
		clients.Wait()
		if b.reserved != 0 || b.arriving != 0 || len(b.accounts) != 0 || served.Load() < 150 {
			t.Errorf("%d were served, and %d bytes and %d accounts are left",
				served.Load(), b.reserved, len(b.accounts))
		}
	})
}

func TestTheGuardCancelsLargeRequestsBeforeAJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(gibibyte)
		job, _ := b.ForJob(t.Context())
		large, _ := holding(t, b, Reserve, 100)
		small, _ := holding(t, b, Reserve, 1)
		if b.react(gibibyte/2, gibibyte/2); large.Err() != nil {
			t.Error("work was cancelled with room to spare")
		}
		b.react(gibibyte, 0)
		b.react(gibibyte, 0)
		if !errors.Is(context.Cause(large), message.ErrBusy) || job.Err() != nil {
			t.Errorf("at first the request has %v, and the job %v", context.Cause(large), job.Err())
		}
		time.Sleep(200 * time.Millisecond)
		if b.react(gibibyte, 0); job.Err() == nil || small.Err() != nil {
			t.Errorf("later the job has %v, and a small request %v", job.Err(), small.Err())
		}
	})
}

func TestMemoryThatNobodyReservedLeavesLessRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(gibibyte)
		b.note(300*mebibyte, 300*mebibyte)
		holding(t, b, Reserve, 1)
		ctx, _ := b.ForRequest(t.Context())
		expect(t, "memory_in_use", 0, func() error { return ReserveNow(ctx, 100*mebibyte) })
		time.AfterFunc(time.Second, func() { b.note(300*mebibyte, 0) })
		expect(t, "", time.Second, func() error { return Reserve(ctx, 100*mebibyte) })
	})
}

func TestWorkUnderWayHasRoomToFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(gibibyte)
		first, _ := holding(t, b, Reserve, 200)
		second, _ := b.ForRequest(t.Context())
		expect(t, "memory_in_use", requestPatience, func() error { return Reserve(second, 200*mebibyte) })
		expect(t, "", 0, func() error { return ReserveNow(first, 200*mebibyte) })
	})
}

func TestARequestThatOverrunsIsCancelledEarly(t *testing.T) {
	b := New(gibibyte)
	job, _ := b.ForJob(t.Context())
	large, _ := holding(t, b, Reserve, 100)
	if b.react(700*mebibyte, 650*mebibyte); large.Err() == nil || job.Err() != nil {
		t.Errorf("the request has %v, and the job %v", large.Err(), job.Err())
	}
}
