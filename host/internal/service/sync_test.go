package service

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/moodle/moodletest"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

const ann = "ann.lee@example.org"

func TestASyncFollowsMoodleThroughATerm(t *testing.T) {
	services := map[string]func(functions []string) []string{
		"5.0": func(functions []string) []string { return functions },
		"4.5, with no optional function": func(functions []string) []string {
			return append(functions[:4:4], "mod_quiz_get_user_attempts", reviewCalls, optionsCalls)
		},
	}
	for name, functions := range services {
		t.Run(name, func(t *testing.T) {
			s := newConnectedSchool(t, pupilNames...)
			s.site.Functions = functions(s.site.Functions)
			students := s.course.Students
			attempts := s.sit(s.quiz, students...)
			s.site.Mark(attempts[0], 3, moodletest.Unmarked)
			attempts[1].IsInProgress = true
			steps := []struct {
				want string
				do   func()
			}{
				{"read 11 +65 ~0 -0", func() {}},
				{"read 0 +0 ~0 -0", func() {}},
				{"read 1 +1 ~0 -0", func() { s.site.Mark(attempts[0], 3, 0.8) }},
				{"read 1 +6 ~0 -0", func() { attempts[1].IsInProgress, attempts[1].Modified = false, s.site.Wait(1) }},
				{"read 1 +0 ~1 -0", func() { s.site.Mark(attempts[2], 3, 0.3) }},
				{"read 12 +0 ~0 -0", func() { s.site.Regrade(s.quiz) }},
				{"read 2 +12 ~0 -0", func() { s.sit(s.quiz, students[0], students[0]) }},
				{"read 0 +0 ~0 -6", func() { s.quiz.Delete(attempts[0]) }},
				{"read 1 +6 ~0 -6", func() {
					s.quiz.Delete(attempts[5]) // The next one has its number.
					s.sit(s.quiz, students[5])
				}},
				{"read 1 +6 ~0 -0", func() {
					students[3].IsUnconfirmed = true
					s.sit(s.quiz, students[0])
				}},
				{"read 14 +0 ~0 -0", func() {
					students[3].IsUnconfirmed, s.quiz.Slots[0].MaxMark = false, 3
					s.site.Regrade(s.quiz)
				}},
			}
			for _, step := range steps {
				step.do()
				s.site.Wait(time.Hour)
				s.sync(step.want)
				s.expectMoodlesMarks()
			}
		})
	}
}

func TestASyncWithNothingNewReadsNoAttemptAndWritesNothing(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	s.sit(s.quiz, s.course.Students...)
	s.site.Wait(time.Hour)
	s.sync("")
	revision := func() (info store.Info) {
		s.must(s.read(t.Context(), auth.Operator, maths, func(r store.Reader) error {
			info = r.Info()
			return nil
		}))
		return info
	}
	before := revision()
	s.site.TakeCalls()
	s.sync("read 0 +0 ~0 -0")
	calls := s.site.TakeCalls()
	// The one batch asks whether a few students still see their marks.
	if calls[reviewCalls] > 0 || calls[batchCalls] > 1 || revision() != before {
		t.Errorf("it called %v, and the dataset went from %v to %v", calls, before, revision())
	}
}

func TestEachDrawnQuestionIsAnExerciseWithMoodlesTags(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	pool := moodletest.Slot{MaxMark: 1, Questions: []string{"2x = 4", "3x = 9", "x < 5 & x > 3"}, Tags: []string{"x"}}
	s.quiz.Slots[4], s.quiz.Slots[5], s.quiz.Slots[0].Tags = pool, pool, []string{"halves", "a|b"}
	s.configure(moodleTable(s.site, fmt.Sprintf("tags_from = ['edit.php?cmid=%d&cat=8%%2C59']", s.quiz.ID)))
	expectTags := func(want string) {
		t.Helper()
		var got []string
		for _, exercise := range s.data().Exercises {
			got = append(got, strings.Join(exercise.Concepts, "+"))
		}
		if strings.Join(got, ",") != want {
			t.Errorf("the tags are %q, and not %s", got, want)
		}
	}
	for _, student := range s.course.Students[:4] {
		s.sit(s.quiz, student)
		s.sync("read 1 +6 ~0 -0")
	}
	s.expectMoodlesMarks()
	expectTags("a-b+halves,,,,x,x,x")

	retagged := Changes{Exercises: []ExerciseChange{{ID: "Fractions:Q1", Concepts: []string{"mine"}}}}
	_, err := s.Change(t.Context(), auth.Operator, maths, retagged)
	s.must(err)
	s.sync("")
	expectTags("mine,,,,x,x,x")

	// A question that is reworded and regraded is the same exercise.
	s.quiz.Slots[0].Tags, s.quiz.Slots[0].Questions[0] = []string{"thirds"}, "What is a third?"
	s.site.Regrade(s.quiz)
	s.sit(s.quiz, s.course.Students[4])
	s.sync("read 5 +6 ~0 -0")
	s.expectMoodlesMarks()
	expectTags("thirds,,,,x,x,x")
}

