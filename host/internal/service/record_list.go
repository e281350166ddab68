package service

import (
	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/store"
)

// recordList gathers records with values in JSON.
type recordList struct {
	records []store.Record
	err     error
}

func (l *recordList) add(kind, key, student string, value any) {
	encoded, err := json.Marshal(value)
	if err != nil {
		l.err = err
	}
	l.records = append(l.records, store.Record{Kind: kind, Key: key, Student: student, Value: encoded})
}

func (l *recordList) put(e store.Editor) error {
	if l.err != nil {
		return l.err
	}
	return e.PutRecords(l.records)
}

// readRecord reports false if there is none.
func readRecord(r store.Reader, kind, key string, into any) (bool, error) {
	encoded, err := r.Record(kind, key)
	if err != nil || encoded == nil {
		return false, err
	}
	return true, json.Unmarshal(encoded, into)
}
