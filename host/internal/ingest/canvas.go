package ingest

import (
	"errors"
	"fmt"
	"regexp"
)

// canvasQuestion matches "4711: What is 1/2 + 1/3?". The next column is headed by the question's points.
var canvasQuestion = regexp.MustCompile(`(?s)^(\d+):\s*(.*)$`)

func isCanvasHeader(cells []string) bool {
	for position, cell := range cells {
		if parts := canvasQuestion.FindStringSubmatch(cell); parts != nil && cell[len(parts[1]):] != ":"+parts[2] && isNumber(at(cells, position+1)) {
			return true
		}
	}
	return false
}

// canvasGrid reads the header of a quiz's student analysis. A question that a student was not given has no points.
func (r *reader) canvasGrid(s *sheet) (*grid, error) {
	row, found := s.firstRow(isCanvasHeader)
	if !found {
		return nil, atRow(s.path, 0, errors.New(`no column is named like "4711: the question" with its points after it; download the quiz's Student Analysis`))
	}
	g := &grid{header: r.match(row, gridSchema), fromPlatform: true, newestFirst: true, groupSeparator: ", "}
	for position, name := range row.cells {
		parts := canvasQuestion.FindStringSubmatch(name)
		if parts == nil || r.isIgnored(name) {
			continue
		}
		// A block of text, or a question that is worth nothing, has no marks.
		points := at(row.cells, position+1)
		outOf, isStated := asNumber(points)
		if !isStated && points != "" {
			return nil, atRow(s.path, row.line, fmt.Errorf("%.30q stands where the points of question %s belong; use the file as it was exported", points, parts[1]))
		}
		if outOf > 0 {
			g.columns = append(g.columns, gridColumn{position: position + 1, id: parts[1], spellings: []string{name}, text: parts[2], outOf: outOf})
			g.header.claimed = append(g.header.claimed, position)
		}
	}
	if !g.has(gridStudent) && r.Layout == "" {
		return nil, atRow(s.path, row.line, errors.New("there is no id column; give --column student=NAME, or --layout canvas to number the rows of an anonymous survey"))
	}
	// Someone who was logged out has neither name nor id.
	g.isNoStudent = func(row *table) (bool, error) {
		return g.has(gridStudent) && row.cells[gridStudent] == "" && row.cells[gridName] == "" || isSummary(row), nil
	}
	return g, nil
}
