package ingest

import (
	"regexp"
	"slices"

	"cogdiag/host/internal/listing"
)

var (
	// aboutStudent matches the bare names of what schools record as 0 or 1.
	aboutStudent = regexp.MustCompile(`^(eal|ell|esl|sen|send|iep|fsm|pp|pupilpremium|` +
		`male|female|late|present|absent|attendance|effort|pass|passed|fail|failed)\??$`)
	// saidOfStudent matches a heading such as "Has laptop" or "Homework done".
	saidOfStudent = regexp.MustCompile(`(?i)^(has|had|is|was|needs|uses|brought)[ _]|` +
		`[ _](done|completed|signed|returned|submitted|handed in|needed|sen|eal)\??$`)
	// furtherQuestion matches what teachers call a question that has no number.
	furtherQuestion = regexp.MustCompile(`(?i)\b(bonus|extra credit|challenge|extension|starter|essay|question)\b`)
)

// dropUndescribed drops columns such as "EAL" from among numbered questions: those that the Q-matrix lacks where it has
// the questions, those that schools are known to keep, and those that say yes or no where the questions have marks.
// It asks about any other column of zeros and ones that stands out among the questions.
func (b *gradebook) dropUndescribed() error {
	patterns := map[string]int{}
	for _, column := range b.columns {
		patterns[patternOf(column.Heading)]++
	}
	// "Year 7 SEN" has a number, but is not one of a run.
	isNumbered := func(column gridColumn) bool {
		pattern := patternOf(column.Heading)
		return pattern != "" && (patterns[pattern] > 1 || !saidOfStudent.MatchString(column.Heading))
	}
	numbered, described, worded, withMarks := 0, 0, 0, 0
	for _, column := range b.columns {
		isDescribed := b.describes(b.source, column)
		switch {
		case isNumbered(column) && isDescribed:
			numbered++
			described++
		case isNumbered(column):
			numbered++
		case isDescribed:
			worded++
		}
		if isNumbered(column) && column.key == nil && !b.isWordy(column) {
			withMarks++
		}
	}
	const enoughForARun = 3
	isListed := b.qMatrix != nil && described > 0 && described == numbered && worded == 0
	mostAreNumbered := numbered >= enoughForARun && 3*numbered >= 2*len(b.columns)
	var kept []gridColumn
	var dropped []string
	for _, column := range b.columns {
		standsOut := mostAreNumbered && b.isZeroOrOne(column) && !furtherQuestion.MatchString(column.Heading)
		switch {
		case isNumbered(column) || b.isSaidToBeQuestion(column):
		case isListed, aboutStudent.MatchString(bare(column.Heading)), withMarks > 0 && b.isYesOrNo(column),
			standsOut && saidOfStudent.MatchString(column.Heading):
			dropped = append(dropped, column.Heading)
			continue
		case standsOut && b.Layout == "":
			return atRow(b.source.path, b.header.line, errMayBeAboutStudents(column.Heading))
		}
		kept = append(kept, column)
	}
	b.columns = kept
	if len(dropped) > 0 {
		b.note(b.source.path, "columns_about_students",
			"columns taken to be about the students: {headings}; "+
				"give one full marks or a row in {file} if it is a question",
			listing.Quoted(dropped), b.tagsFile())
	}
	return nil
}

// isSaidToBeQuestion reports whether the sheet, the tags or the user says that a column is a question.
func (b *gradebook) isSaidToBeQuestion(column gridColumn) bool {
	isInTotal := func(t total) bool { return slices.Contains(t.addends, column.position) }
	isItsFullMarks := func(given string) bool {
		heading, _ := splitFullMarks(given)
		return bare(heading) == bare(column.Heading)
	}
	return column.outOf > 0 || column.key != nil || len(column.Concepts) > 0 || b.describes(b.source, column) ||
		slices.ContainsFunc(b.totals, isInTotal) || slices.ContainsFunc(b.FullMarks, isItsFullMarks)
}

