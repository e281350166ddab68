package model

import (
	"context"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Course is one student over time.
type Course struct {
	Student  dataset.Student
	Concepts []dataset.Concept
	// Points has the student's diagnosis as of each of the times that were asked for.
	Points []*Diagnoses
	// Change is how far the student's answers on all of Concepts have improved with time, in standard errors, and
	// Changes is the same for each of them. Each is NaN where too few answers have a time; see [trace.Course.Change].
	Change  float32
	Changes []float32
	// Parts lists the places in Concepts of those that have figures and do not merely sum up others that are there.
	Parts []int32
}

// Follow diagnoses a student of data as of each of some times, which ascend. Of the filter it reads only the concepts
// and the period. New exercises are as they stood at the period's end.
func (s *Snapshot) Follow(
	ctx context.Context, data *dataset.Dataset, student string, filter Filter, times []int64,
) (*Course, error) {
	s, err := s.extendAsOf(ctx, data, filter.Period.AsOf)
	if err != nil {
		return nil, err
	}
	layout, err := s.layoutOf(filter.Concepts)
	if err != nil {
		return nil, err
	}
	index, ok := data.StudentIndex(student)
	if !ok {
		return nil, UnknownStudent(student)
	}
	answers, err := s.answersDuring(data.OfStudents([]int32{int32(index)}), filter.Period)
	if err != nil {
		return nil, err
	}
	if err := s.admit(ctx, answers, answers.everyone()); err != nil {
		return nil, err
	}

	query := answers.query(answers.everyone(), layout.query)
	history := trace.NewHistory(query.Responses)
	course := &Course{Student: data.Students[index], Concepts: layout.concepts, Parts: layout.parts()}
	s.measureChanges(course, layout, history)
	if len(times) == 0 {
		return course, nil
	}
	if s.followsInOnePass() {
		course.Points, err = s.pointsInOnePass(ctx, layout, query, history, times)
	} else {
		course.Points, err = s.pointsOneByOne(ctx, layout, answers, times)
	}
	return course, err
}

// parts returns [Course.Parts].
func (l *layout) parts() []int32 {
	isParent := func(place int32) bool { return l.isParent[place] }
	if parts := slices.DeleteFunc(slices.Clone(l.places), isParent); len(parts) > 0 {
		return parts
	}
	return l.places
}

// followsInOnePass is false for an estimator plugin, and where a later try decides whether an earlier one counts.
func (s *Snapshot) followsInOnePass() bool {
	policy := attempts(s.model.Card.Settings)
	return !s.isPlugin() && policy != dataset.Last && policy != dataset.Recent
}

func (s *Snapshot) pointsOneByOne(
	ctx context.Context, layout *layout, all *answers, times []int64,
) ([]*Diagnoses, error) {
	points := make([]*Diagnoses, len(times))
	for i, at := range times {
		answers, err := s.answersDuring(all.data, all.period.Until(at))
		if err != nil {
			return nil, err
		}
		if points[i], err = s.diagnoseBatch(ctx, layout, answers, answers.everyone()); err != nil {
			return nil, err
		}
	}
	return points, nil
}

// pointsInOnePass scores the moments of the query's one student as if each were a student.
func (s *Snapshot) pointsInOnePass(
	ctx context.Context, layout *layout, q *query, history *trace.History, times []int64,
) ([]*Diagnoses, error) {
	moments := make([]factor.Moment, len(times))
	for i, at := range times {
		moments[i] = factor.Moment{Before: factor.EveryStep, AsOf: at}
	}
	atMoments := &query{Query: layout.query, folded: s.scorer.Factors().Follow(&q.Cohort, moments)}
	atMoments.Students = len(moments)
	var all Diagnoses
	if err := s.addFigures(ctx, &all, layout, atMoments); err != nil {
		return nil, err
	}

	// Each point has a longer stretch of the same answers, and adds to the evidence of the point before.
	inOrder := q.Responses
	if steps := inOrder.Order; len(steps) > 0 {
		inOrder = inOrder.Take(kernel.Group(steps, int(slices.Max(steps))+1).Index)
	}
	before := &Diagnoses{Evidence: tensor.New(1, len(layout.concepts)), Earned: tensor.New(1, len(layout.concepts))}
	points := make([]*Diagnoses, len(times))
	for i, at := range times {
		point := &Diagnoses{
			Students: []dataset.Student{q.students[0].Student}, Concepts: layout.concepts,
			Mastery: all.Mastery.RowRange(i, i+1), Expected: all.Expected.RowRange(i, i+1),
			Low: all.Low.RowRange(i, i+1), High: all.High.RowRange(i, i+1), Departure: all.Departure.RowRange(i, i+1),
			Evidence: before.Evidence.Clone(), Earned: before.Earned.Clone(),
			Answers:    trace.Span(inOrder, 0, history.Answers(history.SittingsUntil(at))),
			EvidenceOn: s.evidenceOn(layout), HasOneExercise: s.hasOneExercise(layout),
		}
		point.addEvidence(before.Answers.Len())
		points[i], before = point, point
	}
	return points, nil
}

// Changes returns [Course.Change] for each student of some diagnoses that the snapshot has made.
func (s *Snapshot) Changes(d *Diagnoses) []float32 {
	changes := slices.Repeat([]float32{float32(math.NaN())}, len(d.Students))
	if d.Answers.Time == nil {
		return changes
	}
	starts := d.Answers.Starts(len(d.Students))
	for student := range changes {
		history := trace.NewHistory(trace.Span(d.Answers, int(starts[student]), int(starts[student+1])))
		dated, _, onAny := s.datedAnswers(history, d.EvidenceOn)
		changes[student] = dated.Change(onAny)
	}
	return changes
}

// datedAnswers returns the answers that count toward a change, the concepts of each, and those that have a concept.
func (s *Snapshot) datedAnswers(
	history *trace.History, evidenceOn func([]int32, int32) []int32,
) (dated *trace.Course, concepts kernel.Lists, onAny []int32) {
	dated = trace.NewCourse(history, s.eases, s.tags, len(s.catalog.Concepts))
	var places []int32
	for answer, exercise := range dated.Exercises() {
		places = evidenceOn(places[:0], exercise)
		concepts.Append(places...)
		if len(places) > 0 {
			onAny = append(onAny, int32(answer))
		}
	}
	return dated, concepts, onAny
}

func (s *Snapshot) measureChanges(course *Course, layout *layout, history *trace.History) {
	dated, concepts, onAny := s.datedAnswers(history, s.evidenceOn(layout))
	course.Change = dated.Change(onAny)
	course.Changes = make([]float32, len(layout.concepts))
	onEach, _ := concepts.Transpose(len(layout.concepts))
	for concept := range course.Changes {
		course.Changes[concept] = dated.Change(onEach.Row(concept))
	}
}
