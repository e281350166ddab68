package ingest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The labels of a gradebook's rows that describe its questions. keyColumn has those of the key.
var (
	// "Max" alone is as likely to be a student.
	maximumRow = named("max_score", "maxpoints maxmark maxmarks maximumscore maximumpoints maximummark maximummarks "+
		"pointspossible possiblepoints outof fullmarks fullscore marksavailable availablemarks possible")
	// These may also head the class's sums, or what each mark is multiplied by.
	mayBeMaximumRow = named("total", "totalmarks totalpoints value pointvalue worth weight weighting")
	topicsRow       = named("topic",
		"topics concept concepts skill skills tag tags standard standards strand objective objectives")
)

// labelAt returns the place of a row's first cell that is not blank.
func (h header) labelAt(cells []string) int {
	return slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
}

// hasNoStudent reports whether a row has nothing in the students' columns, or only their headings again.
func (b *gradebook) hasNoStudent(row topRow) bool {
	for _, column := range []int{gridStudent, gridName, gridFirstName, gridLastName, gridEmail} {
		if cell := at(row.cells, b.header.positions[column]); cell != "" && cell != b.header.nameOf(column) {
			return false
		}
	}
	return b.namesStudents()
}

// joinSecondHeader deals with a header of two rows, in which the upper cells span several columns.
// The lower cell names a column, after the upper one if it comes twice.
func (b *gradebook) joinSecondHeader() bool {
	if len(b.shape.body) == 0 || !b.hasNoStudent(b.shape.body[0]) {
		return false
	}
	upper, lower := b.shape.cells, b.shape.body[0]
	spanned, times := 0, map[string]int{}
	for position, cell := range lower.cells {
		times[cell]++
		if above := at(upper, position); cell != "" && position > 0 && (above == "" || above == at(upper, position-1)) {
			spanned++
		}
	}
	if spanned == 0 || b.header.isLabelled(lower.cells, maximumRow) ||
		spanned == 1 && isNumber(lower.cells[len(lower.cells)-1]) {
		return false
	}
	joined := make([]string, max(len(upper), len(lower.cells)))
	var span string
	for position := range joined {
		cell := at(lower.cells, position)
		span = cmp.Or(at(upper, position), span)
		joined[position] = cmp.Or(cell, at(upper, position))
		if cell != "" && cell != span && times[cell] > 1 {
			joined[position] = span + " " + cell
		}
	}
	lower.cells, lower.width = joined, len(joined)
	b.shape.topRow, b.shape.body = lower, b.shape.body[1:]
	return true
}

// findLabelledRows finds the full marks, the key and the topics, on either side of the header.
func (b *gradebook) findLabelledRows() {
	for _, row := range b.shape.above {
		if countFilled(row.cells) > 2 || len(row.cells) == len(b.header.cells) {
			b.takeLabelled(row, true)
		}
	}
	var students []topRow
	isAtTop := true
	for _, row := range b.shape.body {
		if b.takeLabelled(row, isAtTop) {
			b.described = append(b.described, row.line)
		} else if !b.header.isLabelled(row.cells, summaryRow) && !b.header.isLabelled(row.cells, summaryOrName) {
			students = append(students, row)
			isAtTop = isAtTop && b.hasNoStudent(row)
		}
	}
	b.shape.body = students
}

// takeLabelled keeps a row if it describes the questions. isAtTop is set if no student is above it.
func (b *gradebook) takeLabelled(row topRow, isAtTop bool) bool {
	switch {
	case b.maxima.line == 0 && b.isFullMarksRow(row, isAtTop):
		b.maxima = row
	case b.keyRow.line == 0 && b.isKeyRow(row, isAtTop):
		b.keyRow = row
	case b.topicRow.line == 0 && isAtTop && b.header.isLabelled(row.cells, topicsRow) && b.labelStandsAlone(row):
		b.topicRow = row
	default:
		return false
	}
	return true
}

func (b *gradebook) isFullMarksRow(row topRow, isAtTop bool) bool {
	isLabelled := func(label column) bool { return b.header.isLabelled(row.cells, label) }
	switch {
	case isLabelled(maximumRow):
		return true
	case !isAtTop: // below the students, a maximum is the highest score
		return false
	case isLabelled(named("maximum", "marks points")) || b.isMaxRow(row):
		return true
	default:
		return isLabelled(mayBeMaximumRow) && b.hasHighestMarks(row)
	}
}

