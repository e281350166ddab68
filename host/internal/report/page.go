package report

import (
	"fmt"
	"io"
	"slices"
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
