package bolt

import (
	"bytes"

	"cogdiag/host/internal/store"

	"go.etcd.io/bbolt"
)

const chunkSize = 256 << 10

// putFile stores data unless a sound copy is there.
func putFile(tx *bbolt.Tx, data []byte) error {
	checksum, files := store.FileChecksum(data), tx.Bucket(filesBucket)
	if files.Bucket([]byte(checksum)) != nil {
		if _, err := readFile(tx, checksum); err == nil {
			return nil
		}
		if err := files.DeleteBucket([]byte(checksum)); err != nil {
			return err
		}
	}
	chunks, err := files.CreateBucket([]byte(checksum))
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

func readFile(tx *bbolt.Tx, checksum string) ([]byte, error) {
	bucket := tx.Bucket(filesBucket).Bucket([]byte(checksum))
	if bucket == nil {
		return nil, store.ErrDamaged
	}
	var chunks [][]byte
	cursor := bucket.Cursor()
	for key, chunk := cursor.First(); key != nil; key, chunk = cursor.Next() {
		chunks = append(chunks, chunk)
	}
	data := bytes.Join(chunks, nil)
	if store.FileChecksum(data) != checksum {
		return nil, store.ErrDamaged
	}
	return data, nil
}
