package memory

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/message"
)

const (
	mebibyte = 1 << 20
	// smallBytes is the most that a small account holds. Some memory is kept for those, so that one student's diagnosis
	// never waits behind an upload.
	smallBytes = 2 * mebibyte

	requestPatience = 5 * time.Second
	jobPatience     = 5 * time.Minute
)

// Budget shares out the memory of a server. It is safe for concurrent use.
type Budget struct {
	// limit is what the server and its children may use in all. Accounts share capacity, which is half of that. The
	// rest is for the models, for garbage that has yet to be collected, and for errors in the estimates.
	limit, capacity int64

	mu       sync.Mutex
	accounts map[*Account]struct{}
	// reserved is what all accounts hold, and arriving the part of it that is for bodies still on their way.
	reserved, arriving int64
	// children is what the child processes used when they were last measured.
	children int64
	// unreserved is the part of the heap that was live then and that no account holds: models, banks and views.
	unreserved int64
	// wasShort means that some work has found no room since the last measurement.
	wasShort bool
	// lastCancelled is when the guard last cancelled any work.
	lastCancelled time.Time
	// freed is closed when there may be more room. It is nil while nobody waits.
	freed chan struct{}
}

// New returns a budget for a server that may use limit bytes, its child processes included.
func New(limit int64) *Budget {
	return &Budget{limit: limit, capacity: limit / 2, accounts: map[*Account]struct{}{}}
}

// Limit returns what [New] was given.
func (b *Budget) Limit() int64 { return b.limit }

// Account is the memory that one request or job holds.
type Account struct {
	budget *Budget
	isJob  bool
	opened time.Time
	cancel context.CancelCauseFunc
	// patience is the time that the work may still spend waiting for room.
	patience atomic.Int64

	// The budget's lock covers the rest.
	reserved, arriving int64
	waiting            bool
	// started means that a request is large, and has been let in to do more than receive its body.
	started           bool
	cancelled, closed bool
}

type accountInContext struct{}

// ForRequest opens an account, which the caller must Close. The context ends if [Budget.Guard] cancels the work, and
// [context.Cause] then says why.
func (b *Budget) ForRequest(ctx context.Context) (context.Context, *Account) {
	return b.open(ctx, false, requestPatience)
}

// ForJob is [Budget.ForRequest] for work that can wait minutes for room, and is cancelled only after the requests.
func (b *Budget) ForJob(ctx context.Context) (context.Context, *Account) {
	return b.open(ctx, true, jobPatience)
}

func (b *Budget) open(ctx context.Context, isJob bool, patience time.Duration) (context.Context, *Account) {
	ctx, cancel := context.WithCancelCause(ctx)
	account := &Account{budget: b, isJob: isJob, opened: time.Now(), cancel: cancel}
	account.patience.Store(int64(patience))
	b.mu.Lock()
	b.accounts[account] = struct{}{}
	b.mu.Unlock()
	return context.WithValue(ctx, accountInContext{}, account), account
}

func accountOf(ctx context.Context) *Account {
	account, _ := ctx.Value(accountInContext{}).(*Account)
	return account
}

// Close gives back all that the account holds, and ends its context.
func (a *Account) Close() {
	a.cancel(nil)
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.closed = true
	delete(a.budget.accounts, a)
	a.keep(0)
}

// Reserve adds to what the context's work may hold. It fails at once if the server could never give that much.
func Reserve(ctx context.Context, bytes int) error {
	return accountOf(ctx).add(ctx, int64(bytes), false)
}

// Receive is [Reserve] for part of a body that is still arriving. Such parts may fill only a third of what accounts
// share, so that clients who stall cannot shut out the others. The body counts as whole once a Reserve is granted.
func Receive(ctx context.Context, bytes int) error {
	return accountOf(ctx).add(ctx, int64(bytes), true)
}

// ReserveNow is [Reserve] for work that must not wait, because it holds a lock.
func ReserveNow(ctx context.Context, bytes int) error {
	account := accountOf(ctx)
	if account == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	freed, err := account.try(int64(bytes), false)
	if freed != nil {
		return errNoRoom
	}
	return err
}

// Check refuses at once to go on with work that could never be given so much more. It reserves nothing.
func Check(ctx context.Context, bytes int) error {
	account := accountOf(ctx)
	if account == nil {
		return nil
	}
	account.budget.mu.Lock()
	defer account.budget.mu.Unlock()
	return account.budget.check(account.reserved + int64(bytes))
}

