package service

import (
	"context"
	"errors"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

func (s *Service) read(ctx context.Context, who auth.Identity, name string, read func(store.Reader) error) error {
	if err := who.CheckDataset(name); err != nil {
		return err
	}
	return s.store.Read(ctx, name, func(r store.Reader) error { return read(meteredReader{r, ctx}) })
}

// edit changes a dataset whole or not at all, and then brings the models' views of it up to date.
func (s *Service) edit(ctx context.Context, who auth.Identity, edit store.Edit, change func(store.Editor) error) error {
	if err := who.CheckDataset(edit.Dataset); err != nil {
		return err
	}
	if edit.Create {
		if err := CheckName("dataset", edit.Dataset); err != nil {
			return err
		}
	}
	var after store.Info
	edit.By = who.ID
	err := s.store.Edit(ctx, edit, func(e store.Editor) error {
		err := change(meteredEditor{e, ctx})
		after = e.Info()
		if err != nil {
			return err
		}
		return checkSize(after, e.Bank())
	})
	if err == nil {
		s.changed(ctx, edit.Dataset, after)
	}
	return err
}

// checkSize refuses a dataset that has grown past a limit.
func checkSize(info store.Info, bank *dataset.Dataset) error {
	for _, size := range []struct {
		field        string
		count, limit int
	}{
		{"students", info.Students, dataset.MaxStudents},
		{"responses", info.Responses, dataset.MaxResponses},
		{"exercises", len(bank.Exercises), dataset.MaxExercises},
		{"concepts", len(bank.Concepts), dataset.MaxConcepts},
	} {
		if size.count > size.limit {
			return message.Invalid(size.field, "dataset_full",
				"a dataset holds at most {limit}; start another", size.limit)
		}
	}
	return nil
}

var errDryRun = errors.New("a dry run is rolled back")

// rollBackIf ends an edit that has gone well.
func rollBackIf(dryRun bool) error {
	if dryRun {
		return errDryRun
	}
	return nil
}

func exceptDryRun(err error) error {
	if errors.Is(err, errDryRun) {
		return nil
	}
	return err
}
