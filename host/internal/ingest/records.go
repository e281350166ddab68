package ingest

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const bufferBytes = 64 << 10

var (
	errQuote   = errors.New(`a double quote is stray or never closed; put the whole cell in double quotes, and write those inside it as ""`)
	errLongRow = fmt.Errorf("the row is longer than %d MiB; shorten it, or close its double quote", MaxRowBytes>>20)
)

// records splits CSV text into rows of cells. Runs of lines that are UTF-8 and have no quotes, which is nearly all
// of a file of responses, are split in place with no allocation per row. encoding/csv reads the rest.
type records struct {
	guard     rowGuard
	delimiter byte
	// buffered is shared with quoted, which adds no buffer of its own to one this large.
	buffered *bufio.Reader
	quoted   *csv.Reader
	// plain holds whole lines that were taken from buffered and are not yet split.
	plain string
	// plainLines and quotedLine count the lines that each way of reading has passed.
	plainLines, quotedLine int
	cells                  []string
	// line is the one on which the last row began, from 1. isUTF8 is set if that row is known to be valid.
	line   int
	isUTF8 bool
}

func newRecords(text io.Reader, delimiter rune) *records {
	r := &records{guard: rowGuard{text: text}, delimiter: byte(delimiter)}
	r.buffered = bufio.NewReaderSize(&r.guard, bufferBytes)
	r.quoted = newCSVReader(r.buffered, delimiter)
	return r
}

func newCSVReader(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma = delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	// It lets a quoted cell follow a space, but would swallow the blank cells between tabs.
	reader.TrimLeadingSpace = delimiter != '\t'
	return reader
}

// next returns the next row, which is valid until the one after, or io.EOF.
func (r *records) next() ([]string, error) {
	if r.plain == "" {
		r.takePlain()
	}
	if r.isUTF8 = r.plain != ""; !r.isUTF8 {
		return r.nextQuoted()
	}
	cells, text, start := r.cells[:0], r.plain, 0
	for i := 0; ; i++ {
		if text[i] == r.delimiter {
			cells, start = append(cells, text[start:i]), i+1
		} else if text[i] == '\n' {
			cells = append(cells, strings.TrimSuffix(text[start:i], "\r"))
			r.cells, r.plain = cells, text[i+1:]
			break
		}
	}
	r.plainLines++
	r.line = r.plainLines + r.quotedLine
	return r.cells, nil
}

// takePlain moves the buffered lines before the first quote to plain. The buffer is refilled by nextQuoted.
func (r *records) takePlain() {
	ahead, _ := r.buffered.Peek(r.buffered.Buffered())
	// Stopping short bounds the work that each row repeats in a file that is not UTF-8.
	const most = 4 << 10
	ahead, _, _ = bytes.Cut(ahead[:min(len(ahead), most)], []byte{'"'})
	ahead = ahead[:bytes.LastIndexByte(ahead, '\n')+1]
	if utf8.Valid(ahead) {
		r.plain = string(ahead)
		_, _ = r.buffered.Discard(len(ahead))
	}
}

func (r *records) nextQuoted() ([]string, error) {
	r.guard.sinceRow = 0
	cells, err := r.quoted.Read()
	if err != nil {
		r.line = r.plainLines + r.quotedLine + 1
		if parsing, ok := errors.AsType[*csv.ParseError](err); ok {
			r.line, err = r.plainLines+parsing.StartLine, errQuote
		}
		return nil, err
	}
	first, _ := r.quoted.FieldPos(0)
	last, _ := r.quoted.FieldPos(len(cells) - 1)
	r.line, r.quotedLine = r.plainLines+first, last+strings.Count(cells[len(cells)-1], "\n")
	return cells, nil
}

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
