package api

import (
	"cmp"
	"context"
	"io"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
)

const (
	csvType  = "text/csv; charset=utf-8"
	xlsxType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// ClassQuery asks a model about some of a dataset's students.
type ClassQuery struct {
	ModelQuery
	GroupQuery
	ScopeQuery
}

// ask starts a question to a model about a dataset's students: those in some groups or, with none, all.
func (p DatasetPath) ask(model ModelQuery, groups []string) service.Question {
	return model.about(service.Selection{Dataset: p.Dataset, Groups: groups})
}

func (m ModelQuery) about(selection service.Selection) service.Question {
	return service.Question{Selection: selection, Model: m.Model, Version: m.Version}
}

func (c ClassQuery) question(path DatasetPath, concepts ...string) (q service.Question, err error) {
	q = path.ask(c.ModelQuery, c.Groups)
	q.Concepts = concepts
	return c.limit(q)
}

type diagnosesInput struct {
	DatasetPath
	ClassQuery
	ConceptQuery
	PageQuery
	Students []string `query:"student,explode" doc:"Only these students, in this order and on one page."`
}

func (in *diagnosesInput) paged() (service.Question, error) {
	q, err := in.question(in.DatasetPath, in.Concepts...)
	q.Students, q.After, q.Limit = in.Students, in.After, in.Limit
	return q, err
}

type summaryInput struct {
	DatasetPath
	ClassQuery
	ConceptQuery
}

type needsInput struct {
	ConceptPath
	ClassQuery
	PageQuery
	Below optionalNumber `query:"below" minimum:"0" maximum:"1" doc:"Takes the place of the dataset's needs_work_below in this request. With 0, only the weak are listed."`
}

type impactInput struct {
	DatasetPath
	GroupQuery
	ScopeQuery
	Model   string `query:"model" doc:"The model's name, if it is not the dataset's."`
	Version int    `query:"version" required:"true" minimum:"1" doc:"The version to compare with the current one."`
}

type studentInput struct {
	StudentPath
	ModelQuery
	ConceptQuery
	ScopeQuery
}

func (in *studentInput) question() (q service.Question, err error) {
	q = in.about(in.selection())
	q.Concepts = in.Concepts
	return in.limit(q)
}

type nextInput struct {
	StudentPath
	ModelQuery
	Goal     string   `query:"goal" enum:"practice,information" default:"practice"`
	Concepts []string `query:"concept,explode" doc:"Only exercises on or under these. With none, practice is on the student's three greatest needs, and never on what is secure."`
	Among    []string `query:"exercise,explode" doc:"Only from these exercises."`
	Target   float64  `query:"target" default:"0.7" minimum:"0" maximum:"1" doc:"The expected score that practice aims at."`
	Count    int      `query:"count" default:"5" minimum:"1" maximum:"100"`
	AsOf     string   `query:"as_of" doc:"When the exercises will be answered, which decides what is due again: a date or an RFC 3339 time. Later answers are left out. Without it, just after the student's latest answer."`
}

type predictInput struct {
	DatasetPath
	ModelQuery
}

// PairList is pairs of a stored student and an exercise.
type PairList struct {
	Pairs []Pair `json:"pairs" minItems:"1"`
}

type explanationInput struct {
	ExercisePath
	ModelQuery
	Student string `query:"student" doc:"Also explain how this student meets the exercise."`
}

// addDiagnosis adds the routes that ask a model about stored students.
func (s *server) addDiagnosis() {
	const (
		stored  = "/v1/datasets/{dataset}"
		student = stored + "/students/{student}"
		short   = "A page has fewer students than its limit if it would have more than 250,000 rows."
	)
	r := s.section("Diagnosis")
	add(r, auth.Read, "GET "+student+"/diagnosis", "diagnose-student",
		"Diagnose a student from all their answers so far", s.diagnoseStudent)
	add(r, auth.Read, "GET "+student+"/trend", "get-trend",
		"Diagnose a student after each day on which they answered, for up to 24 days", s.trend)
	add(r, auth.Read, "GET "+student+"/next", "next-exercises",
		"Pick a student's next exercises, for practice or for information", s.nextExercises)
	add(r.noting(short), auth.Read, "GET "+stored+"/diagnoses", "list-diagnoses",
		"Diagnose a page of students", s.listDiagnoses)
	for _, table := range diagnosisTables {
		add(r.inBulk().giving(table.contentType).noting(exportNote), auth.Read, "GET "+stored+"/"+table.name, table.id,
			table.summary, s.exporter(table))
	}
	add(r.noting(short), auth.Read, "GET "+stored+"/matrix", "get-matrix",
		"Diagnose a page of students, compactly", s.matrix)
	add(r.inBulk(), auth.Read, "GET "+stored+"/summary", "get-summary",
		"Sum up the students by concept", s.summary)
	add(r.inBulk().noting("It needs a model in which a student has a concept or lacks it, such as dina."),
		auth.Read, "GET "+stored+"/prevalence", "get-prevalence",
		"Compare how many have each concept, by group and period", s.prevalence)
	add(r.inBulk().noting("Lists those whose verdict on it is needs_work. Nobody is judged on under three answers."),
		auth.Read, "GET "+stored+"/concepts/{concept}/needs", "who-needs",
		"List the students who need a concept", s.whoNeeds)
	add(r.inBulk(), auth.Read, "GET "+stored+"/impact", "get-impact",
		"Count the verdicts and standings that promoting a version would change", s.impact)
	add(r, auth.Read, "POST "+stored+"/predict", "predict-stored",
		"Predict stored students' scores on exercises", s.predictStored)
	add(r, auth.Read, "GET "+stored+"/exercises/{exercise}/explanation", "explain-stored",
		"Explain an exercise, and what holds a stored student back on it", s.explainStored)
	s.addTeaching()
}

func (s *server) diagnoseStudent(ctx context.Context, in *studentInput, _ *none) (written[DiagnosisPage], error) {
	q, err := in.question()
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Diagnose(ctx, identityOf(ctx), q)
	return diagnosisPage(ctx, answer), err
}

func (s *server) listDiagnoses(ctx context.Context, in *diagnosesInput, _ *none) (written[DiagnosisPage], error) {
	q, err := in.paged()
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Diagnose(ctx, identityOf(ctx), q)
	return diagnosisPage(ctx, answer), err
}

func (s *server) trend(ctx context.Context, in *studentInput, _ *none) (written[report.TrendDocument], error) {
	q, err := in.question()
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Trend(ctx, identityOf(ctx), q)
	return func(out io.Writer) error { return report.TrendJSON(out, headingOf(ctx, answer.Origin), answer.Value) }, err
}

func (s *server) nextExercises(ctx context.Context, in *nextInput, _ *none) (Advice, error) {
	if err := checkNumber("target", in.Target); err != nil {
		return Advice{}, err
	}
	pick := analysis.Practice
	if in.Goal == "information" {
		pick = analysis.MostInformative
	}
	q := in.about(in.selection())
	var err error
	if q.Period, err = (&PeriodQuery{AsOf: in.AsOf}).period(); err != nil {
		return Advice{}, err
	}
	request := analysis.NextRequest{
		Student: in.Student, Concepts: in.Concepts, Among: in.Among, Count: in.Count, Target: float32(in.Target),
	}
	answer, err := s.service.Next(ctx, identityOf(ctx), q, request, pick)
	return Advice{headingOf(ctx, answer.Origin), answer.Value}, err
}

func (s *server) matrix(ctx context.Context, in *diagnosesInput, _ *none) (*Matrix, error) {
	q, err := in.paged()
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Matrix(ctx, identityOf(ctx), q)
	if err != nil {
		return nil, err
	}
	return &Matrix{headingOf(ctx, answer.Origin), answer.Page, *answer.Value}, nil
}

func (s *server) summary(ctx context.Context, in *summaryInput, _ *none) (*Summary, error) {
	q, err := in.question(in.DatasetPath, in.Concepts...)
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Summarise(ctx, identityOf(ctx), q)
	if err != nil {
		return nil, err
	}
	return &Summary{headingOf(ctx, answer.Origin), *answer.Value}, nil
}

func (s *server) whoNeeds(ctx context.Context, in *needsInput, _ *none) (*Needs, error) {
	q, err := in.question(in.DatasetPath, in.Concept)
	if err := cmp.Or(err, checkNumber("below", in.Below.Value)); err != nil {
		return nil, err
	}
	answer, err := s.service.WhoNeeds(ctx, identityOf(ctx), q, in.Below.orNil())
	if err != nil {
		return nil, err
	}
	needs := &Needs{Heading: headingOf(ctx, answer.Origin), Needs: *answer.Value}
	needs.Students, needs.Page, err = pageByPlace(needs.Students, in.PageQuery)
	return needs, err
}

func (s *server) impact(ctx context.Context, in *impactInput, _ *none) (*Impact, error) {
	q, err := ClassQuery{ModelQuery{Model: in.Model}, in.GroupQuery, in.ScopeQuery}.question(in.DatasetPath)
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Impact(ctx, identityOf(ctx), q, in.Version)
	if err != nil {
		return nil, err
	}
	return &Impact{Model: answer.Model, From: answer.Version, To: in.Version, Impact: *answer.Value}, nil
}

func (s *server) predictStored(
	ctx context.Context, in *predictInput, body *PairList,
) (written[report.PredictionDocument], error) {
	pairs, err := readPairs(body.Pairs)
	if err != nil {
		return nil, err
	}
	answer, err := s.service.Predict(ctx, identityOf(ctx), in.ask(in.ModelQuery, nil), pairs)
	return predictionDocument(ctx, answer, pairs), err
}

func (s *server) explainStored(
	ctx context.Context, in *explanationInput, _ *none,
) (written[report.ExplanationDocument], error) {
	q := in.ask(in.ModelQuery, nil)
	if in.Student != "" {
		q.Students = []string{in.Student}
	}
	answer, err := s.service.Explain(ctx, identityOf(ctx), q, in.Exercise)
	return explanationDocument(ctx, answer), err
}