func TestAnEditStaysUntilMoodlesMarkChanges(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	attempt := s.site.Sit(s.quiz, s.course.Students[0], 0, 0, 0, 0, 0, 0)
	s.sync("")
	s.correct(ann, "Fractions:Q1", 1)
	s.must(s.RemoveResponse(t.Context(), auth.Operator, maths, ann, s.response(ann, "Fractions:Q2").ID))
	s.site.Mark(attempt, 2, 1)
	undone := s.sync("read 1 +0 ~1 -0").Changes[0]
	_, err := s.Undo(t.Context(), auth.Operator, maths, undone, false)
	s.must(err)
	s.site.Regrade(s.quiz)
	s.sync("read 1 +0 ~0 -0")

	s.site.Mark(attempt, 0, 0.5)
	s.site.Mark(attempt, 1, 1)
	s.sync("read 1 +1 ~1 -0")
	if differences := s.differences(); len(differences) != 2 {
		t.Errorf("not just the undone mark differs: %q", differences)
	}
	_, err = s.Sync(t.Context(), auth.Operator, maths, SyncRequest{Overwrite: true}, nil)
	s.must(err)
	s.expectMoodlesMarks()
}

func TestAQuizThatWasUndoneOrDeletedComesBackOnlyWithNews(t *testing.T) {
	for _, isUndone := range []bool{true, false} {
		s := newConnectedSchool(t, pupilNames...)
		s.sit(s.quiz, s.course.Students[:3]...)
		var err error
		if changes := s.sync("").Changes; isUndone {
			_, err = s.Undo(t.Context(), auth.Operator, maths, changes[1], false)
		} else {
			_, err = s.DeleteQuiz(t.Context(), auth.Operator, maths, "Fractions", "")
		}
		s.must(err)
		s.site.Regrade(s.quiz)
		s.sync("read 3 +0 ~0 -0")
		if data := s.data(); len(data.Quizzes)+len(data.Exercises) > 0 {
			t.Fatalf("%v is back, with %v", data.Quizzes, data.Exercises)
		}
		s.sit(s.quiz, s.course.Students[0])
		s.sync("read 1 +6 ~0 -0")
		_, err = s.Sync(t.Context(), auth.Operator, maths, SyncRequest{Overwrite: true}, nil)
		s.must(err)
		s.expectMoodlesMarks()
	}
}

func TestNamesAndGroupsFollowMoodle(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:3]...)
	science := s.site.AddCourse("SCI & lab")
	science.Students = slices.Clone(s.course.Students[:2])
	twin := s.site.AddQuiz(science, "Fractions", 1, 1)
	s.configure(moodleTable(s.site, ""))
	first, leaver := s.course.Students[0], s.course.Students[1]
	first.Groups, leaver.Groups = []string{"7A"}, []string{"7A"}
	s.sit(s.quiz, s.course.Students...)
	s.sit(twin, first)
	s.sync("read 4 +20 ~0 -0")
	_, err := s.EditQuiz(t.Context(), auth.Operator, maths, "Fractions", QuizEdit{Name: new("Mine")})
	s.must(err)

	first.Groups, first.Last, first.Email = []string{"7B"}, "Marsh", "ann.marsh@example.org"
	s.course.Students, s.course.ShortName = slices.Delete(s.course.Students, 1, 2), "Renamed"
	twin.Name = "Cells & walls"
	s.sync("read 0 +0 ~0 -0")
	s.expectMoodlesMarks()
	quizzes := s.data().Quizzes
	got := fmt.Sprintf("%q %q %q %q", s.student(ann).Groups, s.student(leaver.Email).Groups,
		quizzes[0].Name, quizzes[1].Name)
	want := `["MATH7" "MATH7 / 7B" "SCI & lab" "SCI & lab / 7B"] ["SCI & lab" "SCI & lab / 7A"] "Mine" "Cells & walls"`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALongClassListIsReadWholeFromShortPages(t *testing.T) {
	s := newConnectedSchool(t)
	for i := range 450 {
		s.site.AddStudent(s.course, fmt.Sprint("Pupil Number", i))
	}
	s.sit(s.quiz, s.course.Students[449], s.course.Students[11], s.course.Students[1])
	if course := s.sync("read 3 +18 ~0 -0").Courses[0]; course.Students != 450 {
		t.Errorf("got %+v", course)
	}
}

