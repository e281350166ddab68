package bolt

import (
	"bytes"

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
	bucket, err := days.CreateBucketIfNotExists(numberKey(store.ReceiptDay()))
	if err != nil {
		return err
	}
	return bucket.Put(e.header.ReceiptKey(key), receipt)
}