// KeepOnly gives back all but some bytes, once the rest of what was reserved has become garbage.
func KeepOnly(ctx context.Context, bytes int) {
	if account := accountOf(ctx); account != nil {
		account.budget.mu.Lock()
		defer account.budget.mu.Unlock()
		account.keep(min(int64(bytes), account.reserved))
	}
}

// largeCapacity is the part of the capacity that is not kept for small accounts.
func (b *Budget) largeCapacity() int64 { return b.capacity / 8 * 7 }

// arrivalCapacity is the most that bodies may hold before work on them starts.
func (b *Budget) arrivalCapacity() int64 { return b.capacity / 3 }

func (b *Budget) check(bytes int64) error {
	if bytes <= b.largeCapacity() {
		return nil
	}
	return message.Unsupported("memory_too_small",
		"this needs at least {needed} MiB of memory, and the server can give it {available} MiB; "+
			"do it in parts, or give the server more memory", (bytes+mebibyte-1)/mebibyte, b.largeCapacity()/mebibyte)
}

var errNoRoom = message.Busy("memory_in_use", "the server's memory is taken by other work; try again in a moment")

func (a *Account) add(ctx context.Context, bytes int64, arriving bool) error {
	if a == nil {
		return ctx.Err()
	}
	for ctx.Err() == nil {
		freed, err := a.try(bytes, arriving)
		if freed == nil {
			return err
		}
		began := time.Now()
		select {
		case <-freed:
		case <-ctx.Done():
		case <-time.After(time.Duration(a.patience.Load())):
			return errNoRoom
		}
		a.patience.Add(-int64(time.Since(began)))
	}
	return ctx.Err()
}

// try grants the bytes, or refuses them, or returns a channel that says when to try again.
func (a *Account) try(bytes int64, arriving bool) (freed <-chan struct{}, err error) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.closed {
		return nil, nil // This is work that was meant to outlive its request.
	}
	if err := b.check(a.reserved + bytes); err != nil {
		return nil, err
	}
	a.waiting = !a.fits(bytes, arriving)
	if !a.waiting {
		a.reserved += bytes
		b.reserved += bytes
		if arriving {
			a.arriving += bytes
			b.arriving += bytes
		} else {
			a.endArrival()
			a.started = a.isLarge()
		}
		return nil, nil
	}
	b.wasShort = true
	if !a.isJob && a.isLarge() && b.isDeadlocked() {
		return nil, errNoRoom // Each waits for what the others hold, so one must give way.
	}
	if b.freed == nil {
		b.freed = make(chan struct{})
	}
	return b.freed, nil
}

func (a *Account) isLarge() bool { return a.reserved > smallBytes }

func (a *Account) fits(bytes int64, arriving bool) bool {
	b := a.budget
	switch {
	case a.reserved+bytes <= smallBytes:
		return b.reserved+bytes <= b.capacity
	case arriving && b.arriving+bytes > b.arrivalCapacity():
		return false
	case !arriving && !a.started && !a.isJob && b.heldByStarted() > b.largeCapacity()/3:
		return false // Work under way has the first claim to more. Otherwise much would be begun, and little finished.
	default:
		// The other half of the limit has room for some models and idle plugins, but not for many, nor for a training.
		excess := max(0, b.children+b.unreserved-b.limit/5)
		return b.reserved+excess+bytes <= b.largeCapacity()
	}
}

func (b *Budget) heldByStarted() (bytes int64) {
	for account := range b.accounts {
		if account.started && !account.isJob {
			bytes += account.reserved
		}
	}
	return bytes
}

// isDeadlocked reports whether several large accounts wait, and there is none that will end and make room.
func (b *Budget) isDeadlocked() bool {
	waiting := 0
	for account := range b.accounts {
		switch {
		case !account.isLarge():
		case account.waiting:
			waiting++
		default:
			return false
		}
	}
	return waiting > 1
}

// The caller of these three holds the budget's lock.

func (a *Account) keep(bytes int64) {
	a.endArrival()
	a.budget.reserved -= a.reserved - bytes
	a.reserved = bytes
	a.budget.wake()
}

func (a *Account) endArrival() {
	if a.arriving > 0 {
		a.budget.arriving -= a.arriving
		a.arriving = 0
		a.budget.wake()
	}
}

func (b *Budget) wake() {
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
