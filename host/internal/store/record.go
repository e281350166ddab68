package store

import (
	"cmp"
	"strings"
)

// Record is something that a feature keeps about a dataset, such as the marks that an edit changed. It goes when the
// dataset is deleted or replaced.
type Record struct {
	// Kind keeps one feature's records apart from another's. It is a short word, and Key is any UTF-8 text.
	Kind, Key string
	// Student is whom the record is about, or empty. Erasing that student removes it, so anything that tells of a
	// student must be in a record of theirs.
	Student string
	Value   []byte
}

// CompareRecords orders records by kind and key.
func CompareRecords(a, b Record) int {
	return cmp.Or(strings.Compare(a.Kind, b.Kind), strings.Compare(a.Key, b.Key))
}

// Span picks records by key. Its zero value picks all, in order of key.
type Span struct {
	// Prefix keeps the keys that start with it.
	Prefix string
	// Backward starts from the last key.
	Backward bool
	// After is the key at which the page before ended, and Limit bounds the page. A Limit of 0 takes all.
	After string
	Limit int
}

// Bounds returns the lowest key that the span can have, and the lowest that is above it.
func (s Span) Bounds() (from, to string) {
	from, to = s.Prefix, s.Prefix+"\xff" // No UTF-8 text has this byte.
	switch {
	case s.After == "":
		return from, to
	case s.Backward:
		return from, min(to, s.After)
	default:
		return max(from, s.After+"\x00"), to
	}
}
