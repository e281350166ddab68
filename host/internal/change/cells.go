package change

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// compareCells counts what a row does to an attempt, which is nil if it is new, and leaves out the marks that are not
// to come back. It reports whether anything is left to store.
func (m *marker) compareCells(
	s *student, at *placement, known *attempt, responses []dataset.Response, superseded func() map[cell][]mark,
) (isNeeded bool) {
	for i, column := range m.sheet.Columns {
		written, was := mark{at.scores[i], column.MaxScore}, noMark
		if known != nil {
			was = known.mark(responses, i)
		}
		exercise := m.sheet.exercises[i]
		switch {
		case written.score == dataset.Blank, !written.exists() && !was.exists():
			continue
		case written.exists() && was.exists() && written.confirms(was):
			m.sheet.statement.Unchanged++
			stored := responses[known.cells[i]]
			isNeeded = isNeeded || m.sheet.corrected(stored, at, i) != stored
			continue
		}
		if m.mayBeOlder(s, at, i, was, superseded()) && m.answers[olderKind] != chooseUse {
			if &at.scores[0] == &at.row.Scores[0] {
				at.scores = slices.Clone(at.scores)
			}
			at.scores[i] = dataset.Blank
			continue
		}
		isNeeded = true
		m.noteMark(s, exercise, was, written)
		if written.exists() && was.exists() && written.fullMarks != 0 && written.fullMarks != was.fullMarks {
			m.outOfOther[i]++
			if isClose(written.points(), was.points()) {
				m.samePoints[i]++
			}
			if isClose(written.score, was.score) {
				m.sameShare[i]++
			}
		}
	}
	return isNeeded
}

// mayBeOlder reports whether a cell may be an older word than the one that it would replace, and then asks.
func (m *marker) mayBeOlder(s *student, at *placement, column int, was mark, superseded map[cell][]mark) bool {
	exercise := m.sheet.exercises[column]
	written := mark{at.scores[column], m.sheet.Columns[column].MaxScore}
	isBack := func(past mark) bool {
		return past.exists() == written.exists() && (!past.exists() || written.confirms(past))
	}
	if slices.ContainsFunc(superseded[cell{at.sitting, exercise}], isBack) ||
		slices.ContainsFunc(superseded[cell{"", exercise}], isBack) {
		m.answer(olderKind, func() Question {
			return supersededQuestion(m.sheet.key, m.sheet.Place, shownName(s.Student), m.sheet.Columns[column].Heading)
		})
		return true
	}
	i := slices.IndexFunc(
		s.sittings,
		func(from sittingFrom) bool { return from.sitting == at.sitting && from.sheet != m.sheet },
	)
	if i < 0 || !was.exists() {
		return false
	}
	other := s.sittings[i].sheet
	if m.InOrder && !m.sheet.title.isEarlier && (m.sheet.title.isLater || !other.title.isLater && !other.title.isCopy) {
		return false
	}
	m.answer(olderKind, func() Question {
		return olderQuestion(m.sheet.key, message.New(
			"two_versions",
			"it is the same sitting as {other}, with some other marks. Which marks are the later ones?",
			other.Place,
		).About(m.sheet.Place))
	})
	return true
}

// noteMark counts a mark that is added, changed or removed.
func (m *marker) noteMark(s *student, exercise string, from, to mark) {
	statement := &m.sheet.statement
	switch {
	case !from.exists():
		statement.Added++
		return
	case to.exists():
		statement.Changed++
	default:
		statement.Removed++
	}
	s.hasCorrections = true
	if len(statement.Marks) < maxListed {
		statement.Marks = append(statement.Marks, MarkStatement{
			Student: s.ID, Name: shownName(s.Student), Exercise: exercise, From: from.shown(), To: to.shown(),
		})
	}
}

// corrected returns a response as a cell leaves it.
func (s *sheet) corrected(r dataset.Response, at *placement, column int) dataset.Response {
	written := mark{at.scores[column], s.Columns[column].MaxScore}
	if !written.confirms(markOf(&r)) {
		r.Score, r.MaxScore = written.score, written.fullMarks
	}
	r.MaxScore = cmp.Or(r.MaxScore, written.fullMarks)
	at.describe(&r, column)
	return r
}

// describe gives a response all that its row says of it but the mark.
func (at *placement) describe(r *dataset.Response, column int) {
	r.Sitting, r.Time, r.DateOnly = at.sitting, at.time, at.dateOnly
	if column < len(at.row.Choices) {
		r.Choice = cmp.Or(at.row.Choices[column], r.Choice)
	}
}

// write puts a student's rows into their responses.
func (s *sheet) write(
	responses []dataset.Response,
	student string,
	placements []placement,
	attempts []*attempt,
	superseded *[]dataset.Response,
) []dataset.Response {
	removes := false
	for i := range placements {
		at := &placements[i]
		for column, score := range at.scores {
			position := int32(-1)
			if at.attempt >= 0 {
				position = attempts[at.attempt].cells[column]
			}
			if position < 0 {
				if score >= 0 {
					responses = append(responses, dataset.Response{})
					r := &responses[len(responses)-1]
					r.Student, r.Exercise = student, s.exercises[column]
					r.Score, r.MaxScore = score, s.Columns[column].MaxScore
					at.describe(r, column)
				}
				continue
			}
			r := &responses[position]
			before := *r
			switch score {
			case dataset.Blank:
				r.Sitting = at.sitting
			case dataset.Absent:
				r.Score, removes = dataset.Absent, true
			default:
				*r = s.corrected(before, at, column)
			}
			if superseded != nil && !markOf(r).confirms(markOf(&before)) {
				*superseded = append(*superseded, before)
			}
		}
	}
	if removes {
		responses = slices.DeleteFunc(responses, func(r dataset.Response) bool { return r.Score == dataset.Absent })
	}
	return responses
}
