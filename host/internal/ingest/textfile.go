package ingest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"cogdiag/host/internal/message"
)

// text is a file of delimited text.
type text struct {
	reopen   func() (io.ReadCloser, error)
	size     int
	encoding string
	// start is the decoded beginning.
	start []byte
	// endsWithReturns is set if lines end with a carriage return alone, as a spreadsheet on a Mac can save them.
	endsWithReturns bool
}

// open returns the text in UTF-8, if that or its stated encoding is what it is in.
func (t *text) open() (io.ReadCloser, error) {
	opened, err := t.reopen()
	if err != nil {
		return nil, err
	}
	var decoder transform.Transformer = transform.Nop
	if encoding, err := htmlindex.Get(t.encoding); err == nil && encoding != unicode.UTF8 {
		decoder = encoding.NewDecoder()
	}
	decoded := transform.NewReader(bufio.NewReaderSize(opened, bufferBytes), unicode.BOMOverride(decoder))
	if t.endsWithReturns {
		decoded = transform.NewReader(decoded, runes.If(runes.Predicate(isReturn), runes.Map(toNewline), nil))
	}
	return struct {
		io.Reader
		io.Closer
	}{decoded, opened}, nil
}

func isReturn(r rune) bool { return r == '\r' }
func toNewline(rune) rune  { return '\n' }

// readTop reads the first rows of a text file.
func (s *sheet) readTop() error {
	start, err := readStart(s.text.open, MaxRowBytes)
	if err != nil {
		return unreadable(s.path, err)
	}
	if bytes.IndexByte(start, 0) >= 0 {
		return message.Invalid(s.path, "not_a_table", "this is not a text file or a workbook; {remedy}", foreignRemedy)
	}
	if endsWithReturn(start) {
		s.text.endsWithReturns = true
		start = bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
	}
	if len(start) == MaxRowBytes {
		start = start[:bytes.LastIndexByte(start, '\n')+1]
		if len(start) == 0 {
			return atRow(s.path, 1, errLongRow)
		}
	}
	s.text.start, s.top = start, nil
	for _, delimiter := range delimitersOf(start) {
		s.top = append(s.top, splitTop(start, delimiter))
	}
	return nil
}

// endsWithReturn reports whether the first line ending outside quotes is a carriage return alone.
func endsWithReturn(text []byte) bool {
	isQuoted := false
	for i, char := range text {
		isQuoted = isQuoted != (char == '"')
		if !isQuoted && (char == '\r' || char == '\n') {
			return !bytes.Contains(text[i:min(i+3, len(text))], []byte("\n"))
		}
	}
	return false
}

// delimitersOf returns those that text may have. Of two that fit as well, the earlier is right.
func delimitersOf(text []byte) []rune {
	delimiters := slices.DeleteFunc([]rune("\t;,|"), func(delimiter rune) bool {
		return delimiter != ',' && !bytes.ContainsRune(text, delimiter)
	})
	// R and NumPy write spaces unless told otherwise.
	if first, _, _ := bytes.Cut(text, []byte("\n")); !bytes.ContainsAny(text, "\t;,") && len(bytes.Fields(first)) > 2 {
		return append(delimiters, ' ')
	}
	return delimiters
}

func splitTop(text []byte, delimiter rune) (rows []topRow) {
	reader := newCSVReader(bytes.NewReader(text), delimiter)
	for tried := 0; len(rows) < topRows && tried < 20*topRows; tried++ {
		start := int(reader.InputOffset())
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		// A title need not be CSV, and a table reports any other bad row.
		if err == nil && !strings.HasPrefix(cells[0], "sep=") {
			line, _ := reader.FieldPos(0)
			end := int(reader.InputOffset())
			rows = appendTop(rows, topRow{cells: cells, delimiter: delimiter, line: line, start: start, end: end})
		}
	}
	return rows
}
