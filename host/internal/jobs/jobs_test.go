package jobs

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"cogdiag/sdk"
)

// onPut is an empty store that calls itself at each write.
type onPut func(Job)

func (f onPut) PutJob(_ string, job Job, _ int) error { f(job); return nil }
func (onPut) Jobs() ([]Job, error)                    { return nil, nil }

func endless(ctx context.Context, _ func(sdk.Progress)) (any, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestJobsCanBeReadWhileOneWaitsForTheStore(t *testing.T) {
	var (
		q      *Queue
		listed = -1
	)
	q = must(Open(onPut(func(job Job) {
		if job.State == Queued {
			listed = len(q.List())
		}
	}), slog.New(slog.DiscardHandler)))
	defer q.Close()
	if must(q.Add("key", Job{}, endless)); listed != 0 {
		t.Errorf("%d jobs were listed before any was stored", listed)
	}
}

func TestJobsThatHaveEndedNeitherFillTheQueueNorPushOutOneThatWaits(t *testing.T) {
	q := must(Open(onPut(func(Job) {}), slog.New(slog.DiscardHandler)))
	defer q.Close()
	first := must(q.Add("key", Job{}, endless))
	for range kept {
		must(q.Cancel("key", must(q.Add("key", Job{}, endless)).ID))
	}
	for range maxWaiting - 1 {
		must(q.Add("key", Job{}, endless))
	}
	if _, err := q.Add("key", Job{}, endless); !errors.Is(err, ErrFull) {
		t.Errorf("a job past the limit got %v", err)
	}
	if job := must(q.Get(first.ID)); !job.waiting() || len(q.List()) != kept {
		t.Errorf("%d jobs are remembered, and the first is %+v", len(q.List()), job)
	}
}
