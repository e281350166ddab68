package store

import (
	"encoding/binary"

	"github.com/go-json-experiment/json"
	bolt "go.etcd.io/bbolt"
)

func createBuckets(create func(name []byte) (*bolt.Bucket, error), names ...[]byte) error {
	for _, name := range names {
		if _, err := create(name); err != nil {
			return err
		}
	}
	return nil
}

// numberKey returns a key that sorts as its number does.
func numberKey(number int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

func put(bucket *bolt.Bucket, key []byte, record any) error {
	value, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return bucket.Put(key, value)
}

// get returns the zero record for a key that is absent.
func get[T any](bucket *bolt.Bucket, key []byte) (record T, found bool, err error) {
	value := bucket.Get(key)
	if value == nil {
		return record, false, nil
	}
	err = json.Unmarshal(value, &record)
	return record, true, err
}

// all returns a bucket's records in order of key.
func all[T any](bucket *bolt.Bucket) (records []T, err error) {
	err = bucket.ForEach(func(_, value []byte) error {
		records = append(records, *new(T))
		return json.Unmarshal(value, &records[len(records)-1])
	})
	return records, err
}
