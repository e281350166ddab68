package ingest

import (
	"regexp"
	"slices"
	"strings"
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
	var keysAt []int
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
			keysAt = append(keysAt, keyAt)
		}
	}
	if err := r.checkKeyVersions(s, g, keysAt); err != nil {
		return nil, atRow(s.path, 0, err)
	}
	possible, _ := asNumber(below("possiblepoints", "possiblepts"))
	g.addTotal(indexOf(row.cells, "earnedpoints", "earnedpts"), 0)
	if statesFullMarks {
		return g, nil
	}
	return g, r.inferFullMarks(s, g, possible)
}

// checkKeyVersions is for papers in several versions. A letter means something else in each, so choices are not kept.
// It asks if the versions' keys show that their questions are in different orders.
func (r *reader) checkKeyVersions(s *sheet, g *grid, keysAt []int) error {
	// An answer sheet has room for few versions.
	const mostVersions = 26
	versionAt, keys := indexOf(g.header.cells, "keyversion"), map[string][]string{}
	g.visitStudents(s, func(row *table) {
		version := row.at(versionAt)
		if _, isSeen := keys[version]; isSeen || version == "" || len(keys) == mostVersions {
			return
		}
		key := make([]string, len(keysAt))
		for i, position := range keysAt {
			key[i] = strings.Clone(row.at(position))
		}
		keys[strings.Clone(version)] = key
	})
	if len(keys) < 2 {
		return nil
	}
	if r.KeyVersions != sameOrder && hasShuffledKey(keys) {
		same := option("key_versions", sameOrder)
		return doubt(
			invalid("key_versions_shuffled",
				"the key versions have the same answers in different orders, so a number seems to be another question "+
					"in each; give each version a file of its own, with its own tags, or if only the choices were "+
					"shuffled, say so with {option}", same),
			choose(same, "choice_same_order", "Every version has the questions in the same order"))
	}
	for i := range g.columns {
		g.header.claimed = append(g.header.claimed, g.columns[i].choiceAt)
		g.columns[i].choiceAt = -1
	}
	r.note(s.path, "key_versions",
		"the papers have several key versions, and each number is taken as the same question in all; "+
			"if the versions have their questions in different orders, give each a file of its own")
	return nil
}

// hasShuffledKey reports whether one version's right answers are another's, in another order.
func hasShuffledKey(keys map[string][]string) bool {
	byLetters := map[string][]string{}
	for _, key := range keys {
		letters := strings.Join(slices.Sorted(slices.Values(key)), "\x00")
		if other, isSeen := byLetters[letters]; isSeen && !slices.Equal(key, other) {
			return true
		}
		byLetters[letters] = key
	}
	return false
}
