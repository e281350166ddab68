package ingest

import (
	"bufio"
	"bytes"
	"encoding/csv"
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

const bufferBytes = 64 << 10

// table is an open CSV file, positioned at one row.
type table struct {
	path    string
	header  header
	columns []string
	reader  *csv.Reader
	guard   rowGuard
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
	if info, err := file.Stat(); err == nil && info.Size() > MaxFileBytes {
		return sdk.Invalid(path, "the file is larger than %d GiB; split the data", MaxFileBytes>>30)
	}
	t, err := openTable(path, file, want)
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

func openTable(path string, file io.Reader, want schema) (*table, error) {
	buffered := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), bufferBytes)
	start, err := buffered.Peek(bufferBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, unreadable(path, err)
	}
	t := &table{path: path, columns: want.columns, cells: make([]string, len(want.columns)), guard: rowGuard{text: buffered}}
	if firstEnd := bytes.IndexByte(start, '\r'); firstEnd >= 0 && !bytes.Contains(start[:min(firstEnd+3, len(start))], []byte("\n")) {
		// Spreadsheets on a Mac can end lines with a carriage return alone.
		start = bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
		t.guard.text = transform.NewReader(buffered, runes.If(runes.Predicate(isReturn), runes.Map(toNewline), nil))
	}
	if t.header, err = findHeader(string(start), want); err != nil {
		return nil, atRow(path, t.header.line, err)
	}
	if _, err := buffered.Discard(t.header.end); err != nil {
		return nil, unreadable(path, err)
	}
	t.reader = newCSVReader(&t.guard, t.header.delimiter)
	return t, nil
}

func isReturn(r rune) bool { return r == '\r' }
func toNewline(rune) rune  { return '\n' }

func newCSVReader(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	// It lets a quoted cell follow a space, but would swallow the blank cells between tabs.
	reader.TrimLeadingSpace = delimiter != '\t'
	return reader
}

// next moves to the next row that is neither blank nor a repeat of the header, and reports whether there is one.
func (t *table) next() (bool, error) {
	for {
		t.guard.sinceRow = 0
		record, err := t.reader.Read()
		if err != nil {
			return false, t.explain(err)
		}
		line, _ := t.reader.FieldPos(0)
		t.line = t.header.line + line
		record = withoutTrailingBlanks(record)
		if len(record) == 0 {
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
			if !utf8.ValidString(record[position]) {
				return false, atRow(t.path, t.line, errNotUTF8)
			}
			t.cells[column] = unescapeFormula(strings.TrimSpace(record[position]))
		}
		if !t.repeatsHeader(record) {
			return true, nil
		}
	}
}

// repeatsHeader recognises the second header of two files that were joined.
func (t *table) repeatsHeader(record []string) bool {
	return len(record) == len(t.header.names) && slices.EqualFunc(record, t.header.names, func(cell, name string) bool {
		return strings.TrimPrefix(cell, "\ufeff") == name
	})
}

// explain turns the error that ended the rows into one for the user, or into nil at the end of the file.
func (t *table) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	if errors.Is(err, errLongRow) {
		return atRow(t.path, max(t.line, t.header.line)+1, err)
	}
	if parsing, ok := errors.AsType[*csv.ParseError](err); ok {
		return atRow(t.path, t.header.line+parsing.StartLine,
			errors.New(`a double quote is stray or never closed; put the whole cell in double quotes, and write those inside it as ""`))
	}
	return unreadable(t.path, err)
}

func withoutTrailingBlanks(record []string) []string {
	for len(record) > 0 && strings.TrimSpace(record[len(record)-1]) == "" {
		record = record[:len(record)-1]
	}
	return record
}

var (
	errNotUTF8 = errors.New(`the text is not UTF-8; save the file as "CSV UTF-8"`)
	errLongRow = fmt.Errorf("the row is longer than %d MiB; shorten it, or close its double quote", MaxRowBytes>>20)
)

// rowGuard stops one endless row from filling the memory.
type rowGuard struct {
	text     io.Reader
	sinceRow int
}

func (g *rowGuard) Read(p []byte) (int, error) {
	if g.sinceRow > MaxRowBytes {
		return 0, errLongRow
	}
	n, err := g.text.Read(p)
	g.sinceRow += n
	return n, err
}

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
