package text

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"sync"
	"time"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

const (
	// The pause between tries is a tenth of the outage so far, within these bounds.
	shortestPause, longestPause = 250 * time.Millisecond, 30 * time.Second
	// longestOutage ends the tries. The next question starts them again.
	longestOutage = time.Hour
	// maxBacklogBytes bounds the text that is held for a provider. One question's is taken whatever its size.
	maxBacklogBytes = 8 << 20
)

// backlog is the newcomers that are yet to be read under one basis. One goroutine works it off, apart from any
// question, so that questions share the provider's calls and none has to outlast them.
type backlog struct {
	source *Source
	basis  *Basis
	bucket string

	mu     sync.Mutex
	queue  []Items
	queued map[string]bool
	bytes  int
	// failure is that of the last try, and lastHeard when the provider last answered or was first asked.
	failure   error
	lastHeard time.Time
	// progressed is closed, and replaced, after each try and whenever readings arrive. settled is only when they do.
	progressed, settled chan struct{}
}

// backlogOf returns the backlog that a basis has at present, or a new one.
func (s *Source) backlogOf(basis *Basis) *backlog {
	bucket := "features/" + hex.EncodeToString(basis.digest())
	if found, ok := s.backlogs.Load(bucket); ok {
		return found.(*backlog)
	}
	return &backlog{
		source: s, basis: basis, bucket: bucket,
		queued: map[string]bool{}, progressed: make(chan struct{}), settled: make(chan struct{}),
	}
}

// keysOf names each item by all that its features depend on.
func (b *backlog) keysOf(items Items) []string {
	keys := items.texts()
	for row, text := range keys {
		kind, id := items.Key(row)
		if b.basis.isFromFile() {
			text = id
		}
		keys[row] = string(digest(b.bucket, kind, text))
	}
	return keys
}

// await asks for the items whose entry in found is nil, and sets those that come in time.
// It returns the reason of the rest, and their arrival.
func (b *backlog) await(ctx context.Context, items Items, keys []string, found []*reading) (Reason, Arrival) {
	if !slices.Contains(found, nil) {
		return "", Arrival{}
	}
	shared, _ := b.source.backlogs.LoadOrStore(b.bucket, b)
	b = shared.(*backlog)
	patience, began := b.source.Patience, time.Now()
	for {
		b.mu.Lock()
		b.source.readings.fill(found, keys)
		if !slices.Contains(found, nil) {
			b.mu.Unlock()
			return "", Arrival{}
		}
		b.add(items, keys, found)
		failure, progressed, arrival := b.failure, b.progressed, Arrival{b.settled}
		wait := time.Until(b.lastHeard.Add(patience.Silence))
		b.mu.Unlock()

		if patience.Total > 0 {
			wait = min(wait, time.Until(began.Add(patience.Total)))
		}
		if failure != nil || wait <= 0 || ctx.Err() != nil {
			return reasonOf(failure), arrival
		}
		select {
		case <-progressed:
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// add queues the items that are neither found nor queued, if there is room. The caller holds the lock.
func (b *backlog) add(items Items, keys []string, found []*reading) {
	if b.bytes > maxBacklogBytes {
		return
	}
	added := items.where(func(row int) bool {
		isNew := found[row] == nil && !b.queued[keys[row]]
		if isNew {
			b.queued[keys[row]] = true
		}
		return isNew
	})
	if added.len() == 0 {
		return
	}
	b.queue = append(b.queue, added)
	b.bytes += added.bytes()
	if len(b.queue) == 1 {
		b.lastHeard, b.failure = time.Now(), nil
		go b.work()
	}
}

// work runs for as long as the queue has something.
func (b *backlog) work() {
	lifetime, working := b.source.lifetime, time.Now()
	for {
		b.mu.Lock()
		items := b.queue[0]
		b.mu.Unlock()

		err := b.read(lifetime, items)
		if err == nil {
			working = time.Now()
		}
		outage := time.Since(working)
		if !b.finishTry(err, outage > longestOutage || lifetime.Err() != nil) {
			return
		}
		if err != nil {
			select {
			case <-time.After(min(max(outage/10, shortestPause), longestPause)):
			case <-lifetime.Done():
			}
		}
	}
}

// finishTry takes the first items off the queue, and reports whether there are more. What is left of them goes to the
// back, so that a text on which the provider always fails does not hold up those of other questions.
func (b *backlog) finishTry(err error, giveUp bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	isNews := err != nil && (b.failure == nil || b.failure.Error() != err.Error())
	if isNews && b.source.lifetime.Err() == nil {
		b.source.Failed(err)
	}
	tried := b.queue[0]
	keys := b.keysOf(tried)
	left := tried.where(func(row int) bool { return err != nil && b.queued[keys[row]] })
	b.failure, b.lastHeard = err, time.Now()
	b.queue = slices.Delete(b.queue, 0, 1)
	b.bytes += left.bytes() - tried.bytes()
	if left.len() > 0 {
		b.queue = append(b.queue, left)
	}
	if giveUp {
		b.queue, b.queued, b.bytes = nil, map[string]bool{}, 0
		renew(&b.settled)
	}
	renew(&b.progressed)
	if len(b.queue) == 0 {
		b.source.backlogs.CompareAndDelete(b.bucket, b)
	}
	return len(b.queue) > 0
}

// read settles as many of the items as it can. It fails if any is left.
func (b *backlog) read(ctx context.Context, items Items) error {
	heard := func(sdk.Progress) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.lastHeard, b.failure = time.Now(), nil
	}
	request := Request{Items: items, Profile: b.basis.source.Profile, Progress: heard}
	from, err := b.source.open(ctx, request, &b.basis.source)
	if err != nil {
		return err
	}
	keys := b.keysOf(items)
	var failure error
	for rows := range slices.Chunk(kernel.Count(items.len()), chunkRows) {
		vectors, err := from.vectors(ctx, rows)
		failure = cmp.Or(failure, err)
		features := b.basis.featuresOf(vectors)
		settled := map[string]*reading{}
		for i, row := range rows {
			switch reason := from.reasons()[row]; {
			case reason.hasVector():
				settled[keys[row]] = &reading{features: slices.Clone(features.Row(i)), reason: reason}
			case !reason.mayPass():
				settled[keys[row]] = &reading{reason: reason}
			}
		}
		b.settle(settled)
	}
	return failure
}

// settle hands readings to the questions that wait for them, and to those that went without.
func (b *backlog) settle(settled map[string]*reading) {
	if len(settled) == 0 {
		return
	}
	if err := b.source.readings.keep(b.source.featureCache(b.basis), b.bucket, settled); err != nil {
		b.source.Failed(err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for key := range settled {
		delete(b.queued, key)
	}
	renew(&b.settled)
	renew(&b.progressed)
}

// renew wakes those who wait on a channel, and puts a new one in its place.
func renew(signal *chan struct{}) {
	close(*signal)
	*signal = make(chan struct{})
}
