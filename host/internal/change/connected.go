package change

import (
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
)

// A report of a quiz that a connection fills differs from what is stored in two ways. Its marks are scaled to the
// quiz's grade and rounded, and it has one column for a place that draws its question at random.

// drawnPrefix starts the id that stands for such a place while the evidence is weighed. No exercise has it.
const drawnPrefix = "\x00"

// isReportOf reports whether a sheet is a platform's report, and a quiz one that a connection fills.
func (s *sheet) isReportOf(q *quiz) bool {
	isFromPlatform := func(sitting dataset.Sitting) bool { return connect.IsPlatform(sitting.Source) }
	return s.Platform == moodlePlatform && slices.ContainsFunc(q.Sittings, isFromPlatform)
}

// matchConnected takes the columns that the quiz has no question for as those of its drawn questions.
func (c *candidate) matchConnected() {
	c.isConnected, c.sameFullMarks, c.drawn = true, true, map[string]bool{}
	for _, question := range c.quiz.Questions {
		if drawnHeading.MatchString(question.Heading) {
			c.drawn[question.Exercise] = true
		}
	}
	for column, exercise := range c.exercises {
		if c.drawn[exercise] {
			c.exercises[column] = ""
			delete(c.columnOf, exercise)
		}
	}
	fixed := len(c.columnOf)
	for column, exercise := range c.exercises {
		if exercise == "" && len(c.places) < len(c.drawn) {
			c.places = append(c.places, drawnPrefix+strconv.Itoa(column))
			c.assign(column, c.places[len(c.places)-1])
		}
	}
	c.sameQuestions = len(c.columnOf) == len(c.exercises) && fixed == len(c.quiz.Questions)-len(c.drawn)
}

// byPlace returns responses in which each drawn question is the place that asked it. A sync stores them in that order.
func (c *candidate) byPlace(responses []dataset.Response) []dataset.Response {
	if len(c.places) == 0 {
		return responses
	}
	responses = slices.Clone(responses)
	placed := map[string]int{}
	for i := range responses {
		if r := &responses[i]; c.drawn[r.Exercise] && placed[r.Sitting] < len(c.places) {
			r.Exercise = c.places[placed[r.Sitting]]
			placed[r.Sitting]++
		}
	}
	return responses
}

// fitToConnection rewrites a report in the connection's terms: without the columns that do not say which question they
// are, and out of the questions' own full marks. It reports whether any column is left.
func (p *planner) fitToConnection(s *sheet, c *candidate) bool {
	var kept []int
	for column, exercise := range c.exercises {
		if exercise != "" && !strings.HasPrefix(exercise, drawnPrefix) {
			kept = append(kept, column)
		}
	}
	if len(kept) == 0 {
		return false
	}
	fullMarks := map[string]float32{}
	for _, question := range c.quiz.Questions {
		fullMarks[question.Exercise] = question.MaxScore
	}
	report, fitted := s.Sheet, *s.Sheet
	fitted.Columns = nil
	exercises := c.exercises
	c.exercises, c.columnOf = make([]string, len(kept)), map[string]int{}
	for i, column := range kept {
		c.assign(i, exercises[column])
		fitted.Columns = append(fitted.Columns, report.Columns[column])
		fitted.Columns[i].MaxScore = fullMarks[exercises[column]]
	}
	s.Sheet = &fitted
	for _, who := range s.people {
		known := p.marksEverHeld(who.student, c.columnOf)
		for i, row := range who.rows {
			fittedRow := *row
			fittedRow.Scores, fittedRow.Choices = make([]float32, len(kept)), nil
			for j, column := range kept {
				fittedRow.Scores[j] = unrounded(mark{row.Scores[column], report.Columns[column].MaxScore}, known[j])
			}
			who.rows[i] = &fittedRow
		}
	}
	return true
}

// marksEverHeld returns, by column, the marks that a student has, and then those that they have had.
func (p *planner) marksEverHeld(s *student, columnOf map[string]int) map[int][]mark {
	held := map[int][]mark{}
	for _, r := range p.responses(s) {
		if column, ok := columnOf[r.Exercise]; ok {
			held[column] = append(held[column], markOf(&r))
		}
	}
	for at, marks := range p.superseded(s) {
		if column, ok := columnOf[at.exercise]; ok {
			held[column] = append(held[column], marks...)
		}
	}
	return held
}

// unrounded returns the known score that a report's mark stands for, or else the report's own.
func unrounded(written mark, known []mark) float32 {
	i := slices.IndexFunc(known, func(m mark) bool { return isWithinRounding(written, m) })
	if i < 0 || !written.exists() {
		return written.score
	}
	return known[i].score
}
