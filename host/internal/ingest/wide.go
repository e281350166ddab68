package ingest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/listing"
)

var (
	// notExercise matches the bare names of a gradebook's columns that are about the student or the row.
	notExercise = regexp.MustCompile(`^(no|nr|#|row|index|age|gender|sex|year|school|` +
		`comments?|notes?|duration|timetaken|sis(user|login)id|(response|submission)id|` +
		`.*(max|possible)(points|marks|score)|pointspossible|outof)([(/\[].*)?$|` +
		`\[feedback\]$|\[totalpts:0text\]`)
	rowCounter = named("id", "no nr # row")
	// remarksColumn may have a remark on the key too, which is no answer.
	remarksColumn = named("remarks", "remark notes comment comments feedback")
)

func errNoScores(header []string) error {
	if isMoodleTotals(header) {
		return errMoodleTotals
	}
	return invalid("no_marks_columns", "no column holds an exercise's scores; "+
		"give the marks for each question as numbers, not the totals or the answers chosen")
}

// gradebook is a sheet that is kept by hand, while its columns are worked out.
type gradebook struct {
	*reader
	*grid
	source *sheet
	// shape's body has only the students' rows, once the others have been found.
	shape                    shape
	maxima, keyRow, topicRow topRow
	// words holds the headings of the columns of text.
	words []string
}

// wideGrid reads the header of a gradebook, or of a matrix as R writes it. With no header, exercises count from 1.
func (r *reader) wideGrid(s *sheet) (*grid, error) {
	b, err := r.openGradebook(s)
	if err != nil {
		return nil, err
	}
	if err := b.findColumns(); err != nil {
		return nil, err
	}
	if err := b.checkNotAnswers(); err != nil {
		return nil, atRow(s.path, b.header.line, err)
	}
	if b.shape.hasHeader {
		if err := r.findTotals(s, b.grid, b.shape.body); err != nil {
			return nil, err
		}
		if err := b.dropUndescribed(); err != nil {
			return nil, err
		}
	}
	return b.grid, b.checkBlanks()
}

// openGradebook finds the header, the students' columns, and the rows that describe the questions.
func (r *reader) openGradebook(s *sheet) (*gradebook, error) {
	found, isTable := s.shape(r.wideKey())
	if !isTable {
		return nil, atRow(s.path, 0,
			invalid("no_table", "there is no table; give it a header, and a row for each student"))
	}
	if r.startsWithStudent(found.cells) {
		return nil, atRow(s.path, found.line,
			invalid("header_missing",
				"this looks like a student's scores; add a header above it, such as student,Q1,Q2"))
	}
	b := &gradebook{reader: r, source: s, shape: found, grid: &grid{}}
	b.matchHeader()
	if !found.hasHeader {
		return b, nil
	}
	if b.joinSecondHeader() {
		b.matchHeader()
	}
	b.findLabelledRows()
	b.freeExercises()
	b.findStudents()
	b.findUnlabelledRow()
	b.readTitles()
	b.isNoStudent = b.checkNotLate
	return b, nil
}

func (r *reader) startsWithStudent(cells []string) bool {
	first := at(cells, 0)
	isNumbering := slices.ContainsFunc(cells, func(cell string) bool { return isNumber(cell) && !isShare(cell) })
	return first != "" && !r.wideKey().goesBy(first) && len(cells) > 1 && isData(topRow{cells: cells[1:]}) &&
		!isNumbering
}

func (b *gradebook) matchHeader() {
	b.header = b.match(b.shape.topRow, gridSchema)
	b.header.width = b.shape.width
}

// wideKey is any column that tells students apart.
func (r *reader) wideKey() column {
	key := column{name: "name", aliases: []string{"lastname", "surname", "student"}}
	key.aliases = slices.Concat(key.aliases, gridSchema.columns[gridName].aliases,
		gridSchema.columns[gridStudent].aliases)
	if theirs := r.Columns["student"]; theirs != "" {
		key.aliases = append(key.aliases, bare(theirs))
	}
	return key
}

// freeExercises takes back the columns whose names only look like gridSchema's: an exercise on time, say.
func (b *gradebook) freeExercises() {
	for column, position := range b.header.positions {
		name := at(b.header.cells, position)
		_, isChosen := b.Columns[gridSchema.columns[column].name]
		shares, others := b.shape.count(position, isShare)
		hasFullMarks := isNumber(at(b.maxima.cells, position))
		mayBeTopic := column == gridTime || column == gridDate || bare(name) == "form" || bare(name) == "period"
		isScores := mayBeTopic && !isChosen && (hasFullMarks || shares > 0 && others == 0)
		if position >= 0 && (isScores || b.isDescribed(name) || b.isIgnored(name)) {
			b.header.positions[column] = -1
		}
	}
}

