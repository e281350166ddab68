package service

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/connect/moodle/moodletest"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/bolt"
)

const (
	maths        = "maths"
	reviewCalls  = "mod_quiz_get_attempt_review"
	batchCalls   = "tool_mobile_call_external_functions"
	optionsCalls = "mod_quiz_get_combined_review_options"
)

var pupilNames = []string{
	"Ann Lee", "Bo Roe", "Cleo Park", "Dev Shah", "Eli Cohen", "Fay Wong",
	"Gus Berg", "Hana Sato", "Ivo Petrov", "Jun Mori", "Kai Mensah", "Mia Rossi",
}

// connectedSchool is a service whose dataset is filled from one course, which has one quiz.
type connectedSchool struct {
	*Service
	t          testing.TB
	configPath string
	site       *moodletest.Site
	course     *moodletest.Course
	quiz       *moodletest.Quiz
	random     *rand.Rand
}

func (s *connectedSchool) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func newConnectedSchool(t testing.TB, names ...string) *connectedSchool {
	dir := t.TempDir()
	s := &connectedSchool{t: t, configPath: filepath.Join(dir, "config.toml"), random: rand.New(rand.NewPCG(1, 2))}
	s.site = moodletest.Start(t)
	s.course = s.site.AddCourse("MATH7", names...)
	s.quiz = s.site.AddQuiz(s.course, "Fractions", 1, 1, 2, 5, 1, 2)
	s.must(os.WriteFile(filepath.Join(dir, "token"), []byte(moodletest.Token+"\n"), 0o600))
	s.configure(moodleTable(s.site, ""))
	settings, err := config.Load(s.configPath)
	s.must(err)
	kept, err := bolt.Open(filepath.Join(dir, "store"))
	s.must(err)
	keys, err := auth.Open(t.Context(), kept, "")
	s.must(err)
	patience := moodle.Patience{Timeout: time.Minute, Pause: time.Millisecond}
	logger := slog.New(slog.DiscardHandler)
	s.Service, err = New(model.Runtime{}, kept, keys, logger, WithConnections(settings, patience))
	s.must(err)
	t.Cleanup(func() {
		s.Close()
		s.must(kept.Close())
	})
	return s
}

// moodleTable connects all of a site's courses.
func moodleTable(site *moodletest.Site, more string) string {
	courses := ""
	for _, course := range site.Courses {
		courses += fmt.Sprint(course.ID, ",")
	}
	const table = "[[moodle]]\nurl = %q\nkey_file = 'token'\ndataset = %q\ncourses = [%s]\n%s\n"
	return fmt.Sprintf(table, site.URL, maths, courses, more)
}

func (s *connectedSchool) configure(text string) {
	s.must(os.WriteFile(s.configPath, []byte(text), 0o600))
}

// sit gives each student an attempt with random marks.
func (s *connectedSchool) sit(quiz *moodletest.Quiz, students ...*moodletest.User) (attempts []*moodletest.Attempt) {
	for _, student := range students {
		var shares []float64
		for range quiz.Slots {
			shares = append(shares, []float64{0, 0, 0.5, 1, 1, 1, moodletest.Unanswered}[s.random.IntN(7)])
		}
		attempts = append(attempts, s.site.Sit(quiz, student, shares...))
	}
	return attempts
}

func (s *connectedSchool) trySync() (SyncResult, error) {
	return s.Sync(s.t.Context(), auth.Operator, maths, SyncRequest{}, nil)
}

// sync returns the first site's outcome, and checks its counts unless want is empty.
func (s *connectedSchool) sync(want string) SyncOutcome {
	s.t.Helper()
	result, err := s.trySync()
	s.must(err)
	o := result.Sites[0]
	if got := fmt.Sprintf("read %d +%d ~%d -%d", o.Read, o.Added, o.Changed, o.Removed); want != "" && got != want {
		s.t.Fatalf("the sync did %s, and not %s", got, want)
	}
	return o
}

func (s *connectedSchool) data() *dataset.Dataset {
	s.t.Helper()
	data, err := s.whole(s.t.Context(), auth.Operator, maths)
	s.must(err)
	return data
}

func (s *connectedSchool) student(id string) dataset.Student {
	s.t.Helper()
	data := s.data()
	i, found := data.StudentIndex(id)
	if !found {
		s.t.Fatalf("%s is not among %v", id, data.Students)
	}
	return data.Students[i]
}

// differences returns the marks that only the dataset has, and those that only the sites have.
func (s *connectedSchool) differences(sites ...*moodletest.Site) (differences []string) {
	s.t.Helper()
	const line = "%s, %s, %s: %.2f of %v"
	counts, data := map[string]int{}, s.data()
	for i := range data.Responses.Len() {
		r, text := data.Response(i), data.Exercises[data.Responses.Exercise[i]].Text
		name := data.Students[data.Responses.Student[i]].Name
		counts[fmt.Sprintf(line, name, r.When().Format(time.DateTime), text, r.Mark(), r.MaxScore)]++
	}
	for _, site := range append(sites, s.site) {
		for _, course := range site.Courses {
			for _, quiz := range course.Quizzes {
				for _, a := range quiz.Attempts {
					for i, share := range a.Shares {
						if slot := quiz.Slots[i]; share != moodletest.Unmarked && !a.IsInProgress {
							counts[fmt.Sprintf(line, a.User.First+" "+a.User.Last, a.Finished.Format(time.DateTime),
								slot.Questions[a.Drawn[i]], max(share, 0)*slot.MaxMark, slot.MaxMark)]--
						}
					}
				}
			}
		}
	}
	for mark, count := range counts {
		if count != 0 {
			differences = append(differences, fmt.Sprintf("%+d %s", count, mark))
		}
	}
	slices.Sort(differences)
	return differences
}

func (s *connectedSchool) expectMoodlesMarks(otherSites ...*moodletest.Site) {
	s.t.Helper()
	if differences := s.differences(otherSites...); len(differences) > 0 {
		s.t.Fatalf("%d marks differ from Moodle's: %q", len(differences), differences[:min(len(differences), 6)])
	}
}

func (s *connectedSchool) upload(name, content string, answers ...string) (Reading, error) {
	options := ingest.Options{Untagged: true, Format: ingest.Format{Answers: answers}}
	files := fstest.MapFS{name: {Data: []byte(content)}}
	return s.Import(s.t.Context(), auth.Operator, Upload{Dataset: maths, Files: files, Options: options})
}

func (s *connectedSchool) uploadReport(attempts []*moodletest.Attempt, ahead time.Duration) Reading {
	s.t.Helper()
	reading, err := s.upload("MATH7-"+s.quiz.Name+"-grades.csv", s.quiz.Report(attempts, ahead))
	s.must(err)
	return reading
}

// response returns a student's first response to an exercise, or the zero value.
func (s *connectedSchool) response(student, exercise string) (found dataset.Response) {
	s.t.Helper()
	s.must(s.read(s.t.Context(), auth.Operator, maths, func(r store.Reader) error {
		responses, err := responsesOf(r, student)
		if i := slices.IndexFunc(responses, func(r dataset.Response) bool { return r.Exercise == exercise }); i >= 0 {
			found = responses[i]
		}
		return err
	}))
	return found
}

func (s *connectedSchool) correct(student, exercise string, score float32) {
	s.t.Helper()
	response := s.response(student, exercise)
	response.Score = score
	_, err := s.Correct(s.t.Context(), auth.Operator, maths, response)
	s.must(err)
}

func (s *connectedSchool) connection() Connection {
	s.t.Helper()
	list, err := s.Connections(s.t.Context(), auth.Operator)
	s.must(err)
	return list.Connections[0]
}
