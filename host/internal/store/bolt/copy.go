package bolt

import (
	"bytes"
	"context"
	"errors"
	"time"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/items"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/store"
)

// source implements [store.CopySource].
type source struct {
	ctx   context.Context
	store *Store
	tx    *bbolt.Tx
}

func (s source) Inventory() (inventory store.Inventory, err error) {
	datasets, deleted := s.tx.Bucket(datasetsBucket), s.tx.Bucket(deletedBucket)
	inventory.Datasets, inventory.LastRevision = bucketNames(datasets), datasets.Sequence()
	inventory.Deleted = map[string]time.Time{}
	for _, name := range keysAfter(deleted, "", 0) {
		if inventory.Deleted[name], _, err = get[time.Time](deleted, []byte(name)); err != nil {
			return inventory, err
		}
	}
	if inventory.Models, err = readModels(s.tx); err != nil {
		return inventory, err
	}
	if inventory.Keys, err = readKeys(s.tx); err != nil {
		return inventory, err
	}
	inventory.Jobs, err = all[jobs.Record](s.tx.Bucket(jobsBucket))
	return inventory, err
}

func (s source) Events(after, limit int) ([]store.Event, error) {
	return eventsAfter(s.tx, after, limit)
}

func (s source) Receipts(after store.Receipt, limit int) (receipts []store.Receipt, _ error) {
	days := s.tx.Bucket(receiptsBucket)
	cursor := days.Cursor()
	for day, _ := cursor.Seek(numberKey(after.Day)); day != nil && len(receipts) == 0; day, _ = cursor.Next() {
		if numberOf(day) != after.Day {
			after.Key = nil
		}
		bucket := days.Bucket(day)
		for _, key := range keysAfter(bucket, string(after.Key), limit) {
			value := bytes.Clone(bucket.Get([]byte(key)))
			receipts = append(receipts, store.Receipt{Day: numberOf(day), Key: []byte(key), Value: value})
		}
	}
	return receipts, nil
}

func (s source) Items(after items.Item, limit int) ([]items.Item, error) {
	var start []byte
	if after.Kind != "" {
		start = itemKey(after.Kind, after.Key+"\x00")
	}
	return readItems(s.tx, start, nil, limit), nil
}

func (s source) ModelFile(checksum string) ([]byte, error) { return readFile(s.tx, checksum) }

func (s source) Dataset(name string) (store.Reader, []string, error) {
	r, err := s.store.openReader(s.ctx, s.tx, name)
	if err != nil {
		return nil, nil, err
	}
	var kinds []string
	cursor := r.bucket.Bucket(recordsBucket).Cursor()
	for key, _ := cursor.First(); key != nil; {
		kind := unpackRecord(key, nil).Kind
		kinds = append(kinds, kind)
		key, _ = cursor.Seek(prefixOf(kind, ""))
	}
	return r, kinds, nil
}

// target implements [store.CopyTarget].
type target struct {
	ctx   context.Context
	store *Store
}

func (t target) PutInventory(inventory store.Inventory) error {
	return t.store.update(t.ctx, func(tx *bbolt.Tx) error {
		failures := []error{tx.Bucket(datasetsBucket).SetSequence(inventory.LastRevision)}
		for name, when := range inventory.Deleted {
			failures = append(failures, put(tx.Bucket(deletedBucket), []byte(name), when))
		}
		for _, m := range inventory.Models {
			failures = append(failures, writeModel(tx, m.Name, &m))
		}
		for hash, key := range inventory.Keys {
			failures = append(failures, put(tx.Bucket(keysBucket), hash[:], key))
		}
		for _, job := range inventory.Jobs {
			failures = append(failures, put(tx.Bucket(jobsBucket), numberKey(job.ID), job))
		}
		return errors.Join(failures...)
	})
}

func (t target) PutEvents(events []store.Event) error {
	return t.store.update(t.ctx, func(tx *bbolt.Tx) error {
		trail := tx.Bucket(auditBucket)
		trail.FillPercent = 1
		for _, event := range events {
			if err := put(trail, numberKey(event.ID), event); err != nil {
				return err
			}
		}
		return trail.SetSequence(uint64(events[len(events)-1].ID))
	})
}

func (t target) PutReceipts(receipts []store.Receipt) error {
	return t.store.update(t.ctx, func(tx *bbolt.Tx) error {
		for _, receipt := range receipts {
			if err := putReceipt(tx, receipt); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t target) PutItems(page []items.Item) error {
	return t.store.update(t.ctx, func(tx *bbolt.Tx) error {
		for _, item := range page {
			if err := putItem(tx, item); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t target) PutModelFile(file []byte) error {
	return t.store.update(t.ctx, func(tx *bbolt.Tx) error { return putFile(tx, file) })
}

func (t target) Fill(name string, info store.Info, fill func(store.Editor) error) error {
	return t.store.update(t.ctx, func(tx *bbolt.Tx) error {
		e, err := t.store.newEditor(t.ctx, tx, store.Edit{Dataset: name, Create: true})
		if err != nil {
			return err
		}
		e.header.Revision = info.Revision
		e.isNew = false // It has had earlier revisions, and its students may have changed since any of them.
		if err := fill(e); err != nil {
			return err
		}
		e.header.Info = info
		return e.finish()
	})
}
