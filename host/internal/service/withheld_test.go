package service

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/moodle/moodletest"
)

// expectShownOnlyTo checks whose own pages count any answers.
func (s *connectedSchool) expectShownOnlyTo(want ...*moodletest.User) {
	s.t.Helper()
	for _, user := range s.course.Students {
		page, err := s.OwnProgress(s.t.Context(), auth.StudentIdentity(maths, user.Email), maths, user.Email)
		s.must(err)
		if page.Answers > 0 != slices.Contains(want, user) {
			s.t.Fatalf("the page of %s counts %d answers", user.Email, page.Answers)
		}
	}
}

func TestAStudentsPageHasAQuizOnlyWhileMoodleShowsThemItsMarks(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	everybody := s.course.Students
	s.sit(s.quiz, everybody...)
	const all, total, nothing = moodletest.Everything, moodletest.TotalOnly, moodletest.Nothing
	for _, step := range []struct {
		whileOpen, afterClose moodletest.Review
		isClosed              bool
		extended, want        []*moodletest.User
	}{
		{whileOpen: nothing, afterClose: all},
		{whileOpen: nothing, afterClose: all, isClosed: true, extended: everybody[:2], want: everybody[2:]},
		{whileOpen: nothing, afterClose: all, isClosed: true, extended: everybody[:1], want: everybody[1:]},
		{whileOpen: all, afterClose: nothing, want: everybody},
		{whileOpen: all, afterClose: nothing, isClosed: true, extended: everybody[:1], want: everybody[:1]},
		{whileOpen: total, afterClose: all},
		{whileOpen: total, afterClose: all, isClosed: true, want: everybody},
		{whileOpen: total, afterClose: total, isClosed: true},
	} {
		s.quiz.WhileOpen, s.quiz.AfterClose = step.whileOpen, step.afterClose
		s.quiz.IsClosed, s.quiz.Extensions = step.isClosed, step.extended
		s.sync("")
		s.expectShownOnlyTo(step.want...)
	}
	s.expectMoodlesMarks()
}

func TestARetakeIsWithheldThoughTheFirstAttemptWasShown(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	s.quiz.WhileOpen, s.quiz.IsClosed = moodletest.Nothing, true
	s.sit(s.quiz, s.course.Students...)
	s.sync("")
	s.quiz.Extensions = s.course.Students[:1]
	s.sit(s.quiz, s.course.Students[0])
	s.sync("read 1 +6 ~0 -0")
	s.expectShownOnlyTo(s.course.Students[1:]...)

	s.quiz.Extensions = nil
	if changes := s.sync("read 0 +0 ~0 -0").Changes; len(changes) > 0 {
		t.Errorf("releasing marks made the changes %v", changes)
	}
	s.expectShownOnlyTo(s.course.Students...)
}

func TestNewMarksAreWithheldUntilMoodleHasSaid(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:3]...)
	s.site.Functions = slices.DeleteFunc(s.site.Functions, func(name string) bool { return name == batchCalls })
	s.sit(s.quiz, s.course.Students...)
	s.site.Intercept = func(w http.ResponseWriter, function string, count int) bool {
		isCutShort := function == optionsCalls && count == 1
		if isCutShort {
			fmt.Fprint(w, "{}")
		}
		return isCutShort
	}
	if _, err := s.trySync(); err == nil {
		t.Error("an answer that was cut short is not reported")
	}
	s.expectMoodlesMarks()
	s.expectShownOnlyTo()
	s.course.Students[0].IsUnconfirmed = true
	s.sync("read 0 +0 ~0 -0")
	s.expectShownOnlyTo(s.course.Students[1:]...)
}