func TestANoteOutlastsTheNextSync(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:2]...)
	_, err := s.upload("spelling.csv", "Name,Q1,Q2\nAnn Lee,1,0\n")
	s.must(err)
	s.sync("")
	s.sync("")
	if notes := s.connection().Notes; len(notes) != 1 || notes[0].Text.Code != "sync_added_namesakes" {
		t.Errorf("got %v", notes)
	}
}

func TestEqualIDsFromTwoSitesAreNeverOne(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:2]...)
	other := moodletest.Start(t)
	course := other.AddCourse("MATH7", "Ann Lee", "Zed Young")
	course.Students[0].Email = "ann@elsewhere.example"
	quiz := other.AddQuiz(course, "Fractions", 1, 1, 2, 5, 1, 2)
	for i, attempt := range s.sit(s.quiz, s.course.Students...) {
		other.Sit(quiz, course.Students[i], attempt.Shares...)
	}
	s.configure(moodleTable(s.site, "") + moodleTable(other, ""))
	s.sync("")
	s.expectMoodlesMarks(other)
	data := s.data()
	groups := data.Groups()
	if len(data.Students) != 4 || len(data.Quizzes) != 2 || !slices.Equal(groups, []string{"MATH7", "MATH7 (2)"}) {
		t.Errorf("got %v in %v, and %v", data.Students, groups, data.Quizzes)
	}
}

func TestATeacherIsNotInTheClass(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:3]...)
	aide, withBothRoles := s.course.Students[1], s.course.Students[2]
	s.course.Students = slices.Delete(s.course.Students, 1, 2)
	s.course.Teachers = []*moodletest.User{aide, withBothRoles}
	// An LTI roster calls a teacher who may not edit a learner.
	roster := connect.Enrolment{
		Source:  connect.Source(s.site.URL),
		Course:  connect.Course{ID: fmt.Sprint(s.course.ID)},
		Members: []connect.Member{{ID: fmt.Sprint(aide.ID)}},
	}
	_, err := s.Enrol(t.Context(), auth.Operator, maths, roster)
	s.must(err)
	s.sync("")
	var class []string
	for _, student := range s.data().Students {
		if len(student.Groups) > 0 {
			class = append(class, student.ID)
		}
	}
	if !slices.Equal(class, []string{ann}) {
		t.Errorf("the class is %q", class)
	}
}

func TestALaunchASyncAndAReportMeetOnePersonInAnyOrder(t *testing.T) {
	for _, order := range []string{"lsr", "lrs", "slr", "srl", "rls", "rsl"} {
		s := newConnectedSchool(t, pupilNames...)
		attempts := s.sit(s.quiz, s.course.Students...)
		// The platform tells a launch neither the name nor the address.
		launch := connect.Enrolment{
			Source:  connect.Source(s.site.URL + "/"),
			Course:  connect.Course{ID: fmt.Sprint(s.course.ID)},
			Members: []connect.Member{{ID: fmt.Sprint(s.course.Students[0].ID)}},
		}
		for _, step := range order {
			switch step {
			case 'l':
				_, err := s.Enrol(t.Context(), auth.Operator, maths, launch)
				s.must(err)
			case 's':
				s.sync("")
			case 'r':
				s.uploadReport(attempts, 0)
			}
		}
		s.expectMoodlesMarks()
		enrolled, err := s.Enrol(t.Context(), auth.Operator, maths, launch)
		s.must(err)
		launched := s.student(enrolled.Students[launch.Members[0].ID])
		data := s.data()
		if len(data.Students) != len(pupilNames) || launched.Name != "Ann Lee" || enrolled.Change != 0 {
			t.Errorf("%s: %v has launched, among %d", order, launched, len(data.Students))
		}
	}
}