// findStudents settles which column has the ids, and whether they are names or only count the rows.
func (b *gradebook) findStudents() {
	positions := b.header.positions
	if !b.has(gridStudent) {
		positions[gridStudent] = b.findIDs()
	}
	position, heading := positions[gridStudent], b.header.nameOf(gridStudent)
	isListed := func(cell string) bool { return b.students[cell].ID != "" }
	if listed, _ := b.shape.count(position, isListed); position < 0 || listed > 0 {
		return
	}
	isChosen := b.Columns["student"] != ""
	isCounter := isUnnamed(heading) ||
		rowCounter.goesBy(heading) && (b.hasNames() || b.has(gridEmail) || b.findIDs() >= 0)
	countsSubmissions := rowCounter.goesBy(heading) && b.has(gridEmail) && (b.isForm() || b.hasTwoIDsForOneEmail())
	if !isChosen && (countsSubmissions || isCounter && countsRows(b.shape.body, position)) {
		b.header.claimed = append(b.header.claimed, position)
		positions[gridStudent] = -1
		if !b.has(gridEmail) {
			positions[gridStudent] = b.findIDs()
		}
		position = positions[gridStudent]
		if position < 0 {
			return
		}
		heading = b.header.nameOf(gridStudent)
	}
	names, others := b.shape.count(position, looksLikeName)
	if names <= others || b.hasNames() || strings.HasSuffix(bare(heading), "id") || bare(heading) == "username" {
		return
	}
	b.findIDsBesideNames(position, isChosen)
}

// findIDsBesideNames is for a column of students that holds names, so that another may have the ids. isChosen is set
// if the user named that column.
func (b *gradebook) findIDsBesideNames(names int, isChosen bool) {
	b.idsAreNames = true
	rest := b.shape.topRow
	rest.cells = slices.Clone(rest.cells)
	rest.cells[names] = ""
	ids := b.match(rest, gridSchema).positions[gridStudent]
	if ids < 0 {
		return
	}
	heading := rest.cells[ids]
	if isChosen || countsRows(b.shape.body, ids) || b.isIgnored(heading) || b.isDescribed(heading) {
		b.header.claimed = append(b.header.claimed, ids)
		return
	}
	b.header.positions[gridStudent], b.header.positions[gridName] = ids, names
	b.idsAreNames = false
}

func (b *gradebook) hasTwoIDsForOneEmail() bool {
	idOf := map[string]string{}
	for _, row := range b.shape.body {
		id, email := at(row.cells, b.header.positions[gridStudent]), at(row.cells, b.header.positions[gridEmail])
		if earlier := idOf[email]; earlier != "" && earlier != id && isEmail(email) {
			return true
		}
		idOf[email] = id
	}
	return false
}

// findIDs returns the place of a column of ids that has no known name, or -1.
func (b *gradebook) findIDs() int {
	marked := 0
	for _, row := range b.shape.body {
		// A spare row may have a number and a total.
		if countFilled(row.cells) > min(2, b.header.width-1) {
			marked++
		}
	}
	for position, name := range b.shape.cells {
		_, outOf, _ := splitHeading(name)
		isQuestion := outOf > 0 || b.isDescribed(name) || b.keyFor(position, name).answers != nil ||
			isNumber(at(b.maxima.cells, position))
		if isQuestion || b.isTaken(position) || b.isIgnored(name) {
			continue
		}
		_, beyondShares := b.shape.count(position, func(cell string) bool { return isShare(cell) || isAbsence(cell) })
		scores, texts := b.shape.count(position, isPoints)
		switch {
		case position == 0 && isUnnamed(name) && !b.hasNames():
			return position
		case notExercise.MatchString(bare(name)) || hintOf(name) != noHint || isUnnamed(name) ||
			questionLabel.MatchString(name):
		case position == 0 && beyondShares > 0, !b.hasNames() && scores == 0 && texts >= marked && texts > 0:
			return position
		}
	}
	return -1
}

func (b *gradebook) isTaken(position int) bool {
	return slices.Contains(b.header.positions, position) || slices.Contains(b.header.claimed, position)
}

