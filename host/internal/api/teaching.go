package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"unicode"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/console"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
)

const htmlType = "text/html; charset=utf-8"

// ScopeQuery picks answers by quiz and by time.
type ScopeQuery struct {
	PeriodQuery
	Quiz     string `query:"quiz" doc:"Only the answers to the quiz with this id or name."`
	TimeZone string `query:"time_zone" doc:"The school's zone, such as Europe/London, which dates are then in. Without it they are in UTC."`
}

// limit gives a question the scope.
func (s ScopeQuery) limit(q service.Question) (_ service.Question, err error) {
	q.Quiz = s.Quiz
	if q.Zone, err = ingest.LoadZone(s.TimeZone); err != nil {
		return q, err
	}
	q.Period, err = s.periodIn(q.Zone)
	return q, err
}

// Plan is what to teach some students next.
type Plan struct {
	report.Heading
	analysis.Plan
}

// DifficultyPage is some exercises with their difficulty.
type DifficultyPage struct {
	service.Page
	Exercises []analysis.Difficulty `json:"exercises"`
}

type portraitInput struct {
	StudentPath
	ModelQuery
	ScopeQuery
	Practise string `query:"practise" doc:"A concept that the practice begins with."`
}

type difficultiesInput struct {
	DatasetPath
	ClassQuery
	PageQuery
	Concept  string `query:"concept" doc:"Only those on or under this concept."`
	Search   string `query:"search" doc:"Only those whose id, label and text have each of these words, whatever the case, accents and apostrophes."`
	Flagged  bool   `query:"flagged" doc:"Only those that have a flag."`
	Doubtful bool   `query:"doubtful" doc:"Only those whose assessment is check_key, all_wrong, backwards or mostly_wrong."`
	Order    string `query:"order" enum:"id,label,hardest,easiest,lowest_marks,highest_marks,most_separating,least_separating" default:"id" doc:"Hardest and easiest go by typical_score, and marks by mean_score. By label, Q2 comes before Q10."`
}

type analysisInput struct {
	ExercisePath
	ClassQuery
}

// addTeaching adds the routes that were made for a teacher's pages.
func (s *server) addTeaching() {
	const (
		stored  = "/v1/datasets/{dataset}"
		student = stored + "/students/{student}"
	)
	r := s.section("Diagnosis")
	add(r.inBulk().noting("With concept, it looks only at those concepts and the ones under them."),
		auth.Read, "GET "+stored+"/plan", "get-plan", "Say what to teach the students next", s.plan)
	add(r, auth.Read, "GET "+student+"/portrait", "get-portrait",
		"Get a student's answers, trends and practice together", s.portrait)
	add(r.noting("A student's key gets only its own."), auth.Student, "GET "+student+"/progress", "get-own-progress",
		"Get what a student is shown of themselves", s.ownProgress)
	add(r.inBulk().noting("With a quiz or dates, it lists only the exercises that were answered in them."),
		auth.Read, "GET "+stored+"/difficulties", "list-difficulties",
		"List exercises with their difficulty and flags", s.listDifficulties)
	add(r.inBulk(), auth.Read, "GET "+stored+"/exercises/{exercise}/analysis", "analyse-exercise",
		"Tell how hard an exercise is, and how its concepts combine", s.analyseExercise)
	add(r.inBulk().giving(htmlType), auth.Read, "GET "+stored+"/report.html", "export-report",
		"Download a printable report on the students", s.classReport)
	add(r.giving(htmlType).noting("It has nothing of any other student, and none of this one's groups."),
		auth.Read, "GET "+student+"/sheet.html", "export-sheet",
		"Download a sheet for a student's parents", s.parentsSheet)
}

func (s *server) plan(ctx context.Context, in *summaryInput, _ *none) (*Plan, error) {
	q, err := in.question(in.DatasetPath, in.Concepts...)
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Plan(ctx, identityOf(ctx), q)
	if err != nil {
		return nil, err
	}
	return &Plan{headingOf(ctx, answer.Origin), *answer.Value}, nil
}

func (s *server) portrait(ctx context.Context, in *portraitInput, _ *none) (*analysis.Portrait, error) {
	q, err := in.limit(in.about(in.selection()))
	if err != nil {
		return nil, err
	}
	return s.service.Portrait(ctx, identityOf(ctx), q, in.Practise)
}

func (s *server) ownProgress(ctx context.Context, in *StudentPath, _ *none) (*analysis.OwnProgress, error) {
	return s.service.OwnProgress(ctx, identityOf(ctx), in.Dataset, in.Student)
}

func (s *server) listDifficulties(
	ctx context.Context, in *difficultiesInput, _ *none,
) (page DifficultyPage, err error) {
	q, err := in.question(in.DatasetPath)
	if err != nil {
		return page, err
	}
	filter := analysis.ExerciseFilter{
		Concept: in.Concept, Search: in.Search, Flagged: in.Flagged, Doubtful: in.Doubtful, Order: in.Order,
	}
	all, err := s.service.Difficulties(ctx, identityOf(ctx), q, filter)
	if err != nil {
		return page, err
	}
	page.Exercises, page.Page, err = pageByPlace(all, in.PageQuery)
	return page, err
}

func (s *server) analyseExercise(ctx context.Context, in *analysisInput, _ *none) (*analysis.Analysis, error) {
	q, err := in.question(in.DatasetPath)
	if err != nil {
		return nil, err
	}
	return s.service.Analyse(ctx, identityOf(ctx), q, in.Exercise)
}

func (s *server) classReport(ctx context.Context, in *summaryInput, _ *none) (file, error) {
	q, err := in.question(in.DatasetPath, in.Concepts...)
	if err != nil {
		return file{}, err
	}
	made, err := s.service.Report(ctx, identityOf(ctx), q)
	if err != nil {
		return file{}, err
	}
	return reportFile(made.Title+" report", made), nil
}

func (s *server) parentsSheet(ctx context.Context, in *studentInput, _ *none) (file, error) {
	q, err := in.question()
	if err != nil {
		return file{}, err
	}
	made, err := s.service.Report(ctx, identityOf(ctx), q)
	if err != nil {
		return file{}, err
	}
	student := made.Matrix.Students[0]
	return reportFile(cmp.Or(student.Name, student.ID)+" sheet", made), nil
}

func reportFile(name string, made *analysis.ClassReport) file {
	write := func(out io.Writer) error { return console.WriteReport(out, made) }
	return file{name: safeFileName(name) + ".html", write: write}
}

// safeFileName leaves out of a name whatever a file system might refuse, or take for a folder.
func safeFileName(name string) string {
	const longestName = 80
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	return fmt.Sprintf("%.*s", longestName, strings.Join(words, "-"))
}
