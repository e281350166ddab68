package memory

import (
	"context"
	"log/slog"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/processes"
)

// Available returns the memory of this container or machine, or GOMEMLIMIT if that is less.
func Available() int64 {
	limit, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		limit = math.MaxInt64
	}
	return int64(min(limit, uint64(startingSoftLimit)))
}

var startingSoftLimit = debug.SetMemoryLimit(-1)

// The shares of the limit at which the collector works harder, and at which work is cancelled.
const collectShare, cancelShare = 0.7, 0.85

// overrunShare is more live heap than there is while the estimates hold. Large requests are cancelled at that already,
// because one may allocate much more before it next looks at its context.
const overrunShare = 0.6

// The guard looks again before the fastest allocation could have used up what is left, within these bounds.
const (
	fastestBytesPerSecond       = 4 << 30
	shortestPause, longestPause = 5 * time.Millisecond, time.Second
)

// Guard keeps the process and its children within the limit until ctx ends. It sets the collector's soft limit, so a
// process has one guard at most.
func (b *Budget) Guard(ctx context.Context, logger *slog.Logger) {
	defer debug.SetMemoryLimit(startingSoftLimit)
	collect := make(chan struct{})
	defer close(collect)
	go collectOnDemand(collect)
	for {
		children := processes.MemoryOfChildren()
		own, live := ownMemory()
		used := own + children
		// With a soft limit below the live heap, the collector would run without pause and free nothing.
		soft := max(int64(collectShare*float64(b.limit))-children, live+b.limit/12)
		debug.SetMemoryLimit(soft)
		// The collector heeds that limit only when this process allocates, and it may be a child that is growing.
		// And what seems to be live may belong to work that has ended since the last collection.
		isStale := b.note(live, children)
		if isStale || own > soft+b.limit/50 {
			select {
			case collect <- struct{}{}:
			default:
			}
		}
		if cancelled := b.react(used, live); cancelled > 0 {
			logger.Warn("work was cancelled for lack of memory", "cancelled", cancelled, "used", used, "limit", b.limit)
		}
		left := cancelShare*float64(b.limit) - float64(used)
		seconds := min(left/fastestBytesPerSecond, longestPause.Seconds())
		pause := max(time.Duration(seconds*float64(time.Second)), shortestPause)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

// collectOnDemand returns garbage to the system, without keeping the guard from its watch.
func collectOnDemand(demands <-chan struct{}) {
	const rest = 200 * time.Millisecond
	for range demands {
		debug.FreeOSMemory()
		time.Sleep(rest)
	}
}

// ownMemory returns all that the process uses, and the heap that the last collection kept. It leaves out the store's
// mapped file, which the system can drop.
func ownMemory() (used, live int64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64()), int64(samples[2].Value.Uint64())
}

// note takes in a measurement, and reports whether the heap that nobody reserved is keeping out other work.
func (b *Budget) note(live, children int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	unreserved := max(0, live-b.reserved)
	if children+unreserved < b.children+b.unreserved {
		b.wake()
	}
	wasShort := b.wasShort
	b.children, b.unreserved, b.wasShort = children, unreserved, false
	return wasShort && unreserved > b.limit/10
}

var errRanOut = message.Busy("memory_ran_out",
	"this was stopped because the server ran short of memory; "+
		"try again later or in parts, or give the server more memory")

// react cancels some work if too much memory is in use, and returns how many accounts that was.
func (b *Budget) react(used, live int64) (cancelled int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	// Work that has just been cancelled needs a moment to let go.
	const grace = 100 * time.Millisecond
	var suspects []func(*Account) bool
	switch {
	case time.Since(b.lastCancelled) < grace:
	case float64(used) > cancelShare*float64(b.limit):
		suspects = b.suspects()
	case float64(live) > overrunShare*float64(b.limit):
		suspects = append(suspects, isLargeRequest)
	}
	for _, suspect := range suspects {
		for account := range b.accounts {
			if !account.cancelled && suspect(account) {
				account.cancelled = true
				account.cancel(errRanOut)
				cancelled++
			}
		}
		if cancelled > 0 {
			b.lastCancelled = time.Now()
			break
		}
	}
	return cancelled
}

func isLargeRequest(a *Account) bool { return !a.isJob && a.started }

// suspects returns tests for the work to cancel, in the order in which to try them. Nothing tells which goroutine has
// the memory, but work that holds much is large or has run for a while.
func (b *Budget) suspects() []func(*Account) bool {
	const longRunning = 500 * time.Millisecond
	job := func(a *Account) bool { return a.isJob }
	slow := func(a *Account) bool { return !a.isJob && time.Since(a.opened) > longRunning }
	if float64(b.children) > collectShare*float64(b.limit) {
		return []func(*Account) bool{job, isLargeRequest, slow}
	}
	return []func(*Account) bool{isLargeRequest, slow, job}
}
