package report

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/mattn/go-runewidth"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
)

const maxLabelWidth = 64

// The sections of a student's table, in order.
const (
	sectionRanked = iota
	sectionFewAnswers
	sectionUnanswered
	sectionNoExercise
)

var sectionTitles = [...]string{
	sectionRanked:     "Lowest likely score first",
	sectionFewAnswers: "Under three answers, so not ranked",
	sectionUnanswered: "No answers, so inferred from other concepts",
	sectionNoExercise: "No exercises, so no estimate",
}

var standingNotes = map[model.Standing]string{
	model.Weak:   "   weak for this student",
	model.Strong: "   strong for this student",
}

// NewTable returns a writer of plain text with a block for each student.
func NewTable(out io.Writer) Writer { return &writer{out: out, format: &tableFormat{}} }

type tableFormat struct {
	students int
	// labels holds each concept's name, and padded the same at one width.
	labels, padded []string
}

func (*tableFormat) appendStart(dst []byte) []byte { return dst }

func (f *tableFormat) appendEnd(dst []byte) []byte {
	if f.students == 0 {
		return append(dst, "There are no students.\n"...)
	}
	return dst
}

func (f *tableFormat) appendStudent(dst []byte, d *model.Diagnoses, student int) []byte {
	if f.students++; f.students == 1 {
		f.setLabels(d)
	} else {
		dst = append(dst, '\n')
	}
	dst = appendStudentTitle(dst, d.Students[student])

	expected, evidence, earned := d.Expected.Row(student), d.Evidence.Row(student), d.Earned.Row(student)
	var sections [len(sectionTitles)][]int
	answered, answeredWidth := make([]string, len(d.Concepts)), 0
	for concept := range d.Concepts {
		section := sectionOf(expected[concept], evidence[concept])
		sections[section] = append(sections[section], concept)
		if evidence[concept] > 0 {
			answered[concept] = answeredRight(earned[concept], evidence[concept]) + "   "
			answeredWidth = max(answeredWidth, len(answered[concept]))
		}
	}
	slices.SortStableFunc(sections[sectionRanked], func(a, b int) int { return cmp.Compare(expected[a], expected[b]) })

	for section, concepts := range sections {
		if len(concepts) > 0 {
			dst = append(dst, "  "+sectionTitles[section]+":\n"...)
		}
		for _, concept := range concepts {
			if section == sectionNoExercise {
				dst = append(dst, "    "+f.labels[concept]+"\n"...)
				continue
			}
			dst = fmt.Appendf(dst, "    %s   %-*s%s\n", f.padded[concept], answeredWidth, answered[concept], verdict(d, student, concept))
		}
	}
	return dst
}

func (f *tableFormat) setLabels(d *model.Diagnoses) {
	uses := map[string]int{}
	for _, concept := range d.Concepts {
		uses[concept.Name]++
	}
	width := 0
	for _, concept := range d.Concepts {
		label := cmp.Or(concept.Name, concept.ID)
		if concept.Name != "" && uses[concept.Name] > 1 {
			label += " (" + concept.ID + ")"
		}
		label = Printable(label)
		f.labels, width = append(f.labels, label), max(width, runewidth.StringWidth(label))
	}
	for _, label := range f.labels {
		f.padded = append(f.padded, runewidth.FillRight(label, min(width, maxLabelWidth)))
	}
}

func sectionOf(expected, evidence float32) int {
	switch {
	case math.IsNaN(float64(expected)):
		return sectionNoExercise
	case evidence == 0:
		return sectionUnanswered
	case evidence < model.MinEvidence:
		return sectionFewAnswers
	default:
		return sectionRanked
	}
}

func appendStudentTitle(dst []byte, student dataset.Student) []byte {
	dst = append(dst, "Student "+Printable(student.ID)...)
	if student.Name != "" {
		dst = append(dst, " ("+Printable(student.Name)+")"...)
	}
	return append(dst, '\n')
}

func answeredRight(earned, evidence float32) string {
	right := strconv.FormatFloat(math.Round(float64(earned)*10)/10, 'f', -1, 64)
	return "answered " + right + " of " + strconv.Itoa(int(evidence)) + " right"
}

func verdict(d *model.Diagnoses, student, concept int) string {
	score := likelyScore(d.Expected.At(student, concept), d.Low.At(student, concept), d.High.At(student, concept))
	return "likely to score " + score + standingNotes[d.Standing(student, concept)]
}

func likelyScore(expected, low, high float32) string {
	percent := func(share float32) string { return strconv.Itoa(int(share*100 + 0.5)) }
	if math.IsNaN(float64(low)) || percent(low) == percent(high) {
		return "about " + percent(expected) + "%"
	}
	return percent(low) + "-" + percent(high) + "%"
}
