// Package commits lets the changes that arrive during one commit share the next, so that they wait for the disk once.
package commits

import (
	"context"
	"errors"
	"slices"
	"sync"

	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/store"
)

// Queue has the changes that wait for a commit. Its zero value is ready to use.
type Queue[Change any] struct {
	// Mutex is held by whoever commits. Anyone else may take it to keep changes waiting.
	lock.Mutex

	queueing sync.Mutex
	waiting  []*waiter[Change]
}

type waiter[Change any] struct {
	change Change
	err    error
}

var errAbandoned = errors.New("another change in the same commit panicked")

// Commit returns when change has been committed or refused. A lone change never waits for company.
//
// commit must apply all of a group or none. When it refuses a group, each change is tried again alone, so that only the
// one at fault fails.
func (q *Queue[Change]) Commit(ctx context.Context, change Change, commit func(group []Change) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	own := &waiter[Change]{change, errAbandoned}
	q.queueing.Lock()
	q.waiting = append(q.waiting, own)
	q.queueing.Unlock()

	if err := q.LockWithin(ctx); err != nil {
		if q.withdraw(own) {
			return err
		}
		q.Lock() // Another writer is committing it, and the caller must hear how that ends.
	}
	defer q.Unlock()
	if group := q.takeGroupWith(own); group != nil {
		commitGroup(group, commit)
	}
	return own.err
}

func commitGroup[Change any](group []*waiter[Change], commit func([]Change) error) {
	changes := make([]Change, len(group))
	for i, member := range group {
		changes[i] = member.change
	}
	err := commit(changes)
	// A change whose outcome is unknown must not be applied again, and a store that is away refuses each alike.
	isStoresFault := errors.Is(err, store.ErrOutcomeUnknown) || errors.Is(err, store.ErrUnavailable)
	for i, member := range group {
		if err == nil || len(group) == 1 || isStoresFault {
			member.err = err
		} else {
			member.err = commit(changes[i : i+1])
		}
	}
}

// takeGroupWith empties the queue, unless another writer has taken own out of it already.
func (q *Queue[Change]) takeGroupWith(own *waiter[Change]) (group []*waiter[Change]) {
	q.queueing.Lock()
	defer q.queueing.Unlock()
	if slices.Contains(q.waiting, own) {
		group, q.waiting = q.waiting, nil
	}
	return group
}

// withdraw takes a change out of the queue, and reports whether it was still there.
func (q *Queue[Change]) withdraw(own *waiter[Change]) bool {
	q.queueing.Lock()
	defer q.queueing.Unlock()
	place := slices.Index(q.waiting, own)
	if place >= 0 {
		q.waiting = slices.Delete(q.waiting, place, place+1)
	}
	return place >= 0
}
