package service

import (
	"regexp"
	"strconv"
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect"
)

func TestAConnectionWithNoListFollowsTheCoursesThatTeachersOpen(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:3]...)
	s.sit(s.quiz, s.course.Students...)
	s.configure(regexp.MustCompile(`courses = .*`).ReplaceAllString(moodleTable(s.site, ""), ""))
	source, course := connect.Source(s.site.URL), strconv.Itoa(int(s.course.ID))
	s.must(s.FollowCourse(t.Context(), "art", source, course))
	s.sync("read 0 +0 ~0 -0")
	if students := s.data().Students; len(students) > 0 || s.connection().isDue() {
		t.Fatalf("another dataset's course brought %v", students)
	}
	const withheld = "999"
	s.must(s.FollowCourse(t.Context(), maths, source, course))
	s.must(s.FollowCourse(t.Context(), maths, source, withheld))
	if !s.connection().isDue() {
		t.Error("a new course waits for the pause to end")
	}
	if notes := s.sync("").Notes; len(notes) != 1 || notes[0].Code != "sync_course_withheld" || s.connection().isDue() {
		t.Errorf("the notes are %v", notes)
	}
	s.expectMoodlesMarks()
	for id, want := range map[string]bool{course: true, withheld: false} {
		if got, err := s.IsSynced(t.Context(), maths, source, id); got != want || err != nil {
			t.Errorf("course %s is synced: %t, %v", id, got, err)
		}
	}
}

func TestAnErasedStudentStaysOutOfADatasetThatIsDeletedAndSyncedAgain(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:3]...)
	s.sit(s.quiz, s.course.Students...)
	s.sync("")
	_, err := s.Erase(t.Context(), auth.Operator, maths, ann)
	s.must(err)
	for range 2 {
		_, err = s.DeleteDataset(t.Context(), auth.Operator, maths)
		s.must(err)
		s.sync("read 2 +12 ~0 -0")
		if students := s.data().Students; len(students) != 2 {
			t.Fatalf("the students are %v", students)
		}
	}
}
