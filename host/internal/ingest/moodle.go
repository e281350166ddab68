package ingest

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"cogdiag/host/internal/listing"
)

var (
	// moodleQuestion matches "Q. 1 /1.00", and "F 1 /1,00" and the like in other languages.
	moodleQuestion = regexp.MustCompile(`^((\pL+\.?) ?(\d\S*)) ?/(\d+(?:[.,]\d+)?)$`)
	// moodleTotal matches "Grade/10.00".
	moodleTotal = regexp.MustCompile(`^[\pL\pM ]+/\d+[.,]\d+$`)
)

func isMoodleHeader(cells []string) bool {
	hasTotal := slices.ContainsFunc(cells, moodleTotal.MatchString)
	return slices.ContainsFunc(cells, func(cell string) bool {
		return (hasTotal || strings.HasPrefix(cell, "Q. ")) && moodleQuestion.MatchString(cell)
	})
}

// moodleGrid reads the header of a quiz's grades report. A site chooses which columns identify students. An
// email address is preferred, as every account has one and an ID number is often blank.
func (r *reader) moodleGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isMoodleHeader)
	if !found {
		return nil, atRow(s.path, 0, errors.New(`no column is named like "Q. 1 /1.00"; download the quiz's Grades report with "Marks for each question" on`))
	}
	want := schema{columns: slices.Clone(gridSchema.columns), ranked: true}
	want.columns[gridStudent] = named("student", "emailaddress email emailadresse adressedecourriel direccióndecorreo username idnumber")
	want.columns[gridTime] = named("time", "completed startedon started")
	g := &grid{header: r.match(row, want), fromPlatform: true, slots: true, groupSeparator: ", "}
	if !g.has(gridStudent, gridName, gridFirstName, gridLastName) {
		return nil, atRow(s.path, row.line, errors.New("no column among "+listing.Quoted(row.cells)+" is known to name the students; give --column student=NAME"))
	}
	// details holds the places of the columns that describe an attempt.
	var details []int
	for position, name := range row.cells {
		parts := moodleQuestion.FindStringSubmatch(name)
		if parts == nil && !moodleTotal.MatchString(name) {
			details = append(details, position)
		}
		if parts == nil || r.isIgnored(name) {
			continue
		}
		// A question that is worth nothing has no marks.
		if outOf, err := parseMaximum(parts[4], ';'); err == nil {
			g.columns = append(g.columns, gridColumn{position: position, id: "Q" + parts[3], spellings: []string{parts[1], name, parts[3]}, outOf: outOf})
		}
	}
	// The averages have a label, in any language, and no other details.
	g.isNoStudent = func(row *table) (bool, error) {
		filled := 0
		for _, position := range details[:min(len(details), len(row.record))] {
			if strings.TrimSpace(at(row.record, position)) != "" {
				filled++
			}
		}
		hasLabelAlone := filled == 1 && len(details) > 2 && row.cells[gridStudent] == ""
		return hasLabelAlone || isSummary(row), nil
	}
	r.note(s.path, "each column is taken as one exercise; leave out a slot that draws random questions with --ignore-column")
	return g, nil
}
