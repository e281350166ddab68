package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"cogdiag/host/internal/message"
)

// page is plain text in paragraphs.
type page []byte

// add appends some lines, if there are any, after a blank one unless they come first.
func (p *page) add(lines ...string) {
	if len(lines) > 0 && len(*p) > 0 {
		*p = append(*p, '\n')
	}
	for _, line := range lines {
		*p = append(*p, Printable(line)+"\n"...)
	}
}

// addTable appends rows in columns, under a title.
func (p *page) addTable(title string, rows [][]string) {
	p.add(append([]string{title + ":"}, align(rows, "  ")...)...)
}

func (p *page) write(out io.Writer) error {
	_, err := out.Write(*p)
	return err
}

// footnotes are the reasons why cells of a table are empty.
type footnotes []string

// mark returns the cell that refers to a reason, or "" if there is none.
func (f *footnotes) mark(reason string) string {
	if reason == "" {
		return ""
	}
	if !slices.Contains(*f, reason) {
		*f = append(*f, reason)
	}
	return fmt.Sprintf("[%d]", slices.Index(*f, reason)+1)
}

func (f *footnotes) lines() []string {
	lines := make([]string, len(*f))
	for i, reason := range *f {
		lines[i] = f.mark(reason) + " " + reason
	}
	return lines
}

// reason words why something is absent, and is empty if it is not.
func reason(absent *message.Message, voice message.Voice) string {
	if absent == nil {
		return ""
	}
	return voice.Say(*absent)
}

// reasons are footnotes that say why something is absent.
type reasons struct {
	footnotes
	voice message.Voice
}

func (r *reasons) cell(absent *message.Message) string { return r.mark(reason(absent, r.voice)) }

// align sets the first cell of each row to the left of its column, and the others to the right of theirs.
func align(rows [][]string, indent string) (lines []string) {
	widths := map[int]int{}
	for _, row := range rows {
		for column := range row {
			row[column] = Printable(row[column])
			widths[column] = min(max(widths[column], runewidth.StringWidth(row[column])), maxLabelWidth)
		}
	}
	for _, row := range rows {
		cells := []string{runewidth.FillRight(row[0], widths[0])}
		for i, cell := range row[1:] {
			cells = append(cells, runewidth.FillLeft(cell, widths[i+1]))
		}
		lines = append(lines, indent+strings.TrimRight(strings.Join(cells, "  "), " "))
	}
	return lines
}
