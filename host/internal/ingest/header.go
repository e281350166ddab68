package ingest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxTitleRows is how many rows may stand above a header.
const maxTitleRows = 20

var delimiters = []rune{',', ';', '\t', '|'}

// schema lists the columns that a layout reads from a file.
type schema struct {
	// columns begins with those that are required.
	columns  []string
	required int
	// advise may give a better remedy for a missing column, from the names that the header does have.
	advise func(names []string) string
}

// header is one reading of a line as the names of columns.
type header struct {
	names     []string
	delimiter rune
	// positions holds the place in names of each of the schema's columns, or -1.
	positions []int
	// matches counts the positions that are not -1.
	matches int
	// line is the header's number from 1, and end the offset of the next line.
	line, end int
}

// findHeader returns the first line of start that names every required column, under any delimiter.
// With an error, it returns the line that came closest.
func findHeader(start string, want schema) (header, error) {
	if strings.TrimSpace(start) == "" {
		return header{}, fmt.Errorf("the file is empty; it needs the header %s and rows below it", want.example())
	}
	if strings.ContainsRune(start, 0) {
		return header{}, errors.New(`this is not a text file; save it as "CSV UTF-8"`)
	}
	var closest header
	number, end := 0, 0
	for line := range strings.Lines(start) {
		number, end = number+1, end+len(line)
		if number > maxTitleRows+1 {
			break
		}
		var best header
		for _, delimiter := range delimiters {
			if reading := readHeader(line, delimiter, want); reading.betterThan(best) {
				best = reading
			}
		}
		best.line, best.end = number, end
		if best.matches > 0 && !slices.Contains(best.positions[:want.required], -1) {
			return best, best.checkRepeats(want)
		}
		if best.matches > closest.matches || len(closest.names) == 0 {
			closest = best
		}
	}
	return closest, closest.missing(want)
}

func readHeader(line string, delimiter rune, want schema) header {
	names, err := newCSVReader(strings.NewReader(line), delimiter).Read()
	if err != nil {
		names = nil
	}
	h := header{names: withoutTrailingBlanks(names), delimiter: delimiter}
	for _, column := range want.columns {
		position := slices.IndexFunc(h.names, isNamed(column))
		h.positions = append(h.positions, position)
		if position >= 0 {
			h.matches++
		}
	}
	return h
}

func (h header) betterThan(other header) bool {
	return h.matches > other.matches || h.matches == other.matches && len(h.names) > len(other.names)
}

// isNamed matches a column's name whatever its case, spaces and separators: "Max Score" is max_score.
func isNamed(column string) func(name string) bool {
	bare := func(name string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) || strings.ContainsRune("_-.\ufeff", r) {
				return -1
			}
			return unicode.ToLower(r)
		}, name)
	}
	column = bare(column)
	return func(name string) bool { return bare(name) == column }
}

func (h header) checkRepeats(want schema) error {
	for column, position := range h.positions {
		if position >= 0 && slices.ContainsFunc(h.names[position+1:], isNamed(want.columns[column])) {
			return fmt.Errorf("two columns are named %q; remove or rename one", want.columns[column])
		}
	}
	return nil
}

func (h header) missing(want schema) error {
	column := want.columns[max(0, slices.Index(h.positions, -1))]
	remedy := "the header must name the columns " + want.example()
	if want.advise != nil {
		if advice := want.advise(h.names); advice != "" {
			remedy = advice
		}
	}
	return fmt.Errorf("no column %q among %s; %s", column, quoteSome(h.names), remedy)
}

// unused returns the names of the columns that are not read.
func (h header) unused() []string {
	var unused []string
	for position, name := range h.names {
		if strings.TrimSpace(name) != "" && !slices.Contains(h.positions, position) {
			unused = append(unused, name)
		}
	}
	return unused
}

func (s schema) example() string { return strings.Join(s.columns[:s.required], ",") }

// quoteSome lists the first few values, each cut short, so that a message stays one line.
func quoteSome(values []string) string {
	const most = 6
	var quoted []string
	for _, value := range values[:min(most, len(values))] {
		quoted = append(quoted, fmt.Sprintf("%.30q", value))
	}
	if len(values) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(values)-most))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
