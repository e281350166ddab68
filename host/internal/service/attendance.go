package service

import (
	"maps"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// attendance is who has marks in a sitting.
type attendance struct {
	// students has their ids, in order.
	students  []string
	responses int
}

// attendanceAt returns, by id, those sittings of the quizzes in which any of the students has marks.
func attendanceAt(r store.Reader, quizzes []dataset.Quiz, students []string) (map[string]*attendance, error) {
	bySitting := map[string]*attendance{}
	for _, quiz := range quizzes {
		for _, sitting := range quiz.Sittings {
			bySitting[sitting.ID] = &attendance{}
		}
	}
	err := r.CountInSittings(students, func(student int, sitting string, responses int) {
		a := bySitting[sitting]
		if a == nil {
			return
		}
		a.responses += responses
		if len(a.students) == 0 || a.students[len(a.students)-1] != students[student] {
			a.students = append(a.students, students[student])
		}
	})
	maps.DeleteFunc(bySitting, func(_ string, a *attendance) bool { return a.responses == 0 })
	return bySitting, err
}

// attendees returns the ids of the students who were in any of the sittings, in order.
func attendees(bySitting map[string]*attendance) []string {
	ids := set.Set[string]{}
	for _, a := range bySitting {
		for _, id := range a.students {
			ids[id] = true
		}
	}
	return slices.Sorted(maps.Keys(ids))
}

// groupsAt returns, for each sitting, those groups of its students that who sees, in order.
func groupsAt(r store.Reader, who auth.Identity, bySitting map[string]*attendance) (map[string][]string, error) {
	students, err := findStudents(r, who, attendees(bySitting))
	if err != nil {
		return nil, err
	}
	groupsOf := make(map[string][]string, len(students))
	for _, student := range students {
		groupsOf[student.ID] = student.Groups
	}
	groups := map[string][]string{}
	for sitting, a := range bySitting {
		present := set.Set[string]{}
		for _, id := range a.students {
			for _, group := range groupsOf[id] {
				present[group] = true
			}
		}
		groups[sitting] = slices.Sorted(maps.Keys(present))
	}
	return groups, nil
}

// marksIn returns all the responses in a quiz's sittings, by student.
func marksIn(r store.Reader, quiz dataset.Quiz) (marks []dataset.Response, err error) {
	everyone, err := r.Roster(store.Roster{})
	if err != nil {
		return nil, err
	}
	bySitting, err := attendanceAt(r, []dataset.Quiz{quiz}, everyone)
	if err != nil {
		return nil, err
	}
	err = r.Histories(attendees(bySitting), func(_ int, history []dataset.Response) error {
		for i := range history {
			if bySitting[history[i].Sitting] != nil {
				marks = append(marks, history[i])
			}
		}
		return nil
	})
	return marks, err
}

// answeredAmong returns those of some exercises that have a response.
func answeredAmong(r store.Reader, exercises set.Set[string]) (set.Set[string], error) {
	everyone, err := r.Roster(store.Roster{})
	if err != nil {
		return nil, err
	}
	counts, err := r.CountResponses(everyone, exercises.Has)
	if err != nil {
		return nil, err
	}
	var respondents []string
	for student, count := range counts {
		if count > 0 {
			respondents = append(respondents, everyone[student])
		}
	}
	answered := set.Set[string]{}
	err = r.Histories(respondents, func(_ int, history []dataset.Response) error {
		for i := range history {
			if exercises.Has(history[i].Exercise) {
				answered[history[i].Exercise] = true
			}
		}
		return nil
	})
	return answered, err
}
