package bolt

import (
	"bytes"
	"maps"
	"slices"

	"cogdiag/host/internal/store"
)

func recordKey(kind, key string) []byte { return append(prefixOf(kind), key...) }

// ownedKey lists a record under its student.
func ownedKey(student string, record []byte) []byte { return append(prefixOf(student), record...) }

func unpackRecord(key, stored []byte) store.Record {
	kind, ownKey, _ := bytes.Cut(key, []byte{endOfID})
	student, value, _ := bytes.Cut(stored, []byte{endOfID})
	return store.Record{Kind: string(kind), Key: string(ownKey), Student: string(student), Value: bytes.Clone(value)}
}

func (r *reader) Record(kind, key string) ([]byte, error) {
	stored := r.bucket.Bucket(recordsBucket).Get(recordKey(kind, key))
	if stored == nil {
		return nil, nil
	}
	return unpackRecord(nil, stored).Value, nil
}

func (r *reader) RecordValues(kind string, keys []string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	cursor, wanted := r.bucket.Bucket(recordsBucket).Cursor(), prefixOf(kind)
	prefixLength := len(wanted)
	for i, key := range keys {
		wanted = append(wanted[:prefixLength], key...)
		if found, stored := cursor.Seek(wanted); bytes.Equal(found, wanted) {
			values[i] = unpackRecord(nil, stored).Value
		}
	}
	return values, r.ctx.Err()
}

func (r *reader) Records(kind string, span store.Span) ([]store.Record, error) {
	from, to := span.Bounds()
	start, end := recordKey(kind, from), recordKey(kind, to)
	cursor := r.bucket.Bucket(recordsBucket).Cursor()
	key, stored := cursor.Seek(start)
	next := cursor.Next
	if span.Backward {
		if beyond, _ := cursor.Seek(end); beyond == nil {
			key, stored = cursor.Last()
		} else {
			key, stored = cursor.Prev()
		}
		next = cursor.Prev
	}
	var records []store.Record
	for ; bytes.Compare(start, key) <= 0 && bytes.Compare(key, end) < 0; key, stored = next() {
		records = append(records, unpackRecord(key, stored))
		if len(records) == span.Limit {
			break
		}
	}
	return records, r.ctx.Err()
}

func (r *reader) RecordsOf(student string) ([]store.Record, error) {
	var records []store.Record
	bucket, prefix := r.bucket.Bucket(recordsBucket), prefixOf(student)
	cursor := r.bucket.Bucket(ownedBucket).Cursor()
	for owned, _ := cursor.Seek(prefix); bytes.HasPrefix(owned, prefix); owned, _ = cursor.Next() {
		key := owned[len(prefix):]
		records = append(records, unpackRecord(key, bucket.Get(key)))
	}
	slices.SortFunc(records, store.CompareRecords)
	return records, nil
}

// PutRecords writes each bucket in order of key, as PutStudents does.
func (e *editor) PutRecords(records []store.Record) error {
	byKey := make(map[string]*store.Record, len(records))
	for i, record := range records {
		byKey[string(recordKey(record.Kind, record.Key))] = &records[i]
	}
	bucket, owned := e.bucket.Bucket(recordsBucket), e.bucket.Bucket(ownedBucket)
	var ownedKeys [][]byte
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		record := byKey[key]
		if err := e.deleteRecord([]byte(key)); err != nil {
			return err
		}
		if err := bucket.Put([]byte(key), append(prefixOf(record.Student), record.Value...)); err != nil {
			return err
		}
		if record.Student != "" {
			ownedKeys = append(ownedKeys, ownedKey(record.Student, []byte(key)))
		}
	}
	slices.SortFunc(ownedKeys, bytes.Compare)
	for _, key := range ownedKeys {
		if err := owned.Put(key, nil); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) DeleteRecords(kind string, keys []string) error {
	for _, key := range keys {
		if err := e.deleteRecord(recordKey(kind, key)); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) deleteRecord(key []byte) error {
	bucket := e.bucket.Bucket(recordsBucket)
	stored := bucket.Get(key)
	if stored == nil {
		return nil
	}
	if student, _, _ := bytes.Cut(stored, []byte{endOfID}); len(student) > 0 {
		if err := e.bucket.Bucket(ownedBucket).Delete(ownedKey(string(student), key)); err != nil {
			return err
		}
	}
	return bucket.Delete(key)
}

func (e *editor) deleteRecordsOf(student string) error {
	records, err := e.RecordsOf(student)
	if err != nil {
		return err
	}
	for _, record := range records {
		if err := e.deleteRecord(recordKey(record.Kind, record.Key)); err != nil {
			return err
		}
	}
	return nil
}
