package conformance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"cogdiag/sdk/client"
)

const checkTimeout = 5 * time.Minute

// plugin is the [client.Runner] whose process the checks may replace.
type plugin struct {
	command client.Command
	process *client.Process
}

func (p *plugin) Run(ctx context.Context, call client.Call) error { return call.Do(ctx, p.process) }

func (p *plugin) stop() {
	if p.process != nil {
		p.process.Stop()
	}
}

func (p *plugin) restart(ctx context.Context) error {
	p.stop()
	ctx, cancel := context.WithTimeout(ctx, client.StartTimeout)
	defer cancel()
	process, err := client.Start(ctx, p.command)
	if err == nil {
		p.process = process
	}
	return err
}

// run keeps one check's crash or hang from failing the next.
func (p *plugin) run(ctx context.Context, c check) error {
	if p.process.Err() != nil {
		if err := p.restart(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	err := c.run(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		p.process.Kill("hung")
		return fmt.Errorf("it took more than %v on a small school; "+
			"look for a loop or a wait that never ends", checkTimeout)
	}
	return err
}
