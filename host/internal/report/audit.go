package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"cogdiag/host/internal/analysis/audit"
	"cogdiag/host/internal/message"
)

// AuditJSON writes an audit as it is.
func AuditJSON(out io.Writer, r *audit.Review, voice message.Voice) error {
	return writeDocument(out, r, voice.JSONOptions())
}

// AuditCSV writes one row for each finding, and then one for each note. So a file with no rows means that all is well.
func AuditCSV(out io.Writer, r *audit.Review, voice message.Voice) error {
	header := []byte("exercise,finding,answers,evidence,advice,better_concepts,effect,against\n")
	return writeParts(out, header, len(r.Findings)+len(r.Notes), func(row []byte, i int) []byte {
		if i >= len(r.Findings) {
			return appendRow(row, "", "note", "", voice.Say(r.Notes[i-len(r.Findings)]), "", "", "", "")
		}
		f := r.Findings[i]
		effect := ""
		if f.Effect != 0 {
			effect = fmt.Sprint(f.Effect)
		}
		return appendRow(row, f.Exercise, string(f.Kind), strconv.Itoa(f.Answers), voice.Say(f.Evidence),
			voice.Say(f.Advice), strings.Join(f.BetterConcepts, "|"), effect, f.Against)
	})
}

var findingTitles = map[audit.FindingKind]string{
	audit.ReversedKey:   "the key may be wrong",
	audit.Uninformative: "it tells nothing about a student",
	audit.Mistagged:     "a tag may be wrong",
	audit.Biased:        "it may be unfair to one group",
	audit.Untagged:      "it has no tag",
}

// AuditText writes the findings for a reader, and then the figures of each concept and exercise.
func AuditText(out io.Writer, r *audit.Review, voice message.Voice) error {
	var p page
	p.add(fmt.Sprintf("Exercises: %d. Students: %d. Findings: %d.", len(r.Exercises), r.Students, len(r.Findings)))
	for _, f := range r.Findings {
		p.add(
			fmt.Sprintf("Exercise %s: %s", f.Label, findingTitles[f.Kind]),
			"  Evidence: "+voice.Say(f.Evidence)+".",
			"  What to do: "+voice.Say(f.Advice)+".",
		)
	}
	var notes []string
	for _, note := range r.Notes {
		notes = append(notes, "Note: "+voice.Say(note)+".")
	}
	p.add(notes...)

	var reasons footnotes
	figureOr := func(value *float64, absent *message.Message) string {
		if value != nil {
			return fmt.Sprintf("%.2f", *value)
		}
		return reasons.mark(voice.Say(*absent))
	}
	concepts := [][]string{{"concept", "exercises", "answers each", "reliability", "more questions needed"}}
	for _, c := range r.Concepts {
		row := []string{
			cmp.Or(c.Name, c.ID), strconv.Itoa(c.Exercises), fmt.Sprintf("%.1f", c.AnswersEach),
			figureOr(c.Reliability, c.Absent),
		}
		if c.MoreNeeded != nil {
			row = append(row, strconv.Itoa(*c.MoreNeeded))
		}
		concepts = append(concepts, row)
	}
	if len(r.Concepts) > 0 {
		p.addTable("Concepts", concepts)
	}
	exercises := [][]string{{"exercise", "answers", "facility", "discrimination", ""}}
	for _, e := range r.Exercises {
		exercises = append(exercises, []string{
			e.Exercise, strconv.Itoa(e.Answers),
			figureOr(e.Facility, e.Absent), figureOr(e.Discrimination, e.Absent),
			describeChoices(e.Choices),
		})
	}
	p.addTable("Exercises", exercises)
	p.add(reasons.lines()...)
	return p.write(out)
}

func describeChoices(choices []audit.ChoiceFigures) string {
	const shown = 5
	var described []string
	for _, choice := range choices[:min(shown, len(choices))] {
		described = append(described, fmt.Sprintf("%.12s %.0f%%", choice.Choice, 100*choice.Share))
	}
	return strings.Join(described, ", ")
}
