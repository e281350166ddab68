// Package moodletest is a Moodle site for tests. Its answers have the shape of those that Moodle 5.0 gave.
package moodletest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is the only one that a site accepts.
const Token = "5f0c2b7e91d84a63b2c4e7a1d9086f3c"

// Site is a running Moodle. Change it only while nothing reads it, or within [Site.Change].
type Site struct {
	URL     string
	Courses []*Course
	// Functions has those that the token may call.
	Functions []string
	// Intercept, if it is set, sees each call first, with how many of its function there have been. It reports whether
	// it has answered.
	Intercept func(w http.ResponseWriter, function string, count int) bool

	// serving is held for reading by each call.
	serving sync.RWMutex
	mu      sync.Mutex
	calls   map[string]int
	now     time.Time
	lastID  int64
}

// Course has members and quizzes. A user may be both a student and a teacher.
type Course struct {
	ID        int64
	ShortName string
	Students  []*User
	Teachers  []*User
	Quizzes   []*Quiz
}

// User is a student or a teacher.
type User struct {
	ID                           int64
	First, Last, Email, IDNumber string
	Groups                       []string
	// Both stay in their courses, but Moodle tells nothing of the attempts of an account that is not confirmed.
	IsSuspended, IsUnconfirmed bool
}

// Quiz is marked out of 10, whatever its slots add up to.
type Quiz struct {
	ID       int64
	Name     string
	Slots    []Slot
	Attempts []*Attempt
	// IsClosed leaves its review options out of its description. An override makes it the other way round for a user.
	IsClosed, IsHidden bool
	Overrides          []*User
	// WhileOpen and AfterClose are its review options.
	WhileOpen, AfterClose Review
}

// Review is what a student may see of an attempt.
type Review int

// The reviews. A new quiz shows everything.
const (
	Everything Review = iota
	MarksWithoutFeedback
	TotalOnly
	Nothing
)

// Slot asks one of its questions.
type Slot struct {
	MaxMark   float64
	Questions []string
	Tags      []string
}

// What an [Attempt] has in place of a share of the marks.
const (
	Unanswered = -1
	Unmarked   = -2
)

// Attempt is a student's go at a quiz.
type Attempt struct {
	ID                 int64
	User               *User
	Number             int
	IsInProgress       bool
	Finished, Modified time.Time
	// Shares has what each slot earned, and Drawn the place of the question that it asked.
	Shares []float64
	Drawn  []int
}

// Start returns a site with no courses.
func Start(tb testing.TB) *Site {
	s := &Site{calls: map[string]int{}, now: time.Date(2026, 9, 14, 9, 0, 17, 0, time.UTC), lastID: 1}
	s.Functions = strings.Fields(`core_webservice_get_site_info core_course_get_courses_by_field
		core_enrol_get_enrolled_users mod_quiz_get_quizzes_by_courses mod_quiz_get_user_quiz_attempts
		mod_quiz_get_attempt_review mod_quiz_get_combined_review_options
		core_course_check_updates tool_mobile_call_external_functions core_get_fragment
		core_user_get_users_by_field`)
	server := httptest.NewServer(s)
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// TakeCalls returns how often each function has been called since it was last asked.
func (s *Site) TakeCalls() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls := s.calls
	s.calls = map[string]int{}
	return calls
}

// Change runs change while no call is being answered. A sync that has failed may leave some behind.
func (s *Site) Change(change func()) {
	s.serving.Lock()
	defer s.serving.Unlock()
	change()
}

// Wait moves the site's clock on, and returns the time.
func (s *Site) Wait(duration time.Duration) time.Time {
	s.now = s.now.Add(duration)
	return s.now
}

func (s *Site) newID() int64 {
	s.lastID++
	return s.lastID
}

// AddCourse adds a course with a student for each name, such as "Ann Lee". The site's first course has the id 2.
func (s *Site) AddCourse(shortName string, names ...string) *Course {
	course := &Course{ID: s.newID(), ShortName: shortName}
	for _, name := range names {
		s.AddStudent(course, name)
	}
	s.Courses = append(s.Courses, course)
	return course
}

