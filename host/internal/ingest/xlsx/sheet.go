package xlsx

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
)

const maxColumns = 1 << 14

// sheetReader reads one worksheet.
type sheetReader struct {
	*reader
	*lexer
	sheet Sheet
	// row is the one being read, whose cells are in a buffer. column is that of its last cell.
	row    Row
	column int
	text   []byte
	merged []area
}

// area is a range of cells, with both ends in it. Rows count from 1, and columns from 0.
type area struct{ top, left, bottom, right int }

func (r *reader) readSheet(name string) (Sheet, error) {
	content, err := r.unpack(name)
	if err != nil {
		return Sheet{}, err
	}
	s := &sheetReader{reader: r, lexer: newLexer(content), sheet: Sheet{Rounded: map[int]bool{}}}
	isCutShort := false
	for err == nil && s.next() {
		switch name := s.name; {
		case string(name) == "sheetData":
			isCutShort = !s.isEnd && s.hasContent()
		case s.isEnd:
		case string(name) == "c":
			err = s.readCell()
		case string(name) == "row":
			err = s.keepRow()
			s.startRow()
		case string(name) == "mergeCell":
			s.readMerge()
		}
	}
	if err = cmp.Or(err, s.err(), s.keepRow()); err != nil {
		return Sheet{}, err
	}
	if isCutShort {
		return Sheet{}, errDamaged
	}
	slices.SortStableFunc(s.sheet.Rows, func(a, b Row) int { return a.Number - b.Number })
	return s.sheet, s.fillMerged()
}

func (s *sheetReader) startRow() {
	s.row, s.column = Row{Number: s.row.Number + 1, cells: s.row.cells[:0]}, -1
	for name, value, ok := s.attribute(); ok; name, value, ok = s.attribute() {
		switch string(name) {
		case "r":
			s.row.Number = wholeNumber(value)
		case "hidden":
			s.row.Hidden = string(value) == "1" || string(value) == "true"
		}
	}
}

func (s *sheetReader) keepRow() error {
	if len(s.row.cells) == 0 {
		return nil
	}
	row := s.row
	row.cells = slices.Clone(row.cells)
	s.sheet.Rows = append(s.sheet.Rows, row)
	widest := slices.MaxFunc(row.cells, func(a, b cell) int { return a.column - b.column })
	return s.count(max(len(row.cells), widest.column+1))
}

func (r *reader) count(cells int) error {
	r.cells += cells
	if r.cells > MaxCells {
		return ErrTooManyCells
	}
	return nil
}

func (s *sheetReader) readCell() error {
	var kind []byte
	style := 0
	s.column++
	for name, value, ok := s.attribute(); ok; name, value, ok = s.attribute() {
		switch string(name) {
		case "r":
			s.column, _ = parseReference(value)
		case "t":
			kind = value
		case "s":
			style = wholeNumber(value)
		}
	}
	if s.isEmpty {
		return nil
	}
	if s.column < 0 || s.column >= maxColumns {
		return errDamaged
	}
	text, err := s.readValue(kind, style)
	if text != "" {
		s.row.cells = append(s.row.cells, cell{column: s.column, text: text})
	}
	return err
}

// readValue reads up to the end of a cell.
func (s *sheetReader) readValue(kind []byte, style int) (string, error) {
	var isFormula, hasValue bool
	s.text = s.text[:0]
	for s.next() && string(s.name) != "c" {
		switch {
		case s.isEnd:
		case string(s.name) == "v":
			s.text, hasValue = s.appendText(s.text[:0]), true
		case string(s.name) == "is":
			s.text = s.appendRuns(s.text[:0], "is")
		case string(s.name) == "f":
			isFormula = true
		}
	}
	// A formula may truly give an empty string. Some programs write 0 for every value, and ask for a calculation.
	isEmptyString := hasValue && string(kind) == "str"
	if isFormula && (len(s.text) == 0 && !isEmptyString || s.isStale && string(s.text) == "0") {
		return Uncalculated, nil
	}
	if len(s.text) == 0 {
		return "", nil
	}
	switch string(kind) {
	case "", "n":
		return s.number(bytes.TrimSpace(s.text), style), nil
	case "s":
		index, err := strconv.Atoi(string(bytes.TrimSpace(s.text)))
		if err != nil || index < 0 || index >= len(s.shared) {
			return "", errDamaged
		}
		return s.shared[index], nil
	case "b":
		if string(s.text) == "1" || string(s.text) == "true" {
			return "TRUE", nil
		}
		return "FALSE", nil
	default:
		return asString(s.text), nil
	}
}

// wholeNumber reads the digits at the start of text, or as many as a row or a style could have.
func wholeNumber(text []byte) (number int) {
	for _, digit := range text[:min(len(text), 9)] {
		if digit < '0' || digit > '9' {
			break
		}
		number = 10*number + int(digit-'0')
	}
	return number
}

// parseReference reads a cell's name, such as B7.
func parseReference(name []byte) (column, row int) {
	letters := 0
	for ; letters < min(len(name), 4) && name[letters] >= 'A' && name[letters] <= 'Z'; letters++ {
		column = 26*column + int(name[letters]-'A') + 1
	}
	return column - 1, wholeNumber(name[letters:])
}

func (s *sheetReader) readMerge() {
	for name, value, ok := s.attribute(); ok; name, value, ok = s.attribute() {
		if first, last, isRange := bytes.Cut(value, []byte(":")); isRange && string(name) == "ref" {
			var merged area
			merged.left, merged.top = parseReference(first)
			merged.right, merged.bottom = parseReference(last)
			merged.right = min(merged.right, maxColumns-1)
			s.merged = append(s.merged, merged)
		}
	}
}

// fillMerged gives each merged cell's value to the cells that it covers, as with a class beside its students or a topic
// above its questions. A title, a label in the first column and a number do not spread sideways.
func (s *sheetReader) fillMerged() error {
	rows := s.sheet.Rows
	added := map[int][]cell{}
	for _, merged := range s.merged {
		first, found := slices.BinarySearchFunc(rows, merged.top, func(row Row, number int) int {
			return row.Number - number
		})
		if !found {
			continue
		}
		cells := rows[first].cells
		at, found := slices.BinarySearchFunc(cells, merged.left, func(c cell, column int) int {
			return c.column - column
		})
		if !found {
			continue
		}
		text := cells[at].text
		if _, err := strconv.ParseFloat(text, 64); err == nil || merged.left == 0 || len(cells) == 1 {
			merged.right = merged.left
		}
		for i := first; i < len(rows) && rows[i].Number <= merged.bottom; i++ {
			if err := s.count(max(1, merged.right-merged.left+1)); err != nil {
				return err
			}
			for column := merged.left; column <= merged.right; column++ {
				added[i] = append(added[i], cell{column: column, text: text})
			}
		}
	}
	for i, cells := range added {
		rows[i].cells = slices.Concat(rows[i].cells, cells)
	}
	return nil
}
