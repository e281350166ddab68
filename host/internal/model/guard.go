package model

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/supervisor"
	"cogdiag/sdk"
)

// guard lets no answer through from a plugin that scores a model otherwise than it did in training.
//
// A checksum cannot tell that: a new compiler changes it for nothing, and a Python plugin's launcher stays the same
// whatever becomes of the code behind it. So each new process is asked the probes before its first answer is used.
type guard struct {
	executable supervisor.Executable
	contents   *Contents
	digest     string
	// probe is set by the first load, which is that of the stored model.
	probe func(context.Context) (probeResults, error)

	// passed is the latest process that gave the expected results.
	passed   atomic.Pointer[supervisor.Start]
	checking lock.Mutex
	// expected is the file's results. If it has none, they are those of the first process, so that at least nothing
	// changes while the model is open. It is empty if the plugin cannot be probed.
	expected probeResults
}

// guarded makes a call to the plugin, and returns its answer if the process that gave it passes the probes.
func guarded[T any](ctx context.Context, g *guard, call func() (T, error)) (T, error) {
	began := time.Now()
	answer, difference, err := callAndCheck(ctx, g, call)
	// The right code may be on the disk by now, unless the process is newer than this call.
	if difference != "" && !g.executable.LatestStart().Time.After(began) && g.executable.Replace(g.digest) {
		answer, difference, err = callAndCheck(ctx, g, call)
	}
	if difference != "" {
		return answer, g.refusal(difference)
	}
	return answer, err
}

// callAndCheck returns a call's answer or, if the process that gave it fails the probes, how its results differ.
func callAndCheck[T any](ctx context.Context, g *guard, call func() (T, error)) (T, string, error) {
	answer, err := call()
	if g.probe == nil || sdk.CodeOf(err) == sdk.CodeUnavailable {
		return answer, "", err
	}
	if difference, checkErr := g.check(ctx); difference != "" || checkErr != nil {
		var none T
		return none, difference, checkErr
	}
	return answer, "", err
}

// check probes the plugin's process unless that has passed already, and returns how its results differ.
func (g *guard) check(ctx context.Context) (difference string, err error) {
	start := g.executable.LatestStart()
	if passed := g.passed.Load(); passed != nil && *passed == start {
		return "", nil
	}
	if err := g.checking.LockWithin(ctx); err != nil {
		return "", err
	}
	defer g.checking.Unlock()
	if g.expected == nil {
		if g.expected, err = g.record(ctx); err != nil {
			return "", err
		}
	} else if len(g.expected) > 0 {
		results, err := g.probe(ctx)
		if isTransient(ctx, err) {
			return "", err
		}
		if err != nil {
			return "it now fails on them: " + err.Error(), nil
		}
		if difference := g.expected.difference(results); difference != "" {
			return difference, nil
		}
	}
	g.passed.Store(&start)
	return "", nil
}

// record returns the results to hold a plugin to. There are none if it refuses the probes, or answers at random.
func (g *guard) record(ctx context.Context) (probeResults, error) {
	first, firstErr := g.probe(ctx)
	second, secondErr := g.probe(ctx)
	if err := cmp.Or(firstErr, secondErr); isTransient(ctx, err) {
		return nil, err
	}
	isRepeatable := firstErr == nil && secondErr == nil && first.difference(second) == ""
	if !isRepeatable {
		return probeResults{}, nil
	}
	return first, nil
}

// isTransient reports whether a failure says nothing about a plugin's code.
func isTransient(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || sdk.CodeOf(err) == sdk.CodeUnavailable)
}

func (g *guard) refusal(difference string) error {
	const shown = 12
	short := func(checksum string) string { return checksum[:min(shown, len(checksum))] }
	card := &g.contents.Card
	before, now := short(card.PluginSHA256), short(g.executable.LatestStart().SHA256)
	change := message.New("plugin_checksum_changed", "its checksum was {before} in training, and is {now}", before, now)
	if before == now {
		change = message.New("plugin_code_changed",
			"its checksum is the same, so the change is in the code or libraries that it starts")
	}
	return message.Conflict("plugin_changed", "plugin {plugin} no longer scores this {model} model as it did "+
		"(on the model's test questions, {difference}; {change}); put the earlier plugin back, or train again",
		g.executable.Name(), card.Model, difference, change)
}

// warnings speaks of a plugin that has changed since training, if the file has no results to tell whether that matters.
// The bundled plugins change with every release, whose own tests hold them to the figures of older files.
func (g *guard) warnings() []message.Message {
	if g == nil || len(g.contents.states[probesState].Arrays) > 0 || g.executable.IsBundled() {
		return nil
	}
	if g.executable.LatestStart().SHA256 == g.contents.Card.PluginSHA256 {
		return nil
	}
	return []message.Message{message.New("plugin_unchecked",
		"plugin {plugin} is another build than the one that trained "+
			"this model, and the model has no test questions to show that its figures are the same; "+
			"train again to be sure",
		g.executable.Name())}
}

// guardedEstimator finds a model's estimator, behind a guard. That is nil if the model runs in the host.
func (c *Contents) guardedEstimator(ctx context.Context, rt Runtime, digest string) (sdk.Estimator, *guard, error) {
	found, err := rt.find(ctx, c.Card.Model)
	if err != nil {
		return nil, nil, err
	}
	var g *guard
	if executable, ok := supervisor.ExecutableOf(found); ok {
		g = &guard{executable: executable, contents: c, digest: digest, expected: c.states[probesState].Arrays}
		found = g.around(found)
	}
	estimator, err := asEstimator(found)
	return estimator, g, err
}

// RecordProbes stores how the plugin, if the model has one, scores what it has just fitted.
func (c *Contents) RecordProbes(ctx context.Context, rt Runtime) error {
	estimator, g, err := c.guardedEstimator(ctx, rt, "")
	if err != nil || g == nil {
		return err
	}
	stored := c.estimatorModel("", c.FittedBank())
	if _, err := load(ctx, estimator, c.StateVersion, &stored); err != nil {
		return err
	}
	if len(g.expected) > 0 {
		c.setState(probesState, sdk.State{Arrays: g.expected})
	}
	return nil
}
