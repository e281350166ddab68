package model

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

// This file has the rule of leftout.go for students, whom only some models cannot take.

// TakesStudent is false only if the model takes no new students, and was not trained on this one.
func (s *Snapshot) TakesStudent(id string) bool {
	if s.description.Capabilities.NewStudents {
		return true
	}
	_, held := slices.BinarySearch(s.model.contents.StudentKeys, s.model.contents.studentKey(id))
	return held
}

// LeaveOutStudents returns data without the students whom the model cannot take, and a warning if there are any.
// It is for a question about a whole class. [Snapshot.Diagnose] does the same when its filter names nobody.
func (s *Snapshot) LeaveOutStudents(data *dataset.Dataset) (*dataset.Dataset, []message.Message) {
	if s.description.Capabilities.NewStudents {
		return data, nil
	}
	var taken []int32
	var others []string
	for index, student := range data.Students {
		if s.TakesStudent(student.ID) {
			taken = append(taken, int32(index))
		} else {
			others = append(others, student.ID)
		}
	}
	if len(others) == 0 {
		return data, nil
	}
	warning := message.New("students_left_out",
		"model {model} takes no students that it was not trained on, "+
			"so these are left out until you train again: {students}",
		s.description.Name, listing.Quoted(others))
	return data.OfStudents(taken), []message.Message{warning}
}

// withoutUntaken drops the students whom the model cannot take. If that is all of them, the question was about them
// alone, and they stay for [Snapshot.admit] to refuse.
func (s *Snapshot) withoutUntaken(histories []history) []history {
	if !slices.ContainsFunc(histories, func(h history) bool { return s.TakesStudent(h.ID) }) {
		return histories
	}
	return slices.DeleteFunc(histories, func(h history) bool { return !s.TakesStudent(h.ID) })
}

// admit refuses a question about students whom the model cannot take, or whose answers it cannot.
func (s *Snapshot) admit(ctx context.Context, a *answers, histories []history) error {
	var needs requirements
	for _, h := range histories {
		if !s.TakesStudent(h.ID) {
			needs.newStudents = append(needs.newStudents, h.ID)
		}
		needs.addScores(a.data, a.counted.Exercise[h.lo:h.hi], a.counted.Score[h.lo:h.hi])
	}
	return needs.check(ctx, s.rt, s.description)
}
