package postgres

import (
	"context"
	"errors"
	"sync/atomic"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/commits"
)

// editor implements [store.Editor]. It serves the edits of one transaction in turn. Most of its writes are only queued,
// so the failure of one is returned by a later method, or by the commit.
type editor struct {
	*reader
	name string
	// hasChanged means that there is a header to write.
	hasChanged bool
	// present has the ids of a [presentStudents].
	present map[string]bool

	// These are of the present edit. eventID is 0 until it is asked for.
	eventID int
	detail  string
}

// waitingEdit is a call of [Store.Edit].
type waitingEdit struct {
	store.Edit
	ctx    context.Context
	change func(store.Editor) error
}

// Edit implements [store.Datasets].
func (s *Store) Edit(ctx context.Context, edit store.Edit, change func(store.Editor) error) error {
	found, _ := s.editing.LoadOrStore(edit.Dataset, new(commits.Queue[waitingEdit]))
	err := found.(*commits.Queue[waitingEdit]).Commit(ctx, waitingEdit{edit, ctx, change}, s.commitEdits)
	if errors.Is(err, message.ErrNotFound) { // Anyone can make up names. Two queues for one dataset do no harm.
		s.editing.Delete(edit.Dataset)
	}
	return err
}

// commitEdits applies all of some edits to one dataset, or none.
func (s *Store) commitEdits(group []waitingEdit) error {
	ctx, cancel := whileAnyoneWaits(group)
	defer cancel()
	e := &editor{name: group[0].Dataset}
	err := s.write(ctx, func(tx *session) (err error) {
		// The revisions are taken under the lock, so they are committed in order.
		var revisions []int64
		tx.lockDataset(e.name)
		scanInto(tx.queue(`SELECT array_agg(nextval('revisions')) FROM generate_series(1, $1)`, len(group)), &revisions)
		if e.reader, err = openDataset(tx, e.name); err != nil {
			return err
		}
		e.takePresent()
		for i, edit := range group {
			if err := e.apply(edit, uint64(revisions[i])); err != nil {
				return err
			}
		}
		if e.hasChanged {
			e.putHeader()
		}
		return nil
	})
	if err == nil {
		e.era.sharedBy(e.name).Share(e.Numbered)
		e.putBackPresent()
	}
	return err
}

// whileAnyoneWaits returns a context that ends when those of all the edits have.
func whileAnyoneWaits(group []waitingEdit) (context.Context, context.CancelFunc) {
	if len(group) == 1 {
		return group[0].ctx, func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var left atomic.Int64
	stops := make([]func() bool, len(group))
	for i, edit := range group {
		stops[i] = context.AfterFunc(edit.ctx, func() {
			if left.Add(1) == int64(len(group)) {
				cancel()
			}
		})
	}
	return ctx, func() {
		for _, stop := range stops {
			stop()
		}
		cancel()
	}
}

func (e *editor) apply(edit waitingEdit, revision uint64) error {
	if err := edit.ctx.Err(); err != nil {
		return err
	}
	if e.id == 0 && !edit.Create {
		return store.NoDataset(e.name)
	}
	isNew := e.id == 0 || edit.Replace
	if isNew {
		if err := e.empty(revision); err != nil {
			return err
		}
	}
	before := e.header
	e.header.Revision, e.eventID, e.detail = revision, 0, ""
	switch err := edit.change(e); {
	case e.db.err != nil: // The change may have taken a failed read for an answer.
		return e.db.err
	case errors.Is(err, store.ErrUnchanged) && !isNew:
		e.header = before
		return nil
	case err != nil && !errors.Is(err, store.ErrUnchanged):
		return err
	}
	event := edit.Event(e.detail)
	event.ID, e.hasChanged = e.eventID, true
	e.db.audit(event)
	return nil
}

// empty makes the dataset, in the place of any that has its name.
func (e *editor) empty(revision uint64) error {
	if e.id != 0 {
		if err := e.db.emptyDataset(e.id); err != nil {
			return err
		}
	}
	e.startOver(revision)
	e.present = map[string]bool{}
	e.putSettings()
	return nil
}

func (e *editor) noteContentChange() { e.header.ContentRevision = e.header.Revision }

func (e *editor) putHeader() {
	e.db.queue(`INSERT INTO datasets VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET id = $2, header = $3`,
		e.name, e.id, e.db.encode(e.header))
}

func (e *editor) EventID() int {
	if e.eventID == 0 {
		e.eventID = e.db.takeEventID()
	}
	return e.eventID
}

func (e *editor) SetDetail(detail string) { e.detail = detail }

func (e *editor) Receipt(key string) ([]byte, error) {
	return one[[]byte](e.db, `SELECT value FROM receipts WHERE day = ANY (ARRAY[$1, $2]::integer[]) AND key = $3`,
		store.OldestReceiptDay(), store.ReceiptDay(), e.header.ReceiptKey(key))
}

func (e *editor) PutReceipt(key string, receipt []byte) error {
	e.db.putReceipt(store.Receipt{Day: store.ReceiptDay(), Key: e.header.ReceiptKey(key), Value: receipt})
	return e.db.err
}

func (db *session) putReceipt(receipt store.Receipt) {
	db.queue(`INSERT INTO receipts VALUES ($1, $2, $3) ON CONFLICT (day, key) DO UPDATE SET value = $3`,
		receipt.Day, receipt.Key, string(receipt.Value))
}
