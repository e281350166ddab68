package worker

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"syscall"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/processes"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// Child is the [Runner] that works in another process of this executable.
type Child struct {
	// Args and Env make the executable call [Serve]. It writes to this process's standard error.
	Args, Env []string
	Logger    *slog.Logger
}

func (c Child) Train(ctx context.Context, data *dataset.Dataset, spec train.Spec) (*model.Model, error) {
	file, err := c.run(ctx, task{Training: &spec}, data, spec.Progress)
	if err != nil {
		return nil, err
	}
	return model.Decode(file)
}

func (c Child) Evaluate(ctx context.Context, data *dataset.Dataset, spec evaluate.Spec) (*evaluate.Comparison, error) {
	encoded, err := c.run(ctx, task{Evaluation: &spec}, data, spec.Progress)
	if err != nil {
		return nil, err
	}
	comparison := &evaluate.Comparison{}
	return comparison, json.Unmarshal(encoded, comparison)
}

var errStarved = errors.New("the worker gets no core")

// run gives way to all other work, unless that leaves the task no time. A process cannot win back its priority, so the
// task then starts again.
func (c Child) run(ctx context.Context, t task, data *dataset.Dataset, progress func(sdk.Progress)) ([]byte, error) {
	memory.KeepOnly(ctx, 0) // From here on the child and the dataset are measured, which is better than an estimate.
	t.OnlyWhenIdle = true
	result, err := c.attempt(ctx, t, data, progress)
	if errors.Is(err, errStarved) {
		c.Logger.Info("no core is idle, so a job starts again at normal priority")
		t.OnlyWhenIdle = false
		return c.attempt(ctx, t, data, progress)
	}
	return result, err
}

func (c Child) attempt(
	ctx context.Context, t task, data *dataset.Dataset, progress func(sdk.Progress),
) (result []byte, err error) {
	// A child that is killed cannot remove its plugins' sockets.
	if t.TempDir, err = os.MkdirTemp("", "cogdiag-job"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(t.TempDir)
	ctx, kill := context.WithCancelCause(ctx)
	defer kill(nil)

	child, in, out, err := c.start(ctx, t.TempDir)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), fmt.Errorf("starting a worker: %w", err))
	}
	if t.OnlyWhenIdle {
		go killIfStarved(ctx, child.Process.Pid, kill)
	}
	last, lost := exchange(t, data, gob.NewEncoder(in), gob.NewDecoder(out), progress)
	_ = in.Close()
	exit := child.Wait()
	switch {
	case lost == nil && last.Failure == nil:
		return last.Result, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case lost == nil:
		return nil, message.WithCode(last.Failure.Code, last.Failure.Message)
	case wasKilled(child.ProcessState):
		return nil, message.Unsupported("job_killed",
			"the job was killed, which the system does when memory runs out; "+
				"give the server more memory, or use a smaller model")
	default:
		return nil, fmt.Errorf("the worker ended early: %w", errors.Join(lost, exit))
	}
}

func (c Child) start(ctx context.Context, tempDir string) (_ *exec.Cmd, in io.WriteCloser, out io.Reader, err error) {
	child := exec.CommandContext(ctx, processes.Executable(), c.Args...)
	child.Args[0] = os.Args[0]
	child.Env = append([]string{}, c.Env...)
	child.Env = append(child.Env, "TMPDIR="+tempDir)
	child.Stderr = os.Stderr
	if in, err = child.StdinPipe(); err != nil {
		return nil, nil, nil, err
	}
	if out, err = child.StdoutPipe(); err != nil {
		return nil, nil, nil, err
	}
	if err := child.Start(); err != nil {
		return nil, nil, nil, err
	}
	processes.KillFirst(child.Process.Pid)
	return child, in, out, nil
}

// exchange sends a task, and returns the report of its end.
func exchange(
	t task, data *dataset.Dataset, to *gob.Encoder, from *gob.Decoder, progress func(sdk.Progress),
) (report, error) {
	encoded, err := json.Marshal(t)
	if err != nil {
		return report{}, err
	}
	if err := to.Encode(encoded); err != nil {
		return report{}, err
	}
	if err := data.Send(to); err != nil {
		return report{}, err
	}
	for {
		var next report
		if err := from.Decode(&next); err != nil || next.Ended {
			return next, err
		}
		if progress != nil {
			progress(next.Progress)
		}
	}
}

func wasKilled(state *os.ProcessState) bool {
	status, ok := state.Sys().(syscall.WaitStatus)
	return ok && status.Signaled() && status.Signal() == syscall.SIGKILL
}

// killIfStarved counts from the start of the process, so the work that is thrown away is a small part of the wait.
func killIfStarved(ctx context.Context, pid int, kill context.CancelCauseFunc) {
	const interval, waitPerRun = 2 * time.Second, 9
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		if ran, waited := processes.Times(pid); waited > waitPerRun*ran {
			kill(errStarved)
			return
		}
	}
}
