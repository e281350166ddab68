package report

import (
	"fmt"
	"io"
	"math"
	"time"

	"cogdiag/host/internal/analysis"
)

// TrendCSV writes the rows of [NewCSV] for each point, with its time in front.
func TrendCSV(out io.Writer, progress *analysis.Progress) error {
	format, points := &csvFormat{}, progress.Points
	return writeParts(out, format.appendStart([]byte("time,")), len(points), func(dst []byte, i int) []byte {
		format.prefix = points[i].Time.Format(time.RFC3339) + ","
		return format.appendStudent(dst, points[i].Diagnoses, 0)
	})
}

// TrendDocument is the shape of what [TrendJSON] writes.
type TrendDocument struct {
	Heading
	Points     []TrendPoint       `json:"points" nullable:"false"`
	Direction  analysis.Direction `json:"direction" enum:"rising,falling,steady,unknown" doc:"Whether the student has changed beyond noise, on all the concepts together."`
	Directions []ConceptDirection `json:"directions" nullable:"false" doc:"The same for each concept."`
}

// TrendPoint is a student's diagnosis from their answers up to a time.
type TrendPoint struct {
	Time    time.Time        `json:"time"`
	Overall *float64         `json:"overall" doc:"The mean expected score on the concepts, without the parents that sum up others."`
	Student StudentDiagnosis `json:"student"`
}

// ConceptDirection says whether a student has changed on one concept.
type ConceptDirection struct {
	Concept   string             `json:"concept"`
	Direction analysis.Direction `json:"direction" enum:"rising,falling,steady,unknown"`
}

// TrendJSON writes a [TrendDocument].
func TrendJSON(out io.Writer, heading Heading, progress *analysis.Progress) error {
	format, points := &jsonFormat{}, progress.Points
	return writeParts(out, heading.appendTo([]byte("{"), "points"), len(points)+1, func(dst []byte, i int) []byte {
		if i == len(points) {
			return append(appendDirections(append(dst, ']'), progress), documentEnd...)
		}
		format.students = 0
		dst = appendString(append(appendComma(dst, i), `{"time":`...), points[i].Time.Format(time.RFC3339))
		dst = appendFigure(append(dst, `,"overall":`...), points[i].Overall, "null")
		return append(format.appendStudent(append(dst, `,"student":`...), points[i].Diagnoses, 0), '}')
	})
}

// appendDirections continues a [TrendDocument], and leaves its last list open.
func appendDirections(dst []byte, progress *analysis.Progress) []byte {
	dst = appendString(append(dst, `,"direction":`...), string(progress.Direction))
	dst = append(dst, `,"directions":[`...)
	for i, concept := range progress.Concepts {
		dst = appendString(append(appendComma(dst, i), `{"concept":`...), concept.ID)
		dst = appendString(append(dst, `,"direction":`...), string(progress.Directions[i]))
		dst = append(dst, '}')
	}
	return dst
}

var directionNotes = map[analysis.Direction]string{
	analysis.Rising: " (rising)", analysis.Falling: " (falling)", analysis.Steady: " (no change beyond noise)",
}

// appendOverall writes the overall course, if there is more to it than one concept's.
func appendOverall(dst []byte, progress *analysis.Progress) []byte {
	if len(progress.Concepts) < 2 || math.IsNaN(float64(progress.Points[0].Overall)) {
		return dst
	}
	dst = append(dst, "  Overall"+directionNotes[progress.Direction]+":\n"...)
	for _, point := range progress.Points {
		dst = fmt.Appendf(dst, "    %s   likely to score about %d%%\n",
			point.Time.Format(time.DateOnly), wholePercent(point.Overall))
	}
	return dst
}

// TrendTable writes the overall course and then, for each concept, a line for each point at which the student had
// answered more on it.
func TrendTable(out io.Writer, progress *analysis.Progress) error {
	points := progress.Points
	if len(points) == 0 {
		_, err := io.WriteString(out, "The student has no answers with a time in that period.\n")
		return err
	}
	last, names := points[len(points)-1], &tableFormat{}
	names.setLabels(last.Diagnoses)
	start := appendOverall(appendStudentTitle(nil, last.Students[0]), progress)
	return writeParts(out, start, len(last.Concepts), func(dst []byte, concept int) []byte {
		var evidence, earned float32
		for _, point := range points {
			if point.Evidence.At(0, concept) == evidence && point.Earned.At(0, concept) == earned {
				continue
			}
			if evidence == 0 {
				dst = append(dst, "  "+names.labels[concept]+directionNotes[progress.Directions[concept]]+":\n"...)
			}
			evidence, earned = point.Evidence.At(0, concept), point.Earned.At(0, concept)
			answered := appendAnswered(nil, earned, evidence)
			dst = fmt.Appendf(dst, "    %s   %-28s", point.Time.Format(time.DateOnly), answered)
			dst = appendLikelyScore(dst, point.Diagnoses, 0, concept)
			dst = append(dst, verdictNotes[point.Verdict(0, concept)]...)
			dst = append(appendNotes(dst, point.Diagnoses, 0, concept), '\n')
		}
		return dst
	})
}
