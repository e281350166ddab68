package service

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/advise"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// Question is about stored students.
type Question struct {
	Selection
	// Model is the dataset's name if it is empty, and Version 0 is the current one.
	Model    string
	Version  int
	Concepts []string
	Period   dataset.Period
}

// inquiry is a question with all that it takes to answer it.
type inquiry struct {
	*view
	heading report.Heading
	page    Page
	bank    *dataset.Dataset
	// data may have more students than the filter names, who must not be shown.
	data   *dataset.Dataset
	filter model.Filter
}

// inquire reads the selected students. A question with a limit gets at most [MaxRows] rows.
func (s *Service) inquire(ctx context.Context, key auth.Key, q Question) (*inquiry, error) {
	live, err := s.liveOf(key, q)
	if err != nil {
		return nil, err
	}
	in := &inquiry{}
	if in.view, err = live.current(ctx); err != nil {
		return nil, err
	}
	if err := s.gather(key, q, in); err != nil {
		return nil, err
	}
	if !in.covers(in.data) { // Somebody is adding an exercise, which has an answer already.
		if in.view, err = live.refresh(ctx); err != nil {
			return nil, err
		}
	}
	in.heading = report.Heading{Model: live.served.Name, Version: live.served.Version, Warnings: in.warnings}
	return in, nil
}

func (s *Service) gather(key auth.Key, q Question, in *inquiry) error {
	if q.Limit > 0 {
		most := max(1, MaxRows/max(1, cmp.Or(len(q.Concepts), len(in.Concepts()))))
		if q.Limit = min(q.Limit, most); len(q.Students) > most {
			return sdk.Invalid("student", "more than %d students give more than %d rows; ask for fewer students or concepts", most, MaxRows)
		}
	}
	return s.store.Read(q.Dataset, func(r *store.Reader) error {
		students, page, err := q.students(r, key)
		if err != nil {
			return err
		}
		in.page, in.bank, in.filter = page, &r.Bank.Dataset, model.Filter{Concepts: q.Concepts, Period: q.Period}
		for _, student := range students {
			in.filter.Students = append(in.filter.Students, student.ID)
		}
		if len(in.witnesses) > 0 {
			selected := slices.Sorted(slices.Values(in.filter.Students))
			students = append(students, slices.DeleteFunc(slices.Clone(in.witnesses), func(witness dataset.Student) bool {
				_, found := slices.BinarySearch(selected, witness.ID)
				return found
			})...)
		}
		g := newGatherer(r)
		if err := g.addStudents(students...); err != nil {
			return err
		}
		in.data, err = g.builder.Build()
		return err
	})
}

// diagnose hands over the selected students in batches. With none it only checks the question.
func (in *inquiry) diagnose(ctx context.Context, emit func(*model.Diagnoses) error) error {
	if len(in.filter.Students) == 0 { // That would mean everyone in data.
		return in.Diagnose(ctx, new(dataset.Dataset), in.filter, emit)
	}
	return in.Diagnose(ctx, in.data, in.filter, emit)
}

// eachStanding hands over every selected student's standings and evidence.
func (in *inquiry) eachStanding(ctx context.Context, visit func(d *model.Diagnoses, student int)) error {
	quick := *in
	quick.filter.StandingsOnly = true
	return quick.diagnose(ctx, eachStudent(visit))
}

func eachStudent(visit func(d *model.Diagnoses, student int)) func(*model.Diagnoses) error {
	return func(d *model.Diagnoses) error {
		for student := range d.Students {
			visit(d, student)
		}
		return nil
	}
}

// concepts returns those that a diagnosis has, in its order.
func (in *inquiry) concepts() []dataset.Concept {
	all := in.Concepts()
	if len(in.filter.Concepts) == 0 {
		return all
	}
	var picked []dataset.Concept
	for i, id := range in.filter.Concepts {
		if at := slices.IndexFunc(all, func(c dataset.Concept) bool { return c.ID == id }); at >= 0 && slices.Index(in.filter.Concepts, id) == i {
			picked = append(picked, all[at])
		}
	}
	return picked
}

// DiagnosisPage is the shape of what [Service.Diagnose] writes.
type DiagnosisPage struct {
	Page
	report.DiagnosisDocument
}

// Diagnose writes a [DiagnosisPage] of the selected students, from all that they have answered until now.
func (s *Service) Diagnose(ctx context.Context, key auth.Key, q Question, out io.Writer) error {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return err
	}
	page, err := json.Marshal(in.page)
	if err != nil {
		return err
	}
	writer := report.NewJSON(&joiner{out, page}, in.heading)
	if err := in.diagnose(ctx, writer.Write); err != nil {
		return err
	}
	return writer.Close()
}

