package model

import (
	"slices"

	"cogdiag/internal/kernel"
)

// stream emits the result of each job, in order. Two are computed at once while the two before are emitted,
// which keeps the cores busy through the parts of a job that use one, or that wait for a plugin.
func stream[Job, Result any](jobs []Job, compute func(Job) (Result, error), emit func(Result) error) error {
	var ready []Result
	emitReady := func() error {
		for _, result := range ready {
			if err := emit(result); err != nil {
				return err
			}
		}
		return nil
	}
	for pair := range slices.Chunk(jobs, 2) {
		var steps []func() error
		if len(ready) > 0 {
			steps = append(steps, emitReady)
		}
		results := make([]Result, len(pair))
		for i, job := range pair {
			steps = append(steps, func() (err error) {
				results[i], err = compute(job)
				return err
			})
		}
		if err := kernel.Together(steps...); err != nil {
			return err
		}
		ready = results
	}
	return emitReady()
}
