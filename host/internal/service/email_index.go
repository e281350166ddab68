package service

import (
	"context"
	"slices"
	"strings"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/store"
)

// emailIndex finds a dataset's students by their email addresses, so that a sign-in does not read them all.
//
// It is in memory, and catches up with the students who have changed each time that it is asked. It only gains
// entries, so whoever it finds is checked against the store. An erasure drops it. Whoever uses it holds busy.
type emailIndex struct {
	busy lock.Mutex
	// indexed is the dataset as it was at the last catching up.
	indexed store.Info
	holders map[string][]string
}

// studentsWithEmail returns the ids of the students who have an address, as their id or as an alias.
func (s *Service) studentsWithEmail(ctx context.Context, name, email string) (ids []string, err error) {
	kept, _ := s.emails.LoadOrStore(name, new(emailIndex))
	index := kept.(*emailIndex)
	if err := index.busy.LockWithin(ctx); err != nil {
		return nil, err
	}
	defer index.busy.Unlock()
	email = auth.CanonicalAccount(email)
	err = s.store.Read(ctx, name, func(r store.Reader) error {
		if err := index.catchUp(r); err != nil {
			return err
		}
		candidates, err := r.Students(index.holders[email])
		ids = idsOf(slices.DeleteFunc(candidates, func(student dataset.Student) bool {
			return !slices.Contains(emailsOf(student), email)
		}))
		return err
	})
	return ids, err
}

func (x *emailIndex) catchUp(r store.Reader) (err error) {
	const batch = 1000
	now := r.Info()
	isSameDataset := now.Created.Equal(x.indexed.Created) && now.Revision >= x.indexed.Revision
	var ids []string
	switch {
	case !isSameDataset:
		x.indexed, x.holders = store.Info{}, map[string][]string{}
		ids, err = r.Roster(store.Roster{})
	case now.Revision > x.indexed.Revision:
		ids, err = r.ChangedSince(x.indexed.Revision)
	}
	if err != nil {
		return err
	}
	for some := range slices.Chunk(ids, batch) {
		students, err := r.Students(some)
		if err != nil {
			return err
		}
		for _, student := range students {
			x.add(student)
		}
	}
	x.indexed = now
	return nil
}

func (x *emailIndex) add(student dataset.Student) {
	for _, email := range emailsOf(student) {
		if !slices.Contains(x.holders[email], student.ID) {
			x.holders[email] = append(x.holders[email], student.ID)
		}
	}
}

func emailsOf(student dataset.Student) (emails []string) {
	if strings.Contains(student.ID, "@") {
		emails = append(emails, auth.CanonicalAccount(student.ID))
	}
	for _, alias := range student.Aliases {
		if alias.Source == dataset.EmailSource {
			emails = append(emails, alias.ID)
		}
	}
	return emails
}
