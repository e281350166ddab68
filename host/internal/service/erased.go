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
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// erasedKind is the records by which an erased student is noticed again. Each has for its key a keyed hash of an id or
// a name. The one under secretKey has the dataset's own key for those hashes.
const (
	erasedKind = "erased"
	secretKey  = "secret"
)

// returnedKind is the records of students who have an erased student's name, and came where nobody could be asked.
// Each is under the student's id, and is erased with them.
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

// absentErased returns the ids of the students who are not stored, and have an id or a name of one who was erased.
func absentErased(r store.Reader, count int, studentAt func(int) dataset.Student) (set.Set[string], error) {
	secret, err := r.Record(erasedKind, secretKey)
	if err != nil || secret == nil {
		return nil, err
	}
	suspects, err := likeTheErased(r, secret, count, studentAt)
	if err != nil {
		return nil, err
	}
	stored, err := r.Students(suspects)
	return set.Of(slices.DeleteFunc(suspects, set.Of(idsOf(stored)).Has)), err
}

// admission says which of an edit's students may be stored.
type admission struct {
	admitted []StudentChange
	// leftOut counts those who have an erased student's id, and namesakes those who have only the name.
	leftOut, namesakes, readmitted int
}

// admit keeps a platform that sends its class lists again from undoing an erasure. A namesake may be another child, so
// they are stored, and an upload still asks about them.
func admit(e store.Editor, students []StudentChange) (a admission, err error) {
	sameID, err := absentErased(e, len(students), func(i int) dataset.Student {
		isName := func(alias dataset.Alias) bool { return alias.Source == dataset.NameSource }
		ids := slices.DeleteFunc(slices.Clone(students[i].Aliases), isName)
		return dataset.Student{ID: students[i].ID, Aliases: ids}
	})
	if err != nil {
		return a, err
	}
	alike, err := absentErased(e, len(students), func(i int) dataset.Student {
		student := dataset.Student{ID: students[i].ID, Aliases: students[i].Aliases}
		overwrite(&student.Name, students[i].Name)
		return student
	})
	if err != nil {
		return a, err
	}
	var (
		returns    []store.Record
		readmitted []string
	)
	for _, student := range students {
		switch id := student.ID; {
		case student.Readmit:
			readmitted = append(readmitted, id)
		case sameID.Has(id):
			a.leftOut++
			continue
		case alike.Has(id):
			returns = append(returns, store.Record{Kind: returnedKind, Key: id, Student: id, Value: []byte{1}})
		}
		a.admitted = append(a.admitted, student)
	}
	a.namesakes, a.readmitted = len(returns), len(readmitted)
	return a, errors.Join(e.PutRecords(returns), e.DeleteRecords(returnedKind, readmitted))
}

// detail is what the audit trail adds. Like the warnings, it names nobody.
func (a admission) detail() string {
	return countDetail("erased students left out", a.leftOut) +
		countDetail("namesakes of erased students", a.namesakes) +
		countDetail("students readmitted", a.readmitted)
}

func (a admission) warnings() (warnings []message.Message) {
	if a.leftOut > 0 {
		warnings = append(warnings, message.New("erased_students_left_out",
			"students who were left out, as they have the id of one who was erased: {count}; "+
				"stop sending them, or readmit a student who has come back", a.leftOut))
	}
	if a.namesakes > 0 {
		warnings = append(warnings, message.New("erased_students_returned",
			"students who have a new id and the name of one who was erased, and are now stored: {count}; "+
				"if they are the same and should stay erased, have them erased again", a.namesakes))
	}
	return warnings
}

// likeTheErased returns the ids, each once, of the students who have an id or a name of one who was erased.
func likeTheErased(r store.Reader, secret []byte, count int, studentAt func(int) dataset.Student) ([]string, error) {
	var keys, owners []string
	checked := set.Set[string]{}
	for i := range count {
		student := studentAt(i)
		if checked.Has(student.ID) {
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

// countDetail adds a count to an event of the audit trail, unless it is 0.
func countDetail(what string, count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(", %s: %d", what, count)
}
