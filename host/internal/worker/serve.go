package worker

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"sync"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/processes"
	"cogdiag/sdk"
)

// Serve does the one task that a [Child] sends. It returns as soon as in closes, and the process should then exit.
func Serve(ctx context.Context, runner Runner, in io.Reader, out io.Writer) error {
	t, data, err := receive(gob.NewDecoder(in))
	if err != nil {
		return fmt.Errorf("reading the server's task: %w", err)
	}
	if t.OnlyWhenIdle {
		processes.RunOnlyWhenIdle()
	}
	go t.do(ctx, runner, data, &reporter{out: gob.NewEncoder(out)})
	_, _ = io.Copy(io.Discard, in)
	return os.RemoveAll(t.TempDir) // The server would, unless it has been killed.
}

func receive(in *gob.Decoder) (t task, data *dataset.Dataset, err error) {
	var encoded []byte
	if err := in.Decode(&encoded); err != nil {
		return t, nil, err
	}
	if err := json.Unmarshal(encoded, &t); err != nil {
		return t, nil, err
	}
	data, err = dataset.Receive(in)
	return t, data, err
}

type reporter struct {
	mu  sync.Mutex
	out *gob.Encoder
}

func (r *reporter) send(next report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	_ = r.out.Encode(next) // It fails only if the server has gone.
}

func (t task) do(ctx context.Context, runner Runner, data *dataset.Dataset, reports *reporter) {
	result, err := t.result(ctx, runner, data, func(p sdk.Progress) { reports.send(report{Progress: p}) })
	last := report{Ended: true, Result: result}
	if err != nil {
		last.Failure = &failure{Code: sdk.CodeOf(err), Message: message.Of(err)}
	}
	reports.send(last)
}

func (t task) result(
	ctx context.Context, runner Runner, data *dataset.Dataset, progress func(sdk.Progress),
) ([]byte, error) {
	if t.Training != nil {
		t.Training.Progress = progress
		trained, err := runner.Train(ctx, data, *t.Training)
		if err != nil {
			return nil, err
		}
		return trained.Encode(), nil
	}
	t.Evaluation.Progress = progress
	comparison, err := runner.Evaluate(ctx, data, *t.Evaluation)
	if err != nil {
		return nil, err
	}
	return json.Marshal(comparison)
}
