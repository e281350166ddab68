package service

import (
	"maps"
	"slices"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/dataset"
)

// studentsOfActors returns the student of each answer, or "" for one who was erased. It adds those who are new.
func studentsOfActors(h *historyEditor, answers []*xapi.Statement) ([]string, error) {
	known, err := knownIn(h)
	if err != nil {
		return nil, err
	}
	finder := actorFinder{h: h, known: known, index: actorIndex{h}, students: make(map[xapi.Actor]string, len(answers))}
	actors := make([]xapi.Actor, 0, len(answers))
	for _, answer := range answers {
		if _, isListed := finder.students[answer.Actor]; !isListed {
			finder.students[answer.Actor] = ""
			actors = append(actors, answer.Actor)
		}
	}
	if err := finder.find(actors); err != nil {
		return nil, err
	}
	students := make([]string, len(answers))
	for i, answer := range answers {
		students[i] = finder.students[answer.Actor]
	}
	return students, nil
}

// actorFinder says who actors are. A student who is stored is never altered by a statement.
type actorFinder struct {
	h        *historyEditor
	known    change.Known
	index    actorIndex
	students map[xapi.Actor]string
}

func (f *actorFinder) find(actors []xapi.Actor) error {
	holders, err := f.index.holders(actors)
	if err != nil {
		return err
	}
	bySource := map[string][]xapi.Actor{}
	for i, actor := range actors {
		if len(holders[i]) == 1 && !mayBeRelative(actor, holders[i][0]) {
			f.students[actor] = holders[i][0].ID
		} else {
			bySource[actor.Source] = append(bySource[actor.Source], actor)
		}
	}
	if len(bySource) == 0 {
		return nil
	}
	if err := f.index.catchUp(); err != nil {
		return err
	}
	// Addresses sort before their hashes, which then find the students that those have made.
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		unknown, err := f.lookUp(bySource[source])
		if err != nil {
			return err
		}
		if err := f.enrol(source, unknown); err != nil {
			return err
		}
	}
	return nil
}

// mayBeRelative reports whether an actor has a student's mailbox and another name, as a brother or a sister might.
func mayBeRelative(actor xapi.Actor, s dataset.Student) bool {
	return actor.IsMailbox() && actor.Name != "" && actor.Name != s.Name && !change.HasName(s, actor.Name)
}

// lookUp returns the actors whom the index does not have, once it has caught up.
func (f *actorFinder) lookUp(actors []xapi.Actor) (unknown []xapi.Actor, err error) {
	holders, err := f.index.holders(actors)
	if err != nil {
		return nil, err
	}
	for i, actor := range actors {
		switch {
		case len(holders[i]) == 0:
			unknown = append(unknown, actor)
		case len(holders[i]) > 1 && actor.IsMailbox():
			err = f.chooseByName(actor, holders[i])
		case mayBeRelative(actor, holders[i][0]):
			var isErased bool
			if isErased, err = f.wasErased(actor); !isErased {
				f.students[actor] = holders[i][0].ID
			}
		default:
			f.students[actor] = holders[i][0].ID
		}
		if err != nil {
			return nil, err
		}
	}
	return unknown, nil
}

// chooseByName is for brothers and sisters who have a parent's address. Nobody can be asked, so where the name does not
// decide, the answers go to a new student. A merge can put that right.
func (f *actorFinder) chooseByName(actor xapi.Actor, holders []dataset.Student) error {
	holders = slices.DeleteFunc(holders, func(s dataset.Student) bool { return !change.HasName(s, actor.Name) })
	if len(holders) == 1 {
		f.students[actor] = holders[0].ID
		return nil
	}
	unlinked := actor.Unlinked()
	err := f.find([]xapi.Actor{unlinked})
	f.students[actor] = f.students[unlinked]
	return err
}

// enrol makes students of a source's new actors, by the rules for any platform's members.
func (f *actorFinder) enrol(source string, actors []xapi.Actor) error {
	enrolment := connect.Enrolment{Source: source}
	for _, actor := range actors {
		isErased, err := f.wasErased(actor)
		if err != nil {
			return err
		}
		if !isErased {
			enrolment.Members = append(enrolment.Members, actor.Member())
		}
	}
	// The index has shown that they are new, so the other students matter only if one has the id that they would get.
	roll, err := change.Enrol(withoutStudents{f.known}, enrolment, "", nil)
	if err != nil {
		return err
	}
	isTaken, err := hasAnyID(f.h, idsOf(roll.Students))
	if isTaken {
		roll, err = change.Enrol(f.known, enrolment, "", nil)
	}
	if err != nil {
		return err
	}
	for _, actor := range actors {
		f.students[actor] = roll.IDs[actor.Member().ID]
	}
	if err := f.h.putUnrecorded(roll.Students); err != nil {
		return err
	}
	return f.index.add(roll.Students)
}

func (f *actorFinder) wasErased(actor xapi.Actor) (bool, error) {
	for _, identifier := range actor.Identifiers() {
		if wasErased, err := f.known.WasErased(identifier); wasErased || err != nil {
			return wasErased, err
		}
	}
	return false, nil
}

// hasAnyID reports whether any of some ids is a student's, or was before a merge.
func hasAnyID(h *historyEditor, ids []string) (bool, error) {
	spellings := slices.Clone(ids)
	for _, id := range ids {
		spellings = append(spellings, otherSpellings(id)...)
	}
	stored, err := h.Students(spellings)
	if err != nil || len(stored) > 0 {
		return len(stored) > 0, err
	}
	current, err := h.RecordValues(formerIDKind, ids)
	return slices.ContainsFunc(current, func(id []byte) bool { return id != nil }), err
}

type withoutStudents struct{ change.Known }

func (withoutStudents) Students() ([]dataset.Student, error) { return nil, nil }
