package kernel

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// Parallel calls run once for each task in [0, tasks), on up to GOMAXPROCS goroutines, and waits.
// Callers fix the tasks from the size of the data alone, so that sums do not depend on the thread count.
// A panic in any task is raised again in the caller.
func Parallel(tasks int, run func(task int)) {
	workers := min(tasks, runtime.GOMAXPROCS(0))
	if workers <= 1 {
		for task := range tasks {
			run(task)
		}
		return
	}
	var (
		next    atomic.Int64
		failure atomic.Pointer[any]
		pending sync.WaitGroup
	)
	attempt := func(task int) {
		defer func() {
			if cause := recover(); cause != nil {
				failure.CompareAndSwap(nil, new(cause))
			}
			pending.Done()
		}()
		run(task)
	}
	work := func() {
		for task := int(next.Add(1)) - 1; task < tasks; task = int(next.Add(1)) - 1 {
			attempt(task)
		}
	}
	// Waiting for tasks, not workers, means that a worker which wakes too late costs nothing.
	pending.Add(tasks)
	for range workers - 1 {
		go work()
	}
	work()
	pending.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Together runs some different jobs as [Parallel] does, and returns the error of the first in order that has one.
func Together(jobs ...func() error) error {
	failures := make([]error, len(jobs))
	Parallel(len(jobs), func(job int) { failures[job] = jobs[job]() })
	return cmp.Or(failures...)
}

// ParallelBlocks runs [0, n) in consecutive ranges of at most size elements, as Parallel does.
func ParallelBlocks(n, size int, run func(lo, hi int)) {
	Parallel((n+size-1)/size, func(block int) { run(block*size, min(n, (block+1)*size)) })
}
