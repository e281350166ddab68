package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"go.etcd.io/bbolt"

	"cogdiag/host/internal/store"
)

// formatVersion rises whenever a bucket is added, so that [migrate] runs. Format 2 lacks the items, for one.
const formatVersion = 3

var (
	metaBucket       = []byte("meta")
	auditBucket      = []byte("audit")
	keysBucket       = []byte("keys")
	jobsBucket       = []byte("jobs")
	itemsBucket      = []byte("items")
	expiriesBucket   = []byte("expiries")
	modelsBucket     = []byte("models")
	promotionsBucket = []byte("promotions")
	filesBucket      = []byte("blobs")
	receiptsBucket   = []byte("receipts")
	deletedBucket    = []byte("deleted")
	datasetsBucket   = []byte("datasets")
	formatKey        = []byte("format")
)

// formatOf returns the format of a file that this program can read, or 0 if the file has not been used.
func formatOf(tx *bbolt.Tx) (int, error) {
	if first, _ := tx.Cursor().First(); first == nil {
		return 0, nil
	}
	meta := tx.Bucket(metaBucket)
	if meta == nil || meta.Get(formatKey) == nil {
		return 0, errors.New("this is not a cogdiag store; choose another")
	}
	stated := string(meta.Get(formatKey))
	format, err := strconv.Atoi(stated)
	if err != nil || format < 1 || format > formatVersion {
		return 0, fmt.Errorf("the store has format %s, and this cogdiag reads up to format %d; upgrade cogdiag",
			stated, formatVersion)
	}
	return format, nil
}

func formatOfFile(db *bbolt.DB) (format int, err error) {
	err = db.View(func(tx *bbolt.Tx) error {
		format, err = formatOf(tx)
		return err
	})
	return format, err
}

// prepareIfUnused lays out a file that has not been used, and only reads any other.
func prepareIfUnused(db *bbolt.DB) error {
	if format, err := formatOfFile(db); err != nil || format != 0 {
		return err
	}
	return prepare(db)
}

// prepare brings a file to the present format. It only reads one that has it, so that a store opens on a full disk.
func prepare(db *bbolt.DB) error {
	format, err := formatOfFile(db)
	if err != nil || format == formatVersion {
		return err
	}
	if err := db.Update(migrate); err != nil {
		return fmt.Errorf("bringing the store to format %d, which has left it as it was: %w", formatVersion, err)
	}
	return nil
}

// migrate lays out an unused file, and adds what an older one lacks. It is one transaction, so a kill leaves the
// file either as it was or migrated. No response is rewritten: see [packed.Response].
func migrate(tx *bbolt.Tx) error {
	err := createBuckets(tx, metaBucket, auditBucket, keysBucket, jobsBucket, modelsBucket, promotionsBucket,
		filesBucket, receiptsBucket, deletedBucket, datasetsBucket, itemsBucket, expiriesBucket)
	if err != nil {
		return err
	}
	datasets := tx.Bucket(datasetsBucket)
	for _, name := range bucketNames(datasets) {
		if err := createBuckets(datasets.Bucket([]byte(name)), bucketsOfADataset...); err != nil {
			return err
		}
	}
	if err := recoverDeletions(tx); err != nil {
		return err
	}
	return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(formatVersion)))
}

// recoverDeletions finds the deleted datasets in the audit trail, which is all that format 1 knows of them.
func recoverDeletions(tx *bbolt.Tx) error {
	return tx.Bucket(auditBucket).ForEach(func(_, encoded []byte) error {
		if !bytes.Contains(encoded, []byte(store.DeleteDataset)) {
			return nil
		}
		var event store.Event
		if err := json.Unmarshal(encoded, &event); err != nil || event.Action != store.DeleteDataset {
			return err
		}
		return put(tx.Bucket(deletedBucket), []byte(event.Dataset), event.Time)
	})
}
