// Package worker does a server's trainings and evaluations in a child process.
//
// A training in the server's own process would keep every core busy, and requests would wait for Go's scheduler, for
// the collector, and for a plugin that serves both. A child has its own of all three, and runs only while a core is
// idle. If it takes too much memory, it can be killed alone.
//
// [Child] starts one process for each task, and sends the task and the dataset to its standard input. [Serve] is the
// other end: it writes reports of progress to its standard output, and then the result. It stops when its input closes,
// so it never outlives the server.
package worker

import (
	"context"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/train"
)

// Runner trains and evaluates. Wherever it does that, the results are those of [train.Run] and [evaluate.Run].
type Runner interface {
	Train(context.Context, *dataset.Dataset, train.Spec) (*model.Model, error)
	Evaluate(context.Context, *dataset.Dataset, evaluate.Spec) (*evaluate.Comparison, error)
}

// Here is the [Runner] that works in this process.
type Here struct{ Runtime model.Runtime }

func (h Here) Train(ctx context.Context, data *dataset.Dataset, spec train.Spec) (*model.Model, error) {
	return train.Run(ctx, h.Runtime, data, spec)
}

func (h Here) Evaluate(ctx context.Context, data *dataset.Dataset, spec evaluate.Spec) (*evaluate.Comparison, error) {
	return evaluate.Run(ctx, h.Runtime, data, spec)
}
