package change

import (
	"strconv"

	"cogdiag/host/internal/message"
)

// hasReturned reports whether a student has an erased one's name, and was stored by an edit, which cannot ask.
// An upload must ask about them, or an old file would find them in the dataset and bring back all that was erased.
func (p *planner) hasReturned(s *student) bool {
	if !s.isStored || s.isReadmitted {
		return false
	}
	hasReturned, err := p.known.HasReturned(s.ID)
	p.fail(err)
	return hasReturned
}

func returnedQuestion(key, place string, s *student) Question {
	why := message.New("student_was_erased_and_returned",
		"{student:q} has the id or the name of a student who was erased, and has been added again since. "+
			"Should what this file has of them be stored?", shownName(s.Student))
	return newQuestion(erasedKind, key, why.About(place),
		choice(chooseSkip, "choice_stay_erased", "Leave them out"),
		choice(chooseAdd, "choice_store_returned", "Store it"))
}

// admits reports whether a person's rows may be stored as a student's. If not, it settles the person.
func (m *matcher) admits(who *person, s *student) bool {
	if !m.hasReturned(s) {
		return true
	}
	question := returnedQuestion(m.sheet.key, m.place(who), s)
	question.ID = m.questionID(erasedKind, who)
	if value := m.ask(question); value != chooseAdd {
		m.settle(who, value)
		return false
	}
	s.isReadmitted = true
	return true
}

// admits reports whether what the upload has of its student at an index may be stored.
func (t *logTaker) admits(s *student, index int) bool {
	if !t.hasReturned(s) {
		return true
	}
	question := returnedQuestion(logKey, "", s)
	question.ID += ":" + strconv.Itoa(index+1)
	s.isReadmitted = t.ask(question) == chooseAdd
	return s.isReadmitted
}
