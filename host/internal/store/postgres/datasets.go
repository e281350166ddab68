package postgres

import (
	"context"
	"hash/crc32"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/packed"
)

// tablesOfADataset each have a column with a dataset's id.
var tablesOfADataset = []string{"bank", "students", "memberships", "runs", "journal", "events", "records"}

// header is the state of a dataset.
type header struct {
	store.Info
	// ContentRevision is that of the last edit which changed more than records. The servers work on the whole dataset
	// when it moves, which they need not do each time that a read of a student is recorded.
	ContentRevision uint64 `json:"content_revision"`
	// ExerciseNumbers is how many have been given out.
	ExerciseNumbers int `json:"exercise_numbers"`
	// Journalled counts the journal's entries, and JournalRevision is that of the edit which last emptied it.
	Journalled      int    `json:"journalled"`
	JournalBytes    int    `json:"journal_bytes"`
	JournalRevision uint64 `json:"journal_revision"`
}

// reader implements [store.Reader].
type reader struct {
	packed.Reader
	db *session
	// id is 0 while there is no such dataset.
	id     int64
	header header

	era     *era
	shared  *packed.Shared
	journal journal
	records recordCache
	window  window
}

// openDataset reads a dataset's state, together with whatever the session has queued.
func openDataset(db *session, name string) (*reader, error) {
	r := &reader{db: db, records: recordCache{}}
	r.Load = r.load
	scanInto(db.queue(`SELECT id, header FROM datasets WHERE name = $1`, name), &r.id, &r.header)
	var err error
	if r.era, err = db.sendInEra(); err != nil {
		return nil, err
	}
	if r.id == 0 {
		db.link.forget(name)
		return r, nil
	}
	r.shared = r.era.sharedBy(name)
	r.journal.committedEntries = r.header.Journalled
	r.Numbered, err = r.shared.BankAt(r.header.BankRevision, r.readBank)
	return r, err
}

func (r *reader) Info() store.Info { return r.header.Info }

// DatasetNames implements [store.Datasets].
func (s *Store) DatasetNames(ctx context.Context) (names []string, err error) {
	err = s.use(ctx, func(db *session) error {
		names, err = db.datasetNames()
		return err
	})
	return names, err
}

func (db *session) datasetNames() ([]string, error) {
	return db.texts(`SELECT name FROM datasets ORDER BY name`)
}

// beginSnapshot queues the start of a transaction that sees the store at one moment.
func (db *session) beginSnapshot() { db.queue(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`) }

// Read implements [store.Datasets].
func (s *Store) Read(ctx context.Context, name string, read func(store.Reader) error) error {
	return s.use(ctx, func(db *session) error {
		db.beginSnapshot()
		r, err := openDataset(db, name)
		if err != nil {
			return err
		}
		if r.id == 0 {
			return store.NoDataset(name)
		}
		return read(r)
	})
}

// lockDataset queues the wait for a dataset's other writers. The lock goes by the name, so it also covers the making of
// the dataset. Two names that share a checksum merely take turns.
func (db *session) lockDataset(name string) {
	db.queue(`SELECT pg_advisory_xact_lock('datasets'::regclass::oid::integer, $1)`,
		int32(crc32.ChecksumIEEE([]byte(name))))
}

// DeleteDataset implements [store.Datasets].
func (s *Store) DeleteDataset(ctx context.Context, by, name string) error {
	defer s.link.Load().forget(name)
	return s.write(ctx, func(tx *session) error {
		tx.lockDataset(name)
		id, err := one[int64](tx, `DELETE FROM datasets WHERE name = $1 RETURNING id`, name)
		if err != nil {
			return err
		}
		if id == 0 {
			return store.NoDataset(name)
		}
		if err := tx.emptyDataset(id); err != nil {
			return err
		}
		tx.putDeletion(name, time.Now())
		tx.audit(store.DeletionEvent(by, name))
		return nil
	})
}

func (db *session) emptyDataset(id int64) error {
	for _, table := range tablesOfADataset {
		db.queue(`DELETE FROM `+table+` WHERE dataset = $1`, id)
	}
	db.markResidue()
	return db.send()
}

func (db *session) putDeletion(name string, when time.Time) {
	db.queue(`INSERT INTO deleted_datasets VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET deleted = $2`, name, when)
}

// DeletedAt implements [store.Datasets].
func (s *Store) DeletedAt(ctx context.Context, name string) (when time.Time, err error) {
	err = s.use(ctx, func(db *session) error {
		when, err = one[time.Time](db, `SELECT deleted FROM deleted_datasets WHERE name = $1`, name)
		return err
	})
	return when.UTC(), err
}

// startOver makes the reader that of an empty dataset, which keeps only the settings and the ids of any before it.
func (r *reader) startOver(revision uint64) {
	var kept dataset.Dataset
	if r.id != 0 {
		kept.Settings = r.Numbered.Settings
	}
	fresh := header{Info: store.NewInfo(revision), ContentRevision: revision, JournalRevision: revision}
	fresh.LastResponse = r.header.LastResponse
	r.id, r.header = int64(revision), fresh
	r.journal, r.records, r.window = journal{}, recordCache{}, window{}
	r.Numbered = packed.NewBank(kept, nil, 0, revision)
}
