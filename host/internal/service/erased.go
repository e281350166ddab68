package service

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// erasedKind is the records by which an erased student is noticed again. Each has for its key a keyed hash of an id or
// a name. The one under secretKey has the dataset's own key for those hashes.
const (
	erasedKind = "erased"
	secretKey  = "secret"
)

// returnedKind is the records of students who were erased, and came back where nobody could be asked. Each is under
// the student's id, and is erased with them.
const returnedKind = "returned"

func erasedKey(secret []byte, identifier dataset.Alias) string {
	const keptBytes = 8
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(identifier.Source + "\x00" + identifier.ID))
	return hex.EncodeToString(mac.Sum(nil)[:keptBytes])
}

// rememberErased keeps what it takes to notice that a student has come back.
func rememberErased(e store.Editor, student dataset.Student) error {
	secret, err := e.Record(erasedKind, secretKey)
	if err != nil {
		return err
	}
	if secret == nil {
		secret = []byte(rand.Text())
	}
	records := []store.Record{{Kind: erasedKind, Key: secretKey, Value: secret}}
	for _, identifier := range slices.Concat(change.ErasedIdentifiers(student), xapi.IdentifiersOf(student)) {
		records = append(records, store.Record{Kind: erasedKind, Key: erasedKey(secret, identifier), Value: []byte{1}})
	}
	return e.PutRecords(records)
}

// lastingRecords returns those of a dataset that must outlast its replacement: who was erased, and which group each of
// a platform's courses is.
func (s *Service) lastingRecords(
	ctx context.Context, who auth.Identity, name string,
) (records []store.Record, err error) {
	err = s.read(ctx, who, name, func(r store.Reader) error {
		erased, err := r.Records(erasedKind, store.Span{})
		if err != nil {
			return err
		}
		courses, err := r.Records(courseKind, store.Span{})
		records = slices.Concat(erased, courses)
		return err
	})
	if errors.Is(err, message.ErrNotFound) {
		return nil, nil
	}
	return records, err
}

// noteReturns counts the students whom a batch or an edit is about to add, and who were erased before. It must be
// called before they are stored.
func noteReturns(e store.Editor, count int, studentAt func(int) dataset.Student) (int, error) {
	secret, err := e.Record(erasedKind, secretKey)
	if err != nil || secret == nil {
		return 0, err
	}
	suspects, err := likeTheErased(e, secret, count, studentAt)
	if err != nil {
		return 0, err
	}
	stored, err := e.Students(suspects)
	if err != nil {
		return 0, err
	}
	var returns []store.Record
	for _, id := range slices.DeleteFunc(suspects, setOf(idsOf(stored)).has) {
		returns = append(returns, store.Record{Kind: returnedKind, Key: id, Student: id, Value: []byte{1}})
	}
	return len(returns), e.PutRecords(returns)
}

// likeTheErased returns the ids, each once, of the students who have an id or a name of one who was erased.
func likeTheErased(r store.Reader, secret []byte, count int, studentAt func(int) dataset.Student) ([]string, error) {
	var keys, owners []string
	checked := nameSet{}
	for i := range count {
		student := studentAt(i)
		if checked.has(student.ID) {
			continue
		}
		checked[student.ID] = true
		identifiers := change.Identifiers(student)
		for _, id := range otherSpellings(student.ID) {
			identifiers = append(identifiers, dataset.Alias{Source: dataset.OwnSource, ID: id})
		}
		for _, identifier := range identifiers {
			keys, owners = append(keys, erasedKey(secret, identifier)), append(owners, student.ID)
		}
	}
	erased, err := r.RecordValues(erasedKind, keys)
	var alike []string
	for i, record := range erased {
		if record != nil {
			alike = append(alike, owners[i])
		}
	}
	return slices.Compact(alike), err
}

func (d storedData) HasReturned(student string) (bool, error) {
	if d.secret == nil {
		return false, nil
	}
	found, err := d.reader.Record(returnedKind, student)
	return found != nil, err
}

// returnsDetail is what the audit trail adds about students who came back. Like the warning, it names none.
func returnsDetail(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", erased students stored again: %d", count)
}

func returnsWarning(count int) []message.Message {
	if count == 0 {
		return nil
	}
	return []message.Message{message.New("erased_students_returned",
		"students who have the id or the name of one who was erased, and are now stored again: {count}; "+
			"if they should stay erased, stop sending them, and have them erased again", count)}
}
