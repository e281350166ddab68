package postgres

import (
	"context"
	"io"
	"os"
	"time"

	"github.com/jackc/pgx/v5"

	"cogdiag/host/internal/items"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/bolt"
)

// Backup implements [store.Store]. It needs room for one copy of the store in the temporary folder.
func (s *Store) Backup(ctx context.Context, out io.Writer) error {
	return bolt.WriteBackup(ctx, os.TempDir(), out, func(to store.CopyTarget) error {
		return s.use(ctx, func(db *session) error {
			db.beginSnapshot()
			return store.Copy(to, source{db})
		})
	})
}

// source implements [store.CopySource].
type source struct{ db *session }

func (s source) Inventory() (inventory store.Inventory, err error) {
	// After a failure, each of these returns it again.
	inventory.Datasets, _ = s.db.datasetNames()
	inventory.Models, _ = s.db.models()
	inventory.Keys, _ = s.db.keys()
	inventory.Jobs, _ = all[jobs.Record](s.db, allJobs)
	inventory.Deleted = map[string]time.Time{}
	forEachRow(s.db.queue(`SELECT name, deleted FROM deleted_datasets`), func(row pgx.Rows) error {
		var when time.Time
		err := row.Scan(nil, &when)
		inventory.Deleted[string(row.RawValues()[0])] = when.UTC()
		return err
	})
	inventory.LastRevision, err = one[uint64](s.db, `SELECT last_value FROM revisions`)
	return inventory, err
}

func (s source) Events(after, limit int) ([]store.Event, error) {
	return s.db.events(eventsAfter, after, limit)
}

func (s source) Receipts(after store.Receipt, limit int) (receipts []store.Receipt, err error) {
	query := s.db.queue(`SELECT day, key, value FROM receipts WHERE (day, key) > ($1, $2) ORDER BY day, key LIMIT $3`,
		after.Day, string(after.Key), limit)
	forEachRow(query, func(row pgx.Rows) error {
		var receipt store.Receipt
		err := row.Scan(&receipt.Day, &receipt.Key, &receipt.Value)
		receipts = append(receipts, receipt)
		return err
	})
	err = s.db.send()
	return receipts, err
}

func (s source) Items(after items.Item, limit int) ([]items.Item, error) {
	return s.db.items(selectItems+`AND (kind, key) > ($2, $3) ORDER BY kind, key LIMIT $4`,
		time.Now(), after.Kind, after.Key, limit)
}

func (s source) ModelFile(checksum string) ([]byte, error) { return s.db.file(checksum) }

func (s source) Dataset(name string) (store.Reader, []string, error) {
	r, err := openDataset(s.db, name)
	if err != nil {
		return nil, nil, err
	}
	kinds, err := s.db.texts(`SELECT DISTINCT kind FROM records WHERE dataset = $1`, r.id)
	return r, kinds, err
}

// target implements [store.CopyTarget].
type target struct {
	db *session
	// filling is the editor of the latest dataset.
	filling *editor
}

func (t *target) PutInventory(inventory store.Inventory) error {
	t.db.queue(`SELECT setval('revisions', greatest($1, last_value)) FROM revisions`, inventory.LastRevision)
	for _, m := range inventory.Models {
		t.db.putModel(m)
	}
	for hash, key := range inventory.Keys {
		t.db.putKey(hash, key)
	}
	for _, job := range inventory.Jobs {
		t.db.putJob(job)
	}
	for name, when := range inventory.Deleted {
		t.db.putDeletion(name, when)
	}
	return t.db.send()
}

func (t *target) PutEvents(events []store.Event) error {
	ids, values := make([]int, len(events)), make([][]byte, len(events))
	for i, event := range events {
		ids[i], values[i] = event.ID, t.db.encode(event)
	}
	t.db.queue(`INSERT INTO audit SELECT * FROM unnest($1::bigint[], $2::bytea[])`, ids, values)
	return t.db.exec(`SELECT setval('audit_ids', $1)`, ids[len(ids)-1])
}

func (t *target) PutReceipts(receipts []store.Receipt) error {
	for _, receipt := range receipts {
		t.db.putReceipt(receipt)
	}
	return t.db.send()
}

func (t *target) PutItems(page []items.Item) error {
	for _, item := range page {
		t.db.putItem(item)
	}
	return t.db.send()
}

func (t *target) PutModelFile(file []byte) error { return t.db.putFile(file) }

func (t *target) Fill(name string, info store.Info, fill func(store.Editor) error) error {
	if t.filling == nil || t.filling.name != name {
		r, err := openDataset(t.db, name)
		if err != nil {
			return err
		}
		t.filling = &editor{reader: r, name: name}
		if err := t.filling.empty(info.Revision); err != nil {
			return err
		}
	}
	if err := fill(t.filling); err != nil {
		return err
	}
	t.filling.header.Info = info
	t.filling.putHeader()
	return t.db.send()
}
