package service

import (
	"context"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/store"
)

// bequestKind is the items that have a deleted dataset's records of [erasedKind], under its name.
const bequestKind = "erased-from"

// bequeathErasures keeps who was erased from a dataset that is about to be deleted, if it has a platform's courses.
// The platform still has those students, and would put them into the next dataset of that name.
func (s *Service) bequeathErasures(ctx context.Context, who auth.Identity, name string) error {
	records, err := s.lastingRecords(ctx, who, name)
	isCourse := func(r store.Record) bool { return r.Kind == courseKind }
	if err != nil || !slices.ContainsFunc(records, isCourse) {
		return err
	}
	if records = slices.DeleteFunc(records, isCourse); len(records) == 0 {
		return nil
	}
	return items.Put(ctx, s.store, bequestKind, name, records, items.Never)
}

// inheritErasures gives a dataset what [Service.bequeathErasures] kept of the last one of its name. It must come before
// the dataset's own first erasure, which would choose another key for the hashes.
func (s *Service) inheritErasures(ctx context.Context, who auth.Identity, name string, mayCreate bool) error {
	records, isKept, err := items.Get[[]store.Record](ctx, s.store, bequestKind, name)
	if err != nil || !isKept {
		return err
	}
	edit := store.Edit{Dataset: name, Action: "edit-dataset", Create: mayCreate}
	err = s.edit(ctx, who, edit, func(e store.Editor) error {
		e.SetDetail("those who were erased from the deleted dataset of this name stay erased")
		return e.PutRecords(records)
	})
	if err == nil {
		_, err = s.store.TakeItem(ctx, bequestKind, name)
	}
	return err
}