// findColumns takes every column of marks or of answers with a key. Totals are still among them.
func (b *gradebook) findColumns() error {
	beside := b.findCompanions()
	taken := map[int]bool{}
	for _, position := range slices.Concat(b.header.positions, b.header.claimed) {
		taken[position] = true
	}
	for position := range b.header.width {
		column := newColumn(at(b.header.cells, position), position)
		if !b.shape.hasHeader {
			column.Heading = strconv.Itoa(position + 1)
		} else if taken[position] || !b.isExercise(column) {
			continue
		}
		if more := beside[position]; more != nil {
			column.choiceAt, column.outOfAt = more.answer, more.fullMarks
			if stated, _ := asNumber(b.source.firstBelow(b.header.topRow, more.fullMarks)); isFullMarks(stated) {
				column.outOf = stated
			}
		}
		if key := b.keyFor(position, column.Heading); key.answers != nil {
			column.key, column.outOf, column.choiceAt = key.answers, key.outOf, position
		}
		switch maximum := at(b.maxima.cells, position); {
		case maximum == "(read only)": // a total in Canvas's gradebook
			continue
		case isMissing(maximum) || hintOf(column.Heading) != noHint && !isNumber(maximum):
		case maximum == uncalculated && b.isUncalculated(position):
		default:
			var err error
			if column.outOf, err = parseMaximum(maximum, b.header.delimiter); err != nil {
				return atRow(b.source.path, b.maxima.line, err)
			}
		}
		b.addColumn(b.grid, column)
	}
	if b.maxima.line == 0 {
		if split := takeMaximaFromHeadings(b.grid, b.shape); len(split) > 0 {
			b.note(b.source.path, "full_marks_from_headings",
				"full marks were taken from the names {headings}; "+
					"a row named max_score under the header overrides them",
				listing.Quoted(split))
		}
	}
	return b.readTopics()
}

func (b *gradebook) isUncalculated(position int) bool {
	formulas, others := b.shape.count(position, func(cell string) bool { return cell == uncalculated })
	return formulas > 0 && others == 0
}

// keyFor returns the right answers to a column, from the sheet's own key or else from a file's.
func (b *gradebook) keyFor(position int, heading string) answerKey {
	key := b.statedKey(position, heading)
	isRemark := remarksColumn.goesBy(heading) && !b.isDescribed(heading)
	if isRemark || len(key.answers) == 1 && b.isPlaceholder(position, key.answers[0]) {
		return answerKey{}
	}
	return key
}

// isPlaceholder reports whether a key's - or n/a only stands for a question that has none, such as an essay. It is
// an answer where students chose between it and other words, as between + and -, or Na and K.
func (b *gradebook) isPlaceholder(position int, answer string) bool {
	if !isNoAnswer(answer) {
		return false
	}
	_, words := b.shape.count(position, b.isMark)
	choseIt := func(row topRow) bool { return asAnswer(at(row.cells, position)) == answer }
	return words == 0 || !slices.ContainsFunc(b.shape.body, choseIt)
}

func (b *gradebook) isMark(cell string) bool {
	return isPoints(cell) || isAbsence(cell) || isUnmarked(cell) || b.isMissingCode(cell, 0)
}

// statedKey returns what the row or the file of right answers has for a column.
func (b *gradebook) statedKey(position int, heading string) answerKey {
	if b.keyRow.line > 0 {
		if hint := hintOf(heading); hint == isTotal || hint == isResult || isKeyLabel(at(b.keyRow.cells, position)) {
			return answerKey{}
		}
		return answerKey{answers: parseKey(at(b.keyRow.cells, position))}
	}
	if len(b.keys) == 0 {
		return answerKey{}
	}
	name, _, _ := splitHeading(heading)
	key := b.keyOf(b.source, name)
	// A sheet that is marked already may lie beside the key.
	numbers, others := b.shape.count(position, isNumber)
	if numbers > 0 && others == 0 && !slices.ContainsFunc(key.answers, isNumber) {
		return answerKey{}
	}
	return key
}

// isExercise goes by the Q-matrix or the key, or else by a column's name and its first cells.
func (b *gradebook) isExercise(given gridColumn) bool {
	name := given.Heading
	scores, others := b.shape.count(given.position, b.isMark)
	isOfStudents := isAboutStudent(name)
	switch {
	case name == "":
		return false
	case b.describes(b.source, given) || b.keyFor(given.position, name).answers != nil:
		return true
	case given.position == 0 && isUnnamed(name) || notExercise.MatchString(bare(name)):
		return false
	case isOfStudents && bare(name) != "form" && bare(name) != "period":
		return false
	case b.isUncalculated(given.position):
		// Reading refuses these, unless they are a total's.
		return hintOf(name) == noHint
	case scores == 0 && others > 0:
		if !b.isIgnored(name) {
			b.words = append(b.words, name)
		}
		return false
	default:
		return true
	}
}

// describes reports whether the Q-matrix or the model has a column of a sheet, under any of its names.
func (r *reader) describes(s *sheet, column gridColumn) bool {
	return r.isDescribed(column.Heading) || r.isDescribed(s.label+":"+column.Heading) ||
		r.listedLoosely(column.Heading) != "" ||
		slices.ContainsFunc(column.Spellings, r.isDescribed)
}
