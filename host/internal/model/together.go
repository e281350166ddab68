package model

import (
	"cmp"

	"cogdiag/internal/kernel"
)

// together runs steps on as many cores as there are, waits for them all, and returns the first one's error that has any.
func together(steps ...func() error) error {
	errs := make([]error, len(steps))
	kernel.Parallel(len(steps), func(i int) { errs[i] = steps[i]() })
	return cmp.Or(errs...)
}
