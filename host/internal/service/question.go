package service

import (
	"cmp"
	"context"
	"slices"
	"time"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
)

// MaxRows bounds the students times the concepts of one diagnosis, and with that the size of its answer.
const MaxRows = 250_000

// Question is about stored students.
type Question struct {
	Selection
	// Model is the dataset's name if it is empty, and Version 0 is the current one.
	Model    string
	Version  int
	Concepts []string
	Period   dataset.Period
	// Quiz and Zone are as in an [analysis.Scope].
	Quiz string
	Zone *time.Location

	// onlyJudged leaves out students who plainly have too few answers for a verdict on Concepts.
	onlyJudged bool
	// asIfServed gives a version that is named by its number today's tags, as promoting it would.
	asIfServed bool
	// namesNobody means that the answer only adds students up, so that it is no read of any one.
	namesNobody bool
	// isAboutFuture means that the period ends when something will be answered, so even undated answers lie before it.
	isAboutFuture bool
}

// Origin says which model gave an answer, and what its reader should know of the data.
type Origin struct {
	Model   string
	Version int
	// ModelChanged is when the version began to be served. It is zero if the question named one.
	ModelChanged time.Time
	Warnings     []message.Message
}

// Result is what a model says of some students.
type Result[T any] struct {
	Origin
	// Page places the students among all that the question selects.
	Page  Page
	Value T
}

// ask reads the students of a question, and answers it with a function of package analysis.
func ask[T any](
	ctx context.Context, s *Service, who auth.Identity, q Question, analyse func(analysis.Class) (T, error),
) (Result[T], error) {
	loaded, err := s.loadClass(ctx, who, q)
	if err != nil {
		return Result[T]{}, err
	}
	value, err := analyse(loaded.Value)
	return Result[T]{Origin: loaded.Origin, Page: loaded.Page, Value: value}, err
}

// loadClass reads the selected students, with the model's view of their dataset.
func (s *Service) loadClass(
	ctx context.Context, who auth.Identity, q Question,
) (loaded Result[analysis.Class], err error) {
	cache, err := s.viewCacheOf(ctx, who, q)
	if err != nil {
		return loaded, err
	}
	view, err := cache.current(ctx)
	if err != nil {
		return loaded, err
	}
	if q.changes != nil { // A cursor stands for the figures of one view, which should be the latest.
		if view, err = cache.refresh(ctx); err != nil {
			return loaded, err
		}
		q.changes.noteFigures(q, cache.served, view)
	}
	selection, err := q.boundedSelection(view.Snapshot)
	if err != nil {
		return loaded, err
	}
	selected, err := s.readSelected(ctx, who, selection)
	if err != nil {
		return loaded, err
	}
	if selected.data, err = s.readyForPeriod(ctx, who, q, selected.data); err != nil {
		return loaded, err
	}
	// An answer to a new exercise may have come sooner than the next refresh.
	if !view.IsReadyFor(selected.data) || s.isBehind(view, selected.bankRevision) {
		if view, err = cache.refresh(ctx); err != nil {
			return loaded, err
		}
	}
	if err := reserveToDiagnose(ctx, len(selected.ids), cmp.Or(len(q.Concepts), len(view.Concepts()))); err != nil {
		return loaded, err
	}
	class := analysis.Class{
		Model:    view.Snapshot,
		Bank:     selected.bank,
		Data:     selected.data,
		Filter:   model.Filter{Students: selected.ids, Concepts: q.Concepts},
		Settings: selected.bank.Settings,
	}
	if class, err = class.Within(q.scope()); err != nil {
		return loaded, err
	}
	origin := cache.originOf(view, q)
	if !q.namesNobody {
		s.reads.note(who, q.Dataset, selected.ids...)
	}
	if len(q.Students) == 0 {
		origin.Warnings = slices.Concat(origin.Warnings, leaveOutStudents(&class, view.Snapshot))
	}
	return Result[analysis.Class]{Origin: origin, Page: selected.page, Value: class}, nil
}

func (q Question) scope() analysis.Scope {
	return analysis.Scope{Quiz: q.Quiz, Period: q.Period, Zone: q.Zone}
}

func (c *viewCache) originOf(v *view, q Question) Origin {
	origin := Origin{Model: c.served.Name, Version: c.served.Version, Warnings: v.warnings}
	if q.Version == 0 {
		origin.ModelChanged = c.served.since
	}
	return origin
}

// boundedSelection cuts a question's limit, if it has one, so that its answer has at most [MaxRows] rows.
func (q Question) boundedSelection(snapshot *model.Snapshot) (Selection, error) {
	selection := q.Selection
	if selection.Limit == 0 {
		return selection, nil
	}
	concepts := cmp.Or(len(q.Concepts), len(snapshot.Concepts()), 1)
	most := max(1, MaxRows/concepts)
	if len(q.Students) > most {
		return selection, message.Invalid("student", "too_many_students_named",
			"more than {students} students give more than {rows} rows; ask for fewer students or concepts",
			most, MaxRows)
	}
	selection.Limit = min(selection.Limit, most)
	return selection, nil
}

// enoughAnswers returns nil if the question wants every student.
func (q Question) enoughAnswers(snapshot *model.Snapshot) *enoughAnswers {
	if !q.onlyJudged {
		return nil
	}
	// The model has the last word on repeats, on the period, and on exercises that it has yet to take in.
	isEvidence := snapshot.EvidenceFor(q.Concepts)
	matters := func(exercise string) bool { return isEvidence(exercise) || !snapshot.Knows(exercise) }
	return &enoughAnswers{analysis.MinEvidence, matters}
}

// leaveOutStudents narrows a whole class to the students whom a model can take.
func leaveOutStudents(class *analysis.Class, snapshot *model.Snapshot) (warnings []message.Message) {
	class.Data, warnings = snapshot.LeaveOutStudents(class.Data)
	if warnings != nil {
		isLeftOut := func(id string) bool { return !snapshot.TakesStudent(id) }
		class.Filter.Students = slices.DeleteFunc(slices.Clone(class.Filter.Students), isLeftOut)
	}
	return warnings
}
