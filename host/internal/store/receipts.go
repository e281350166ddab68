package store

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"
)

// A receipt is kept in the bucket of its day, for the rest of that day and the next.
const day = 24 * time.Hour

type receipt struct {
	Request []byte `json:"request"`
	FirstID int64  `json:"first_id"`
}

// AppendOnce is [Editor.Append], unless the dataset has taken this batch under the same key in the last day or two.
// It returns the id of the batch's first response. Only hashes of the key and the batch are kept.
func (e *Editor) AppendOnce(key string, entries []Entry) (firstID int64, repeated bool, err error) {
	if firstID = e.LastResponse + 1; key == "" {
		return firstID, false, e.Append(entries)
	}
	var (
		// No two datasets are created at the same instant.
		name    = sha256.Sum256(fmt.Appendf(nil, "%d %s", e.Created.UnixNano(), key))
		request = digestOfBatch(entries)
		today   = int(time.Now().UnixNano() / int64(day))
		days    = e.tx.Bucket(receiptsBucket)
	)
	for _, number := range []int{today, today - 1} {
		bucket := days.Bucket(numberKey(number))
		if bucket == nil {
			continue
		}
		switch earlier, found, err := get[receipt](bucket, name[:]); {
		case err != nil:
			return 0, false, err
		case found && !bytes.Equal(earlier.Request, request):
			return 0, false, fmt.Errorf("%w: this idempotency key came with other responses before; give each batch its own", ErrConflict)
		case found:
			return earlier.FirstID, true, nil
		}
	}
	bucket, err := receiptsOf(days, today)
	if err != nil {
		return 0, false, err
	}
	if err := put(bucket, name[:], receipt{request, firstID}); err != nil {
		return 0, false, err
	}
	return firstID, false, e.Append(entries)
}

func digestOfBatch(entries []Entry) []byte {
	var packed []byte
	for _, entry := range entries {
		entry.ID = 0
		packed = entry.appendTo(packed)
	}
	sum := sha256.Sum256(packed)
	return sum[:]
}

// receiptsOf returns the bucket of a day, and drops those that have expired.
func receiptsOf(days *bolt.Bucket, today int) (*bolt.Bucket, error) {
	cursor := days.Cursor()
	for oldest, _ := cursor.First(); oldest != nil && bytes.Compare(oldest, numberKey(today-1)) < 0; oldest, _ = cursor.First() {
		if err := days.DeleteBucket(oldest); err != nil {
			return nil, err
		}
	}
	return days.CreateBucketIfNotExists(numberKey(today))
}
