package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
)

// These keep a class report small enough for a browser to open at once. A row is a student on a concept.
const maxReportStudents, maxReportRows = 1000, 250_000

// ClassReport is all that the class, concept and student pages show of some students.
// It has nothing of any other student, not even in a count.
type ClassReport struct {
	Title string `json:"title"`
	// Made, Since and Until are the school's dates, and Quiz and Topics are names.
	Made   string   `json:"made"`
	Since  string   `json:"since,omitempty"`
	Until  string   `json:"until,omitempty"`
	Quiz   string   `json:"quiz,omitempty"`
	Topics []string `json:"topics,omitempty"`
	Matrix *Matrix  `json:"matrix"`
	// Plan and Needs are empty in a report on one student.
	Plan *Plan `json:"plan,omitzero"`
	// These go by id. The portraits share Exercises and Labels, and have their answers in Answers.
	Needs     map[string]*Needs           `json:"needs"`
	Portraits map[string]*Portrait        `json:"portraits"`
	Answers   map[string]AnswerColumns    `json:"answers"`
	Exercises map[string]dataset.Exercise `json:"exercises"`
	Labels    map[string]string           `json:"labels"`
}

// ReportOn makes the report on a class that was picked by these groups, if by any. It names no other group, since
// its sheets go home and a group may say something sensitive. A topic in the class's filter brings its concepts.
func ReportOn(ctx context.Context, class Class, groups []string) (*ClassReport, error) {
	if err := class.Model.CheckKnownConcepts(class.Filter.Concepts); err != nil {
		return nil, err
	}
	report := newReport(class, groups)
	if len(class.Filter.Concepts) > 0 {
		concepts := class.conceptsAndParts()
		class.Filter.Concepts = make([]string, len(concepts))
		for i, concept := range concepts {
			class.Filter.Concepts[i] = concept.ID
		}
	}
	batches, err := report.addMatrix(ctx, class)
	if err != nil {
		return nil, err
	}
	if len(report.Matrix.Students) > 1 {
		if err := report.addPlan(ctx, class, batches); err != nil {
			return nil, err
		}
	}
	return report, report.addPortraits(ctx, class, batches, groups)
}

func newReport(class Class, groups []string) *ClassReport {
	scope := class.scope
	report := &ClassReport{
		Title: cmp.Or(strings.Join(groups, ", "), class.Settings.Title, "Class report"),
		Made:  scope.dayAt(time.Now()), Since: scope.dayAt(scope.Period.Since), Until: scope.dayAt(scope.Period.AsOf),
	}
	if class.quiz != nil {
		report.Quiz = class.quiz.Name
	}
	if len(class.Filter.Concepts) > 0 {
		for _, concept := range class.concepts() {
			report.Topics = append(report.Topics, cmp.Or(concept.Name, concept.ID))
		}
	}
	return report
}

// addMatrix returns the diagnoses that the matrix was made of, which the rest of the report uses too.
func (r *ClassReport) addMatrix(ctx context.Context, class Class) ([]*Diagnoses, error) {
	concepts := class.concepts()
	most := min(maxReportStudents, max(1, maxReportRows/max(1, len(concepts))))
	r.Matrix = &Matrix{Concepts: concepts}
	var batches []*Diagnoses
	for batch, err := range Diagnose(ctx, class) {
		if err != nil {
			return nil, err
		}
		if len(r.Matrix.Students)+len(batch.Students) > most {
			return nil, message.Invalid("students", "report_too_large",
				"a report on {concepts} concepts takes up to {limit}; pick some with {group} or {student}",
				len(concepts), most, message.Option{Name: "group"}, message.Option{Name: "student"})
		}
		for student := range batch.Students {
			r.Matrix.add(batch, student)
		}
		batches = append(batches, batch)
	}
	if len(r.Matrix.Students) == 0 {
		return nil, message.Invalid("students", "report_empty",
			"there are none to report on; check the data, {group} and {student}",
			message.Option{Name: "group"}, message.Option{Name: "student"})
	}
	return batches, nil
}

func (r *ClassReport) addPlan(ctx context.Context, class Class, batches []*Diagnoses) error {
	diagnoses := replay(batches)
	if len(class.Filter.Concepts) > 0 {
		diagnoses = diagnoseForResults(ctx, class) // The batches lack the other concepts.
	}
	results, err := resultsFrom(class, diagnoses)
	if err != nil {
		return err
	}
	r.Needs = map[string]*Needs{}
	places := results.conceptPlaces()
	for _, concept := range r.Matrix.Concepts {
		r.Needs[concept.ID] = results.whoNeeds(places[concept.ID])
	}
	r.Plan, err = PlanFor(results)
	return err
}

// replay yields diagnoses that have been made already.
func replay(batches []*Diagnoses) Batches {
	return func(yield func(*Diagnoses, error) bool) {
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	}
}

// studentPage is one student's part of a report.
type studentPage struct {
	id       string
	portrait Portrait
	answers  AnswerColumns
	// answered has places in the bank.
	answered []int32
}

func (p *studentPage) addHistory(ctx context.Context, class Class) error {
	class, err := class.aloneAtEndOfPeriod(ctx, p.id)
	if err != nil {
		return err
	}
	if p.answered, err = p.portrait.addHistory(ctx, class, ""); err != nil {
		return err
	}
	p.answers, p.portrait.Answers = columnsOf(p.portrait.Answers), nil
	return nil
}

func (r *ClassReport) addPortraits(ctx context.Context, class Class, batches []*Diagnoses, groups []string) error {
	var pages []*studentPage
	for _, batch := range batches {
		for row, student := range batch.Students {
			page := &studentPage{id: student.ID}
			page.portrait.addVerdicts(batch, row)
			pages = append(pages, page)
		}
	}
	errs := make([]error, len(pages))
	kernel.Parallel(len(pages), func(i int) {
		if errs[i] = ctx.Err(); errs[i] == nil {
			errs[i] = pages[i].addHistory(ctx, class)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}

	r.Portraits, r.Answers = map[string]*Portrait{}, map[string]AnswerColumns{}
	isOther := func(group string) bool { return !slices.Contains(groups, group) }
	var answered []int32
	var next []NextExercise
	for _, page := range pages {
		page.portrait.Groups = slices.DeleteFunc(slices.Clone(page.portrait.Groups), isOther)
		r.Portraits[page.id], r.Answers[page.id] = &page.portrait, page.answers
		answered = append(answered, page.answered...)
		next = append(next, page.portrait.Next...)
	}
	slices.Sort(answered)
	r.Exercises = exercisesByID(class.Bank, slices.Compact(answered))
	r.Labels = labelsFor(class, r.Exercises, next)
	return nil
}
