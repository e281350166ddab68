package factor

import (
	"math"

	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// Moment is a student at some point of their history.
type Moment struct {
	Student int32
	// Before keeps only the answers of earlier steps than this. [EveryStep] keeps all.
	Before int32
	// AsOf, unless it is 0, keeps only the answers up to that time, and is the date of the diagnosis.
	AsOf int64
}

// EveryStep lies beyond the steps of any history.
const EveryStep = math.MaxInt32

// fittedHistory is a student's history, with the residual of each of its answers.
type fittedHistory struct {
	*trace.History
	residuals []float32
}

// place is where a row of a cohort stands in a history.
type place struct {
	*fittedHistory
	sittings int
	asOf     int64
}

// FoldIn computes students as they stand after all their responses, each alone, with the model held still.
func (m *Model) FoldIn(cohort *sdk.Cohort) *Cohort {
	responses := cohort.Responses
	if !m.learning || responses.Time == nil && !m.Trace.HasHead() && !trace.HasOrder(responses) {
		return m.pool(cohort)
	}
	moments := make([]Moment, cohort.Students)
	for student := range moments {
		moments[student] = Moment{Student: int32(student), Before: EveryStep}
	}
	return m.Follow(cohort, moments)
}

// FoldInAsTrained computes students as training does: from the attempts that it reads, in no order.
func (m *Model) FoldInAsTrained(cohort *sdk.Cohort) *Cohort {
	return m.pool(&sdk.Cohort{Students: cohort.Students, Responses: trainedOn(cohort.Responses, m.learning)})
}

// pool takes all of each student's responses as one sitting.
func (m *Model) pool(cohort *sdk.Cohort) *Cohort {
	c := &Cohort{
		Model:    m,
		Answers:  studentAnswers(cohort.Responses, cohort.Students),
		students: standardStudents(cohort.Students, m.exercises.n),
	}
	updateStudents(c.students, m.exercises, c.Answers, foldInSteps)
	return c
}

// Unordered returns a view of responses without their times and order. A copy of it takes half the memory.
func Unordered(r sdk.Responses) sdk.Responses { return sdk.Responses{Pairs: r.Pairs, Score: r.Score} }

// trainedOn returns the responses that say what exercises are like, without their times and order. For a model that
// follows students over time those are the first attempts, since a repeat says more about practice.
func trainedOn(responses sdk.Responses, learning bool) sdk.Responses {
	r := Unordered(responses)
	if !learning {
		return r
	}
	isFirst := func(i int) bool { return i == 0 || r.Exercise[i] != r.Exercise[i-1] || r.Student[i] != r.Student[i-1] }
	for i := range r.Len() {
		if !isFirst(i) {
			return r.Where(isFirst)
		}
	}
	return r
}

// Follow returns a cohort with a row for each moment, from a single pass over each history.
// The moments are sorted by student, and each student's from early to late.
func (m *Model) Follow(cohort *sdk.Cohort, moments []Moment) *Cohort {
	histories, starts := make([]fittedHistory, cohort.Students), cohort.Responses.Starts(cohort.Students)
	blocks := kernel.Lists{Start: starts}.Blocks(blockNodes, blockAnswers)
	kernel.Parallel(len(blocks)-1, func(block int) {
		for student := blocks[block]; student < blocks[block+1]; student++ {
			own := trace.Span(cohort.Responses, int(starts[student]), int(starts[student+1]))
			histories[student].History = trace.NewHistory(own)
		}
	})
	places, students := make([]place, len(moments)), make([]int32, len(moments))
	for row, moment := range moments {
		own := &histories[moment.Student]
		students[row] = moment.Student
		places[row] = place{own, own.SittingsBefore(moment.Before), moment.AsOf}
		if moment.AsOf != 0 {
			places[row].sittings = min(places[row].sittings, own.SittingsUntil(moment.AsOf))
		}
	}
	if !m.learning {
		return m.poolEach(places)
	}

	c := &Cohort{Model: m, places: places, students: standardStudents(len(moments), m.exercises.n)}
	first, rows := m.pool(firstSittings(histories)), kernel.Group(students, cohort.Students)
	first.Residuals()
	kernel.Parallel(len(blocks)-1, func(block int) {
		offsets := m.newOffsets()
		for student := blocks[block]; student < blocks[block+1]; student++ {
			if own := &histories[student]; own.Len() > 0 {
				c.walk(own, first.resume(student, own.History, offsets), rows.Row(student))
			}
		}
	})
	return c
}

// firstSittings returns each student's first sitting alone.
func firstSittings(histories []fittedHistory) *sdk.Cohort {
	cohort := &sdk.Cohort{Students: len(histories)}
	for student, own := range histories {
		appendAnswers(&cohort.Responses, int32(student), own.History, own.Answers(min(1, len(own.Sittings))))
	}
	return cohort
}

// appendAnswers adds the first few answers of a history to r.
func appendAnswers(r *sdk.Responses, student int32, history *trace.History, answers int) {
	for range answers {
		r.Student = append(r.Student, student)
	}
	r.Exercise = append(r.Exercise, history.Exercise[:answers]...)
	r.Score = append(r.Score, history.Score[:answers]...)
}

// poolEach is Follow for a model that takes no notice of order: each row is computed anew from the answers before it.
func (m *Model) poolEach(places []place) *Cohort {
	cohort := &sdk.Cohort{Students: len(places)}
	for row, at := range places {
		appendAnswers(&cohort.Responses, int32(row), at.History, at.Answers(at.sittings))
	}
	return m.pool(cohort)
}

// resume returns a student of a cohort of first sittings, ready for the rest of their history.
// A history with one sitting thus gets the same figures as one with no order.
func (c *Cohort) resume(student int, history *trace.History, offsets *trace.Offsets) *trace.Student {
	s := trace.NewStudent(history, *c.traced(), offsets)
	mean, covariance := s.Theta()
	c.students.theta(mean, covariance, student)
	lo, hi := c.Answers.ByStudent.Span(student)
	copy(s.Residuals, c.residuals[lo:hi])
	s.Begin()
	return s
}

// walk takes a student through their history, and sets their rows on the way.
func (c *Cohort) walk(own *fittedHistory, student *trace.Student, rows []int32) {
	own.residuals = student.Residuals
	for _, row := range rows {
		if sittings := c.places[row].sittings; sittings > 0 {
			student.Advance(sittings)
			mean, covariance := student.Theta()
			c.students.setTheta(int(row), mean, covariance)
		}
	}
}
