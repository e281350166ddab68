package change

import (
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// marker puts one sheet's rows into their students' histories.
type marker struct {
	*planner
	sheet    *sheet
	decision decision
	quiz     *quiz
	// main is the sitting that the sheet is, and sittingOf has one for each attempt's number. added has those that are
	// new.
	main      string
	sittingOf map[int]string
	added     []string
	// lastNumber is that of the present student's last new attempt.
	lastNumber int
	// earlierAttempts is how many goes at the quiz the students have had before the sheet's first.
	earlierAttempts int
	// corrected has the sittings whose marks the sheet has.
	corrected map[string]bool
	// These count, by column, the marks that come out of other full marks, and those of them that have the same points
	// as before, or the same share.
	outOfOther, samePoints, sameShare []int
	// answers has the user's, by kind, once they were needed.
	answers map[string]string
}

// placement says which attempt a row is.
type placement struct {
	row *dataset.Row
	// scores is the row's, unless some were left out.
	scores  []float32
	sitting string
	// attempt is its place among the student's attempts at the quiz, or -1 if it is new.
	attempt  int32
	dateOnly bool
	time     int64
}

// sittingFrom is a sitting in which a sheet has a row of a student's.
type sittingFrom struct {
	sitting string
	sheet   *sheet
}

func newMarker(p *planner, s *sheet, d decision) *marker {
	columns := len(s.Columns)
	m := &marker{
		planner: p, sheet: s, decision: d, quiz: d.quiz.quiz, sittingOf: map[int]string{}, corrected: map[string]bool{},
		outOfOther: make([]int, columns), samePoints: make([]int, columns), sameShare: make([]int, columns),
		answers: map[string]string{},
	}
	if d.kind != Correction {
		for _, c := range d.quiz.comparisons {
			if s.isSat(d.quiz) {
				m.earlierAttempts = max(m.earlierAttempts, p.bank.attemptNumber(c.sitting))
			}
		}
		return m
	}
	m.main, m.corrected[d.sitting] = d.sitting, true
	for _, c := range d.quiz.comparisons {
		// A sheet may have two classes that came in a sheet each. The smaller may be too small to be sure of by itself.
		isAlike := c.verdict == unclear && 5*c.differing <= c.cells &&
			p.bank.attemptNumber(c.sitting) == p.bank.attemptNumber(d.sitting)
		m.corrected[c.sitting] = m.corrected[c.sitting] || c.verdict == sameSitting || isAlike
	}
	// A sheet that has only a retake counts its attempts from there.
	first := p.bank.attemptNumber(d.sitting)
	for id, isCorrected := range m.corrected {
		if isCorrected {
			first = min(first, p.bank.attemptNumber(id))
		}
	}
	if !slices.ContainsFunc(s.Rows, func(row dataset.Row) bool { return row.Attempt > 0 }) {
		m.earlierAttempts = first - 1
	}
	for _, sitting := range m.quiz.Sittings {
		number := max(1, sitting.Attempt) - m.earlierAttempts
		if _, isKnown := m.sittingOf[number]; sitting.ID == d.sitting ||
			!isKnown && (number > 1 || m.corrected[sitting.ID]) {
			m.sittingOf[number] = sitting.ID
		}
	}
	return m
}

func (m *marker) placeAll() {
	for _, who := range m.sheet.people {
		m.lastNumber = 0
		m.place(who)
	}
}

// attemptsOf returns a student's attempts at the quiz that the sheet's rows may be.
func (m *marker) attemptsOf(responses []dataset.Response, rows []*dataset.Row) []*attempt {
	attempts := attemptsAt(responses, m.sheet.columnOf, len(m.sheet.Columns))
	attempts = slices.DeleteFunc(attempts, func(a *attempt) bool {
		return a.sitting != "" && m.bank.quizOfSitting[a.sitting] != m.quiz
	})
	if len(rows) == 1 {
		preferRow(attempts, responses, rows[0], m.sheet.Columns)
	}
	return attempts
}

func (m *marker) place(who *person) {
	s := who.student
	placements := make([]placement, len(who.rows))
	for i, row := range who.rows {
		placements[i] = placement{row: row, scores: row.Scores, attempt: -1}
	}
	var responses []dataset.Response
	var attempts []*attempt
	if m.decision.kind == Correction && s.mayHaveResponses() {
		responses = m.responses(s)
		attempts = m.attemptsOf(responses, who.rows)
		m.findAttempts(placements, who.rows, attempts, responses)
	}
	var isIn map[string]bool
	if len(attempts) > 0 || len(placements) > 1 {
		isIn = map[string]bool{}
	}
	for _, a := range attempts {
		isIn[a.sitting] = true
	}

	var superseded map[cell][]mark
	supersededOf := func() map[cell][]mark {
		if superseded == nil {
			superseded = m.superseded(s)
		}
		return superseded
	}
	isNeeded, corrects := false, false
	for i := range placements {
		at := &placements[i]
		var known *attempt
		if at.attempt >= 0 {
			known = attempts[at.attempt]
			at.sitting, corrects = known.sitting, true
		} else if countMarks(at.scores) == 0 {
			continue
		}
		if at.sitting == "" {
			at.sitting = m.sittingFor(at.row, attemptNumber(who.rows, i), isIn)
			isNeeded = true
		}
		if isIn != nil {
			isIn[at.sitting] = true
		}
		m.setTime(at, known)
		if m.decision.kind == Correction && s.mayHaveResponses() {
			isNeeded = m.compareCells(s, at, known, responses, supersededOf) || isNeeded
		} else {
			m.sheet.statement.Added += countMarks(at.scores)
			isNeeded = true
		}
		if len(m.Sheets) > 1 {
			s.sittings = append(s.sittings, sittingFrom{at.sitting, m.sheet})
		}
	}
	if isNeeded {
		rows := who.rows
		s.edits = append(
			s.edits,
			func(responses []dataset.Response, superseded *[]dataset.Response) []dataset.Response {
				var attempts []*attempt
				if corrects {
					attempts = m.attemptsOf(responses, rows)
				}
				return m.sheet.write(responses, s.ID, placements, attempts, superseded)
			},
		)
	}
}

// findAttempts says which of a student's attempts each of their rows is, from the strongest evidence to the weakest.
func (m *marker) findAttempts(
	placements []placement,
	rows []*dataset.Row,
	attempts []*attempt,
	responses []dataset.Response,
) {
	isTaken := make([]bool, len(attempts))
	// pairBy gives each row that has no attempt yet the first free one with its key, if that fits.
	pairBy := func(ofAttempt func(*attempt) int64, ofRow func(i int) int64, fits func(*dataset.Row, *attempt) bool) {
		free := map[int64][]int{}
		for j, a := range attempts {
			if key := ofAttempt(a); key != 0 && !isTaken[j] {
				free[key] = append(free[key], j)
			}
		}
		for i := range placements {
			key := ofRow(i)
			if queue := free[key]; placements[i].attempt < 0 && len(queue) > 0 && fits(rows[i], attempts[queue[0]]) {
				placements[i].attempt, isTaken[queue[0]], free[key] = int32(queue[0]), true, queue[1:]
			}
		}
	}
	isUnchanged := func(row *dataset.Row, a *attempt) bool { return !m.sheet.differs(row, a, responses) }
	always := func(*dataset.Row, *attempt) bool { return true }

	// The clocks may have changed in one zone and not in the other.
	for _, hours := range []int64{0, -1, 1} {
		fits := always
		if hours != 0 && m.decision.quiz.shift == 0 {
			fits = isUnchanged
		}
		pairBy(
			func(a *attempt) int64 { return keyIf(a.hasTimeOfDay(), minuteOf(a.time)) },
			func(i int) int64 {
				return keyIf(hasTimeOfDay(rows[i]), minuteOf(rows[i].Time)+m.decision.quiz.shift+60*hours)
			},
			fits)
	}

	// Two exact times that differ are two attempts, unless they are from two clocks.
	clocksAgree := m.decision.quiz.isConnected &&
		slices.ContainsFunc(m.decision.quiz.comparisons, func(c *comparison) bool { return c.byTime })
	mayBe := func(row *dataset.Row, a *attempt) bool {
		_, sitting := m.bank.sitting(a.sitting)
		isOtherClock := sitting != nil && sitting.Source != m.sheet.source() && !clocksAgree
		return !hasTimeOfDay(row) || !a.hasTimeOfDay() || isOtherClock || m.decision.isChosen
	}
	const day = 24 * 60
	isLater := func(a *attempt) bool { return len(rows) > 1 && m.bank.attemptNumber(a.sitting) > 1+m.earlierAttempts }
	isEligible := func(a *attempt) bool { return m.corrected[a.sitting] || isLater(a) }
	pairBy(
		func(a *attempt) int64 { return keyIf(isEligible(a), minuteOf(a.time)/day) },
		func(i int) int64 { return minuteOf(rows[i].Time) / day },
		mayBe)
	mayBeOnOtherDay := func(row *dataset.Row, a *attempt) bool {
		isOtherDay := row.Time != 0 && a.time != 0 && !isSameDay(row.Time, a.time) && (row.DateOnly || a.dateOnly)
		needsAsking := isOtherDay && !m.decision.isChosen && !isUnchanged(row, a)
		return mayBe(row, a) && (!needsAsking || m.answer(attemptKind, m.otherDayQuestion) != chooseAdd)
	}
	pairBy(
		func(a *attempt) int64 {
			return keyIf(
				a.sitting != "" && (isEligible(a) || rows[0].Attempt > 1),
				int64(m.bank.attemptNumber(a.sitting)-m.earlierAttempts),
			)
		},
		func(i int) int64 { return int64(attemptNumber(rows, i)) },
		mayBeOnOtherDay)
	pairBy(
		func(a *attempt) int64 { return keyIf(m.corrected[a.sitting], 1) },
		func(i int) int64 { return 1 },
		mayBeOnOtherDay)
}

// keyIf returns 0, which is no key, unless a condition holds.
func keyIf(holds bool, key int64) int64 {
	if holds {
		return key
	}
	return 0
}

func (s *sheet) differs(row *dataset.Row, a *attempt, responses []dataset.Response) bool {
	for i, column := range s.Columns {
		written, known := mark{row.Scores[i], column.MaxScore}, a.mark(responses, i)
		if written.exists() && known.exists() && !written.isAbout(known) {
			return true
		}
	}
	return false
}

// answer asks a question about the whole sheet, once.
func (m *marker) answer(kind string, question func() Question) string {
	value, isAsked := m.answers[kind]
	if !isAsked {
		value = m.ask(question())
		m.answers[kind] = value
	}
	return value
}

func (m *marker) otherDayQuestion() Question {
	why := message.New(
		"row_on_other_day",
		"some rows have another date and other marks than before. Are they corrections, or further attempts?",
	)
	return attemptQuestion(m.sheet.key, why.About(m.sheet.Place))
}

func attemptQuestion(key string, why message.Message) Question {
	return newQuestion(attemptKind, key, why,
		choice(chooseCorrect, "choice_corrections", "Corrections: replace the stored marks"),
		choice(chooseAdd, "choice_attempts", "Further attempts: keep both"))
}

// olderQuestion is for marks that may be older than those that they would replace.
func olderQuestion(key string, why message.Message) Question {
	return newQuestion(olderKind, key, why,
		choice(chooseKeep, "choice_keep_marks", "Keep the other marks, and take only the rest from here"),
		choice(chooseUse, "choice_use_marks", "Use these marks"))
}

func supersededQuestion(key, place, student, exercise string) Question {
	return olderQuestion(key, message.New(
		"marks_were_superseded",
		"it has marks that have since been corrected or removed, such as that of {student:q} for {exercise:q}. "+
			"Should they come back?",
		student,
		exercise,
	).About(place))
}

// setTime gives a row the time that its responses are to have. An exact time that is stored stays, since the same
// report may come from another time zone.
func (m *marker) setTime(at *placement, known *attempt) {
	switch {
	case known != nil && (known.hasTimeOfDay() || known.time != 0 && at.row.Time == 0):
		at.time, at.dateOnly = known.time, known.dateOnly
	case hasTimeOfDay(at.row) && m.decision.kind == Correction:
		at.time = at.row.Time + m.decision.quiz.shift*60_000
	case at.row.Time != 0:
		at.time, at.dateOnly = at.row.Time, at.row.DateOnly
	default:
		_, sitting := m.bank.sitting(at.sitting)
		at.time, _ = ParseDate("date", sitting.Date) // It was checked when it was given.
		at.dateOnly = at.time != 0
	}
}
