package ingest

import (
	"cmp"
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"cogdiag/host/internal/dataset"
)

// Blackboard downloads a test's results with a row for each answer, or with a row for each attempt and numbered columns
// for each answer. "Question ID 1" is only the first question that the student was shown, which may be any. So a
// question is known by its wording.

func isBlackboardHeader(cells []string) bool {
	return indexOf(cells, "autoscore", "autoscore1") >= 0 && indexOf(cells, "possiblepoints", "possiblepoints1") >= 0
}

func isBlackboard(_ *reader, s *sheet) bool { return s.hasRow(isBlackboardHeader) }

// answerPlaces holds the places of one answer's cells.
type answerPlaces struct{ number, question, answer, possible, auto, manual, status int }

func blackboardAnswers(cells []string) (answers []answerPlaces) {
	places := map[string]int{}
	for position, name := range cells {
		places[bare(name)] = position + 1
	}
	for number := 0; number == 0 || places["autoscore"+strconv.Itoa(number)] > 0; number++ {
		suffix := strings.TrimPrefix(strconv.Itoa(number), "0")
		place := func(name string) int { return places[name+suffix] - 1 }
		if place("autoscore") >= 0 {
			answers = append(answers, answerPlaces{
				number: place("questionid"), question: place("question"), answer: place("answer"),
				possible: place("possiblepoints"),
				auto:     place("autoscore"), manual: place("manualscore"), status: place("gradingstatus"),
			})
		}
	}
	return answers
}

// blackboardReader turns the answers into a sheet whose columns grow as questions are met.
type blackboardReader struct {
	*reader
	result  dataset.Sheet
	people  *rowMaker
	answers []answerPlaces
	// columnOf has each heading's column, and latest each student's last attempt.
	columnOf map[string]int
	latest   map[[3]string]*blackboardAttempt
	// room is how many more cells the sheet may take.
	room                       int
	marked, unfinished, capped int
}

type blackboardAttempt struct {
	row int
	// numbers holds the questions' numbers so far. One that comes again starts another attempt.
	numbers  map[string]bool
	headings wordedHeadings
}

func (r *reader) readBlackboard(s *sheet) error {
	row, found := s.firstRow(isBlackboardHeader)
	if !found {
		return atRow(s.path, 0, errNotLayout("Question, Possible Points and Auto Score"))
	}
	g := r.platformGrid(row, gridSchema.withAliases(gridStudent, "username studentid"))
	if !g.namesStudents() {
		return atRow(s.path, row.line, errNoStudentColumn(row.cells))
	}
	b := &blackboardReader{
		reader: r, result: dataset.Sheet{Place: s.path, Name: s.title, Platform: "blackboard"},
		answers:  blackboardAnswers(row.cells),
		columnOf: map[string]int{}, latest: map[[3]string]*blackboardAttempt{}, room: s.roomForScores(),
	}
	for _, a := range b.answers {
		g.header.claimed = append(g.header.claimed, a.number, a.question, a.answer, a.possible, a.auto, a.manual,
			a.status)
	}
	b.people = r.newRowMaker(s, g)
	if err := r.readRows(s, g.header, b.readRow); err != nil {
		return err
	}
	if b.marked == 0 {
		return errNoMarks
	}
	if len(b.result.Rows)*len(b.result.Columns) > s.roomForScores() {
		return atRow(s.path, 0, errTooSparse)
	}
	for i := range b.result.Rows {
		widen(&b.result.Rows[i], len(b.result.Columns))
	}
	r.answers += b.marked
	r.noteCapped(s.path, b.capped)
	r.noteUnscored(s.path, b.unfinished)
	return r.keepGradebook(b.result)
}

// widen gives a row a blank for each column that it lacks.
func widen(row *dataset.Row, width int) {
	for len(row.Scores) < width {
		row.Scores = append(row.Scores, dataset.Blank)
		row.Choices = append(row.Choices, "")
	}
}

func (b *blackboardReader) readRow(row *table) error {
	if isSummary(row) {
		return nil
	}
	person, err := b.people.row(row)
	if err != nil {
		return err
	}
	who := [3]string{person.ID, person.Email, person.Name}
	number := cmp.Or(row.at(b.answers[0].number), row.at(b.answers[0].question))
	isWholeAttempt := len(b.answers) > 1
	attempt := b.latest[who]
	if attempt == nil || isWholeAttempt || attempt.numbers[number] {
		attempt = &blackboardAttempt{row: len(b.result.Rows), numbers: map[string]bool{}, headings: wordedHeadings{}}
		b.latest[who] = attempt
		b.result.Rows = append(b.result.Rows, person)
	}
	attempt.numbers[b.shared(number)] = true
	for _, places := range b.answers {
		if err := b.readAnswer(row, places, attempt); err != nil {
			return err
		}
	}
	return nil
}

// markup matches the tags that Blackboard's editor writes, and its word for no answer. x<y or y>z has none.
var markup = regexp.MustCompile(
	`(?i)<(/\w+|(p|br|div|span|strong|em|b|i|u|sub|sup|ul|ol|li|h\d|pre|code|table|tbody|tr|td|th|unanswered) ?/?|` +
		`\w+ [\w-]+="[^<>]*)>`)

func withoutMarkup(text string) string {
	return strings.TrimSpace(html.UnescapeString(markup.ReplaceAllString(text, " ")))
}

func (b *blackboardReader) readAnswer(row *table, places answerPlaces, attempt *blackboardAttempt) error {
	// A question that is only a picture has nothing but its markup to be known by.
	written := row.at(places.question)
	wording := cmp.Or(withoutMarkup(written), written, row.at(places.number))
	manual, status := row.at(places.manual), row.at(places.status)
	cell := cmp.Or(manual, row.at(places.auto))
	possible := row.at(places.possible)
	outOf, isStated := asNumber(possible)
	if !isStated && (isPositive(cell) || !isMissing(possible)) {
		return invalid("possible_points_unreadable",
			"the possible points are {cell:q}, which is no number; write the question's full marks there", possible)
	}
	if wording == "" || !isFullMarks(outOf) {
		return nil
	}
	if !utf8.ValidString(wording) {
		return errNotUTF8
	}
	question := attempt.headings.column(wording, 0)
	if b.isIgnored(question.Heading) {
		b.seenColumns[bare(question.Heading)] = true
		return nil
	}
	index, isKnown := b.columnOf[question.Heading]
	if !isKnown {
		index = len(b.result.Columns)
		question.Heading, question.Text = strings.Clone(question.Heading), strings.Clone(wording)
		question.MaxScore = float32(outOf)
		b.columnOf[question.Heading] = index
		b.result.Columns = append(b.result.Columns, question.Column)
	}
	// An answer that waits for the teacher has no score, or 0.
	isWaiting := manual == "" && isUnmarked(status) && !isPositive(cell)
	if isWaiting || isUnfinishedStatus(status) || !hasDigit(cell) {
		b.unfinished++
		return nil
	}
	points, err := parseNumber("score", cell, row.header.delimiter)
	if err != nil {
		return err
	}
	if points < 0 || points > outOf {
		b.capped++
	}
	kept := &b.result.Rows[attempt.row]
	b.room -= max(0, index+1-len(kept.Scores))
	if b.room < 0 {
		return errTooSparse
	}
	widen(kept, index+1)
	kept.Scores[index] = dataset.Share(min(max(points, 0), outOf), outOf)
	kept.Choices[index] = b.choiceOf(withoutMarkup(row.at(places.answer)))
	b.marked++
	return nil
}
