package service

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// depth says how much of each student's results a question needs.
type depth int

const (
	// firstAttempts is enough for a question about exercises, and needs no diagnosis.
	firstAttempts depth = iota
	diagnosed
)

// errViewBehind means that a change of the bank, or an answer to a new exercise, has come sooner than the
// view's next refresh.
var errViewBehind = errors.New("the view has not met an exercise")

// loadResults returns the results of all the selected students. It works out only those that the view has not kept.
func (s *Service) loadResults(
	ctx context.Context, who auth.Identity, q Question, need depth,
) (loaded Result[*analysis.ClassResults], err error) {
	cache, err := s.viewCacheOf(ctx, who, q)
	if err != nil {
		return loaded, err
	}
	view, err := cache.current(ctx)
	if err != nil {
		return loaded, err
	}
	update := &resultsUpdate{q: q, need: need, view: view, mayBeBehind: true}
	err = update.run(ctx, s, who)
	if errors.Is(err, errViewBehind) {
		if view, err = cache.refresh(ctx); err != nil {
			return loaded, err
		}
		update = &resultsUpdate{q: q, need: need, view: view}
		err = update.run(ctx, s, who)
	}
	origin := cache.originOf(view, q)
	origin.Warnings = slices.Concat(origin.Warnings, update.warnings)
	return Result[*analysis.ClassResults]{Origin: origin, Page: update.page, Value: update.results}, err
}

// resultsUpdate brings the kept results of a question's students up to date.
type resultsUpdate struct {
	q           Question
	need        depth
	view        *view
	mayBeBehind bool

	kept     *keptResults
	bank     *dataset.Dataset
	revision uint64
	students []dataset.Student
	// changed has the students whose results must be worked out, and entries what will be kept of each.
	changed *dataset.Dataset
	entries map[string]keptEntry

	page     Page
	warnings []message.Message
	results  *analysis.ClassResults
}

func (u *resultsUpdate) run(ctx context.Context, s *Service, who auth.Identity) error {
	u.kept = u.view.results.of(u.q.scope())
	// Whoever asks meanwhile waits, and then finds the work done.
	if err := u.kept.busy.LockWithin(ctx); err != nil {
		return err
	}
	defer u.kept.busy.Unlock()
	if err := s.read(ctx, who, u.q.Dataset, func(r store.Reader) error { return u.read(r, who) }); err != nil {
		return err
	}
	if u.mayBeBehind && (!u.view.IsReadyFor(u.changed) || s.isBehind(u.view, u.kept.bankRevision)) {
		return errViewBehind
	}
	class, err := u.changedClass()
	if err != nil {
		return err
	}
	if err := u.keep(ctx, class); err != nil {
		return err
	}
	class.Data = nil
	if lacksDates := u.collect(class); lacksDates {
		return s.checkClassIsDated(ctx, who, u.q)
	}
	return nil
}

// read finds the students who have changed. The store says only whether the dataset has, so if it has, each history
// is compared with the one that its results were made from. That costs a small part of diagnosing it.
func (u *resultsUpdate) read(r store.Reader, who auth.Identity) error {
	students, page, err := u.q.students(r, who)
	if err != nil {
		return err
	}
	taken, warnings := u.view.LeaveOutStudents(&dataset.Dataset{Students: students})
	u.students, u.page, u.warnings = taken.Students, page, warnings
	u.bank, u.revision = r.Bank(), r.Info().Revision
	u.kept.startOverUnless(r.Info().BankRevision)

	unchecked, err := u.unchecked(r)
	if err != nil {
		return err
	}
	var builder dataset.Builder
	u.entries = map[string]keptEntry{}
	err = r.Histories(idsOf(unchecked), func(i int, history []dataset.Response) error {
		id, fingerprint := unchecked[i].ID, fingerprintOf(history)
		if entry := u.kept.students[id]; entry.has(u.need) && entry.fingerprint == fingerprint {
			entry.revision = u.revision
			u.kept.students[id] = entry
			return nil
		}
		u.entries[id] = keptEntry{
			fingerprint: fingerprint, revision: u.revision,
			isAnswered: len(history) > 0, isDated: slices.ContainsFunc(history, hasTime),
		}
		return builder.AddHistory(unchecked[i], history)
	})
	if err != nil {
		return err
	}
	u.changed, err = builder.Build()
	return err
}

