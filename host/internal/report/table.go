package report

import (
	"cmp"
	"io"
	"math"

	"github.com/mattn/go-runewidth"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/dataset"
)

const maxLabelWidth, columnGap = 64, "   "

// The sections of a student's table, in order.
const (
	sectionNeedsWork = iota
	sectionDeveloping
	sectionSecure
	sectionFewAnswers
	sectionUnanswered
	sectionNoExercise
	sectionTopics
)

var sectionTitles = [...]string{
	sectionNeedsWork:  "Needs work",
	sectionDeveloping: "Developing",
	sectionSecure:     "Secure",
	sectionFewAnswers: "Under three answers, so not judged",
	sectionUnanswered: "No answers, so inferred from other concepts",
	sectionNoExercise: "No exercises, so no estimate",
	sectionTopics:     "Topics, which sum up the concepts under them",
}

var verdictSections = [...]int{
	analysis.NeedsWork: sectionNeedsWork, analysis.Developing: sectionDeveloping, analysis.Secure: sectionSecure,
}

// NewTable returns a writer of plain text with a block for each student.
func NewTable(out io.Writer) Writer { return &writer{out: out, format: &tableFormat{}} }

type tableFormat struct {
	students int
	// labels holds each concept's name, and padded the same as the start of a line.
	labels, padded []string
	isTopic        []bool
	sections       [len(sectionTitles)][]int
}

func (*tableFormat) appendStart(dst []byte) []byte { return dst }

func (f *tableFormat) appendEnd(dst []byte) []byte {
	if f.students == 0 {
		return append(dst, "There are no students.\n"...)
	}
	return dst
}

func (f *tableFormat) appendStudent(dst []byte, d *analysis.Diagnoses, student int) []byte {
	f.students++
	if f.students == 1 {
		f.setLabels(d)
	} else {
		dst = append(dst, '\n')
	}
	dst = appendStudentTitle(dst, d.Students[student])

	f.sortIntoSections(d, student)
	evidence, earned := d.Evidence.Row(student), d.Earned.Row(student)
	answeredWidth := 0
	for concept := range d.Concepts {
		if evidence[concept] > 0 {
			answered := appendAnswered(dst[len(dst):], earned[concept], evidence[concept])
			answeredWidth = max(answeredWidth, len(answered)+len(columnGap))
		}
	}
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
			dst = appendLikelyScore(padTo(dst, end), d, student, concept)
			if section == sectionTopics {
				dst = append(dst, verdictNotes[d.Verdict(student, concept)]...)
			}
			dst = append(appendNotes(dst, d, student, concept), '\n')
		}
	}
	return dst
}

// sortIntoSections puts the greatest need first in each.
func (f *tableFormat) sortIntoSections(d *analysis.Diagnoses, student int) {
	for section := range f.sections {
		f.sections[section] = f.sections[section][:0]
	}
	add := func(section, concept int) {
		if f.isTopic[concept] {
			section = sectionTopics
		}
		f.sections[section] = append(f.sections[section], concept)
	}
	for _, concept := range d.Ranked(student) {
		add(verdictSections[d.Verdict(student, concept)], concept)
	}
	expected, evidence := d.Expected.Row(student), d.Evidence.Row(student)
	for concept, verdict := range d.Verdicts(student) {
		if verdict == analysis.NoVerdict {
			add(sectionWithNoVerdict(expected[concept], evidence[concept]), concept)
		}
	}
}

func (f *tableFormat) setLabels(d *analysis.Diagnoses) {
	f.isTopic = make([]bool, len(d.Concepts))
	for _, topic := range d.Topics {
		f.isTopic[topic] = true
	}
	width := 0
	for _, label := range conceptLabels(d.Concepts) {
		label = Printable(label)
		f.labels = append(f.labels, label)
		width = max(width, runewidth.StringWidth(label))
	}
	for _, label := range f.labels {
		f.padded = append(f.padded, "    "+runewidth.FillRight(label, min(width, maxLabelWidth))+columnGap)
	}
}

// conceptLabels returns each concept's name, with its id where another has the same name.
func conceptLabels(concepts []dataset.Concept) []string {
	uses := map[string]int{}
	for _, concept := range concepts {
		uses[concept.Name]++
	}
	labels := make([]string, len(concepts))
	for i, concept := range concepts {
		labels[i] = cmp.Or(concept.Name, concept.ID)
		if concept.Name != "" && uses[concept.Name] > 1 {
			labels[i] += " (" + concept.ID + ")"
		}
	}
	return labels
}

func sectionWithNoVerdict(expected, evidence float32) int {
	switch {
	case math.IsNaN(float64(expected)):
		return sectionNoExercise
	case evidence == 0:
		return sectionUnanswered
	default:
		return sectionFewAnswers
	}
}

func appendStudentTitle(dst []byte, student dataset.Student) []byte {
	dst = append(dst, "Student "+Printable(student.ID)...)
	if student.Name != "" {
		dst = append(dst, " ("+Printable(student.Name)+")"...)
	}
	return append(dst, '\n')
}
