package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// Undoing says what undoing a change did.
type Undoing struct {
	Removed         int           `json:"removed_responses" doc:"Those that the change had added."`
	Reverted        int           `json:"reverted_responses" doc:"Those that have their earlier mark or date again."`
	Restored        int           `json:"restored_responses" doc:"Those that the change had removed. They have new ids."`
	RemovedStudents int           `json:"removed_students" doc:"Those who came with the change, and had nothing else."`
	LeftCount       int           `json:"left_count" doc:"How many things were left, as they have changed since or are still in use."`
	Left            []change.Left `json:"left" doc:"The first 1,000 of them."`
}

func (u *Undoing) leave(left []change.Left) {
	const mostListed = 1000
	u.LeftCount += len(left)
	u.Left = append(u.Left, left[:min(len(left), mostListed-len(u.Left))]...)
}

// Undo reverts what a change did, apart from what has changed again since. An erased student's part of it is gone.
func (s *Service) Undo(
	ctx context.Context, who auth.Identity, name string, id int, dryRun bool,
) (undoing Undoing, err error) {
	if err := checkSeesEveryone(who); err != nil {
		return undoing, err
	}
	err = s.edit(ctx, who, store.Edit{Dataset: name, Action: "undo-change"}, func(e store.Editor) error {
		u := undoer{historyEditor: editHistories(e)}
		found, err := readRecord(e, changeKind, changeKey(id), &u.kept)
		switch {
		case err != nil:
			return err
		case !found:
			return message.NotFound("no_change",
				"change {id} was not found; list the dataset's changes for their ids", id)
		case !u.kept.Undone.IsZero():
			return message.Conflict("change_undone", "the change has been undone already")
		case !u.kept.CanUndo:
			return message.Conflict("change_replaced_dataset",
				"the change replaced the dataset, and what that held is gone; restore a backup")
		}
		if err := u.undo(); err != nil {
			return err
		}
		undoing = u.Undoing
		e.SetDetail(fmt.Sprintf("change %d", id))
		return rollBackIf(dryRun)
	})
	return undoing, exceptDryRun(err)
}

// undoer undoes one change.
type undoer struct {
	*historyEditor
	Undoing
	kept keptChange
	// bankUndo says where no response can come back, and sittings has those of every quiz.
	bankUndo change.BankUndo
	sittings map[string]bool
	// used gathers what the responses that are left use.
	used change.Usage
}

func (u *undoer) undo() error {
	key := changeKey(u.kept.ID)
	var bank change.BankRecord
	if _, err := readRecord(u, bankChangeKind, key, &bank); err != nil {
		return err
	}
	reverted := change.RevertBank(u.Bank(), &bank)
	if err := u.changeBank(reverted); err != nil {
		return err
	}
	u.bankUndo = reverted
	if err := u.undoStudents(!bank.IsEmpty()); err != nil {
		return err
	}
	if err := u.changeBank(change.PruneBank(u.Bank(), &bank, u.used)); err != nil {
		return err
	}
	u.kept.CanUndo, u.kept.Undone = false, time.Now().UTC()
	var records recordList
	records.add(changeKind, key, "", u.kept)
	return errors.Join(records.put(u), u.DeleteRecords(bankChangeKind, []string{key}))
}

func (u *undoer) changeBank(undo change.BankUndo) error {
	u.leave(undo.Left)
	return changeBank(u.Editor, store.BankChange{
		Exercises:        undo.Exercises,
		Concepts:         undo.Concepts,
		Quizzes:          undo.Quizzes,
		Settings:         undo.Settings,
		DeletedExercises: undo.DeletedExercises,
		DeletedConcepts:  undo.DeletedConcepts,
		DeletedQuizzes:   undo.DeletedQuizzes,
	})
}

