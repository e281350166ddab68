package supervisor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/processes"
	"cogdiag/sdk/client"
)

// plugin is one executable, with at most one process at a time. It is the [client.Runner] of its models.
type plugin struct {
	supervisor *Supervisor
	path       string
	stamp      stamp
	found      time.Time
	described  chan struct{} // Closed once record is set.
	record     record

	process atomic.Pointer[client.Process]
	latest  atomic.Pointer[Start]
	starts  atomic.Int32 // Starts since the plugin last finished a call.

	mu       sync.Mutex
	starting *attempt
	// replacements is by the digest of a model; see [Executable.Replace].
	replacements map[string]replacement
}

// attempt is one start, shared by all the calls that wait for it.
type attempt struct {
	done    chan struct{}
	process *client.Process
	err     error
}

// Run does a call, and does it once more if the process died under it.
func (p *plugin) Run(ctx context.Context, call client.Call) error {
	lost, err := p.try(ctx, call)
	if lost {
		_, err = p.try(ctx, call)
	}
	return err
}

func (p *plugin) try(ctx context.Context, call client.Call) (lost bool, err error) {
	process, err := p.running(ctx)
	if err != nil {
		return false, err
	}
	limit, stuck := p.supervisor.timeouts.call, p.supervisor.timeouts.stuck
	bounded := ctx
	if !call.Unbounded {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	began := time.Now()
	err = call.Do(bounded, process)
	callerTimedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	switch {
	case err != nil && callerTimedOut && !call.Unbounded && time.Since(began) > stuck:
		process.Kill(fmt.Sprintf("took more than %v over one call, and was killed", stuck))
		return false, err
	case err != nil && ctx.Err() != nil:
		return false, err
	case errors.Is(err, context.DeadlineExceeded):
		process.Kill(fmt.Sprintf("took more than %v over one call, and was killed", limit))
		return false, process.Err()
	case err != nil && process.Err() != nil:
		return true, err
	}
	p.starts.Store(0)
	return false, err
}

// running returns the live process, starting one if need be.
func (p *plugin) running(ctx context.Context) (*client.Process, error) {
	p.mu.Lock()
	if process := p.process.Load(); process != nil && process.Err() == nil {
		p.mu.Unlock()
		return process, nil
	}
	if p.starting == nil {
		next := &attempt{done: make(chan struct{})}
		if !p.supervisor.launch(func() { p.restart(next) }) {
			p.mu.Unlock()
			return nil, errClosed
		}
		p.starting = next
	}
	next := p.starting
	p.mu.Unlock()
	select {
	case <-next.done:
		return next.process, next.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// launch runs a task that Close waits for, unless Close has been called.
func (s *Supervisor) launch(task func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lifetime.Err() != nil {
		return false
	}
	s.tasks.Go(task)
	return true
}

func (p *plugin) restart(next *attempt) {
	s := p.supervisor
	fruitless := int(p.starts.Add(1)) - 1
	select {
	case <-time.After(s.timeouts.pause(fruitless)):
		var digest string
		next.process, digest, next.err = p.start()
		if next.err == nil {
			p.adopt(next.process, digest)
		}
	case <-s.lifetime.Done():
		next.err = errClosed
	}
	p.mu.Lock()
	p.starting = nil
	p.mu.Unlock()
	close(next.done)
}

// pause is the wait before a start that follows some fruitless ones.
func (t timeouts) pause(fruitless int) time.Duration {
	if fruitless == 0 {
		return 0
	}
	return min(t.minPause<<min(fruitless-1, 16), t.maxPause)
}

// start returns a new process, and the digest of the executable as it is now.
func (p *plugin) start() (process *client.Process, digest string, err error) {
	s, name := p.supervisor, filepath.Base(p.path)
	digest = p.record.SHA256
	if current, _ := stampOf(p.path); digest == "" || current != p.stamp {
		if digest, err = digestOf(p.path); err != nil {
			return nil, "", message.Unavailable("plugin_unreadable",
				"plugin {plugin} did not start: {cause}; install it again", name, err)
		}
	}
	ctx, cancel := context.WithTimeout(s.lifetime, s.timeouts.start)
	defer cancel()
	process, err = client.Start(ctx, client.Command{
		Path: p.path,
		Env:  Environment(),
		Log:  func(line string) { s.logger.Debug("plugin output", "plugin", name, "line", line) },
	})
	if err != nil {
		return nil, "", err
	}
	processes.KillFirst(process.PID())
	s.logger.Info("plugin started", "path", p.path, "sha256", digest, "pid", process.PID())
	return process, digest, nil
}

// adopt makes process the one that takes calls. Only a task of the supervisor may call it.
func (p *plugin) adopt(process *client.Process, digest string) {
	p.latest.Store(&Start{SHA256: digest, Time: time.Now()})
	p.process.Store(process)
	p.supervisor.tasks.Go(func() { p.supervisor.watch(process) })
}

// watch stays with a process until it dies, freezes or is no longer wanted.
func (s *Supervisor) watch(process *client.Process) {
	defer process.Stop()
	ticker := time.NewTicker(s.timeouts.ping / 4)
	defer ticker.Stop()
	for {
		select {
		case <-s.lifetime.Done():
			return
		case <-process.Exited():
			s.logger.Warn("plugin ended", "error", process.Err())
			return
		case <-ticker.C:
			ctx, cancel := context.WithTimeout(s.lifetime, s.timeouts.ping)
			if process.Ping(ctx) != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
				process.Kill(fmt.Sprintf("was frozen for %v, and was killed", s.timeouts.ping))
			}
			cancel()
		}
	}
}
