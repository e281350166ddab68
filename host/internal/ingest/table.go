package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"cogdiag/sdk"
)

// The limits of one file. Those of a whole dataset are in package dataset.
const (
	MaxFileBytes = 4 << 30
	MaxRowBytes  = 1 << 20
)

// table is an open CSV file, positioned at one row.
type table struct {
	path    string
	header  header
	records *records
	// rowsAbout estimates the number of rows from the size of the file.
	rowsAbout int
	// cells holds the row's values in the order of columns, trimmed, and blank where the file has no such column.
	// They are slices of the whole row.
	cells []string
	line  int
}

// readTable calls visit at each row of a file that is not blank. An error from visit is given the row's place.
func (s *source) readTable(name string, want schema, visit func(row *table) error) error {
	path := s.path(name)
	file, err := s.files.Open(name)
	if err != nil {
		return unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return unreadable(path, err)
	}
	if info.Size() > MaxFileBytes {
		return sdk.Invalid(path, "the file is larger than %d GiB; split the data", MaxFileBytes>>30)
	}
	t, err := openTable(path, file, int(info.Size()), want)
	if err != nil {
		return err
	}
	if t.header.line > 1 {
		s.note(name, "the header is in row %d, and what is above it was ignored", t.header.line)
	}
	if unused := t.header.unused(); len(unused) > 0 {
		s.note(name, "ignored columns: %s", quoteSome(unused))
	}
	for {
		found, err := t.next()
		if !found {
			return err
		}
		if err := visit(t); err != nil {
			return atRow(path, t.line, err)
		}
	}
}

func openTable(path string, file io.Reader, size int, want schema) (*table, error) {
	buffered := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), bufferBytes)
	start, err := buffered.Peek(bufferBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, unreadable(path, err)
	}
	t := &table{path: path, cells: make([]string, len(want.columns))}
	var text io.Reader = buffered
	if firstEnd := bytes.IndexByte(start, '\r'); firstEnd >= 0 && !bytes.Contains(start[:min(firstEnd+3, len(start))], []byte("\n")) {
		// Spreadsheets on a Mac can end lines with a carriage return alone.
		start = bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
		text = transform.NewReader(buffered, runes.If(runes.Predicate(isReturn), runes.Map(toNewline), nil))
	}
	t.rowsAbout = size * bytes.Count(start, []byte("\n")) / max(1, len(start))
	if t.header, err = findHeader(string(start), want); err != nil {
		return nil, atRow(path, t.header.line, err)
	}
	if _, err := buffered.Discard(t.header.end); err != nil {
		return nil, unreadable(path, err)
	}
	t.records = newRecords(text, t.header.delimiter)
	return t, nil
}

func isReturn(r rune) bool { return r == '\r' }
func toNewline(rune) rune  { return '\n' }

// next moves to the next row that is neither blank nor a repeat of the header, and reports whether there is one.
func (t *table) next() (bool, error) {
	for {
		record, err := t.records.next()
		t.line = t.header.line + t.records.line
		if err != nil {
			return false, t.explain(err)
		}
		record = withoutTrailingBlanks(record)
		// A table pasted from a chat or a wiki ends with the fence of its code block.
		if len(record) == 0 || len(record) == 1 && record[0] == "```" {
			continue
		}
		if len(record) > len(t.header.names) {
			return false, atRow(t.path, t.line, fmt.Errorf("%d cells under a header of %d; put double quotes around a cell that contains %q",
				len(record), len(t.header.names), t.header.delimiter))
		}
		for column, position := range t.header.positions {
			if position < 0 || position >= len(record) {
				t.cells[column] = ""
				continue
			}
			if !t.records.isUTF8 && !utf8.ValidString(record[position]) {
				return false, atRow(t.path, t.line, errNotUTF8)
			}
			t.cells[column] = record[position]
			if !isBare(record[position]) {
				t.cells[column] = unescapeFormula(strings.TrimSpace(record[position]))
			}
		}
		if !t.repeatsHeader(record) {
			return true, nil
		}
	}
}

// repeatsHeader recognises the second header of two files that were joined.
func (t *table) repeatsHeader(record []string) bool {
	last := len(t.header.names) - 1
	if len(record) != last+1 || last > 0 && record[last] != t.header.names[last] && isBare(record[last]) {
		return false
	}
	return slices.EqualFunc(record, t.header.names, func(cell, name string) bool {
		return strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")) == strings.TrimSpace(name)
	})
}

// isBare is a quick test that a cell is not blank, and has no space or apostrophe at either end.
func isBare(cell string) bool {
	const lowest = '\'' + 1
	return cell != "" && cell[0]-lowest < utf8.RuneSelf-lowest && cell[len(cell)-1]-lowest < utf8.RuneSelf-lowest
}

// explain turns the error that ended the rows into one for the user, or into nil at the end of the file.
func (t *table) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	if errors.Is(err, errLongRow) || errors.Is(err, errQuote) {
		return atRow(t.path, t.line, err)
	}
	return unreadable(t.path, err)
}

func withoutTrailingBlanks(record []string) []string {
	for len(record) > 0 && !isBare(record[len(record)-1]) && strings.TrimSpace(record[len(record)-1]) == "" {
		record = record[:len(record)-1]
	}
	return record
}

var errNotUTF8 = errors.New(`the text is not UTF-8; save the file as "CSV UTF-8"`)

// atRow gives an error its place. Line 0 stands for the whole file.
func atRow(path string, line int, err error) error {
	if line > 0 {
		path = fmt.Sprintf("%s, row %d", path, line)
	}
	return sdk.Invalid(path, "%v", err)
}

func unreadable(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return sdk.Invalid(path, "cannot be read (%v); check the path and its permissions", err)
}
