package service

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/moodle/moodletest"
)

func (s *connectedSchool) ownPage(user *moodletest.User) *analysis.OwnProgress {
	s.t.Helper()
	page, err := s.OwnProgress(s.t.Context(), auth.StudentIdentity(maths, user.Email), maths, user.Email)
	s.must(err)
	return page
}

// expectShownOnlyTo checks whose own pages count any answers.
func (s *connectedSchool) expectShownOnlyTo(want ...*moodletest.User) {
	s.t.Helper()
	for _, user := range s.course.Students {
		if page := s.ownPage(user); page.Answers > 0 != slices.Contains(want, user) {
			s.t.Fatalf("the page of %s counts %d answers", user.Email, page.Answers)
		}
	}
}

func TestAStudentsPageHasAQuizOnlyWhileMoodleShowsThemItsMarks(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	everybody := s.course.Students
	s.sit(s.quiz, everybody...)
	const all, total, nothing = moodletest.Everything, moodletest.TotalOnly, moodletest.Nothing
	const bare = moodletest.MarksWithoutFeedback
	for _, step := range []struct {
		whileOpen, afterClose moodletest.Review
		isClosed, isHidden    bool
		overrides, want       []*moodletest.User
	}{
		{whileOpen: nothing, afterClose: all},
		{whileOpen: nothing, afterClose: all, isClosed: true, overrides: everybody[:2], want: everybody[2:]},
		{whileOpen: nothing, afterClose: all, isClosed: true, overrides: everybody[:1], want: everybody[1:]},
		{whileOpen: all, afterClose: nothing, want: everybody},
		{whileOpen: all, afterClose: nothing, isClosed: true, overrides: everybody[:1], want: everybody[:1]},
		{whileOpen: total, afterClose: all},
		{whileOpen: total, afterClose: all, isClosed: true, want: everybody},
		{whileOpen: total, afterClose: total, isClosed: true},
		{whileOpen: nothing, afterClose: all, overrides: everybody[:8], want: everybody[:8]},
		{whileOpen: all, afterClose: total, overrides: everybody[:8], want: everybody[8:]},
		{whileOpen: bare, afterClose: nothing, want: everybody},
		{whileOpen: all, afterClose: all, isHidden: true},
	} {
		s.quiz.WhileOpen, s.quiz.AfterClose = step.whileOpen, step.afterClose
		s.quiz.IsClosed, s.quiz.IsHidden, s.quiz.Overrides = step.isClosed, step.isHidden, step.overrides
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
	s.quiz.Overrides = s.course.Students[:1]
	s.sit(s.quiz, s.course.Students[0])
	s.uploadReport(s.quiz.Attempts, 0)
	if page := s.ownPage(s.course.Students[0]); page.Answers != len(s.quiz.Slots) {
		t.Errorf("with the retake uploaded, the page counts %d answers", page.Answers)
	}
	s.sync("")
	s.expectShownOnlyTo(s.course.Students[1:]...)

	s.quiz.Overrides = nil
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
