// Package supervisor finds plugins, starts them when they are needed and replaces those that die.
//
// A plugin is an executable named cogdiag-plugin-NAME beside the host's own or in one of [Config.Dirs]. Only a running
// plugin can say which models it serves, so each executable is started once to ask, and the answer is cached on disk.
// After that, [Supervisor.Find] starts nothing: the model that it returns starts its plugin at the first call.
//
// Calls are pure, so one that loses its process is made once more on a new one. A plugin that keeps dying is restarted
// after a growing pause. One that overruns a call's deadline, or stops answering health checks, is killed.
// A plugin that cannot start is reported and passed over, and never keeps the others from working.
package supervisor

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/sdk"
	"cogdiag/sdk/client"
)

// Config says where plugins are, besides the folder of the host's executable.
type Config struct {
	Dirs []string
	// Logger may be nil. What plugins print is logged at the debug level.
	Logger *slog.Logger
}

// Model is an installed model, and the executable that serves it.
type Model struct {
	client.Model
	Path string `json:"path"`
	// SHA256 is the executable's digest, in hexadecimal.
	SHA256 string `json:"sha256"`
}

// timeouts holds every time limit.
type timeouts struct {
	start       time.Duration // From the start of a process until it has described its models.
	otherClaims time.Duration // How long a model that is found waits for other plugins to claim its name.
	retry       time.Duration // How long a list passes over a plugin that failed to start.
	call        time.Duration // Any call but a fit.
	stuck       time.Duration // A call that has taken this long when its caller's time is up has overrun too.
	ping        time.Duration // A plugin that takes longer over a health check is frozen.
	// The pause before a restart doubles from minPause with each death in a row, after the first.
	minPause, maxPause time.Duration
}

// Supervisor is safe for concurrent use.
type Supervisor struct {
	dirs     []string
	logger   *slog.Logger
	timeouts timeouts
	cache    *cache

	lifetime context.Context // Processes outlive the calls that start them.
	end      context.CancelFunc
	tasks    sync.WaitGroup

	mu      sync.Mutex
	plugins map[string]*plugin // By path.
}

var errClosed = message.Unavailable("plugins_stopped", "the plugins have been stopped, as cogdiag is shutting down")

// New reads no folder and starts nothing. The caller must Close the supervisor.
func New(config Config) *Supervisor {
	s := &Supervisor{
		dirs:   slices.Clone(config.Dirs),
		logger: cmp.Or(config.Logger, slog.New(slog.DiscardHandler)),
		timeouts: timeouts{
			start: client.StartTimeout, otherClaims: 2 * time.Second, retry: time.Minute,
			call: 5 * time.Minute, stuck: 90 * time.Second, ping: 20 * time.Second,
			minPause: 50 * time.Millisecond, maxPause: 5 * time.Second,
		},
		cache: newCache(),
	}
	if host, err := os.Executable(); err == nil {
		// On macOS this is the link that was run, and the plugins are beside its target.
		if target, err := filepath.EvalSymlinks(host); err == nil {
			host = target
		}
		s.dirs = slices.Insert(s.dirs, 0, filepath.Dir(host))
	}
	s.lifetime, s.end = context.WithCancel(context.Background())
	return s
}

// Close stops every plugin, and returns once they are gone. Calls under way fail.
func (s *Supervisor) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.tasks.Wait()
}

// Find returns the named [sdk.Interaction], [sdk.Estimator] or [sdk.Text]. It reads the folders each time, so keep
// the result, which stays good until Close.
func (s *Supervisor) Find(ctx context.Context, name string) (sdk.Describer, error) {
	found, err := s.resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	return client.Bind(found.Model.Model, found.plugin), nil
}

// Lookup says which executable serves the named model.
func (s *Supervisor) Lookup(ctx context.Context, name string) (Model, error) {
	found, err := s.resolve(ctx, name)
	return found.Model, err
}

// List returns the installed models in order of name. Plugins that cannot start are logged and left out.
func (s *Supervisor) List(ctx context.Context) ([]Model, error) {
	plugins, err := s.discover(ctx, "", time.Now().Add(-s.timeouts.retry))
	if err != nil {
		return nil, err
	}
	var models []Model
	for _, claim := range claims(plugins) {
		models = append(models, claim.Model)
	}
	return models, nil
}
