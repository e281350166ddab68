package ingest

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
)

var (
	// moodleQuestion matches "Q. 1 /1.00", and "F 1 /1,00" and the like in other languages. A teacher may number a
	// question in any way, as in "Q. 2 (b) /1.00".
	moodleQuestion = regexp.MustCompile(`^((\pL+\. ?|\pL+ |\pL+?)(\S.*?))( ?)/(\d+(?:[.,]\d+)?)$`)
	// moodleTotal matches "Grade/10.00". The grades of the quiz's parts are headed in the same way, after it.
	moodleTotal = regexp.MustCompile(`^[\pL\pM ]*[\pL\pM]/(\d+([.,]\d+)?)$`)

	moodleSchema = gridSchema.withAliases(gridStudent, moodleIDs).withAliases(gridTime, "completed startedon started")
)

// moodleIDs holds the bare headings of the columns that identify a student, the best first.
const moodleIDs = "emailaddress email emailadresse adressedecourriel direccióndecorreo username idnumber"

// moodleParts returns the parts of a question's heading. The space before the slash tells it from a part's grade.
func moodleParts(heading string) []string {
	parts := moodleQuestion.FindStringSubmatch(heading)
	if parts == nil || parts[4] == "" && !strings.HasPrefix(heading, "Q. ") {
		return nil
	}
	return parts
}

func isMoodleHeader(cells []string) bool {
	hasTotal := slices.ContainsFunc(cells, func(cell string) bool {
		parts := moodleTotal.FindStringSubmatch(cell)
		return parts != nil && parts[2] != ""
	})
	return slices.ContainsFunc(cells, func(cell string) bool {
		parts := moodleParts(cell)
		if parts == nil {
			return false
		}
		if hasTotal || !strings.HasPrefix(cell, "Q. ") {
			return hasTotal
		}
		// A quiz can be set to show no decimals, but a teacher might write "Q. 1 /2" too.
		return strings.ContainsAny(parts[5], ".,") || indexOf(cells, "started", "startedon") >= 0
	})
}

func isMoodle(_ *reader, s *sheet) bool { return s.hasRow(isMoodleHeader) }

// isMoodleResponses recognises a quiz's Responses report. It starts as the Grades report does, but then has what the
// students wrote, where True or 1 would pass for a mark.
func isMoodleResponses(found shape) bool {
	grade := slices.IndexFunc(found.cells, moodleTotal.MatchString)
	if grade < 0 {
		return false
	}
	heading, questions := found.cells[grade], found.cells[grade+1:]
	if strings.HasPrefix(bare(heading), "grade/") && indexOf(questions, "response1") >= 0 {
		return true
	}
	// In any language, the times of the start and the end come before a grade that is headed with decimals.
	times := 0
	for position := range grade {
		if withClock, _ := found.count(position, hasClock.MatchString); withClock > 0 {
			times++
		}
	}
	isFirst := func(question string) bool { return strings.HasSuffix(question, " 1") }
	return times >= 2 && strings.ContainsAny(heading, ".,") && slices.ContainsFunc(questions, isFirst)
}

var hasClock = regexp.MustCompile(`\d:\d\d`)

var errMoodleResponses = doubt(
	invalid("moodle_responses",
		"this is Moodle's Responses report, which has the answers and no mark for each; download the quiz's Grades "+
			"report, or if you have put marks in their place, read them with {option}", option("layout", wideLayout)),
	choose(option("layout", wideLayout), "choice_answers_are_replaced", "I have put marks in place of the answers"))

// isMoodleTotals recognises a Grades report that was downloaded without its questions, and so ends with the grade.
func isMoodleTotals(header []string) bool {
	last := len(header) - 1
	return last > 0 && moodleTotal.MatchString(header[last]) && indexOf(header, "started", "startedon") >= 0
}

var errMoodleTotals = invalid("moodle_totals",
	`this Grades report has only each attempt's total; in Moodle, set "Marks for each question" to Yes above the `+
		"report, and download it again")

// moodleGrid reads the header of a quiz's grades report. A site chooses which columns identify students. An
// email address is preferred, as every account has one and an ID number is often blank.
func (r *reader) moodleGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isMoodleHeader)
	if !found {
		return nil, atRow(s.path, 0, invalid("not_moodle",
			`no column is named like "Q. 1 /1.00"; `+
				`download the quiz's Grades report with "Marks for each question" on`))
	}
	g := r.platformGrid(row, moodleSchema)
	g.groupSeparator, g.share = ", ", moodleShare
	if !g.namesStudents() {
		return nil, atRow(s.path, row.line, errNoStudentColumn(row.cells))
	}
	// details holds the places of the columns that describe an attempt, and grade that of its grade.
	var details []int
	grade := -1
	for position, name := range row.cells {
		parts := moodleParts(name)
		if parts == nil {
			if !strings.Contains(name, "/") {
				details = append(details, position)
			} else if moodleTotal.MatchString(name) && (grade < 0 || strings.HasPrefix(bare(name), "grade/")) {
				grade = position
			}
			continue
		}
		// A question that is worth nothing has no marks.
		if outOf, err := parseMaximum(parts[5], ';'); err == nil {
			column := newColumn("Q"+parts[3], position)
			column.Spellings = []string{parts[1], name, parts[3]}
			column.outOf = outOf
			g.rounding = max(g.rounding, roundingOf(parts[5]))
			r.addColumn(g, column)
		}
	}
	// The averages have a label, in any language, and no other details.
	g.isNoStudent = func(row *table) (bool, error) {
		filled := 0
		for _, position := range details {
			if row.at(position) != "" {
				filled++
			}
		}
		return filled == 1 && len(details) > 2 && row.cells[gridStudent] == "", nil
	}
	if parts := moodleTotal.FindStringSubmatch(at(row.cells, grade)); parts != nil {
		possible, _ := asNumber(parts[1])
		g.addTotal(grade, possible)
		readMoodleDashes(g, grade)
	} else if status := indexOf(row.cells, "status", "state"); status >= 0 {
		g.isUnfinished = func(row *table) bool { return isUnfinishedStatus(row.at(status)) }
	}
	r.note(s.path, "moodle_slots",
		"each column is taken as one exercise; leave out a slot that draws random questions with {option}",
		option("ignore_column", ""))
	return g, nil
}

// readMoodleDashes gives "-" its two meanings, which hold in every language. As the grade, it marks an attempt that is
// not finished. As a mark in a finished attempt, it is a question left blank, for which Moodle gives 0.
func readMoodleDashes(g *grid, grade int) {
	g.isUnfinished = func(row *table) bool { return row.at(grade) == "-" }
	g.markText = func(row *table, _ *gridColumn, cell string) string {
		if cell == "-" && row.at(grade) != "" {
			return "0"
		}
		return cell
	}
}

// moodleShare undoes the rounding of a report whose marks are scaled to the quiz's grade, where half of 1.67 is 0.83.
func moodleShare(points, outOf float64) float32 {
	const rounding = 0.005
	isRound := math.Abs(20*outOf-math.Round(20*outOf)) < tiny
	for _, parts := range []float64{2, 3, 4, 5, 10} {
		simple := math.Round(points/outOf*parts) / parts
		if !isRound && math.Abs(simple*outOf-points) <= rounding*(1+simple) {
			return float32(simple)
		}
	}
	return dataset.Share(points, outOf)
}

func errNoStudentColumn(headings []string) error {
	return doubt(
		invalid("student_column_unknown", "no column among {headings} is known to name the students; give {option}",
			listing.Quoted(headings), option("column", "student=NAME")),
		chooseColumn("student", "NAME"))
}
