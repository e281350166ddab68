package text

import (
	"context"
	"sync"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// provider is an opened profile.
type provider struct {
	sdk.Provider
	profile *config.Profile
	turns   chan struct{}
}

// openProvider gives the profile's key to the profile's plugin, which is the only place that it goes.
func (s *Source) openProvider(ctx context.Context, profile *config.Profile) (*provider, error) {
	found, err := s.plugins.Find(ctx, profile.Plugin)
	if err != nil {
		return nil, inProfile(profile, err)
	}
	plugin, ok := found.(sdk.Text)
	if !ok {
		return nil, inProfile(profile, message.Invalid("plugin", "plugin_embeds_no_text",
			"{plugin} does not embed text; name one that does", profile.Plugin))
	}
	var opening sdk.Profile
	if opening.Settings, err = sdk.ResolveOptions(plugin.Describe().Options, profile.Settings); err != nil {
		return nil, inProfile(profile, err)
	}
	if opening.Key, err = profile.Key(); err != nil {
		return nil, inProfile(profile, err)
	}
	opened, err := plugin.Open(ctx, &opening)
	if err != nil {
		return nil, inProfile(profile, err)
	}
	// The concurrency is in the key, since the profile may be edited.
	turns, _ := s.turns.LoadOrStore([2]any{profile.Name, profile.Concurrency}, make(chan struct{}, profile.Concurrency))
	return &provider{Provider: opened, profile: profile, turns: turns.(chan struct{})}, nil
}

// each runs [0, n) in ranges, as many at once as the profile allows over all its users. After a failure it starts
// no more, but lets those under way finish: they are paid for.
func (p *provider) each(ctx context.Context, n, size int, run func(lo, hi int) error) error {
	healthy, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var running sync.WaitGroup
	for lo := 0; lo < n && healthy.Err() == nil; lo += size {
		select {
		case p.turns <- struct{}{}:
			running.Go(func() {
				defer func() { <-p.turns }()
				if healthy.Err() != nil {
					return
				}
				if err := run(lo, min(lo+size, n)); err != nil {
					fail(inProfile(p.profile, err))
				}
			})
		case <-healthy.Done():
		}
	}
	running.Wait()
	return context.Cause(healthy)
}

// meter reports the progress of one stage from many goroutines.
type meter struct {
	mu       sync.Mutex
	progress sdk.Progress
	report   func(sdk.Progress)
}

func newMeter(stage string, total int, report func(sdk.Progress)) *meter {
	return &meter{progress: sdk.Progress{Stage: stage, Total: total}, report: report}
}

// add counts work that is done, and tells of it if it took a call.
func (m *meter) add(count int, called bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.progress.Done += count
	if called && m.report != nil {
		m.report(m.progress)
	}
}