// Tabulate writes the diagnoses of all the selected students.
func (s *Service) Tabulate(ctx context.Context, key auth.Key, q Question, table report.Writer) error {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return err
	}
	if err := s.store.Record(store.Event{Key: key.ID, Action: "export-diagnoses", Dataset: q.Dataset, Model: in.heading.Model}); err != nil {
		return err
	}
	if err := in.diagnose(ctx, table.Write); err != nil {
		return err
	}
	return table.Close()
}

// joiner puts the members of one JSON object before those of the object that is written to it.
type joiner struct {
	out   io.Writer
	first []byte
}

func (j *joiner) Write(part []byte) (int, error) {
	if j.first == nil {
		return j.out.Write(part)
	}
	_, err := fmt.Fprintf(j.out, "%s,%s", j.first[:len(j.first)-1], part[1:])
	j.first = nil
	return len(part), err
}

// Predict writes a [report.PredictionDocument] for pairs of stored students and exercises.
func (s *Service) Predict(ctx context.Context, key auth.Key, q Question, pairs []model.Pair, out io.Writer) error {
	if len(pairs) == 0 {
		return sdk.Invalid("pairs", "there are none; list the students and exercises to predict")
	}
	for _, pair := range pairs {
		q.Students = append(q.Students, pair.Student)
	}
	q.Students = slices.Compact(slices.Sorted(slices.Values(q.Students)))
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return err
	}
	for i, pair := range pairs {
		if !in.Knows(pair.Exercise) {
			return Within("pairs", i, "", unknownExercise(pair.Exercise, q.Dataset))
		}
	}
	probabilities, err := in.Predict(ctx, in.data, pairs)
	if err != nil {
		return err
	}
	return report.PredictionsJSON(out, in.heading, pairs, probabilities)
}

// Trend writes a [report.TrendDocument] for the one student of the question.
func (s *Service) Trend(ctx context.Context, key auth.Key, q Question, out io.Writer) error {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return err
	}
	points, err := in.Trend(ctx, in.data, q.Students[0], q.Concepts, q.Period)
	if err != nil {
		return err
	}
	return report.TrendJSON(out, in.heading, points)
}

// Explain writes a [report.ExplanationDocument] for an exercise and the question's student, if it has one.
func (s *Service) Explain(ctx context.Context, key auth.Key, q Question, exercise string, out io.Writer) error {
	q.Limit = 1
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return err
	}
	if !in.Knows(exercise) {
		return fmt.Errorf("exercise %q was %w; check the id", exercise, ErrNotFound)
	}
	var student string
	if len(q.Students) > 0 {
		student = q.Students[0]
	}
	explanation, err := in.Explain(ctx, in.data, exercise, student)
	if err != nil {
		return err
	}
	return report.ExplanationJSON(out, in.heading, explanation)
}

// Advice is the exercises for a student to try next.
type Advice struct {
	report.Heading
	Exercises []NextExercise `json:"exercises" doc:"Best first. None has been answered by the student."`
}

// NextExercise is one exercise of an [Advice].
type NextExercise struct {
	ID          string   `json:"id"`
	Concepts    []string `json:"concepts"`
	Text        string   `json:"text,omitempty"`
	For         string   `json:"for,omitempty" doc:"The concept that it practises."`
	Probability float64  `json:"probability" doc:"The student's expected score on it."`
}

// Next picks exercises with one of the methods of [advise.Adviser].
func (s *Service) Next(
	ctx context.Context, key auth.Key, q Question, wish advise.Wish, pick func(advise.Adviser, context.Context, advise.Wish) ([]advise.Pick, error),
) (advice Advice, err error) {
	in, err := s.inquire(ctx, key, q)
	if err != nil {
		return advice, err
	}
	for _, concept := range wish.Concepts {
		if _, ok := in.bank.ConceptIndex(concept); !ok {
			return advice, sdk.Invalid("concept", "%q is not in the dataset; check the id", concept)
		}
	}
	for _, exercise := range wish.Among {
		if _, ok := in.bank.ExerciseIndex(exercise); !ok {
			return advice, unknownExercise(exercise, q.Dataset)
		}
	}
	picks, err := pick(advise.Adviser{Snapshot: in.Snapshot, Bank: in.bank, Answers: in.data}, ctx, wish)
	return Advice{in.heading, nextExercises(picks)}, err
}

func nextExercises(picks []advise.Pick) (next []NextExercise) {
	for _, p := range picks {
		next = append(next, NextExercise{p.ID, p.Concepts, p.Text, p.For, report.Rounded(p.Probability)})
	}
	return next
}
