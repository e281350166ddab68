package store

import (
	"errors"
	"fmt"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/jobs"
)

// CopySource is a whole store at one moment.
type CopySource interface {
	Inventory() (Inventory, error)
	// Events, Receipts and Items return a page of those that follow after, in order.
	Events(after, limit int) ([]Event, error)
	Receipts(after Receipt, limit int) ([]Receipt, error)
	Items(after items.Item, limit int) ([]items.Item, error)
	ModelFile(checksum string) ([]byte, error)
	// Dataset returns a reader, and the kinds of record that it has.
	Dataset(name string) (r Reader, recordKinds []string, err error)
}

// CopyTarget is an empty store that is being made a copy of another. It keeps ids and times, and audits nothing.
type CopyTarget interface {
	// PutInventory comes first. It makes no dataset.
	PutInventory(inventory Inventory) error
	PutEvents(events []Event) error
	PutReceipts(receipts []Receipt) error
	PutItems(items []items.Item) error
	PutModelFile(file []byte) error
	// Fill adds to a dataset, which it makes if need be, as an edit of info's revision. It then gives it that info.
	Fill(name string, info Info, fill func(Editor) error) error
}

// Inventory is the parts of a store that are small enough to hold at once.
type Inventory struct {
	Datasets []string
	// Deleted has the time of [Datasets.DeletedAt], by name.
	Deleted map[string]time.Time
	// LastRevision is at least the highest that has been used.
	LastRevision uint64

	Models []Model
	Keys   map[auth.Hash]auth.Key
	Jobs   []jobs.Record
}

// These bound what a copy holds in memory.
const (
	copiedAtOnce          = 2000
	responsesCopiedAtOnce = 100_000
)

// Copy moves a whole store into another, of any kind. Every student then counts as changed by their dataset's last
// edit, so whoever follows [Reader.ChangedSince] misses nobody.
func Copy(to CopyTarget, from CopySource) error {
	inventory, err := from.Inventory()
	if err != nil {
		return err
	}
	if err := to.PutInventory(inventory); err != nil {
		return err
	}
	if err := copyFiles(to, from, inventory.Models); err != nil {
		return err
	}
	events := func(last Event) ([]Event, error) { return from.Events(last.ID, copiedAtOnce) }
	if err := copyPages(events, to.PutEvents); err != nil {
		return fmt.Errorf("copying the audit trail: %w", err)
	}
	receipts := func(last Receipt) ([]Receipt, error) { return from.Receipts(last, copiedAtOnce) }
	if err := copyPages(receipts, to.PutReceipts); err != nil {
		return fmt.Errorf("copying the receipts: %w", err)
	}
	storedItems := func(last items.Item) ([]items.Item, error) { return from.Items(last, copiedAtOnce) }
	if err := copyPages(storedItems, to.PutItems); err != nil {
		return fmt.Errorf("copying the items: %w", err)
	}
	for _, name := range inventory.Datasets {
		if err := copyDataset(to, from, name); err != nil {
			return fmt.Errorf("copying the dataset %s: %w", name, err)
		}
	}
	return nil
}

// copyPages writes pages until one is empty. read gets the last item of the page before, or at first the zero value.
func copyPages[T any](read func(last T) ([]T, error), write func(page []T) error) error {
	var last T
	for {
		page, err := read(last)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := write(page); err != nil {
			return err
		}
		last = page[len(page)-1]
	}
}

// copyFiles leaves out a damaged file, so that one bad version does not stop every backup. The copy refuses to open
// that version, as the original does.
func copyFiles(to CopyTarget, from CopySource, models []Model) error {
	copied := map[string]bool{}
	for _, m := range models {
		for _, checksum := range m.Files() {
			if copied[checksum] {
				continue
			}
			copied[checksum] = true
			file, err := from.ModelFile(checksum)
			if err == nil {
				err = to.PutModelFile(file)
			}
			if err != nil && !errors.Is(err, ErrDamaged) {
				return fmt.Errorf("copying the model %s: %w", m.Name, err)
			}
		}
	}
	return nil
}

// filler adds to one dataset of a [CopyTarget].
type filler func(fill func(Editor) error) error

func copyDataset(to CopyTarget, from CopySource, name string) error {
	r, recordKinds, err := from.Dataset(name)
	if err != nil {
		return err
	}
	add := func(fill func(Editor) error) error { return to.Fill(name, r.Info(), fill) }
	bank := r.Bank()
	whole := BankChange{
		Exercises: bank.Exercises, Concepts: bank.Concepts, Quizzes: bank.Quizzes, Settings: &bank.Settings,
	}
	if err := add(func(e Editor) error { return e.ChangeBank(whole) }); err != nil {
		return err
	}
	roster := func(last string) ([]string, error) { return r.Roster(Roster{After: last, Limit: copiedAtOnce}) }
	if err := copyPages(roster, func(ids []string) error { return copyStudents(add, r, ids) }); err != nil {
		return err
	}
	for _, kind := range recordKinds {
		if err := copyRecords(add, r, kind); err != nil {
			return err
		}
	}
	return nil
}

func copyRecords(add filler, r Reader, kind string) error {
	span := Span{Limit: copiedAtOnce}
	for {
		records, err := r.Records(kind, span)
		if err != nil {
			return err
		}
		if err := add(func(e Editor) error { return e.PutRecords(records) }); err != nil || len(records) < span.Limit {
			return err
		}
		span.After = records[len(records)-1].Key
	}
}

func copyStudents(add filler, r Reader, ids []string) error {
	students, err := r.Students(ids)
	if err != nil {
		return err
	}
	if err := add(func(e Editor) error { return e.PutStudents(students) }); err != nil {
		return err
	}
	var responses []dataset.Response
	return r.Histories(ids, func(student int, history []dataset.Response) error {
		responses = append(responses, history...)
		if len(responses) < responsesCopiedAtOnce && student < len(ids)-1 {
			return nil
		}
		err := add(func(e Editor) error { return e.AddResponses(responses) })
		responses = responses[:0]
		return err
	})
}