func TestNoSyncBringsBackAnErasedStudent(t *testing.T) {
	for _, source := range []string{"sync", "report", "gradebook"} {
		s := newConnectedSchool(t, pupilNames[:3]...)
		attempts, id := s.sit(s.quiz, s.course.Students...), ann
		switch source {
		case "sync":
			s.sync("")
		case "report":
			s.uploadReport(attempts, 0)
		default:
			id = "Ann Lee"
			_, err := s.upload("spelling.csv", "Name,Q1,Q2\nAnn Lee,1,0\n")
			s.must(err)
		}
		_, err := s.Erase(t.Context(), auth.Operator, maths, id)
		s.must(err)
		s.sit(s.quiz, s.course.Students[0])
		namesake := s.site.AddStudent(s.course, "Ann Lee")
		namesake.Email = "another.ann@example.org"
		result, err := s.Sync(t.Context(), auth.Operator, maths, SyncRequest{Overwrite: true}, nil)
		s.must(err)
		data := s.data()
		_, isBack := data.StudentIndex(ann)
		_, hasNamesake := data.StudentIndex(namesake.Email)
		if isBack || result.Sites[0].Read != 2 || data.Responses.Len() != 12 || hasNamesake != (source != "gradebook") {
			t.Errorf("%s: %d attempts were read, and there are %v", source, result.Sites[0].Read, data.Students)
		}
	}
}

func TestAStudentWhoIsErasedDuringASyncStaysErased(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:2]...)
	s.sit(s.quiz, s.course.Students...)
	s.site.Intercept = func(_ http.ResponseWriter, function string, count int) bool {
		if function == reviewCalls && count == 1 {
			if _, err := s.Erase(t.Context(), auth.Operator, maths, ann); err != nil {
				t.Error(err)
			}
		}
		return false
	}
	s.sync("read 2 +6 ~0 -0")
	s.must(s.read(t.Context(), auth.Operator, maths, func(r store.Reader) error {
		records, err := r.RecordsOf(ann)
		if len(records) > 0 || r.Info().Students != 1 {
			t.Errorf("%d records are left of her, and %d students", len(records), r.Info().Students)
		}
		return err
	}))
}

func TestAMoodleThatFailsLosesNothing(t *testing.T) {
	var strayCalls atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayCalls.Add(1) }))
	defer elsewhere.Close()
	answering := func(body string) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) { fmt.Fprint(w, body) }
	}
	faults := map[string]func(http.ResponseWriter){
		"down":      func(w http.ResponseWriter) { w.WriteHeader(http.StatusBadGateway) },
		"cut short": answering(`{"attempts":[{"id":1`),
		"a page":    answering("<html>Sign in to the network</html>"),
		"hollow":    answering(`{}`),
		"an echo":   answering(`{"errorcode":"invalidparameter","message":"wstoken=` + moodletest.Token + `"}`),
		"hangs up":  func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"redirect": func(w http.ResponseWriter) {
			w.Header().Set("Location", elsewhere.URL)
			w.WriteHeader(http.StatusTemporaryRedirect)
		},
	}
	s := newConnectedSchool(t, pupilNames[:4]...)
	s.site.Functions = s.site.Functions[:7]
	s.sit(s.quiz, s.course.Students...)
	s.sync("")
	for name, fault := range faults {
		for _, failing := range s.site.Functions {
			before := s.data()
			intercept := func(w http.ResponseWriter, function string, _ int) bool {
				if function == failing {
					fault(w)
				}
				return function == failing
			}
			s.site.Change(func() {
				s.sit(s.quiz, s.course.Students[s.random.IntN(4)])
				s.site.Intercept = intercept
			})
			_, err := s.trySync()
			after, connection := s.data(), s.connection()
			if err == nil || !connection.LastFailure.Ended.After(connection.LastGood.Ended) {
				t.Fatalf("%s at %s passed for a good sync", name, failing)
			}
			if after.Responses.Len() < before.Responses.Len() || len(s.student(ann).Groups) == 0 {
				t.Fatalf("%s at %s lost something", name, failing)
			}
			if told := fmt.Sprint(err, connection.LastFailure.Errors); strings.Contains(told, moodletest.Token) {
				t.Fatalf("%s at %s tells the token: %s", name, failing, told)
			}
		}
	}
	s.site.Change(func() { s.site.Intercept = nil })
	s.sync("")
	s.expectMoodlesMarks()
	var backup bytes.Buffer
	s.must(s.Backup(t.Context(), auth.Operator, &backup))
	for _, secret := range []string{moodletest.Token, "open-sesame", "the answer of"} {
		if bytes.Contains(backup.Bytes(), []byte(secret)) {
			t.Errorf("a backup has %q", secret)
		}
	}
	if strayCalls.Load() > 0 {
		t.Error("a redirect was followed")
	}
}