func (b *gradebook) isYesOrNo(column gridColumn) bool {
	_, words := b.shape.count(column.position, hasDigit)
	return b.isWordy(column) && words == len(b.shape.body)
}

func (b *gradebook) isZeroOrOne(column gridColumn) bool {
	flags, others := b.shape.count(column.position, func(cell string) bool {
		number, ok := asNumber(cell)
		return ok && (number == 0 || number == 1) || isAbsence(cell)
	})
	return flags > 0 && others == 0
}

func errMayBeAboutStudents(heading string) error {
	ignore, keep := option("ignore_column", heading), option("full_marks", heading+"=1")
	return doubt(
		invalid("column_may_be_about_students",
			"{heading:q} has no number and no full marks, and holds only 0 and 1; if it is not a question, leave it "+
				"out with {ignore}, and otherwise keep it with {keep}", heading, ignore, keep),
		chooseToIgnore(heading), choose(keep, "choice_is_question", "{heading:q} is a question, out of 1", heading))
}

// checkBlanks asks about a sheet that has no 0, and blanks all over. Its teacher may have entered only what was right,
// and then every student would seem to have everything right.
func (b *gradebook) checkBlanks() error {
	b.blanksAreWrong = b.Blanks == blanksWrong
	if b.Blanks != "" || slices.ContainsFunc(b.columns, func(column gridColumn) bool { return column.key != nil }) {
		return nil
	}
	// gaps counts the blanks that have a mark after them, in a column that has marks. Unfinished marking leaves few.
	marks, gaps := 0, 0
	isMarked := make([]bool, len(b.columns))
	for i, column := range b.columns {
		count, _ := b.shape.count(column.position, isPoints)
		isMarked[i] = count > 0
	}
	for _, row := range b.shape.body {
		blanks := 0
		for i, column := range b.columns {
			cell := at(row.cells, column.position)
			if cell == "" && isMarked[i] {
				blanks++
				continue
			}
			points, _, err := parsePoints(cell, 1, ';')
			if err != nil {
				continue
			}
			if points == 0 {
				return nil
			}
			marks++
			gaps += blanks
			blanks = 0
		}
	}
	const enoughMarks = 20
	if marks < enoughMarks || 10*gaps < marks {
		return nil
	}
	wrong, unanswered := option("blanks", blanksWrong), option("blanks", blanksUnanswered)
	return atRow(b.source.path, 0, doubt(
		invalid("blanks_may_be_wrong",
			"no mark is 0, and many cells are blank; if a blank is a wrong answer, read the sheet with {wrong}, and "+
				"otherwise with {unanswered}", wrong, unanswered),
		choose(wrong, "choice_blanks_wrong", "A blank is a wrong answer"),
		choose(unanswered, "choice_blanks_unanswered", "A blank has no mark")))
}

// fullName matches two or three words with capitals.
var fullName = regexp.MustCompile(`^\p{Lu}[\pL'’.-]*,?( \p{Lu}[\pL'’.-]*){1,2}$`)

// hasStudentsAcross recognises a gradebook on its side, which would pass for a Q-matrix whose concepts are the
// students. Its headings are like names, and far more of its cells are above 0 than a question has concepts.
func hasStudentsAcross(s *sheet) bool {
	const smallestClass = 8
	found, _ := s.shape(exerciseColumn)
	if len(found.body) == 0 || !exerciseColumn.goesBy(at(found.cells, 0)) {
		return false
	}
	names, marks := 0, 0
	for position, heading := range found.cells {
		if fullName.MatchString(heading) {
			positive, _ := found.count(position, isPositive)
			names++
			marks += positive
		}
	}
	return names >= smallestClass && 5*marks > 2*names*len(found.body)
}

var errStudentsAcross = invalid("students_across",
	"the sheet seems to have a column for each student and a row for each question; turn it round, as Paste Special "+
		"with Transpose does, or if it is a Q-matrix, name it {file}", exercisesFile)