// labelStandsAlone reports whether a row has no second name or id, as a student called Key would.
func (b *gradebook) labelStandsAlone(row topRow) bool {
	var cells []string
	for _, position := range b.header.positions[:gridGroups] {
		if cell := at(row.cells, position); strings.Trim(cell, "0") != "" && !isKeyLabel(cell) {
			cells = append(cells, cell)
		}
	}
	return len(cells) == 0 || len(cells) == 1 && topicsRow.goesBy(strings.TrimSuffix(cells[0], ":"))
}

func isKeyLabel(cell string) bool {
	cell = strings.TrimSuffix(cell, ":")
	return keyColumn.goesBy(cell) || slices.Contains([]string{"answer", "answers", "correct"}, bare(cell))
}

func (b *gradebook) isKeyRow(row topRow, isAtTop bool) bool {
	labels := b.header.labels(row.cells)
	isKey := b.header.isLabelled(row.cells, keyColumn) ||
		isAtTop && b.header.isLabelled(row.cells, named("answer", "answers correct"))
	if !isKey {
		return false
	}
	// A row of numbers may be the marks of a student called Key, or how many were correct.
	areMarks := !slices.ContainsFunc(b.besideStudent(row), func(cell string) bool {
		return !isMissing(cell) && !isNumber(cell)
	})
	isName := areMarks && (b.header.isLabelled(row.cells, column{name: "correct"}) ||
		slices.Contains(labels[:], "Key") && (!isAtTop || isData(topRow{cells: b.besideStudent(row)})))
	return !isName && b.labelStandsAlone(row)
}

// besideStudent returns the cells of a row that are not in the students' columns.
func (b *gradebook) besideStudent(row topRow) []string {
	cells := slices.Clone(row.cells)
	if first := b.header.labelAt(cells); !isNumber(cells[first]) {
		cells[first] = ""
	}
	for _, position := range b.header.positions {
		if position >= 0 && position < len(cells) {
			cells[position] = ""
		}
	}
	return cells
}

// isMaxRow recognises full marks that are labelled "Max". Were that a student, marks above 1 would have no full marks.
func (b *gradebook) isMaxRow(row topRow) bool {
	hasFullMarks := func(heading string) bool {
		_, outOf, _ := splitHeading(heading)
		return outOf > 0
	}
	isFullMarks := func(other topRow) bool { return b.header.isLabelled(other.cells, maximumRow) }
	return b.header.isLabelled(row.cells, column{name: "max"}) && len(b.FullMarks) == 0 && b.couldBeMaxima(row) &&
		!slices.ContainsFunc(b.header.cells, hasFullMarks) && !slices.ContainsFunc(b.shape.body, isFullMarks)
}

// couldBeMaxima reports whether a row has numbers that no student exceeds, and a question worth more than 1.
func (b *gradebook) couldBeMaxima(row topRow) bool {
	hasMoreThanOne := false
	for position, cell := range b.besideStudent(row) {
		if marks, words := b.shape.count(position, isNumber); cell == "" || marks == 0 && words > 0 {
			continue
		}
		outOf, ok := asNumber(cell)
		above, _ := b.shape.count(position, func(cell string) bool {
			mark, _ := asNumber(cell)
			return mark > outOf
		})
		if !ok || outOf <= 0 || above > 1 {
			return false
		}
		hasMoreThanOne = hasMoreThanOne || outOf > 1 && questionLike(at(b.header.cells, position))
	}
	return hasMoreThanOne
}

// hasHighestMarks reports whether no student exceeds a row's numbers, and somebody reaches most of them.
func (b *gradebook) hasHighestMarks(row topRow) bool {
	columns, reached := 0, 0
	for position, cell := range b.besideStudent(row) {
		outOf, ok := asNumber(cell)
		if !ok || !questionLike(at(b.header.cells, position)) {
			continue
		}
		highest := 0.0
		for _, other := range b.shape.body {
			mark, _ := asNumber(at(other.cells, position))
			if other.line != row.line && mark > highest && !b.header.isLabelled(other.cells, summaryRow) {
				highest = mark
			}
		}
		if highest > outOf || outOf <= 0 {
			return false
		}
		columns++
		if highest == outOf {
			reached++
		}
	}
	return 2*reached > columns
}

