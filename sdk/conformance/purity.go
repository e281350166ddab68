package conformance

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"
)

const (
	// cancelAfter lets a long call get under way.
	cancelAfter = 300 * time.Millisecond
	// windDown is the processor time, in seconds, that a plugin may use after a call is cancelled.
	windDown = 2
)

// subject is a model of one interface, with the fixed requests that it is given.
type subject interface {
	// prepare makes the requests, and tries the edge cases of each call.
	prepare(ctx context.Context) error
	// checks are those of this interface alone.
	checks() []check
	// observe makes the fixed calls. It is called concurrently.
	observe(ctx context.Context) (figures, error)
	// doOtherWork makes calls of every kind, with other data than the fixed ones.
	doOtherWork(ctx context.Context) error
	// makeLongCall makes one call that lasts long enough to be cancelled.
	makeLongCall(ctx context.Context) error
}

// purity checks that the fixed calls give what they first gave, whatever has happened since.
type purity struct {
	plugin  *plugin
	subject subject
	first   figures
}

func (p *purity) begin(ctx context.Context) (err error) {
	if err = p.subject.prepare(ctx); err == nil {
		p.first, err = p.subject.observe(ctx)
	}
	return advise(err, "make that call return exactly what it asks for")
}

func (p *purity) checks() []check {
	return []check{
		{name: "determinism", run: p.determinism, vital: true},
		{name: "hidden state", run: p.hiddenState},
		{name: "cancellation", run: p.cancellation},
		{name: "restart", run: p.restart},
	}
}

func (p *purity) unchanged(ctx context.Context, when string) error {
	again, err := p.subject.observe(ctx)
	if err == nil {
		err = p.first.compare(again, exact)
	}
	return during(when, err)
}

func (p *purity) determinism(ctx context.Context) error {
	if err := p.unchanged(ctx, "asked again"); err != nil {
		return advise(err, "draw random numbers from the request's seed alone, turn dropout off when scoring, "+
			"and keep no running statistics")
	}
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return p.unchanged(ctx, "asked several times at once") })
	}
	return advise(group.Wait(), "share no buffer or generator between calls")
}

func (p *purity) hiddenState(ctx context.Context) error {
	if err := p.subject.doOtherWork(ctx); err != nil {
		const remedy = "take every size from the request, and keep nothing from an earlier one"
		return advise(during("with another seed and other data", err), remedy)
	}
	err := p.unchanged(ctx, "after other work")
	return advise(err, "keep nothing between calls, such as running statistics or the latest fit")
}

func (p *purity) cancellation(ctx context.Context) error {
	shortLived, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(cancelAfter, cancel)
	defer timer.Stop()
	// A model may also refuse so large a call, or finish it in time.
	if err := p.subject.makeLongCall(shortLived); shortLived.Err() == nil && optional(err) != nil {
		return advise(during("on a large request", err), "take it, or refuse it as unsupported")
	}
	if !settles(p.plugin.process.PID()) {
		p.plugin.process.Kill("would not stop")
		return fmt.Errorf("it worked on for %d s after its call was cancelled; "+
			"look at the context in every long loop, or in Python call raise_if_cancelled", windDown)
	}
	return advise(p.unchanged(ctx, "after a cancelled call"), "leave nothing half done when a call ends early")
}

// settles waits until a process is idle, and reports whether that took less than windDown of its time.
// Without /proc it cannot tell, and says yes.
func settles(pid int) bool {
	used := func() float64 {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return 0
		}
		stat, _ := process.Stat()
		return stat.CPUTime()
	}
	start := used()
	for last := start; last-start < windDown; {
		time.Sleep(cancelAfter / 2)
		now := used()
		if now <= last && !isRunnable(pid) {
			return true
		}
		last = now
	}
	return false
}

// isRunnable tells a process that waits for a processor, on a busy machine, from one that has nothing to do.
func isRunnable(pid int) bool {
	threads, _ := procfs.AllThreads(pid)
	return slices.ContainsFunc(threads, func(thread procfs.Proc) bool {
		stat, _ := thread.Stat()
		return stat.State == "R"
	})
}

func (p *purity) restart(ctx context.Context) error {
	if err := p.plugin.restart(ctx); err != nil {
		return advise(err, "let a plugin start again after it was stopped")
	}
	return advise(p.unchanged(ctx, "in a new process"),
		"put all that scoring needs in the parameters or the state, and use no clock, process id or per-process hash")
}