// AddStudent enrols a new user, whose address is like ann.lee@example.org.
func (s *Site) AddStudent(course *Course, name string) *User {
	first, last, _ := strings.Cut(name, " ")
	email := strings.ToLower(first+"."+last) + "@example.org"
	user := &User{ID: s.newID(), First: first, Last: last, Email: email}
	course.Students = append(course.Students, user)
	return user
}

// AddQuiz adds a quiz with a slot of one question for each of some full marks.
func (s *Site) AddQuiz(course *Course, name string, maxMarks ...float64) *Quiz {
	quiz := &Quiz{ID: s.newID(), Name: name}
	for i, maxMark := range maxMarks {
		text := fmt.Sprintf("What is part %d of %s?", i+1, name)
		quiz.Slots = append(quiz.Slots, Slot{MaxMark: maxMark, Questions: []string{text}})
	}
	course.Quizzes = append(course.Quizzes, quiz)
	return quiz
}

// Sit adds a finished attempt. A slot with several questions gives each attempt the next.
func (s *Site) Sit(quiz *Quiz, user *User, shares ...float64) *Attempt {
	now := s.Wait(7 * time.Minute)
	attempt := &Attempt{ID: s.newID(), User: user, Number: 1, Finished: now, Modified: now, Shares: shares}
	for _, earlier := range quiz.Attempts {
		if earlier.User == user {
			attempt.Number = earlier.Number + 1
		}
	}
	for i, slot := range quiz.Slots {
		attempt.Drawn = append(attempt.Drawn, (len(quiz.Attempts)+i)%len(slot.Questions))
	}
	quiz.Attempts = append(quiz.Attempts, attempt)
	return attempt
}

// Mark gives a slot, counted from 0, another share.
func (s *Site) Mark(attempt *Attempt, slot int, share float64) {
	attempt.Shares[slot], attempt.Modified = share, s.Wait(time.Minute)
}

// Regrade touches every attempt, as Moodle does whether or not its marks change.
func (s *Site) Regrade(quiz *Quiz) {
	for _, attempt := range quiz.Attempts {
		attempt.Modified = s.Wait(time.Second)
	}
}

// Delete removes an attempt.
func (q *Quiz) Delete(attempt *Attempt) {
	q.Attempts = slices.DeleteFunc(q.Attempts, func(a *Attempt) bool { return a == attempt })
}

const grade = 10

func (q *Quiz) maxMarks() (sum float64) {
	for _, slot := range q.Slots {
		sum += slot.MaxMark
	}
	return sum
}

// Report returns the Grades report of some attempts, as a teacher whose clock is so far ahead would download it.
func (q *Quiz) Report(attempts []*Attempt, ahead time.Duration) string {
	scale := grade / q.maxMarks()
	var report strings.Builder
	report.WriteString(`"Last name","First name","Email address",Status,Started,Completed,Duration,Grade/10.00`)
	for i, slot := range q.Slots {
		fmt.Fprintf(&report, `,"Q. %d /%.2f"`, i+1, scale*slot.MaxMark)
	}
	for _, a := range attempts {
		total, cells := 0.0, ""
		for i, share := range a.Shares {
			mark := scale * q.Slots[i].MaxMark * max(share, 0)
			total += mark
			switch share {
			case Unanswered:
				cells += ",-"
			case Unmarked:
				cells += `,"Requires grading"`
			default:
				cells += fmt.Sprintf(",%.2f", mark)
			}
		}
		shownTotal := fmt.Sprintf("%.2f", total)
		if slices.Contains(a.Shares, Unmarked) {
			shownTotal = `"Not yet graded"`
		}
		const layout = "2 January 2006  3:04 PM"
		finished := a.Finished.Add(ahead)
		fmt.Fprintf(&report, "\n%s,%s,%s,Finished,%q,%q,\"5 mins\",%s%s", a.User.Last, a.User.First, a.User.Email,
			finished.Add(-5*time.Minute).Format(layout), finished.Format(layout), shownTotal, cells)
	}
	return report.String() + "\n"
}
