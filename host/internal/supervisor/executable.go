package supervisor

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
)

// bundled names the plugins that are released, and upgraded, together with the host.
var bundled = []string{"dina", "embedder", "kancd", "mirt", "ncdm", "sigam", "simplecd"}

// Executable is the plugin behind a model that [Supervisor.Find] has returned. Its code may differ from one process
// to the next, since each is started from what is on the disk at that moment.
type Executable struct{ plugin *plugin }

// ExecutableOf returns false for a model that runs in the host.
func ExecutableOf(model sdk.Describer) (Executable, bool) {
	p, ok := client.RunnerOf(model).(*plugin)
	return Executable{p}, ok
}

// Name returns the file's name, without its folder.
func (e Executable) Name() string { return filepath.Base(e.plugin.path) }

// IsBundled reports whether the plugin is one of those that come with the host.
func (e Executable) IsBundled() bool {
	return slices.Contains(bundled, strings.TrimSuffix(strings.TrimPrefix(e.Name(), prefix), ".exe"))
}

// Start is one start of an executable. Two are equal only if they are of the same process.
type Start struct {
	// SHA256 is the digest that the executable had then.
	SHA256 string
	Time   time.Time
}

// LatestStart returns that of the process that takes calls, or took them last. It is zero before the first call.
func (e Executable) LatestStart() Start {
	if start := e.plugin.latest.Load(); start != nil {
		return *start
	}
	return Start{}
}

// replacement is when a model first asked for a new process, and when it was last given one.
type replacement struct{ first, last time.Time }

// Replace ends the present process, which does not suit the model of that digest, in case the code on the disk does:
// a script can change without its launcher. It reports whether it did so. The longer the model has gone on asking,
// the less often that is granted, so that the plugin's other models are left in peace.
func (e Executable) Replace(digest string) bool {
	const shortestPause, longestPause = time.Second, time.Minute
	p, now := e.plugin, time.Now()
	current, _ := digestOf(p.path)

	p.mu.Lock()
	earlier, ok := p.replacements[digest]
	if !ok {
		earlier.first = now
	}
	pause := min(max(earlier.last.Sub(earlier.first)/2, shortestPause), longestPause)
	isDue := now.Sub(earlier.last) >= pause || current != e.LatestStart().SHA256
	if isDue {
		p.replacements[digest] = replacement{first: earlier.first, last: now}
	}
	p.mu.Unlock()

	if process := p.process.Load(); isDue && process != nil {
		process.Kill("was stopped, to be started from its present code")
	}
	return isDue
}
