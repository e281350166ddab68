package change

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// carryOut makes the quiz and the sittings that a decision needs, and puts the sheet's marks into them.
func (p *planner) carryOut(s *sheet, d decision) {
	if d.kind == Open || d.kind == Skipped {
		for _, column := range s.Columns {
			s.statement.Columns = append(
				s.statement.Columns,
				ColumnStatement{Heading: column.Heading, MaxScore: cmp.Or(column.MaxScore, 1)},
			)
		}
		s.say(d.kind, d.why)
		return
	}
	if d.quiz == nil {
		d.quiz = newCandidate(p.bank.newQuiz(s), s)
		s.wantsOwnExercises = d.isChosen &&
			slices.ContainsFunc(s.candidates, func(c *candidate) bool { return c.satBy > 0 })
	}
	columns := len(s.Columns)
	if d.quiz.isConnected && !p.fitToConnection(s, d.quiz) {
		s.statement.Quiz, s.statement.QuizName = d.quiz.quiz.ID, d.quiz.quiz.Name
		s.say(Repeat, message.New("all_questions_drawn",
			"its questions are drawn at random, so its marks come by the connection, which knows who had which"))
		return
	}
	d.quiz.takeHeadings(s)
	p.nameExercises(s, d.quiz)
	p.describeExercises(s, d.isChosen)
	m := newMarker(p, s, d)
	m.placeAll()
	m.correctFullMarks()
	m.settleDate()

	statement := &s.statement
	statement.Quiz, statement.QuizName, statement.Sitting = m.quiz.ID, m.quiz.Name, m.main
	if d.kind == Correction && statement.Added+statement.Changed+statement.Removed == 0 {
		d.kind = Repeat
	}
	s.say(d.kind, d.why)
	if len(s.Columns) < columns {
		statement.Text = message.New("drawn_questions_left",
			"{decision}; its questions that are drawn at random are left to the connection", statement.Text)
	}
}

// newSittingDate returns the date of a sitting that a sheet adds.
func (m *marker) newSittingDate() string {
	return cmp.Or(m.Answers.about(dateKind, m.sheet.key), m.sheet.date)
}

// sittingFor returns the sitting for an attempt that a student does not have yet. It is the sheet's main one, unless
// the student is in that already or the attempt is a later one.
func (m *marker) sittingFor(row *dataset.Row, number int, isIn map[string]bool) string {
	// A student's rows come earliest first, so the search goes on from where their last one ended.
	for number = max(number, m.lastNumber); ; number++ {
		id, isKnown := m.sittingOf[number]
		if !isKnown {
			id = m.addSitting(row, number)
			m.sittingOf[number] = id
		}
		if !isIn[id] {
			m.lastNumber = number
			return id
		}
	}
}

func (m *marker) addSitting(row *dataset.Row, number int) string {
	sitting := dataset.Sitting{Date: cmp.Or(DateOf(row.Time), m.newSittingDate()), Source: m.sheet.source()}
	if m.sheet.isAnonymous {
		sitting.Source = rowSource
	}
	if number == 1 {
		sitting.Date = m.newSittingDate()
	}
	if number += m.earlierAttempts; number > 1 {
		sitting.Attempt = number
	}
	id := m.bank.addSitting(m.quiz, sitting)
	m.main = cmp.Or(m.main, id)
	m.added = append(m.added, id)
	return id
}

// settleDate gives a corrected sitting the sheet's date, and asks for one that is still unknown.
func (m *marker) settleDate() {
	_, sitting := m.bank.sitting(m.main)
	if sitting == nil {
		return
	}
	isCorrected := m.decision.isChosen && m.sheet.date != "" && !slices.Contains(m.added, m.main)
	if m.sheet.date != sitting.Date && m.sheet.date != "" && (sitting.Date == "" || isCorrected) {
		m.reviseAll(Redating(*sitting, m.sheet.date))
		sitting.Date, m.quiz.isAltered = m.sheet.date, true
	}
	m.sheet.statement.Date = sitting.Date
	if sitting.Date == "" {
		why := message.New(
			"date_unknown",
			"on which day was it sat? Without a date it counts as later than all that is stored",
		)
		question := newQuestion(dateKind, m.sheet.key, why.About(m.sheet.Place))
		question.Required = false
		m.statement.Questions = append(m.statement.Questions, question)
	}
}

// Redating returns what a sitting's new date does to a response. One with a time of its own keeps that.
func Redating(sitting dataset.Sitting, date string) func(dataset.Response) dataset.Response {
	// Both have been checked.
	from, _ := ParseDate("date", sitting.Date)
	to, _ := ParseDate("date", date)
	return func(r dataset.Response) dataset.Response {
		if r.Sitting == sitting.ID && (r.Time == 0 || r.DateOnly && r.Time == from) {
			r.Time, r.DateOnly = to, to != 0
		}
		return r
	}
}

// correctFullMarks follows a sheet that has a question's marks as they are stored, out of other full marks. The
// question is the same for everybody, so the marks of those who are not in the sheet get the new full marks too.
func (m *marker) correctFullMarks() {
	questions := map[string]*dataset.Question{}
	for i := range m.quiz.Questions {
		questions[m.quiz.Questions[i].Exercise] = &m.quiz.Questions[i]
	}
	corrected := map[string][2]float32{}
	for i, column := range m.sheet.Columns {
		question := questions[m.sheet.exercises[i]]
		shown := ColumnStatement{Heading: column.Heading, Exercise: question.Exercise}
		if m.outOfOther[i] > 0 && column.MaxScore != question.MaxScore {
			shown.WasMaxScore = cmp.Or(question.MaxScore, 1)
			if m.samePoints[i] > m.sameShare[i] {
				corrected[question.Exercise] = [2]float32{question.MaxScore, column.MaxScore}
			}
			question.MaxScore, m.quiz.isAltered = column.MaxScore, true
		}
		shown.MaxScore = cmp.Or(question.MaxScore, 1)
		if m.decision.kind != Correction {
			shown.MaxScore = cmp.Or(column.MaxScore, 1)
		}
		m.sheet.statement.Columns = append(m.sheet.statement.Columns, shown)
	}
	if len(corrected) == 0 {
		return
	}
	m.reviseAll(func(r dataset.Response) dataset.Response {
		fromTo, ok := corrected[r.Exercise]
		if ok && r.MaxScore == fromTo[0] && m.bank.quizOfSitting[r.Sitting] == m.quiz &&
			r.Mark() <= float64(fromTo[1]) {
			r.Score, r.MaxScore = dataset.Share(r.Mark(), float64(fromTo[1])), fromTo[1]
		}
		return r
	})
}

// reviseAll passes every student's responses through revise, whether or not they are in the sheet.
func (m *marker) reviseAll(revise func(dataset.Response) dataset.Response) {
	apply := func(responses []dataset.Response, superseded *[]dataset.Response) []dataset.Response {
		for i, response := range responses {
			if responses[i] = revise(response); superseded != nil && responses[i].MaxScore != response.MaxScore {
				*superseded = append(*superseded, response)
			}
		}
		return responses
	}
	for _, s := range m.roster.students {
		isRevised := false
		for _, response := range m.responses(s) {
			revised := revise(response)
			isRevised = isRevised || revised != response
			if revised.MaxScore != response.MaxScore {
				m.noteMark(s, response.Exercise, markOf(&response), markOf(&revised))
			}
		}
		if isRevised {
			s.edits = append(s.edits, apply)
		}
	}
}
