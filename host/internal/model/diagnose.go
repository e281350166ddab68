package model

import (
	"context"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// Filter picks students and concepts by id, in the order given. An empty list means all.
type Filter struct {
	Students, Concepts []string
}

// Diagnoses is some students on some concepts. Each matrix is students x concepts, with NaN where there is no figure:
// for a concept with no exercise, and for the bounds of a model that gives none.
type Diagnoses struct {
	Students []dataset.Student
	Concepts []dataset.Concept
	// Mastery is the model's own level.
	Mastery tensor.Matrix
	// Expected is the mean predicted score on the concept's sample of exercises, and Low and High its 90% interval.
	Expected, Low, High tensor.Matrix
	// Evidence counts the student's answers that touch the concept, and Earned sums their scores.
	Evidence, Earned tensor.Matrix
}

// Diagnose computes data's students from their answers, and hands them to emit in batches of bounded size.
// It takes in any newcomers first, as [Snapshot.Extend] does. Bad input is refused before the first batch.
func (s *Snapshot) Diagnose(ctx context.Context, data *dataset.Dataset, filter Filter, emit func(*Diagnoses) error) error {
	s, err := s.Extend(ctx, data)
	if err != nil {
		return err
	}
	view, err := s.viewOf(filter.Concepts)
	if err != nil {
		return err
	}
	answers := s.answers(data)
	learners, err := answers.named(filter.Students)
	if err != nil {
		return err
	}
	if err := s.admit(ctx, answers, learners); err != nil {
		return err
	}
	for lo, hi := range s.batches(learners, func(int) int { return len(view.query.Grid) + len(view.concepts) }) {
		diagnoses, err := s.diagnose(ctx, view, answers, learners[lo:hi])
		if err != nil {
			return err
		}
		if err := emit(diagnoses); err != nil {
			return err
		}
	}
	return nil
}

// named returns the students with these ids, or everyone if there are none.
func (a *answers) named(ids []string) ([]learner, error) {
	if len(ids) == 0 {
		return a.everyone(), nil
	}
	learners := make([]learner, 0, len(ids))
	for _, id := range distinct(ids) {
		student, ok := a.data.StudentIndex(id)
		if !ok {
			return nil, sdk.Invalid("student", "%q is not in the data; check the id", id)
		}
		learners = append(learners, a.learner(student))
	}
	return learners, nil
}

func (s *Snapshot) diagnose(ctx context.Context, v *view, a *answers, learners []learner) (*Diagnoses, error) {
	query, scores, students := v.query, &sdk.Scores{}, len(learners)
	if len(query.Concepts) > 0 {
		var err error
		if scores, err = s.ask(ctx, a, learners, &query); err != nil {
			return nil, err
		}
	}
	widen := func(figures tensor.Matrix) tensor.Matrix {
		return v.widen(figures.RowRange(0, min(students, figures.Rows)), students)
	}
	d := &Diagnoses{
		Students: make([]dataset.Student, students), Concepts: v.concepts,
		Expected: widen(query.ExpectedScores(scores.Grid)), Low: widen(scores.Low), High: widen(scores.High),
		Evidence: tensor.New(students, len(v.concepts)), Earned: tensor.New(students, len(v.concepts)),
	}
	if d.Mastery = d.Expected; !scores.Mastery.Empty() {
		d.Mastery = widen(scores.Mastery)
	}
	for student, learner := range learners {
		d.Students[student] = learner.Student
		evidence, earned := d.Evidence.Row(student), d.Earned.Row(student)
		for position := learner.lo; position < learner.hi; position++ {
			for _, concept := range s.tags.Row(int(a.exercises[a.counted.Exercise[position]])) {
				if column := v.columns[concept]; column >= 0 {
					evidence[column]++
					earned[column] += a.counted.Score[position]
				}
			}
		}
	}
	return d, nil
}
