package ingest

// A New Quizzes student analysis has five columns for each question, whose headings repeat:
// ItemID, ItemType, the question's wording above the answer, EarnedPoints and Status.
const wordingAfterID, pointsAfterID, statusAfterID = 2, 3, 4

func isItemAt(cells []string, position int) bool {
	return bare(at(cells, position+pointsAfterID)) == "earnedpoints" && bare(cells[position]) == "itemid"
}

func isNewQuizzesHeader(cells []string) bool {
	first := indexOf(cells, "itemid")
	return first >= 0 && isItemAt(cells, first)
}

func isNewQuizzes(_ *reader, s *sheet) bool { return s.hasRow(isNewQuizzesHeader) }

func (r *reader) newQuizzesGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isNewQuizzesHeader)
	if !found {
		return nil, atRow(s.path, 0, errNotLayout("ItemID, ItemType and EarnedPoints"))
	}
	g := r.platformGrid(row.upTo(indexOf(row.cells, "itemid")), gridSchema)
	g.header.topRow, g.header.width = row, len(row.cells)
	g.groupSeparator = ","
	if !g.namesStudents() {
		return nil, atRow(s.path, row.line, errNoStudentColumn(row.cells))
	}
	// The ids are in the rows, and blank for a student who did not draw the question.
	ids := map[int]string{}
	var items []int
	for position := range row.cells {
		if isItemAt(row.cells, position) {
			items = append(items, position)
			g.header.claimed = append(g.header.claimed, position, position+1, position+statusAfterID)
		}
	}
	var possible float64
	var mixed error
	var isDrawn bool
	possibleAt := indexOf(row.cells, "pointspossible")
	g.visitStudents(s, func(row *table) {
		possible, _ = asNumber(row.at(possibleAt))
		for _, position := range items {
			switch id := row.at(position); {
			case id == "":
				isDrawn = true
			case ids[position] == "":
				ids[position] = r.shared(id)
			case ids[position] != id && mixed == nil:
				mixed = atRow(s.path, row.line,
					invalid("item_changes", "the item {id:q} stands under the heading of {first:q}; "+
						"use the file as it was exported", id, ids[position]))
			}
		}
	})
	if mixed != nil {
		return nil, mixed
	}
	if len(ids) == 0 {
		return nil, errNoMarks
	}
	for _, position := range items {
		if ids[position] == "" {
			continue
		}
		column := newColumn(ids[position], position+pointsAfterID)
		column.IsID = true
		column.choiceAt = position + wordingAfterID
		column.Text = row.cells[column.choiceAt]
		column.Spellings = []string{column.Text}
		r.addColumn(g, column)
	}
	g.markText = func(row *table, column *gridColumn, cell string) string {
		if status := row.at(column.position + 1); isUnmarked(status) || isUnfinishedStatus(status) {
			return ""
		}
		return cell
	}
	// Where questions are drawn from a bank, the quiz is worth less than all of them.
	if isDrawn {
		possible = 0
	}
	return g, r.inferFullMarks(s, g, possible)
}
