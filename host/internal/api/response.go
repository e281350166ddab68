package api

import (
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

// Response is a [dataset.Response] as a request writes it.
type Response struct {
	Exercise string `json:"exercise" minLength:"1"`
	Mark
	Event Scalar `json:"event,omitempty" doc:"Your own id for the response. A later one with the same event corrects it."`
}

// Mark is what a correction can change of a response.
type Mark struct {
	Score    *float64 `json:"score" nullable:"false" minimum:"0" doc:"From 0 to max_score."`
	MaxScore *float64 `json:"max_score,omitempty" exclusiveMinimum:"0" doc:"1 if left out. A correction gives it again."`
	Time     Scalar   `json:"time,omitempty" doc:"As in a file: 2026-05-04T09:30:00Z, a date, or Unix seconds. With no zone it is in UTC."`
	Order    int64    `json:"order,omitempty" minimum:"0" doc:"A number that rises through the student's responses. It places those that have no time, or share one."`
	Choice   Scalar   `json:"choice,omitempty" doc:"What the student chose or wrote."`
}

// read returns the response, without its student, and what is wrong with the way in which it was written.
func (r *Response) read() (dataset.Response, message.Faults) {
	response, faults := r.Mark.read()
	response.Exercise = r.Exercise
	if r.Event != "" {
		var err error
		if response.Event, err = ingest.CleanID("event", string(r.Event)); err != nil {
			faults = append(faults, err)
		}
	}
	return response, faults
}

func (m *Mark) read() (response dataset.Response, faults message.Faults) {
	response.Order = m.Order
	if m.Choice != "" {
		response.Choice = ingest.CleanCell(string(m.Choice))
	}
	if err := m.readScore(&response); err != nil {
		faults = append(faults, err)
	}
	if m.Time != "" {
		var err error
		if response.Time, response.DateOnly, err = ingest.ParseTime(strings.TrimSpace(string(m.Time))); err != nil {
			faults = append(faults, message.Rename(err, func(string) string { return "time" }))
		}
	}
	return response, faults
}

func (m *Mark) readScore(into *dataset.Response) error {
	fullMarks := 1.0
	if m.MaxScore != nil {
		fullMarks = *m.MaxScore
	}
	switch {
	case m.Score == nil:
		return message.Invalid("score", "score_missing", "it is missing; leave out a response that has no score")
	case float32(fullMarks) <= 0:
		return message.Invalid("max_score", "max_score_not_positive", "{max_score} is not above 0", fullMarks)
	case *m.Score < 0 || *m.Score > fullMarks:
		return message.Invalid("score", "score_beyond_max_score",
			"{score} is not between 0 and {max_score}; correct it, or give the exercise's max_score",
			*m.Score, fullMarks)
	}
	into.Score = max(dataset.Share(*m.Score, fullMarks), 0) // max turns -0 into 0.
	if m.MaxScore != nil {
		into.MaxScore = float32(fullMarks)
	}
	return nil
}

func (r *Response) addTo(builder *dataset.Builder, student dataset.StudentRef) message.Faults {
	response, faults := r.read()
	exercise, err := builder.Exercise(r.Exercise)
	if err == nil && len(faults) == 0 {
		err = builder.Add(student, exercise, &response)
	}
	if err != nil {
		faults = append(faults, err)
	}
	return faults
}
