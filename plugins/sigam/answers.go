package main

import (
	"slices"

	"cogdiag/sdk"
)

// column is answers to one exercise, laid out for vector arithmetic.
type column struct {
	exercise int
	// A full column has a place for every student, in order. Otherwise students says whose each answer is.
	full     bool
	students []int32
	// sign and base are as encode gives them. A missing answer has those whose log-likelihood is 0.
	sign, base []float32
	graded     bool
	answers    int
	// shared replaces sign and base where the students are copies of one. It holds all of their responses to
	// exercises with this one's tags.
	shared []response
}

// answerTable is the answers of a cohort.
type answerTable struct {
	columns []column
	// testing lists, for each skill, the columns that depend on it.
	testing [][]int
	// counts holds each student's number of answers.
	counts []float32
	// step is the least that sigma may be; see gradedAnswers.
	step float64
}

func newAnswerTable(columns []column, exercises []exercise, skills int, counts []float32) *answerTable {
	s := &answerTable{columns: columns, testing: make([][]int, skills), counts: counts}
	for i, column := range columns {
		for _, skill := range exercises[column.exercise].tags {
			s.testing[skill] = append(s.testing[skill], i)
		}
	}
	return s
}

// trainingTable has a column for each exercise.
func trainingTable(cohort *sdk.Cohort, exercises []exercise, skills int) *answerTable {
	columns, counts := make([]column, len(exercises)), make([]float32, cohort.Students)
	for i, student := range cohort.Responses.Student {
		e := cohort.Responses.Exercise[i]
		c := &columns[e]
		sign, base := encode(cohort.Responses.Score[i], exercises[e].graded)
		c.students = append(c.students, student)
		c.sign = append(c.sign, sign)
		c.base = append(c.base, base)
		counts[student]++
	}
	for e := range columns {
		c := &columns[e]
		c.exercise, c.graded, c.answers = e, exercises[e].graded, len(c.students)
		// Picking out a student's masteries costs about as much as computing for three students.
		repeats := len(slices.Compact(slices.Clone(c.students))) < c.answers
		if !repeats && 3*c.answers >= cohort.Students {
			c.spread(cohort.Students)
		}
	}
	s := newAnswerTable(columns, exercises, skills, counts)
	s.step = summariseGraded(cohort.Responses, exercises).step
	return s
}

// spread gives every student a place in the column.
func (c *column) spread(students int) {
	var missing float32
	if !c.graded {
		missing = 1
	}
	sign, base := make([]float32, students), slices.Repeat([]float32{missing}, students)
	for i, student := range c.students {
		sign[student], base[student] = c.sign[i], c.base[i]
	}
	c.full, c.students, c.sign, c.base = true, nil, sign, base
}

// isPartial reports whether a score is neither right nor wrong.
func isPartial(score float32) bool { return score > 0 && score < 1 }
