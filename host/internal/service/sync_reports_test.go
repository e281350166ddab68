package service

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/connect/moodle/moodletest"
	"cogdiag/host/internal/ingest"
)

func TestAReportAndASyncDoubleNothingInEitherOrder(t *testing.T) {
	questions := []string{"one", "two", "three", "four", "five", "six", "seven"}
	for _, test := range []struct {
		students, drawn int
		ahead           time.Duration
	}{
		{1, 0, 0}, {2, 0, -5 * time.Hour}, {12, 0, 330 * time.Minute}, {12, 0, 4 * time.Minute},
		{3, 2, time.Hour}, {12, 1, 0}, {12, 2, 0}, {12, 6, time.Hour},
	} {
		for _, isReportFirst := range []bool{true, false} {
			t.Run(fmt.Sprint(test, isReportFirst), func(t *testing.T) {
				s := newConnectedSchool(t, pupilNames[:test.students]...)
				for i := range test.drawn {
					s.quiz.Slots[5-i] = moodletest.Slot{MaxMark: 1, Questions: questions[:test.drawn+1]}
				}
				s.sit(s.quiz, s.course.Students...)[0].Shares[1] = moodletest.Unmarked
				s.sit(s.quiz, s.course.Students[0])
				if isReportFirst {
					s.uploadReport(s.quiz.Attempts, test.ahead)
				}
				s.sync("")
				s.expectMoodlesMarks()
				if reading := s.uploadReport(s.quiz.Attempts, test.ahead); reading.Sheets[0].Decision != change.Repeat {
					t.Errorf("the report was %s", reading.Sheets[0].Text)
				}
				s.expectMoodlesMarks()
				if data := s.data(); len(data.Quizzes) != 1 || data.Quizzes[0].Name != "Fractions" {
					t.Errorf("the quizzes are %v", data.Quizzes)
				}
			})
		}
	}
}

func TestReportsOfPartsOfAQuizDoubleNothing(t *testing.T) {
	retakesTakenFor := func(answer string) func(*connectedSchool, []*moodletest.User) {
		return func(s *connectedSchool, students []*moodletest.User) {
			s.sit(s.quiz, students...)
			s.sync("")
			report := s.quiz.Report(s.sit(s.quiz, students...), time.Hour)
			_, err := s.upload("grades.csv", report, "quiz:grades.csv="+answer)
			s.must(err)
		}
	}
	for name, story := range map[string]func(s *connectedSchool, students []*moodletest.User){
		"only the best attempts, first": func(s *connectedSchool, students []*moodletest.User) {
			first := s.sit(s.quiz, students...)
			s.uploadReport(append(first[3:], s.sit(s.quiz, students[:3]...)...), time.Hour)
		},
		"only the best attempts, ahead of the sync": func(s *connectedSchool, students []*moodletest.User) {
			first := s.sit(s.quiz, students...)
			s.sync("")
			s.uploadReport(append(first[3:], s.sit(s.quiz, students[:3]...)...), time.Hour)
		},
		"a regrade, ahead of the sync": func(s *connectedSchool, students []*moodletest.User) {
			attempts := s.sit(s.quiz, students...)
			s.sync("")
			s.site.Mark(attempts[0], 3, 0.7)
			if reading := s.uploadReport(attempts, 0); reading.Changed != 1 {
				s.t.Errorf("the report changed %d marks", reading.Changed)
			}
		},
		"another class, ahead of the sync": func(s *connectedSchool, students []*moodletest.User) {
			s.sit(s.quiz, students[:6]...)
			s.sync("")
			s.uploadReport(s.sit(s.quiz, students[6:]...), time.Hour)
		},
		"retakes, taken for a retake":   retakesTakenFor("sitting:Fractions"),
		"retakes, taken for a new quiz": retakesTakenFor("new"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newConnectedSchool(t, pupilNames...)
			story(s, s.course.Students)
			s.sync("")
			s.expectMoodlesMarks()
		})
	}
}

func TestASyncTakesOverOnlyTheReportOfItsOwnQuiz(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	earlier := s.quiz
	s.sit(earlier, s.course.Students...)
	s.site.Wait(7 * 24 * time.Hour)
	s.quiz = s.site.AddQuiz(s.course, "Decimals", 1, 1, 2, 5, 1, 2)
	s.uploadReport(s.sit(s.quiz, s.course.Students...), 0)
	s.sync("")
	s.expectMoodlesMarks()
	if quizzes := s.data().Quizzes; len(quizzes) != 2 {
		t.Errorf("the quizzes are %v", quizzes)
	}
}

func TestATeachersWorkOnAReportOutlastsTheFirstSync(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	attempts := s.sit(s.quiz, s.course.Students...)
	attempts[0].Shares[2], attempts[0].Shares[3] = 0, 0
	quiz := s.uploadReport(attempts, 0).Sheets[0].Quiz
	s.correct(ann, quiz+":Q3", 1)
	s.correct(ann, quiz+":Q4", 1)
	tags := Changes{Exercises: []ExerciseChange{{ID: quiz + ":Q1", Concepts: []string{"halves"}}}}
	_, err := s.Change(t.Context(), auth.Operator, maths, tags)
	s.must(err)
	s.site.Mark(attempts[0], 3, 0.4)
	s.sync("")
	scores := []float32{s.response(ann, quiz+":Q3").Score, s.response(ann, quiz+":Q4").Score}
	if first := s.data().Exercises[0]; !slices.Equal(scores, []float32{1, 0.4}) || len(first.Concepts) != 1 {
		t.Errorf("her scores are %v, and the first exercise is %v", scores, first)
	}
}