func TestASyncGoesOnFromWhereMoodleBecameTooSlow(t *testing.T) {
	s := newConnectedSchool(t, pupilNames...)
	s.sit(s.quiz, s.course.Students...)
	release := make(chan struct{})
	defer close(release)
	var isSlow atomic.Bool
	s.site.Intercept = func(_ http.ResponseWriter, function string, count int) bool {
		if function != reviewCalls || count <= 5 || !isSlow.Load() {
			return false
		}
		<-release
		return true
	}
	isSlow.Store(true)
	s.patience.Timeout = 200 * time.Millisecond
	result, err := s.trySync()
	if err == nil || message.Of(err).Code != "moodle_unreachable" {
		t.Fatalf("got %v", err)
	}
	isSlow.Store(false)
	s.patience.Timeout = time.Minute
	left := len(pupilNames) - result.Sites[0].Read
	s.sync(fmt.Sprintf("read %d +%d ~0 -0", left, 6*left))
	s.expectMoodlesMarks()
}

func TestAListThatLacksAnAttemptDeletesNothing(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:2]...)
	s.site.Functions = s.site.Functions[:7]
	s.sit(s.quiz, s.course.Students...)
	s.sync("")
	s.site.Intercept = func(w http.ResponseWriter, function string, _ int) bool {
		isList := function == "mod_quiz_get_user_quiz_attempts"
		if isList {
			fmt.Fprint(w, `{"attempts":[],"warnings":[]}`)
		}
		return isList
	}
	s.sync("")
	s.expectMoodlesMarks()
}

func TestOneCourseOrAttemptAtFaultHoldsUpNoOther(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:3]...)
	s.configure(strings.Replace(moodleTable(s.site, ""), "courses = [", "courses = [1,", 1))
	s.sit(s.quiz, s.course.Students...)
	s.site.Intercept = func(w http.ResponseWriter, function string, count int) bool {
		isRefused := function == reviewCalls && count == 1
		if isRefused {
			fmt.Fprint(w, `{"errorcode":"codingerror","message":"Coding error detected"}`)
		}
		return isRefused
	}
	s.sit(s.site.AddQuiz(s.course, "Decimals", 1), s.course.Students...)
	result, err := s.trySync()
	if len(message.Split(err)) != 2 || result.Sites[0].Added != 2*6+3 {
		t.Errorf("got %+v, and %v", result, err)
	}
}

func TestTheScheduleSyncsWhatIsDueAndNoDeletedDataset(t *testing.T) {
	s := newConnectedSchool(t, pupilNames[:2]...)
	s.sit(s.quiz, s.course.Students...)
	syncsSoFar := func() int {
		t.Helper()
		s.must(s.queueDueSyncs(t.Context()))
		for s.connection().Job != 0 {
			time.Sleep(time.Millisecond)
		}
		all, err := s.Jobs(t.Context(), auth.Operator)
		s.must(err)
		return len(slices.DeleteFunc(all, func(j jobs.Job) bool { return j.Kind != syncing || j.Error != nil }))
	}
	age := func() {
		connections, _ := s.connections()
		state, err := s.syncState(t.Context(), connections[0])
		s.must(err)
		state.LastGood.Ended = state.LastGood.Ended.Add(-16 * time.Minute)
		s.must(s.putSyncState(t.Context(), connections[0], state))
	}
	counts := []int{syncsSoFar(), syncsSoFar()}
	s.expectMoodlesMarks()
	age()
	counts = append(counts, syncsSoFar())
	age()
	_, err := s.DeleteDataset(t.Context(), auth.Operator, maths)
	s.must(err)
	counts = append(counts, syncsSoFar())
	if !slices.Equal(counts, []int{1, 1, 2, 2}) || !s.connection().IsPaused {
		t.Errorf("the syncs came as %v", counts)
	}
	_, err = s.QueueSync(t.Context(), auth.Operator, maths, SyncRequest{})
	s.must(err)
	syncsSoFar()
	s.expectMoodlesMarks()
}

// BenchmarkSync has a course of 2,000 students, who have each sat a quiz of 20 questions.
func BenchmarkSync(b *testing.B) {
	var names []string
	for i := range 2000 {
		names = append(names, fmt.Sprintf("Pupil Number%d", i))
	}
	s := newConnectedSchool(b, names...)
	s.sit(s.site.AddQuiz(s.course, "Exam", slices.Repeat([]float64{1}, 20)...), s.course.Students...)
	s.site.Wait(time.Hour)
	s.sync("read 2000 +40000 ~0 -0")
	for name, request := range map[string]SyncRequest{"nothing new": {}, "everything": {Overwrite: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := s.Sync(b.Context(), auth.Operator, maths, request, nil)
				s.must(err)
			}
		})
	}
}
