package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/message"
)

// PrevalenceDocument is how many students have each concept, by group and period.
type PrevalenceDocument struct {
	Heading
	Prevalences []analysis.Prevalence `json:"prevalences" nullable:"false"`
}

// PrevalenceJSON writes a [PrevalenceDocument].
func PrevalenceJSON(out io.Writer, heading Heading, rows []analysis.Prevalence) error {
	return writeDocument(out, PrevalenceDocument{heading, rows}, heading.Voice.JSONOptions())
}

// PrevalenceCSV writes a row for each group, period and concept.
func PrevalenceCSV(out io.Writer, voice message.Voice, rows []analysis.Prevalence) error {
	const header = "group,period,concept,students,prevalence,low,high,expected_score," +
		"difference,difference_low,difference_high,reason\n"
	return writeParts(out, []byte(header), len(rows), func(dst []byte, i int) []byte {
		p := &rows[i]
		dst = appendCells(dst, p.Group, p.Period, p.Concept, strconv.Itoa(p.Students))
		for _, figure := range []*float64{
			p.Share, p.Low, p.High, p.ExpectedScore, p.Difference, p.DifferenceLow, p.DifferenceHigh,
		} {
			if figure != nil {
				dst = appendFigure(dst, float32(*figure), "")
			}
			dst = append(dst, ',')
		}
		return appendRow(dst, reason(p.Reason, voice))
	})
}

// PrevalenceTable writes a table of percentages for each group and period.
func PrevalenceTable(out io.Writer, voice message.Voice, rows []analysis.Prevalence) error {
	var text page
	notes := reasons{voice: voice}
	for len(rows) > 0 {
		first, count := rows[0], 1
		for count < len(rows) && rows[count].Group == first.Group && rows[count].Period == first.Period {
			count++
		}
		title := cmp.Or(first.Group, "Everyone")
		if first.Period != "" {
			title += ", " + first.Period
		}
		text.addTable(title, prevalenceCells(rows[:count], &notes))
		rows = rows[count:]
	}
	text.add(notes.lines()...)
	return text.write(out)
}

// prevalenceCells takes the rows of one group and period.
func prevalenceCells(rows []analysis.Prevalence, notes *reasons) [][]string {
	heading := []string{"concept", "students", "have it", "90% interval"}
	if slices.ContainsFunc(rows, func(p analysis.Prevalence) bool { return p.Difference != nil }) {
		heading = append(heading, "difference", "90% interval")
	}
	percent := func(share *float64) float64 { return *share * 100 }
	cells := [][]string{heading}
	for _, p := range rows {
		line := []string{cmp.Or(p.Name, p.Concept), strconv.Itoa(p.Students)}
		if p.Reason != nil {
			line = append(line, notes.cell(p.Reason))
		} else {
			line = append(line, fmt.Sprintf("%.0f%%", percent(p.Share)),
				fmt.Sprintf("%.0f-%.0f%%", percent(p.Low), percent(p.High)))
		}
		if p.Difference != nil {
			line = append(line, fmt.Sprintf("%+.0f", percent(p.Difference)),
				fmt.Sprintf("%+.0f to %+.0f", percent(p.DifferenceLow), percent(p.DifferenceHigh)))
		}
		cells = append(cells, line)
	}
	return cells
}
