package service

import (
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// storedData is a stored dataset as package change reads it.
type storedData struct {
	reader store.Reader
	// secret is nil unless some student has been erased.
	secret []byte
}

func knownIn(r store.Reader) (change.Known, error) {
	secret, err := r.Record(erasedKind, secretKey)
	return storedData{r, secret}, err
}

func (d storedData) Bank() *dataset.Dataset { return d.reader.Bank() }

func (d storedData) Students() ([]dataset.Student, error) {
	ids, err := d.reader.Roster(store.Roster{})
	if err != nil {
		return nil, err
	}
	return d.reader.Students(ids)
}

func (d storedData) Student(id string) (dataset.Student, bool, error) {
	return currentStudent(d.reader, id)
}

func (d storedData) Responses(student string) ([]dataset.Response, error) {
	return responsesOf(d.reader, student)
}

func (d storedData) Superseded(student string) (superseded []dataset.Response, err error) {
	changes, err := changesOfStudent(d.reader, student)
	for _, c := range changes {
		superseded = append(superseded, c.Superseded()...)
	}
	return superseded, err
}

func (d storedData) WasErased(identifier dataset.Alias) (bool, error) {
	if d.secret == nil {
		return false, nil
	}
	found, err := d.reader.Record(erasedKind, erasedKey(d.secret, identifier))
	return found != nil, err
}
