package model

import (
	"cmp"
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// Filter picks students and concepts by id, in the order given. An empty list means all.
type Filter struct {
	Students, Concepts []string
	// Groups keeps only the students who are in one of them.
	Groups []string
	// Period keeps only the answers given in it.
	Period dataset.Period
	// StandingsOnly leaves Mastery, Expected, Low and High empty. The rest needs no plugin, and costs far less.
	StandingsOnly bool
}

// Diagnoses is some students on some concepts. Each matrix is students x concepts, with NaN where there is no figure:
// for a concept with no exercise, and for the bounds of a model that gives none.
type Diagnoses struct {
	Students []dataset.Student
	Concepts []dataset.Concept
	// Mastery is the model's own level. For a parent it is the expected score.
	Mastery tensor.Matrix
	// Expected is the mean predicted score on the concept's sample of exercises, and Low and High its 90% interval.
	Expected, Low, High tensor.Matrix
	// Departure is how far the concept stands from the student's own overall level, in logits; see [Diagnoses.Standing].
	Departure tensor.Matrix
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
	if data, err = data.During(filter.Period); err != nil {
		return err
	}
	answers := s.answers(data)
	learners, err := answers.named(filter.Students)
	if err != nil {
		return err
	}
	if learners, err = answers.inGroups(learners, filter.Groups); err != nil {
		return err
	}
	if err := s.admit(ctx, answers, learners); err != nil {
		return err
	}
	figures, diagnose := len(view.query.Grid)+len(view.concepts), s.diagnose
	if filter.StandingsOnly {
		figures, diagnose = len(view.concepts), s.standings
	}
	for lo, hi := range s.batches(learners, func(int) int { return figures }) {
		diagnoses, err := diagnose(ctx, view, answers, learners[lo:hi])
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
			return nil, unknownStudent(id)
		}
		learners = append(learners, a.learner(student))
	}
	return learners, nil
}

func unknownStudent(id string) error {
	return sdk.Invalid("student", "%q is not in the data; check the id", id)
}

// inGroups returns the learners who are in any of the groups, or all if there are none.
func (a *answers) inGroups(learners []learner, groups []string) ([]learner, error) {
	if len(groups) == 0 {
		return learners, nil
	}
	known := a.data.Groups()
	for _, group := range groups {
		if !slices.Contains(known, group) {
			return nil, sdk.Invalid("group", "no student is in %q; the groups in students.csv are: %s", group, cmp.Or(someOf(known), "none"))
		}
	}
	return slices.DeleteFunc(learners, func(l learner) bool {
		return !slices.ContainsFunc(l.Groups, func(group string) bool { return slices.Contains(groups, group) })
	}), nil
}

// standings returns the figures that a standing is made of.
func (s *Snapshot) standings(ctx context.Context, v *view, a *answers, learners []learner) (*Diagnoses, error) {
	return s.standingsOf(s.factors.Factors().FoldIn(new(a.cohort(learners))), v, a, learners), ctx.Err()
}

func (s *Snapshot) standingsOf(folded *factor.Cohort, v *view, a *answers, learners []learner) *Diagnoses {
	var departures tensor.Matrix
	if len(v.query.Concepts) > 0 {
		departures = folded.Departures(&v.query)
	}
	students := len(learners)
	d := &Diagnoses{
		Students: make([]dataset.Student, students), Concepts: v.concepts,
		Departure: v.widen(departures, students), Evidence: tensor.New(students, len(v.concepts)), Earned: tensor.New(students, len(v.concepts)),
	}
	for student, learner := range learners {
		d.Students[student] = learner.Student
	}
	s.countEvidence(d, v, a, learners)
	return d
}

func (s *Snapshot) diagnose(ctx context.Context, v *view, a *answers, learners []learner) (*Diagnoses, error) {
	query, scores, students := v.query, &sdk.Scores{}, len(learners)
	folded := s.factors.Factors().FoldIn(new(a.cohort(learners)))
	if len(query.Concepts) > 0 {
		scorer := s.scorer
		if own, ok := scorer.(cohortScorer); ok {
			scorer = foldedScorer{own, folded}
		}
		var err error
		if scores, err = s.ask(ctx, scorer, a, learners, &query); err != nil {
			return nil, err
		}
	}
	d := s.standingsOf(folded, v, a, learners)
	widen := func(figures tensor.Matrix) tensor.Matrix {
		return v.widen(figures.RowRange(0, min(students, figures.Rows)), students)
	}
	d.Expected, d.Low, d.High = widen(query.ExpectedScores(scores.Grid)), widen(scores.Low), widen(scores.High)
	if d.Mastery = d.Expected; !scores.Mastery.Empty() {
		d.Mastery = widen(scores.Mastery)
	}
	for student := range students {
		for _, parent := range v.parents {
			d.Mastery.Row(student)[parent] = d.Expected.At(student, int(parent))
		}
	}
	return d, nil
}

func (s *Snapshot) countEvidence(d *Diagnoses, v *view, a *answers, learners []learner) {
	// An answer counts once for a parent, however many of its concepts lie under it.
	last := slices.Repeat([]int32{-1}, len(v.concepts))
	for student, learner := range learners {
		evidence, earned := d.Evidence.Row(student), d.Earned.Row(student)
		for position := learner.lo; position < learner.hi; position++ {
			for _, concept := range s.tags.Row(int(a.exercises[a.counted.Exercise[position]])) {
				for _, place := range v.counted.Row(int(concept)) {
					if last[place] != position {
						last[place] = position
						evidence[place]++
						earned[place] += a.counted.Score[position]
					}
				}
			}
		}
	}
}
