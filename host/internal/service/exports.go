package service

import (
	"context"
	"time"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// Export is what leaves the server as a file.
type Export[T any] struct {
	Value T
	// Model and Version made the figures. An export of answers has neither.
	Model   string
	Version int
	Time    time.Time
	// Cursor is what to ask with next time. It is empty unless the export was asked for with one.
	Cursor string
	// IsComplete means that the export has all the selected students, and not only those who have changed.
	IsComplete bool
}

// ExportDiagnoses is Diagnose for a download, which the audit trail records. changedSince is empty, [StartCursor], or
// the cursor of an earlier export.
func (s *Service) ExportDiagnoses(
	ctx context.Context, who auth.Identity, q Question, changedSince string,
) (export Export[analysis.Batches], err error) {
	if q.changes, err = s.openCursor(ctx, who, q.Dataset, changedSince); err != nil {
		return export, err
	}
	answer, err := s.Diagnose(ctx, who, q)
	if err != nil {
		return export, err
	}
	export = Export[analysis.Batches]{Value: answer.Value, Model: answer.Model, Version: answer.Version}
	event := store.Event{Key: who.ID, Action: "export-diagnoses", Dataset: q.Dataset, Model: answer.Model}
	err = export.finish(ctx, s.store, q.changes, event)
	return export, err
}

// ExportDataset returns all that who sees of a dataset, and records that it has left the server. With a cursor, as in
// [Service.ExportDiagnoses], it has the whole bank and the students who have changed.
func (s *Service) ExportDataset(
	ctx context.Context, who auth.Identity, name, changedSince string,
) (export Export[*dataset.Dataset], err error) {
	changes, err := s.openCursor(ctx, who, name, changedSince)
	if err != nil {
		return export, err
	}
	err = s.read(ctx, who, name, func(r store.Reader) error {
		students, _, err := Selection{changes: changes}.students(r, who)
		if err != nil {
			return err
		}
		export.Value, err = withBank(r, students)
		return err
	})
	if err != nil {
		return export, err
	}
	if who.Teacher() {
		keepOwnQuizzes(export.Value, who)
	}
	s.reads.note(who, name, idsOf(export.Value.Students)...)
	err = export.finish(ctx, s.store, changes, store.Event{Key: who.ID, Action: "export-dataset", Dataset: name})
	return export, err
}

func keepOwnQuizzes(data *dataset.Dataset, teacher auth.Identity) {
	var used change.Usage
	for i := range data.Responses.Len() {
		used.Add(new(data.Response(i)))
	}
	data.Quizzes = seenQuizzes(data.Quizzes, teacher, func(sitting string) bool { return used.Sittings[sitting] })
}

// finish dates an export, gives it a cursor if it follows changes, and adds it to the audit trail.
func (e *Export[T]) finish(
	ctx context.Context, kept store.Store, changes *changeFilter, event store.Event,
) (err error) {
	e.Time, e.IsComplete = time.Now().UTC(), true
	if changes != nil {
		e.IsComplete = changes.tookAll
		if e.Cursor, err = changes.keepCursor(ctx, kept); err != nil {
			return err
		}
	}
	return kept.AddEvent(ctx, event)
}