func questionLike(heading string) bool {
	return heading != "" && hintOf(heading) == noHint && !notExercise.MatchString(bare(heading))
}

// findUnlabelledRow deals with a row under the header that has no label and no student.
func (b *gradebook) findUnlabelledRow() {
	if len(b.shape.body) < 2 || !b.hasNoStudent(b.shape.body[0]) {
		return
	}
	row := b.shape.body[0]
	switch {
	case b.maxima.line == 0 && b.couldBeMaxima(row):
		b.maxima = row
		b.note(b.source.path, "row_taken_as_full_marks", "row {row} has no student, and was read as the full marks",
			row.line)
	case !slices.ContainsFunc(row.cells, isPoints):
		b.note(b.source.path, "row_unlabelled",
			"row {row} has no student and no marks; label it Topic or KEY to have it read", row.line)
	default:
		return
	}
	b.described = append(b.described, row.line)
	b.shape.body = b.shape.body[1:]
}

// checkNotLate refuses a row that describes the questions, but was not among the first.
func (b *gradebook) checkNotLate(row *table) (bool, error) {
	if !hasLabelAlone(row) {
		return false, nil
	}
	if row.header.isLabelled(row.record, maximumRow) {
		// Where classes follow one another, each may have the row.
		isSame := func(cell, first string) bool { return cleanCell(cell) == first }
		if slices.EqualFunc(row.record, b.maxima.cells, isSame) {
			return true, nil
		}
		return false, invalid("full_marks_late",
			"the full marks come late or twice; give them once, in the row under the header")
	}
	if labels := row.header.labels(row.record); slices.Contains(labels[:], "KEY") {
		return false, invalid("key_late",
			"the key comes late or twice; give it once under the header, and each version a sheet of its own")
	}
	return false, nil
}

// readTopics tags the questions from the row of topics.
func (b *gradebook) readTopics() error {
	if b.topicRow.line == 0 {
		return nil
	}
	lists := b.newConceptLists("")
	for i := range b.columns {
		column := &b.columns[i]
		if hint := hintOf(column.Heading); hint != isTotal && hint != isResult {
			column.Concepts = sortedSet(lists.split(at(b.topicRow.cells, column.position), b.topicRow.line))
		}
	}
	return b.checkConcepts(b.source, lists)
}

var (
	// dateInTitle matches 2026-09-14, 14/09/2026, 14 September 2026 and September 14, 2026.
	dateInTitle = regexp.MustCompile(`\b(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|` +
		`\d\d?(st|nd|rd|th)? \pL{3,9},? \d{4}|` +
		`\pL{3,9} \d\d?(st|nd|rd|th)?,? \d{4})\b`)
	// labelledTitle matches a title such as "Class: 7B".
	labelledTitle = regexp.MustCompile(`^(\pL+) ?: *(.*)$`)
	notOfSitting  = regexp.MustCompile(`(?i)\b(printed|exported|generated|updated|downloaded|created|due)\b`)
)

// readTitles takes the date and the class from the rows above the header, where they leave no doubt.
func (b *gradebook) readTitles() {
	var dates []string
	for _, row := range b.shape.above {
		line := strings.Join(row.cells, " ")
		for _, text := range dateInTitle.FindAllString(line, -1) {
			parser := timeParser{order: b.dateOrder()}
			if day, err := parser.parseDay(text); err == nil && day > 0 && !notOfSitting.MatchString(line) {
				dates = append(dates, time.UnixMilli(day).UTC().Format(time.DateOnly))
			}
		}
		for position, cell := range row.cells {
			parts := labelledTitle.FindStringSubmatch(cell)
			if parts != nil && strings.EqualFold(parts[1], "class") && !b.has(gridGroups) {
				b.group = cmp.Or(parts[2], at(row.cells, position+1))
			}
		}
	}
	if dates = sortedSet(dates); len(dates) == 1 {
		b.date = dates[0]
	}
}
