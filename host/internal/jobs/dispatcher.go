package jobs

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
)

// Dispatcher gives each job to one worker. A store that servers share has its own, which reaches all their workers.
type Dispatcher interface {
	// Offer asks for a job to be run. Offering it again does nothing until that run has returned.
	Offer(ctx context.Context, lane string, id int) error
	// Work calls run for the jobs that are offered, one at a time in each lane. It returns when ctx has ended and so
	// have the runs. A run's context also ends when it is no longer sure that the job is this server's alone.
	// If run fails or its server dies, the job is given out again.
	Work(ctx context.Context, lanes []string, run func(ctx context.Context, id int) error, logger *slog.Logger) error
}

// dispatcherOf returns a store's own dispatcher, or else one for this process.
func dispatcherOf(store Store) Dispatcher {
	if shared, ok := store.(interface{ Dispatcher() Dispatcher }); ok {
		return shared.Dispatcher()
	}
	return &localDispatcher{offered: map[int]string{}, news: make(chan struct{})}
}

// localDispatcher serves a store that one process owns. A job whose run fails comes back with the queue's next offers.
type localDispatcher struct {
	mu sync.Mutex
	// offered has each job's lane, by id.
	offered map[int]string
	// news is closed, and replaced, at each offer.
	news chan struct{}
}

func (d *localDispatcher) Offer(_ context.Context, lane string, id int) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.offered[id] = lane
	close(d.news)
	d.news = make(chan struct{})
	return nil
}

func (d *localDispatcher) Work(
	ctx context.Context, lanes []string, run func(context.Context, int) error, _ *slog.Logger,
) error {
	var workers sync.WaitGroup
	for _, lane := range lanes {
		workers.Go(func() { d.workLane(ctx, lane, run) })
	}
	workers.Wait()
	return nil
}

func (d *localDispatcher) workLane(ctx context.Context, lane string, run func(context.Context, int) error) {
	for ctx.Err() == nil {
		id, news := d.oldest(lane)
		if id == 0 {
			select {
			case <-news:
			case <-ctx.Done():
			}
			continue
		}
		_ = run(ctx, id) // It has logged its failure.
		d.mu.Lock()
		delete(d.offered, id)
		d.mu.Unlock()
	}
}

// oldest returns a lane's next job, or 0 and what is closed at the next offer.
func (d *localDispatcher) oldest(lane string) (id int, news <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(d.offered)) {
		if d.offered[id] == lane {
			return id, nil
		}
	}
	return 0, d.news
}
