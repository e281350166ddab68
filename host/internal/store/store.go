package store

import (
	"context"
	"io"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
)

// Store is all that a server keeps. It is safe for concurrent use.
type Store interface {
	Datasets
	Models
	Audit
	auth.Store
	items.Store
	jobs.Store

	// Check reports whether the store can be read.
	Check(ctx context.Context) error
	// Backup writes the store as it is now, without anything that has been deleted. Reads and writes go on meanwhile.
	Backup(ctx context.Context, out io.Writer) error
	// HasResidue reports whether anything that has been erased or deleted may still be on disk.
	HasResidue(ctx context.Context) (bool, error)
	// Compact removes such data from the disk. If it fails, the store is as it was.
	// The warnings say where some may remain.
	Compact(ctx context.Context) (warnings []message.Message, err error)
	// Close waits for what is under way.
	Close() error
}

// Datasets is the part of a store that keeps students and their answers.
type Datasets interface {
	// DatasetNames returns the names in order.
	DatasetNames(ctx context.Context) ([]string, error)
	// Read calls read with a dataset as it is at one moment. read must not wait for anything, nor call the store.
	Read(ctx context.Context, name string, read func(Reader) error) error
	// Edit applies change whole or not at all. change may run twice, and only its last run counts. Like read, it must
	// not wait for anything, nor call the store.
	Edit(ctx context.Context, edit Edit, change func(Editor) error) error
	// DeleteDataset removes a dataset with its records. by is for the audit trail.
	DeleteDataset(ctx context.Context, by, name string) error
	// DeletedAt returns when a dataset of that name was last deleted, or the zero time if none ever was.
	DeletedAt(ctx context.Context, name string) (time.Time, error)
}

// A store behind a network wraps these. Both may pass.
var (
	// ErrUnavailable means that the store could not be reached, and that nothing was changed.
	ErrUnavailable = peers.ErrUnavailable
	// ErrOutcomeUnknown means that the store was lost during a commit, so the change is there whole or not at all.
	ErrOutcomeUnknown = peers.ErrOutcomeUnknown
)

// NoDataset is the error for a name that no dataset has.
func NoDataset(name string) error {
	return message.NotFound("no_dataset", "dataset {dataset:q} was not found", name)
}

// BackUp writes a backup, which has its own line in the audit trail.
func BackUp(ctx context.Context, kept BackupSource, by string, out io.Writer) error {
	if err := kept.AddEvent(ctx, Event{Key: by, Action: "back-up"}); err != nil {
		return err
	}
	return kept.Backup(ctx, out)
}

// BackupSource is the part of a [Store] that [BackUp] needs, which works without a migration.
type BackupSource interface {
	AddEvent(ctx context.Context, event Event) error
	Backup(ctx context.Context, out io.Writer) error
	Close() error
}
