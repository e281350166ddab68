package change

import (
	"slices"

	"cogdiag/host/internal/message"
)

// retitle lets each column that a quiz lacks be the question in its place, if the sheet lacks that question and has its
// marks: the heading was retyped. It reports whether any was.
func (p *planner) retitle(s *sheet, c *candidate, sitters []sitter) bool {
	if c.isImplied || c.isConnected || p.Quizzes != "" {
		return false
	}
	trial := newCandidate(c.quiz, s)
	for column, exercise := range c.exercises {
		trial.assign(column, exercise)
	}
	var retyped []int
	for i, question := range c.quiz.Questions[:min(len(c.quiz.Questions), len(s.Columns))] {
		_, isInSheet := c.columnOf[question.Exercise]
		if !isInSheet && c.exercises[i] == "" && p.sharedExercise(s, s.Columns[i]) == "" {
			trial.assign(i, question.Exercise)
			retyped = append(retyped, i)
		}
	}
	if len(retyped) == 0 {
		return false
	}
	p.compare(s, trial, sitters)
	same := slices.IndexFunc(trial.comparisons, (*comparison).marksAreTheSame)
	if same < 0 {
		return false
	}
	counts := trial.comparisons[same].tallyAgainst(s.Columns, 0, 0)
	for _, column := range retyped {
		if counts.isSameIn(column) {
			c.assign(column, trial.exercises[column])
			c.retyped = append(c.retyped, column)
		}
	}
	c.sameQuestions = len(c.columnOf) == len(s.Columns) && len(c.columnOf) == len(c.quiz.Questions)
	return len(c.retyped) > 0
}

// isSameIn reports whether a column has the known marks, but for a few corrections.
func (t tally) isSameIn(column int) bool {
	return t.cells[column] > 0 && 6*t.differing[column] <= t.cells[column]
}

// takeHeadings gives a quiz's questions the headings that a sheet has retyped.
func (c *candidate) takeHeadings(s *sheet) {
	for _, column := range c.retyped {
		c.quiz.Questions[column].Heading, c.quiz.isAltered = s.Columns[column].Heading, true
	}
}

// isRenumbered reports whether a sheet is a sitting of a quiz with questions taken out or put in, and the later ones
// numbered afresh. Its first columns then have the marks of their headings, and the rest those of the last questions.
func (p *planner) isRenumbered(s *sheet, c *candidate, sitters []sitter) bool {
	const enoughStudents = 8
	lost := len(c.quiz.Questions) - len(s.Columns)
	if lost == 0 || c.isImplied || c.isConnected || c.satBy < enoughStudents {
		return false
	}
	fromEnd := newCandidate(c.quiz, s)
	for i := max(0, -lost); i < len(s.Columns); i++ {
		fromEnd.assign(i, c.quiz.Questions[i+lost].Exercise)
	}
	p.compare(s, fromEnd, sitters)
	for _, byHeading := range c.comparisons {
		i := slices.IndexFunc(fromEnd.comparisons, func(other *comparison) bool {
			return other.sitting == byHeading.sitting
		})
		if i < 0 || len(byHeading.pairs) < enoughStudents || byHeading.chance < enoughChance {
			continue
		}
		headed, moved := byHeading.tallyAgainst(s.Columns, 0, 0), fromEnd.comparisons[i].tallyAgainst(s.Columns, 0, 0)
		first := 0
		for first < len(s.Columns) && headed.isSameIn(first) {
			first++
		}
		end := first + max(0, -lost)
		isMoved := end < len(s.Columns) && headed.cells[first] > 0
		for ; end < len(s.Columns) && isMoved; end++ {
			isMoved = moved.isSameIn(end)
		}
		if isMoved {
			return true
		}
	}
	return false
}

// findRenumbered asks about a sheet whose marks would land on other questions than those that they were given for.
func findRenumbered(_ *sheet, candidates []*candidate) decision {
	for _, c := range candidates {
		if c.isRenumbered {
			return open(message.New("questions_renumbered",
				"it has the marks of {quiz} under other numbers, as if a question was put in or taken out. "+
					"A correction goes by the headings and removes no question, so give the columns their old "+
					"headings, or delete that quiz first. Or is it a new quiz?",
				c.name()))
		}
	}
	return decision{}
}

// matchByMarks asks about each unknown person in a corrected sheet who has the very marks of a student who is missing
// from it. The name may be what was corrected.
func (m *matcher) matchByMarks() {
	const mostLookedAt, enoughMarks = 2000, 4
	s, everybody := m.sheet, m.sheet.people
	isUnknown := func(who *person) bool { return who.status == "" }
	known := slices.DeleteFunc(slices.Clone(everybody), func(who *person) bool { return who.status != matchedStudent })
	if 2*len(known) <= len(everybody) || !slices.ContainsFunc(everybody, isUnknown) || len(everybody) > mostLookedAt {
		return
	}
	s.people, s.title = known, titleOf(s.name, m.groups)
	quiz, same := bestComparison(m.weigh(s), sameSitting)
	s.people = everybody
	if same == nil {
		return
	}
	for _, missing := range m.free(m.students[:min(len(m.students), mostLookedAt)]) {
		responses := m.responses(missing)
		attempts := attemptsAt(responses, quiz.columnOf, len(s.Columns))
		i := slices.IndexFunc(attempts, func(a *attempt) bool { return a.sitting == same.sitting })
		if i < 0 || attempts[i].marks < enoughMarks {
			continue
		}
		for _, who := range everybody {
			row := who.rows[0]
			if isUnknown(who) && !m.hasOtherID(who, missing) && countMarks(row.Scores) == attempts[i].marks &&
				!s.differs(row, attempts[i], responses) {
				m.askWho(who, message.New("marks_of_missing_student",
					"{student:q} has just the marks of {known}, who is missing from the sheet. Is it the same student?",
					who.written(), describe(missing.Student)), []*student{missing})
				break
			}
		}
	}
}
