package report

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/mattn/go-runewidth"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
)

const maxLabelWidth, columnGap = 64, "   "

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

// NewTable returns a writer of plain text with a block for each student.
func NewTable(out io.Writer) Writer { return &writer{out: out, format: &tableFormat{}} }

type tableFormat struct {
	students int
	// labels holds each concept's name, and padded the same as the start of a line.
	labels, padded []string
	sections       [len(sectionTitles)][]int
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
	for section := range f.sections {
		f.sections[section] = f.sections[section][:0]
	}
	answeredWidth := 0
	for concept := range d.Concepts {
		section := sectionOf(expected[concept], evidence[concept])
		f.sections[section] = append(f.sections[section], concept)
		if evidence[concept] > 0 {
			answeredWidth = max(answeredWidth, len(appendAnswered(dst[len(dst):], earned[concept], evidence[concept]))+len(columnGap))
		}
	}
	slices.SortStableFunc(f.sections[sectionRanked], func(a, b int) int { return cmp.Compare(expected[a], expected[b]) })

	verdicts := verdictsOf(d, student)
	for section, concepts := range f.sections {
		if len(concepts) > 0 {
			dst = append(dst, "  "+sectionTitles[section]+":\n"...)
		}
		for _, concept := range concepts {
			if section == sectionNoExercise {
				dst = append(dst, "    "+f.labels[concept]+"\n"...)
				continue
			}
			dst = append(dst, f.padded[concept]...)
			end := len(dst) + answeredWidth
			if evidence[concept] > 0 {
				dst = appendAnswered(dst, earned[concept], evidence[concept])
			}
			dst = append(verdicts.append(padTo(dst, end), concept), '\n')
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
		f.padded = append(f.padded, "    "+runewidth.FillRight(label, min(width, maxLabelWidth))+columnGap)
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
