package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store/bolt"
	"cogdiag/sdk"
)

var runners = map[string]jobs.Runner{
	"endless": {Lane: "slow", Run: func(ctx context.Context, _ jobs.Record, progress func(sdk.Progress)) (any, error) {
		progress(sdk.Progress{Stage: "waiting"})
		<-ctx.Done()
		return nil, ctx.Err()
	}},
	"echo": {Lane: "quick", Run: func(_ context.Context, job jobs.Record, _ func(sdk.Progress)) (any, error) {
		return job.Request, nil
	}},
}

var endless = jobs.Record{Job: jobs.Job{Kind: "endless"}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, kept jobs.Store) *jobs.Queue {
	q := must(jobs.Open(t.Context(), kept, runners, slog.New(slog.DiscardHandler)))
	t.Cleanup(q.Close)
	return q
}

func openAlone(t *testing.T) *jobs.Queue {
	kept := must(bolt.Open(t.TempDir()))
	t.Cleanup(func() { _ = kept.Close() })
	q := open(t, kept)
	q.Work()
	return q
}

// await returns a job once it is as wanted.
func await(t *testing.T, q *jobs.Queue, id int, isWanted func(jobs.Job) bool) jobs.Job {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		job := must(q.Get(t.Context(), id))
		if isWanted(job) {
			return job
		}
		if time.Now().After(deadline) {
			t.Fatalf("the job stays as %+v", job)
		}
	}
}

func hasEnded(job jobs.Job) bool    { return !job.IsWaiting() }
func hasProgress(job jobs.Job) bool { return job.Stage == "waiting" }

func withID(id int) func(jobs.Record) bool {
	return func(job jobs.Record) bool { return job.ID == id }
}

func TestAJobGetsItsRequestAndWaitsForNoOtherLane(t *testing.T) {
	q := openAlone(t)
	must(q.Add(t.Context(), endless))
	added := must(q.Add(t.Context(), jobs.Record{Job: jobs.Job{Kind: "echo"}, Request: []byte(`"hello"`)}))
	if job := await(t, q, added.ID, hasEnded); string(job.Result) != `"hello"` {
		t.Errorf("the job ended as %+v", job)
	}
}

func TestOnlyJobsThatWaitFillTheQueue(t *testing.T) {
	const limit = 100
	q, ctx := openAlone(t), t.Context()
	for range limit {
		must(q.Add(ctx, endless))
	}
	if _, err := q.Add(ctx, endless); !errors.Is(err, message.ErrBusy) {
		t.Errorf("a job past the limit got %v", err)
	}
	must(0, q.Cancel(ctx, "key", withID(limit)))
	if added := must(q.Add(ctx, endless)); added.ID != limit+1 {
		t.Errorf("the next job got the id %d", added.ID)
	}
}

func TestAJobIsNotAddedTwice(t *testing.T) {
	q, ctx := openAlone(t), t.Context()
	running := must(q.Add(ctx, endless))
	await(t, q, running.ID, hasProgress)
	if same := must(q.AddScheduled(ctx, endless.Job)); same.ID != running.ID {
		t.Errorf("job %d was added beside one that runs", same.ID)
	}
	next, again := must(q.AddOnce(ctx, endless)), must(q.AddOnce(ctx, endless))
	if next.ID == running.ID || again.ID != next.ID {
		t.Errorf("beside job %d came %d and %d", running.ID, next.ID, again.ID)
	}
}

func TestAScheduleCrowdsOutNoOtherJob(t *testing.T) {
	q, ctx := openAlone(t), t.Context()
	maths, art := jobs.Job{Kind: "echo", Dataset: "maths"}, jobs.Job{Kind: "echo", Dataset: "art"}
	await(t, q, must(q.Add(ctx, jobs.Record{Job: maths, By: "key"})).ID, hasEnded)
	for _, job := range []jobs.Job{art, maths, maths, maths, maths} {
		await(t, q, must(q.AddScheduled(ctx, job)).ID, hasEnded)
	}
	var ids []int
	for _, job := range must(q.List(ctx)) {
		ids = append(ids, job.ID)
	}
	// The newest may have ended before the earlier ones were counted.
	if !slices.Equal(ids, []int{6, 5, 2, 1}) && !slices.Equal(ids, []int{6, 2, 1}) {
		t.Errorf("the jobs are %v", ids)
	}
}