func TestAnOldReportAsksBeforeItUndoesARegrade(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	attempts := s.sit(s.quiz, s.course.Students...)
	attempts[0].Shares[2] = 0.5
	old := s.quiz.Report(attempts, 0)
	s.sync("")
	s.site.Mark(attempts[0], 2, 1)
	s.sync("")
	_, err := s.upload("grades.csv", old)
	if questions := QuestionsOf(err); len(questions) != 1 || questions[0].Code != "marks_were_superseded" {
		t.Errorf("got %v", err)
	}
}

func TestASyncTakesOverADatasetThatWasReplacedByItsExport(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	pool := moodletest.Slot{MaxMark: 1, Questions: []string{"one", "two", "three", "four"}}
	s.quiz.Slots[4], s.quiz.Slots[5] = pool, pool
	s.sit(s.quiz, s.course.Students...)
	s.site.Wait(time.Hour)
	s.sync("")
	folder := t.TempDir()
	s.must(ingest.WriteFolder(folder, s.data()))
	export := Upload{Dataset: maths, Files: os.DirFS(folder), Replace: true, Options: ingest.Options{Untagged: true}}
	_, err := s.Import(t.Context(), auth.Operator, export)
	s.must(err)
	s.sync("read 12 +0 ~0 -0")
	s.expectMoodlesMarks()
	if groups := s.data().Groups(); !slices.Equal(groups, []string{"MATH7"}) {
		t.Errorf("the groups are %v", groups)
	}
}

var (
	addressColumn = regexp.MustCompile(`"Email address",|[^,\n]+@[^,]+,`)
	timeColumns   = regexp.MustCompile(`Started,Completed,|"\d+ \w+ \d{4} [^"]+",`)
)

func TestAReportWithOnlyNamesIsNotDoubledByTheFirstSync(t *testing.T) {
	for _, test := range []struct {
		students  int
		ahead     time.Duration
		isUndated bool
	}{{1, 0, false}, {12, 0, false}, {12, -5 * time.Hour, false}, {12, 0, true}} {
		t.Run(fmt.Sprint(test), func(t *testing.T) {
			s := newConnectedSchool(t, pupilNames[:test.students]...)
			s.sit(s.quiz, s.course.Students...)
			s.site.Wait(7 * 24 * time.Hour)
			s.quiz = s.site.AddQuiz(s.course, "Decimals", 1, 1, 2, 5, 1, 2)
			attempts := s.sit(s.quiz, s.course.Students...)
			report := addressColumn.ReplaceAllString(s.quiz.Report(attempts, test.ahead), "")
			if test.isUndated {
				report = timeColumns.ReplaceAllString(report, "")
			} else {
				s.site.Mark(attempts[0], 3, 0.7)
			}
			_, err := s.upload("MATH7-Decimals-grades.csv", report)
			s.must(err)
			notes := s.sync("").Notes
			s.expectMoodlesMarks()
			if data := s.data(); len(data.Students) != test.students || len(data.Quizzes) != 2 || len(notes) > 0 {
				t.Errorf("%d students, %d quizzes, notes: %v", len(data.Students), len(data.Quizzes), notes)
			}
		})
	}
}

func TestANameAloneGivesAMemberNobodysMarks(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	attempts := s.sit(s.quiz, s.course.Students[:11]...)
	_, err := s.upload("MATH7-Fractions-grades.csv", addressColumn.ReplaceAllString(s.quiz.Report(attempts, 0), ""))
	s.must(err)
	// The first has left, and the last takes her name and sits the quiz.
	leaver, impostor := s.course.Students[0], s.course.Students[11]
	s.course.Students = s.course.Students[1:]
	impostor.First, impostor.Last = leaver.First, leaver.Last
	s.site.Wait(7 * time.Minute)
	s.sit(s.quiz, impostor)
	notes := s.sync("").Notes
	students := s.data().Students
	if len(students) != 12 || len(notes) != 1 || notes[0].Code != "sync_added_namesakes" {
		t.Errorf("there are %d students; notes: %v", len(students), notes)
	}
}

func TestNoNoteAdvisesDeletingAnUploadThatASyncHasTakenOver(t *testing.T) {
	for _, isSynced := range []bool{false, true} {
		s := newConnectedSchool(t, pupilNames...)
		twin := s.site.AddQuiz(s.course, "Week two", 1, 1, 2, 5, 1, 2)
		var reported []*moodletest.Attempt
		for i, attempt := range s.sit(s.quiz, s.course.Students[:3]...) {
			s.site.Wait(time.Duration(i+1) * 53 * time.Minute)
			shares := slices.Clone(attempt.Shares)
			shares[0] = 0.25
			reported = append(reported, s.site.Sit(twin, attempt.User, shares...))
		}
		_, err := s.upload("MATH7-Week two-grades.csv", twin.Report(reported, 0))
		s.must(err)
		if !isSynced {
			s.course.Quizzes = s.course.Quizzes[:1]
		}
		s.sync("")
		if notes := s.connection().Notes; len(notes) > 0 == isSynced {
			t.Errorf("with the upload's quiz synced = %t, the notes are %v", isSynced, notes)
		}
		s.course.Quizzes = []*moodletest.Quiz{s.quiz, twin}
		s.sync("")
		if notes := s.connection().Notes; len(notes) > 0 {
			t.Errorf("the notes are still %v", notes)
		}
		s.expectMoodlesMarks()
	}
}
