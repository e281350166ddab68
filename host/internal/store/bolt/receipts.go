package bolt

import (
	"bytes"

	"go.etcd.io/bbolt"

	"cogdiag/host/internal/store"
)

func (e *editor) Receipt(key string) ([]byte, error) {
	days := e.tx.Bucket(receiptsBucket)
	for _, day := range []int{store.ReceiptDay(), store.OldestReceiptDay()} {
		bucket := days.Bucket(numberKey(day))
		if bucket == nil {
			continue
		}
		if receipt := bucket.Get(e.header.ReceiptKey(key)); receipt != nil {
			return bytes.Clone(receipt), nil
		}
	}
	return nil, nil
}

// PutReceipt also drops the days that have expired.
func (e *editor) PutReceipt(key string, receipt []byte) error {
	days := e.tx.Bucket(receiptsBucket)
	cursor := days.Cursor()
	for oldest, _ := cursor.First(); oldest != nil; oldest, _ = cursor.First() {
		if numberOf(oldest) >= store.OldestReceiptDay() {
			break
		}
		if err := days.DeleteBucket(oldest); err != nil {
			return err
		}
	}
	return putReceipt(e.tx, store.Receipt{Day: store.ReceiptDay(), Key: e.header.ReceiptKey(key), Value: receipt})
}

func putReceipt(tx *bbolt.Tx, receipt store.Receipt) error {
	bucket, err := tx.Bucket(receiptsBucket).CreateBucketIfNotExists(numberKey(receipt.Day))
	if err != nil {
		return err
	}
	return bucket.Put(receipt.Key, receipt.Value)
}