// undoStudents goes through the students who have a record of the change. If it added responses, or anything that
// responses may use, it goes through everybody.
func (u *undoer) undoStudents(changedBank bool) error {
	records, err := u.Records(studentChangeKind, store.Span{Prefix: changeKey(u.kept.ID)})
	if err != nil {
		return err
	}
	hasRecord := map[string]bool{}
	var students []string
	for _, record := range records {
		hasRecord[record.Student] = true
		students = append(students, record.Student)
	}
	if u.kept.Arrival != 0 || changedBank {
		if students, err = u.Roster(store.Roster{}); err != nil {
			return err
		}
	}
	slices.Sort(students)
	students = slices.Compact(students)

	var touched []string
	isAdded := func(r dataset.Response) bool { return r.Arrival == u.kept.Arrival && r.Arrival != 0 }
	err = u.Histories(students, func(student int, history []dataset.Response) error {
		if id := students[student]; hasRecord[id] || slices.ContainsFunc(history, isAdded) {
			touched = append(touched, id)
		} else {
			u.noteUsed(history)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, id := range touched {
		responses, err := responsesOf(u, id)
		if err != nil {
			return err
		}
		if responses, err = u.undoStudent(id, responses); err != nil {
			return err
		}
		u.noteUsed(responses)
	}
	return nil
}

func (u *undoer) noteUsed(responses []dataset.Response) {
	for i := range responses {
		u.used.Add(&responses[i])
	}
}

// undoStudent returns the responses that the student is left with. After a merge they may have two records of the
// change.
func (u *undoer) undoStudent(id string, responses []dataset.Response) ([]dataset.Response, error) {
	changes, err := changesOfStudent(u, id)
	if err != nil {
		return nil, err
	}
	// A batch does not say which of its students were new, so they all stay.
	state := change.StudentState{IsInOtherChanges: u.kept.Action == appendAction}
	var own []studentChange
	for _, c := range changes {
		if c.change == u.kept.ID {
			own = append(own, c)
			continue
		}
		state.IsInOtherChanges = true
		if c.change > u.kept.ID {
			state.Later = append(state.Later, c.StudentRecord)
		}
	}
	if len(own) == 0 {
		own = []studentChange{{}}
	}
	for i, c := range own {
		if c.Merged != nil {
			if responses, err = u.unmerge(id, c.Merged, responses); err != nil {
				return nil, err
			}
		}
		found, err := u.Students([]string{id})
		if err != nil || len(found) == 0 {
			return nil, err
		}
		arrival := u.kept.Arrival
		if i > 0 {
			arrival = 0
		}
		state.Student, state.Responses, state.Record = found[0], responses, c.StudentRecord
		undo := change.UndoStudent(state, arrival, u.canHold)
		if err := errors.Join(u.forgetRecord(id, c), u.carryOut(state.Student, undo)); err != nil {
			return nil, err
		}
		if responses, err = responsesOf(u, id); err != nil {
			return nil, err
		}
	}
	return responses, nil
}

// forgetRecord deletes what the change did to a student, so that the marks which it replaced no longer count as
// superseded. That they were there before it stays true.
func (u *undoer) forgetRecord(student string, c studentChange) error {
	if !c.WasListed {
		return u.DeleteRecords(studentChangeKind, []string{c.key})
	}
	var records recordList
	records.add(studentChangeKind, c.key, student, change.StudentRecord{ID: c.ID, WasListed: true})
	return records.put(u)
}

// canHold reports whether the dataset still has the exercise and the sitting that a response would come back to.
func (u *undoer) canHold(response dataset.Response) bool {
	if u.sittings == nil {
		u.sittings = map[string]bool{}
		for _, quiz := range u.Bank().Quizzes {
			for _, sitting := range quiz.Sittings {
				u.sittings[sitting.ID] = true
			}
		}
	}
	_, hasExercise := u.Bank().ExerciseIndex(response.Exercise)
	// A sitting that a log named may be in no quiz. Those that sheets make have an @.
	hasSitting := u.sittings[response.Sitting] || !change.IsSheetSitting(response.Sitting)
	return hasExercise && hasSitting && !u.bankUndo.MadeAnew[response.Exercise] &&
		!u.bankUndo.SittingsMadeAnew[response.Sitting]
}

func (u *undoer) carryOut(student dataset.Student, undo change.StudentUndo) error {
	u.leave(undo.Left)
	u.Removed += len(undo.Remove)
	u.Reverted += len(undo.Revert)
	u.Restored += len(undo.Restore)
	if undo.IsGone {
		u.RemovedStudents++
		return u.Erase(student.ID)
	}
	var corrections []correction
	for _, revision := range undo.Revert {
		if _, ok := u.Bank().ExerciseIndex(revision.After.Exercise); ok {
			corrections = append(corrections, correction{*revision.Before, *revision.After})
		}
	}
	// What the change added is taken back as if it had never come, so the audit trail keeps none of its marks.
	err := errors.Join(u.RemoveResponses(undo.Remove), u.correct(corrections), u.moveTo(student.ID, undo.Restore))
	if err != nil || undo.Student == nil {
		return err
	}
	return u.PutStudents([]dataset.Student{*undo.Student})
}
