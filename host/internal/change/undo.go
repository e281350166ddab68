package change

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
)

// Left is something that undoing a change leaves as it is.
type Left struct {
	Kind     string          `json:"kind" enum:"response,student,exercise,concept,quiz,settings"`
	Student  string          `json:"student,omitempty"`
	Exercise string          `json:"exercise,omitempty"`
	Text     message.Message `json:"text"`
}

// StudentState is a student as they are when a change is undone.
type StudentState struct {
	Student   dataset.Student
	Responses []dataset.Response
	// Record is the change's, and is empty if it has none for them. Later has those of later changes, earliest first.
	Record StudentRecord
	Later  []StudentRecord
	// IsInOtherChanges is set if any other change, earlier or later, has a record of theirs.
	IsInOtherChanges bool
}

// StudentUndo is what undoing a change does to one student.
type StudentUndo struct {
	// Student is nil if their description stays. IsGone is set if they came with the change, and nothing of theirs is
	// left.
	Student *dataset.Student
	IsGone  bool
	Remove  []dataset.Response
	Revert  []Revision[dataset.Response]
	// Restore has responses that need new ids.
	Restore []dataset.Response
	Left    []Left
}

// UndoStudent reverts what a change did to a student, apart from what has changed again since. arrival is that of the
// responses which the change added, or 0. canHold says whether the bank has a place for a response that was removed.
func UndoStudent(state StudentState, arrival int64, canHold func(dataset.Response) bool) StudentUndo {
	u := &studentUndoer{StudentState: state, finder: newFinder(state.Responses)}
	if arrival != 0 {
		u.removeAdded(arrival)
	}
	u.revertCorrections()
	u.restoreRemoved(canHold)
	u.revertDescription()
	return u.StudentUndo
}

type studentUndoer struct {
	StudentState
	StudentUndo
	finder *finder
}

// finder finds a recorded response among a student's present ones.
type finder struct {
	responses []dataset.Response
	// byIdentity is for one that has been moved or restored since, and so has another id. It is made when first needed.
	byIdentity map[dataset.Response]int
}

func newFinder(responses []dataset.Response) *finder { return &finder{responses: responses} }

func identityOf(r dataset.Response) dataset.Response {
	identity := dataset.Response{Exercise: r.Exercise, Arrival: r.Arrival, Sitting: r.Sitting, Event: r.Event}
	if r.Sitting+r.Event == "" {
		identity.Time, identity.Order = r.Time, r.Order
	}
	return identity
}

// find returns a response's place, or -1.
func (f *finder) find(recorded dataset.Response) int {
	byID := func(r dataset.Response, id int64) int { return cmp.Compare(r.ID, id) }
	if i, found := slices.BinarySearchFunc(f.responses, recorded.ID, byID); found {
		return i
	}
	if f.byIdentity == nil {
		f.byIdentity = map[dataset.Response]int{}
		for i, response := range f.responses {
			if _, isTwice := f.byIdentity[identityOf(response)]; isTwice {
				i = -1
			}
			f.byIdentity[identityOf(response)] = i
		}
	}
	if i, found := f.byIdentity[identityOf(recorded)]; found && i >= 0 && f.responses[i].ID > recorded.ID {
		return i
	}
	return -1
}

func (u *studentUndoer) leaveMark(exercise string, why message.Message) {
	student := u.StudentState.Student
	u.Left = append(u.Left, Left{
		Kind:     "response",
		Student:  student.ID,
		Exercise: exercise,
		Text: message.New(
			"mark_left",
			"the mark of {student:q} for {exercise:q} is not undone, as it {why}",
			shownName(student),
			exercise,
			why,
		),
	})
}

var changedSince = message.New("changed_since", "has been changed since")

func (u *studentUndoer) removeAdded(arrival int64) {
	asAdded := map[int]mark{}
	for _, later := range slices.Backward(u.Later) {
		for _, revision := range later.Corrected {
			asAdded[u.finder.find(*revision.After)] = markOf(revision.Before)
		}
	}
	for i, response := range u.Responses {
		switch first, wasCorrected := asAdded[i]; {
		case response.Arrival != arrival:
		case wasCorrected && !first.confirms(markOf(&response)):
			u.leaveMark(response.Exercise, changedSince)
		default:
			u.Remove = append(u.Remove, response)
		}
	}
}

// revert sets a field back if a change altered it. It reports false if the field has been altered again since.
func revert[T comparable](field *T, before, after T) bool {
	if before != after && *field == after {
		*field = before
	}
	return before == after || *field == before
}

