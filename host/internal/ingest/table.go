package ingest

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"cogdiag/host/internal/formula"
	"cogdiag/host/internal/listing"
)

// table is an open sheet, positioned at one row.
type table struct {
	header header
	// record is the row as it stands. It is valid until the next.
	record []string
	// cells holds the row's values in the order of the header's positions, cleaned, and blank where there is none.
	cells  []string
	line   int
	isUTF8 bool
}

// readTable finds a schema's header in a sheet, and reads the rows below it.
func (r *reader) readTable(s *sheet, want schema, visit func(row *table) error) error {
	h, err := r.findHeader(s, want)
	if err != nil {
		return err
	}
	return r.readRows(s, h, visit)
}

// readRows is [sheet.scan] with notes on what the header leaves out.
func (r *reader) readRows(s *sheet, h header, visit func(row *table) error) error {
	if h.ambiguity != nil {
		return atRow(s.path, h.line, h.ambiguity)
	}
	if h.line > 1 {
		r.note(s.path, "title_rows", "the table starts in row {row}, and what is above it was not read as answers",
			h.line)
	}
	if unused := h.unused(); len(unused) > 0 {
		r.note(s.path, "columns_ignored", "ignored columns: {headings}", listing.Quoted(unused))
	}
	for _, name := range h.cells {
		r.seenColumns[bare(name)] = true
	}
	r.noteHiddenRows(s)
	// Every table has its ids first.
	if len(h.positions) > 0 && s.rounded[h.positions[0]] {
		return atRow(s.path, h.line, invalid("ids_rounded",
			"a spreadsheet keeps 15 digits of a number, and has rounded the ids under {heading:q}; "+
				"format the column as text and enter them again, or use the file as it was exported", h.nameOf(0)))
	}
	return s.scan(h, visit)
}

// scan calls visit at each row below a header that is not blank. An error from visit is given the row's place.
func (s *sheet) scan(h header, visit func(row *table) error) error {
	t := &table{header: h, cells: make([]string, len(h.positions))}
	if s.text == nil {
		return s.scanWorksheet(t, visit)
	}
	return s.scanText(t, visit)
}

func (s *sheet) scanWorksheet(t *table, visit func(row *table) error) error {
	var record []string
	for _, row := range s.rows[t.header.end:] {
		record = row.Expand(record)
		t.line = row.Number
		if err := t.visit(record, visit); err != nil {
			return atRow(s.path, t.line, err)
		}
	}
	return nil
}

func (s *sheet) scanText(t *table, visit func(row *table) error) error {
	h := &t.header
	text, err := s.text.open()
	if err != nil {
		return unreadable(s.path, err)
	}
	defer func() { _ = text.Close() }()
	if _, err := io.CopyN(io.Discard, text, int64(h.end)); err != nil {
		return unreadable(s.path, err)
	}
	above := bytes.Count(s.text.start[:h.end], []byte("\n"))
	records := newRecords(text, h.delimiter)
	records.quoted.LazyQuotes = h.hasLooseQuotes
	for {
		record, err := records.next()
		t.line, t.isUTF8 = above+records.line, records.isUTF8
		switch {
		case err == nil:
			err = t.visit(record, visit)
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, errLongRow) && !errors.Is(err, errQuote):
			return unreadable(s.path, err)
		}
		if err != nil {
			return atRow(s.path, t.line, err)
		}
	}
}

// visit moves to a record and hands it on, unless it is blank or a repeat of the header.
func (t *table) visit(record []string, visit func(row *table) error) error {
	isFence := holdsNothing(record)
	record = withoutTrailingBlanks(record)
	if isFence || len(record) == 0 {
		return nil
	}
	// In a worksheet no cell can have slipped, so what stands beside the table is a remark.
	if len(record) > t.header.width && t.header.delimiter != 0 {
		return invalid("row_too_wide",
			"{cells} cells under a header of {columns}; put double quotes around a cell that contains {delimiter:q}",
			len(record), t.header.width, string(t.header.delimiter))
	}
	t.record = record
	for column, position := range t.header.positions {
		switch {
		case position < 0:
		case position >= len(record):
			t.cells[column] = ""
		case !t.isUTF8 && !utf8.ValidString(record[position]):
			return errNotUTF8
		case isBare(record[position]):
			t.cells[column] = record[position]
		case record[position] == uncalculated:
			return errUncalculated
		default:
			t.cells[column] = cleanCell(record[position])
		}
	}
	if t.repeatsHeader() {
		return nil
	}
	return visit(t)
}

// holdsNothing recognises a blank row, and the fence around a table that was pasted from a chat or a wiki.
func holdsNothing(record []string) bool {
	return len(record) == 0 || len(record) == 1 && strings.HasPrefix(record[0], "```")
}

// repeatsHeader recognises the second header of two files that were joined.
func (t *table) repeatsHeader() bool {
	names := t.header.cells
	last := len(names) - 1
	if len(t.record) != last+1 || last > 0 && t.record[last] != names[last] && isBare(t.record[last]) {
		return false
	}
	return slices.EqualFunc(t.record, names, func(cell, name string) bool {
		return cleanCell(strings.TrimPrefix(cell, "\ufeff")) == name
	})
}

// isBare is a quick test that a cell is not blank, and has no space or apostrophe at either end.
func isBare(cell string) bool {
	const lowest = '\'' + 1
	// A byte below lowest wraps round, so one comparison finds that it is ASCII and comes after the apostrophe.
	return cell != "" && cell[0]-lowest < utf8.RuneSelf-lowest && cell[len(cell)-1]-lowest < utf8.RuneSelf-lowest
}

func cleanCell(cell string) string { return formula.Unescape(strings.TrimSpace(cell)) }

func withoutTrailingBlanks(record []string) []string {
	for len(record) > 0 && !isBare(record[len(record)-1]) && strings.TrimSpace(record[len(record)-1]) == "" {
		record = record[:len(record)-1]
	}
	return record
}

var errNotUTF8 = doubt(
	invalid("not_utf8", `the text is not UTF-8; save the file as "CSV UTF-8", or name its encoding, as in {option}`,
		option("encoding", "windows-1252")),
	choose(option("encoding", "windows-1252"), "choice_western_encoding",
		"It was saved on Windows in a Western European language"),
	choose(option("encoding", "NAME"), "choice_encoding", "Name its encoding"))
