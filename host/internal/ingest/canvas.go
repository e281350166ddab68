package ingest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// canvasQuestion matches "4711: What is 1/2 + 1/3?". The next column is headed by the question's points.
// A question that is only a picture has no text.
var canvasQuestion = regexp.MustCompile(`(?s)^(\d+):(?:\s+(.*))?$`)

func isCanvasHeader(cells []string) bool {
	for position, cell := range cells {
		if isNumber(at(cells, position+1)) && canvasQuestion.MatchString(cell) {
			return true
		}
	}
	return false
}

func isCanvas(_ *reader, s *sheet) bool { return s.hasRow(isCanvasHeader) }

// canvasGrid reads the header of a classic quiz's student analysis. A question that a student was not given has no
// points. The score is not checked, since a teacher can add points to it that belong to no question.
func (r *reader) canvasGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isCanvasHeader)
	if !found {
		return nil, atRow(s.path, 0, invalid("not_canvas",
			`no column is named like "4711: the question" with its points after it; `+
				`download the quiz's Student Analysis`))
	}
	g := r.platformGrid(row, gridSchema)
	g.newestFirst, g.groupSeparator = true, ", "
	// questions holds the place of every question's answer, with those that are not read.
	var questions []int
	for position, name := range row.cells {
		parts := canvasQuestion.FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		questions = append(questions, position)
		points := at(row.cells, position+1)
		outOf, isStated := asNumber(points)
		if !isStated && points != "" {
			return nil, atRow(s.path, row.line, invalid("canvas_points_missing",
				"{cell:q} stands where the points of question {id} belong; use the file as it was exported", points,
				parts[1]))
		}
		// A block of text, or a question that is worth nothing, has no marks.
		if isFullMarks(outOf) {
			column := newColumn(parts[1], position+1)
			column.IsID = true
			column.Spellings = []string{name}
			column.Text = parts[2]
			column.outOf, column.choiceAt = outOf, position
			r.addColumn(g, column)
		}
	}
	if !g.has(gridStudent) && r.Layout == "" {
		return nil, atRow(s.path, row.line, doubt(
			invalid("canvas_anonymous",
				"there is no id column; give {column}, or {layout} to number the rows of an anonymous survey",
				option("column", "student=NAME"), option("layout", "canvas")),
			chooseColumn("student", "NAME"), chooseLayout("canvas")))
	}
	// Someone who was logged out has neither name nor id.
	g.isNoStudent = func(row *table) (bool, error) {
		return g.has(gridStudent) && row.cells[gridStudent] == "" && row.cells[gridName] == "", nil
	}
	return g, r.findUnmarkedEssays(s, g, questions)
}

// zeros is the rows in which a question has an answer and no points.
type zeros struct {
	column *gridColumn
	lines  []int
	// letters counts those of the answers, and hasPoints is set if some other answer has points.
	letters   int
	hasPoints bool
}

// findUnmarkedEssays finds the questions whose 0 only means that they wait for the teacher. Canvas counts such an
// answer under "n correct", so a row that has more of those than answers with points gives it away. It counts an essay
// that the teacher marked 0 there too, so the zeros of a question that has other marks could be either.
func (r *reader) findUnmarkedEssays(s *sheet, g *grid, questions []int) error {
	correctAt := indexOf(g.header.cells, "ncorrect")
	if correctAt < 0 || r.Zeros == zerosAreMarks {
		return nil
	}
	all := make([]zeros, len(g.columns))
	surplus := map[int]int{}
	g.visitStudents(s, func(row *table) {
		correct, _ := asNumber(row.at(correctAt))
		for _, position := range questions {
			points, _ := asNumber(row.at(position + 1))
			outOf, _ := asNumber(at(g.header.cells, position+1))
			if points > 0 || outOf == 0 && row.at(position) != "" {
				correct--
			}
		}
		surplus[row.line] = int(correct)
		for i := range all {
			all[i].add(row, &g.columns[i])
		}
	})
	// Of the questions that could be the essay, the likeliest has the longest answers.
	all = slices.DeleteFunc(all, func(z zeros) bool { return len(z.lines) == 0 })
	slices.SortStableFunc(all, func(a, b zeros) int {
		return cmp.Compare(b.letters/len(b.lines), a.letters/len(a.lines))
	})
	unmarked := map[int]bool{}
	for _, z := range all {
		if slices.ContainsFunc(z.lines, func(line int) bool { return surplus[line] <= 0 }) {
			continue
		}
		if z.hasPoints && r.Zeros == "" {
			return atRow(s.path, z.lines[0], errZerosUnclear(z.column.Heading))
		}
		for _, line := range z.lines {
			surplus[line]--
		}
		unmarked[z.column.position] = true
		r.note(s.path, "essays_unmarked",
			"answers to question {id} that wait to be marked, read as not answered: {count}",
			z.column.Heading, len(z.lines))
	}
	g.markText = func(row *table, column *gridColumn, cell string) string {
		if unmarked[column.position] && strings.Trim(cell, "0.,") == "" && row.at(column.choiceAt) != "" {
			return ""
		}
		return cell
	}
	return nil
}

func (z *zeros) add(row *table, column *gridColumn) {
	z.column = column
	points, isMarked := asNumber(row.at(column.position))
	z.hasPoints = z.hasPoints || points > 0
	if answer := row.at(column.choiceAt); isMarked && points == 0 && answer != "" {
		z.lines = append(z.lines, row.line)
		z.letters += len(answer)
	}
}

func errZerosUnclear(question string) error {
	marks, unmarked := option("zeros", zerosAreMarks), option("zeros", zerosUnmarked)
	return doubt(
		invalid("zeros_unclear", "question {id} is marked by hand, and Canvas writes 0 until it is; "+
			"if the marking is finished give {marks}, and otherwise {unmarked}", question, marks, unmarked),
		choose(marks, "choice_zeros_are_marks", "The marking is finished, so each 0 is a mark"),
		choose(unmarked, "choice_zeros_unmarked", "The answers with 0 are not marked yet"))
}
