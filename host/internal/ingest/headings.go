package ingest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// afterSlash matches "Q1 /4" and "Essay/10", and inBrackets "Q1 (4)", "Q1 (out of 4)" and "Q1 [4 pts]".
	afterSlash = regexp.MustCompile(`^(.*?\S)(\s*)/(\s*)([\d.,]+)$`)
	inBrackets = regexp.MustCompile(
		`(?i)^(.*?\S)(\s*)[(\[（](/|max\.?:?|out of|total pts:(?: up to)?)?` +
			`\s*([\d.,]+)\s*(pts?|points?|marks?|score)?[)\]）](?: ?\|\d+)?$`)
	// questionLabel matches a heading that only numbers its question.
	questionLabel = regexp.MustCompile(`(?i)^(\pL{1,2}|question|item|task|part|problem|exercise|frage|aufgabe)` +
		`\.? ?\d+[\pL.\d]{0,3}$`)
	partLabel = regexp.MustCompile(`^\d+\pL{0,3}$`)
)

// splitHeading finds the full marks in a heading. isPlain is set if the heading says that they are marks.
// "Simplify 6/8" has none, and neither has "Q3 (2019)".
func splitHeading(heading string) (name string, outOf float64, isPlain bool) {
	var number string
	if parts := inBrackets.FindStringSubmatch(heading); parts != nil {
		name, number = parts[1], parts[4]
		isPlain = parts[3]+parts[5] != ""
		isRunTogether := parts[2] == "" && !questionLabel.MatchString(name)
		isName := startsWithLetter(name) || partLabel.MatchString(name)
		if !isPlain && (isRunTogether || !isName) {
			return heading, 0, false
		}
	} else if parts := afterSlash.FindStringSubmatch(heading); parts != nil {
		name, number = parts[1], parts[4]
		isSetApart := parts[2] != "" && parts[3] == ""
		isFraction := isDigit(name[len(name)-1]) && !questionLabel.MatchString(name) && !isSetApart
		isName := startsWithLetter(name) || isSetApart && partLabel.MatchString(name)
		if isFraction || !isName {
			return heading, 0, false
		}
		isPlain = isSetApart || questionLabel.MatchString(name) || hintOf(name) != noHint
	}
	outOf, err := parseMaximum(number, ';')
	if err != nil || !isPlain && outOf > 500 {
		return heading, 0, false
	}
	return name, outOf, isPlain
}

var letterFirst = regexp.MustCompile(`^\pL`)

func startsWithLetter(text string) bool { return letterFirst.MatchString(text) }

// takeMaximaFromHeadings splits headings such as "Q1 (4)", unless the numbers are what tells the columns apart, or
// the marks under them show that they are something else. It returns the headings that it split.
func takeMaximaFromHeadings(g *grid, students shape) (split []string) {
	columns, names := slices.Clone(g.columns), map[string]bool{}
	for i, column := range columns {
		name, outOf, isPlain := splitHeading(column.Heading)
		rightOrWrong, others := students.count(column.position, func(cell string) bool {
			return cell == "0" || cell == "1"
		})
		isUnlikely := !isPlain && outOf >= 5 && rightOrWrong >= 3 && others == 0
		if outOf > 0 && !isUnlikely {
			split = append(split, column.Heading)
			columns[i].Heading = name
			columns[i].Spellings = []string{column.Heading}
			columns[i].outOf = outOf
		}
		if names[columns[i].Heading] && hintOf(columns[i].Heading) == noHint {
			return nil
		}
		names[columns[i].Heading] = true
	}
	g.columns = columns
	return split
}

// shortened cuts a long text, and ends it with a digest, since long texts may differ only at their ends.
func shortened(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	digest := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s… %x", strings.ToValidUTF8(text[:longest], ""), digest[:4])
}

// wordedHeadings makes headings from questions' wording, for tools that give them no id.
type wordedHeadings map[string]int

// column returns a question whose heading is its wording, cut short if need be and numbered if it comes again.
func (w wordedHeadings) column(wording string, position int) gridColumn {
	const longest = 120
	heading := shortened(cmp.Or(strings.Join(strings.Fields(wording), " "), "Untitled"), longest)
	w[heading]++
	if w[heading] > 1 {
		heading = fmt.Sprintf("%s #%d", heading, w[heading])
	}
	column := newColumn(heading, position)
	column.Text = wording
	return column
}
