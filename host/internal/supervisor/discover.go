package supervisor

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"cogdiag/sdk/client"
)

const prefix = "cogdiag-plugin-"

// discover returns the plugins in the folders once all are described, or once one serves wanted and the rest have had
// their time to claim it too. Those that failed before retryBefore get another try.
func (s *Supervisor) discover(ctx context.Context, wanted string, retryBefore time.Time) ([]*plugin, error) {
	plugins, err := s.scan(wanted, retryBefore)
	if err != nil {
		return nil, err
	}
	for _, p := range plugins {
		for !p.isDescribed() {
			if time.Since(p.found) >= s.timeouts.otherClaims && len(claimsTo(wanted, plugins)) > 0 {
				break
			}
			select {
			case <-p.described:
			case <-time.After(s.timeouts.otherClaims / 10):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
	return plugins, nil
}

// scan reads the folders, and begins to describe each executable that is new or has changed.
// Models already handed out keep the plugin that they had.
func (s *Supervisor) scan(wanted string, retryBefore time.Time) ([]*plugin, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lifetime.Err() != nil {
		return nil, errClosed
	}
	var plugins []*plugin
	current, records := map[string]*plugin{}, sync.OnceValue(s.cache.read)
	for _, path := range s.candidates() {
		stamp, err := stampOf(path)
		if err != nil || current[path] != nil {
			continue
		}
		p := s.plugins[path]
		if p == nil || p.stamp != stamp || p.isDescribed() && p.record.failedBefore(retryBefore) {
			p = &plugin{
				supervisor: s, path: path, stamp: stamp, found: time.Now(),
				described: make(chan struct{}), replacements: map[string]replacement{},
			}
			if cached, ok := records()[path]; ok && cached.Stamp == stamp && !cached.failedBefore(retryBefore) {
				p.record = cached
				close(p.described)
			} else {
				s.tasks.Go(func() { p.describe(wanted) })
			}
		}
		plugins = append(plugins, p)
		current[path] = p
	}
	s.plugins = current
	return plugins, nil
}

func (s *Supervisor) candidates() []string {
	var paths []string
	for _, dir := range s.dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			s.logger.Warn("cannot read a plugin folder", "error", err)
		}
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), prefix) || entry.IsDir() {
				continue
			}
			if path, err := filepath.Abs(filepath.Join(dir, entry.Name())); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// describe starts the plugin to ask what it serves, and leaves it running only if that includes wanted.
func (p *plugin) describe(wanted string) {
	defer close(p.described)
	s := p.supervisor
	p.record = record{Stamp: p.stamp}
	process, digest, err := p.start()
	switch {
	case err != nil:
		p.record.Fault, p.record.Failed = err.Error(), time.Now()
		s.logger.Warn("passing over a plugin", "error", err)
	case slices.ContainsFunc(process.Models(), func(m client.Model) bool { return m.Name == wanted }):
		p.adopt(process, digest)
	default:
		process.Stop()
	}
	if err == nil {
		p.record.SHA256, p.record.Models = digest, process.Models()
	}
	if err := s.cache.put(p.path, p.record); err != nil {
		s.logger.Debug("cannot cache a plugin's description", "error", err)
	}
}

func (p *plugin) isDescribed() bool {
	select {
	case <-p.described:
		return true
	default:
		return false
	}
}
