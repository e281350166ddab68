package ingest

import (
	"regexp"
	"slices"
	"time"
)

// zipGradePoints matches the bare heading of a question's points in each of ZipGrade's formats:
// "Points1", "#1 Points Earned", and "Q1".
var zipGradePoints = regexp.MustCompile(`^(?:points(\d+)|#(\d+)pointsearned|q(\d+))$`)

var zipGradeSchema = gridSchema.
	withAliases(gridStudent, "studentid zipgradeid externalid externalref customid").
	withAliases(gridGroups, "quizclass class").
	withAliases(gridTime, "")

func isZipGradeHeader(cells []string) bool {
	return indexOf(cells, "prikey1", "#1primaryanswer", "zipgradeid") >= 0 &&
		slices.ContainsFunc(cells, func(cell string) bool { return zipGradePoints.MatchString(bare(cell)) })
}

func isZipGrade(_ *reader, s *sheet) bool { return s.hasRow(isZipGradeHeader) }

func (r *reader) zipGradeGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isZipGradeHeader)
	if !found {
		return nil, atRow(s.path, 0, errNotLayout(`Stu1, PriKey1 and Points1, or "#1 Points Earned"`))
	}
	g := r.platformGrid(row, zipGradeSchema)
	// A paper whose number was not filled in has the id 0.
	g.noStudent, g.groupSeparator = "0", ","
	below := func(names ...string) string { return s.firstBelow(row, indexOf(row.cells, names...)) }
	g.name = CleanCell(below("quizname"))
	parser := timeParser{order: monthFirst}
	if created, err := parser.parseCell(below("quizcreated", "datecreated")); err == nil && created.Time > 0 {
		g.date = time.UnixMilli(created.Time).UTC().Format(time.DateOnly)
	}
	places := map[string]int{}
	for position, name := range row.cells {
		places[bare(name)] = position + 1
	}
	placeOf := func(older, newer string) int { return max(places[older], places[newer]) - 1 }
	statesFullMarks := false
	for position, name := range row.cells {
		parts := zipGradePoints.FindStringSubmatch(bare(name))
		if parts == nil {
			continue
		}
		number := parts[1] + parts[2] + parts[3]
		column := newColumn("Q"+number, position)
		column.Spellings = []string{number}
		column.choiceAt = placeOf("stu"+number, "#"+number+"studentresponse")
		column.outOfAt = places["#"+number+"pointspossible"] - 1
		keyAt := placeOf("prikey"+number, "#"+number+"primaryanswer")
		g.header.claimed = append(g.header.claimed, keyAt, placeOf("mark"+number, "#"+number+"grademark"))
		statesFullMarks = statesFullMarks || column.outOfAt >= 0
		// The lines of an answer sheet that the quiz does not use have no key.
		hasKey := keyAt < 0 || s.firstBelow(row, keyAt) != ""
		if hasKey && (column.outOfAt < 0 || isWorthMarks(s, row, column.outOfAt)) {
			r.addColumn(g, column)
		}
	}
	r.noteKeyVersions(s, g)
	possible, _ := asNumber(below("possiblepoints", "possiblepts"))
	g.addTotal(indexOf(row.cells, "earnedpoints", "earnedpts"), 0)
	if statesFullMarks {
		return g, nil
	}
	return g, r.inferFullMarks(s, g, possible)
}

// noteKeyVersions tells of papers in several versions. A letter means something else in each, so choices are not kept.
func (r *reader) noteKeyVersions(s *sheet, g *grid) {
	versionAt, versions := indexOf(g.header.cells, "keyversion"), map[string]bool{}
	g.visitStudents(s, func(row *table) {
		if len(versions) < 2 && row.at(versionAt) != "" {
			versions[row.at(versionAt)] = true
		}
	})
	if len(versions) < 2 {
		return
	}
	for i := range g.columns {
		g.header.claimed = append(g.header.claimed, g.columns[i].choiceAt)
		g.columns[i].choiceAt = -1
	}
	r.note(s.path, "key_versions",
		"the papers have several key versions, and each number is taken as the same question in all; "+
			"if the versions have their questions in different orders, give each a file of its own")
}
