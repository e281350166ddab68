// Package wait has the pause that work in the background takes, which ends early when that work is stopped.
package wait

import (
	"context"
	"time"
)

// For waits, and reports whether the whole pause has passed. It returns false as soon as ctx ends.
func For(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// Repeat calls work at once and then after each pause, until ctx ends.
func Repeat(ctx context.Context, pause time.Duration, work func()) {
	work()
	for For(ctx, pause) {
		work()
	}
}