// unchecked returns the students whose kept results may be out of date. Of those, it takes out of the question any
// who plainly have too few answers to matter to it.
func (u *resultsUpdate) unchecked(r store.Reader) ([]dataset.Student, error) {
	var unchecked []dataset.Student
	for _, student := range u.students {
		if !u.isCurrent(student) {
			unchecked = append(unchecked, student)
		}
	}
	enough := u.q.enoughAnswers(u.view.Snapshot)
	if enough == nil || len(unchecked) == 0 {
		return unchecked, nil
	}
	unchecked, err := enough.keep(r, unchecked)
	matters := set.Of(idsOf(unchecked))
	u.students = slices.DeleteFunc(u.students, func(student dataset.Student) bool {
		return !u.isCurrent(student) && matters.Lacks(student.ID)
	})
	return unchecked, err
}

func (u *resultsUpdate) isCurrent(student dataset.Student) bool {
	entry := u.kept.students[student.ID]
	return entry.has(u.need) && entry.revision == u.revision
}

func (u *resultsUpdate) changedClass() (analysis.Class, error) {
	class := analysis.Class{
		Model: u.view.Snapshot, Bank: u.bank, Data: u.changed.WithTimesFor(u.q.Period),
		Filter: model.Filter{Concepts: u.q.Concepts}, Settings: u.bank.Settings,
	}
	return class.Within(u.q.scope())
}

// keep works out and keeps the results of the students who have changed.
func (u *resultsUpdate) keep(ctx context.Context, class analysis.Class) (err error) {
	if len(class.Data.Students) == 0 {
		return nil
	}
	var fresh *analysis.ClassResults
	if u.need == firstAttempts {
		fresh, err = analysis.FirstAttemptsOf(class)
	} else if err = reserveToDiagnose(ctx, len(class.Data.Students), len(u.view.Concepts())); err == nil {
		fresh, err = analysis.ResultsOf(ctx, class)
	}
	if err != nil {
		return err
	}
	for _, student := range fresh.Students {
		entry := u.entries[student.ID]
		entry.results = student.Results
		u.kept.students[student.ID] = entry
	}
	return nil
}

// collect gathers the students' results. It reports whether the question has a period and their answers no dates.
func (u *resultsUpdate) collect(class analysis.Class) (lacksDates bool) {
	u.results = &analysis.ClassResults{Class: class, Students: make([]analysis.StudentResults, len(u.students))}
	var isAnswered, isDated bool
	for i, student := range u.students {
		entry := u.kept.students[student.ID]
		u.results.Students[i] = analysis.StudentResults{Student: student, Results: entry.results}
		isAnswered, isDated = isAnswered || entry.isAnswered, isDated || entry.isDated
	}
	return u.q.Period != (dataset.Period{}) && isAnswered && !isDated
}

// loadAgain reads a few students of some results with their answers, for what results do not hold.
func (s *Service) loadAgain(
	ctx context.Context, who auth.Identity, q Question, results *analysis.ClassResults, ids []string,
) (analysis.Class, error) {
	class := results.Class
	err := s.read(ctx, who, q.Dataset, func(r store.Reader) error {
		students, err := r.Students(ids) // Anyone who has been erased since is left out.
		if err == nil {
			class.Data, err = withBank(r, students)
		}
		return err
	})
	if err != nil {
		return class, err
	}
	// An answer that has come since may be to an exercise that the results' model has not met.
	if class.Model, err = class.Model.Extend(ctx, class.Data); err != nil {
		return class, err
	}
	class.Data = class.Data.WithTimesFor(q.Period)
	concepts := cmp.Or(len(q.Concepts), len(class.Model.Concepts()))
	if err := reserveToDiagnose(ctx, len(ids), concepts); err != nil {
		return class, err
	}
	return class.Within(q.scope())
}
