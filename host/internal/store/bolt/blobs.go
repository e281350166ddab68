package bolt

import (
	"bytes"

	"cogdiag/host/internal/store"

	"go.etcd.io/bbolt"
)

const chunkSize = 256 << 10

// putBlob stores data unless a sound copy is there.
func putBlob(tx *bbolt.Tx, data []byte) error {
	digest, blobs := store.FileChecksum(data), tx.Bucket(blobsBucket)
	if blobs.Bucket([]byte(digest)) != nil {
		if _, err := readBlob(tx, digest); err == nil {
			return nil
		}
		if err := blobs.DeleteBucket([]byte(digest)); err != nil {
			return err
		}
	}
	chunks, err := blobs.CreateBucket([]byte(digest))
	if err != nil {
		return err
	}
	for start := 0; start < len(data); start += chunkSize {
		if err := chunks.Put(numberKey(start/chunkSize), data[start:min(start+chunkSize, len(data))]); err != nil {
			return err
		}
	}
	return nil
}

func readBlob(tx *bbolt.Tx, digest string) ([]byte, error) {
	bucket := tx.Bucket(blobsBucket).Bucket([]byte(digest))
	if bucket == nil {
		return nil, store.ErrDamaged
	}
	var chunks [][]byte
	cursor := bucket.Cursor()
	for key, chunk := cursor.First(); key != nil; key, chunk = cursor.Next() {
		chunks = append(chunks, chunk)
	}
	data := bytes.Join(chunks, nil)
	if store.FileChecksum(data) != digest {
		return nil, store.ErrDamaged
	}
	return data, nil
}
