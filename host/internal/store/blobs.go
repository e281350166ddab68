package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"
)

const chunkSize = 256 << 10

var errDamaged = errors.New("the stored copy is damaged")

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// putBlob stores data unless a sound copy is there, and returns its digest.
func putBlob(tx *bolt.Tx, data []byte) (string, error) {
	digest, blobs := digestOf(data), tx.Bucket(blobsBucket)
	if blobs.Bucket([]byte(digest)) != nil {
		if _, err := readBlob(tx, digest); err == nil {
			return digest, nil
		}
		if err := blobs.DeleteBucket([]byte(digest)); err != nil {
			return "", err
		}
	}
	chunks, err := blobs.CreateBucket([]byte(digest))
	if err != nil {
		return "", err
	}
	for start := 0; start < len(data); start += chunkSize {
		if err := chunks.Put(numberKey(start/chunkSize), data[start:min(start+chunkSize, len(data))]); err != nil {
			return "", err
		}
	}
	return digest, nil
}

func readBlob(tx *bolt.Tx, digest string) ([]byte, error) {
	bucket := tx.Bucket(blobsBucket).Bucket([]byte(digest))
	if bucket == nil {
		return nil, errDamaged
	}
	var chunks [][]byte
	cursor := bucket.Cursor()
	for key, chunk := cursor.First(); key != nil; key, chunk = cursor.Next() {
		chunks = append(chunks, chunk)
	}
	data := bytes.Join(chunks, nil)
	if digestOf(data) != digest {
		return nil, errDamaged
	}
	return data, nil
}

// releaseBlobs deletes the files of removed versions, except those that another version shares.
func releaseBlobs(tx *bolt.Tx, removed ...Version) error {
	remaining, err := allVersions(tx)
	if err != nil {
		return err
	}
	blobs := tx.Bucket(blobsBucket)
	for _, version := range removed {
		if blobs.Bucket([]byte(version.Blob)) == nil || slices.ContainsFunc(remaining, func(v Version) bool { return v.Blob == version.Blob }) {
			continue
		}
		if err := blobs.DeleteBucket([]byte(version.Blob)); err != nil {
			return err
		}
	}
	return markResidue(tx)
}
