// Package lock has a mutex whose wait can end with a context, so that no request waits past its deadline.
package lock

import (
	"context"
	"sync"
)

// Mutex is unlocked at its zero value. Waiters get it in order of arrival.
type Mutex struct {
	once sync.Once
	held chan struct{}
}

func (m *Mutex) place() chan struct{} {
	m.once.Do(func() { m.held = make(chan struct{}, 1) })
	return m.held
}

// Lock waits for as long as it takes.
func (m *Mutex) Lock() { m.place() <- struct{}{} }

// LockWithin waits until ctx ends. The caller holds the mutex only if it returns nil.
func (m *Mutex) LockWithin(ctx context.Context) error {
	select {
	case m.place() <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// TryLock takes the mutex if it is free, and reports whether it was.
func (m *Mutex) TryLock() bool {
	select {
	case m.place() <- struct{}{}:
		return true
	default:
		return false
	}
}

// Unlock lets the next waiter in.
func (m *Mutex) Unlock() { <-m.place() }

// IsLocked reports whether anyone holds the mutex at this moment.
func (m *Mutex) IsLocked() bool { return len(m.place()) > 0 }