func (u *studentUndoer) revertCorrections() {
	for _, revision := range u.Record.Corrected {
		before, after := revision.Before, revision.After
		i := u.finder.find(*after)
		if i < 0 {
			u.leaveMark(after.Exercise, message.New("removed_since", "has been removed since"))
			continue
		}
		now := u.Responses[i]
		reverted, present := now, markOf(&now)
		if !revert(&present, markOf(before), markOf(after)) {
			u.leaveMark(now.Exercise, changedSince)
			continue
		}
		reverted.Score, reverted.MaxScore = present.score, present.fullMarks
		if now.Time == after.Time {
			reverted.Time, reverted.DateOnly = before.Time, before.DateOnly
		}
		revert(&reverted.Exercise, before.Exercise, after.Exercise)
		revert(&reverted.Sitting, before.Sitting, after.Sitting)
		revert(&reverted.Choice, before.Choice, after.Choice)
		revert(&reverted.Order, before.Order, after.Order)
		revert(&reverted.Event, before.Event, after.Event)
		if reverted != now {
			u.Revert = append(u.Revert, Revision[dataset.Response]{&now, &reverted})
		}
	}
}

func (u *studentUndoer) restoreRemoved(canHold func(dataset.Response) bool) {
	removed := u.Record.Removed
	if len(removed) == 0 {
		return
	}
	for i, match := range dataset.MatchResponses(u.Responses, removed, dataset.InBatch) {
		switch response := removed[i]; {
		case match.Outcome != dataset.Attempt:
			u.leaveMark(response.Exercise, message.New("given_again_since", "has been given again since"))
		case !canHold(response):
			u.leaveMark(
				response.Exercise,
				message.New("no_place_left", "is of a quiz or exercise that has been deleted or made anew"),
			)
		default:
			response.Student = u.StudentState.Student.ID
			u.Restore = append(u.Restore, response)
		}
	}
}

func (u *studentUndoer) revertDescription() {
	now, description := u.StudentState.Student, u.Record.Description
	isNew := description != nil && description.Before == nil
	hasResponses := len(u.Responses)-len(u.Remove)+len(u.Restore) > 0
	hasOnlyTheseMarks := description == nil && !u.Record.WasListed && len(u.Remove) > 0 && !hasResponses
	leave := func(why message.Message) {
		text := message.New("student_left", "the student {student:q} stays, and {why}", shownName(now), why)
		u.Left = append(u.Left, Left{Kind: "student", Student: now.ID, Text: text})
	}
	switch {
	case description != nil && u.Record.ID != now.ID:
		leave(message.New("merged_since", "has been merged with another since"))
	case isNew && hasResponses:
		leave(message.New("has_responses", "has marks from other changes"))
	case isNew && slices.ContainsFunc(u.Later, func(r StudentRecord) bool { return r.Description != nil }):
		leave(changedSince)
	case isNew || hasOnlyTheseMarks && !u.IsInOtherChanges:
		u.IsGone = true
	case description != nil:
		before, after := description.Before, description.After
		if !revert(&now.Name, before.Name, after.Name) {
			leave(message.New("renamed_since", "has been renamed since"))
		}
		now.Groups = slices.Sorted(slices.Values(revertSet(now.Groups, before.Groups, after.Groups)))
		now.Aliases = revertSet(now.Aliases, before.Aliases, after.Aliases)
		u.StudentUndo.Student = &now
	}
}

// revertSet takes out of a set what a change put in, and puts back what it took out.
func revertSet[T comparable](now, before, after []T) (reverted []T) {
	wasBefore, wasAfter, has := set.Of(before), set.Of(after), map[T]bool{}
	for _, item := range now {
		if wasBefore[item] || !wasAfter[item] {
			reverted, has[item] = append(reverted, item), true
		}
	}
	for _, item := range before {
		if !wasAfter[item] && !has[item] {
			reverted = append(reverted, item)
		}
	}
	return reverted
}

// Unmerge returns the responses that go back to a student who was merged, as they are now. The rest of them have been
// removed since.
func Unmerge(merged *MergeRecord, responses []dataset.Response) (moved []dataset.Response) {
	finder := newFinder(responses)
	for _, recorded := range merged.Moved {
		if i := finder.find(recorded); i >= 0 {
			moved = append(moved, responses[i])
		}
	}
	return moved
}
