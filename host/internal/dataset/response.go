package dataset

import (
	"math"
	"time"

	"cogdiag/host/internal/message"
)

// Response is one attempt by a student at an exercise. Files, requests, the store and exports all use this one type.
// A [Dataset] holds the same in columns.
type Response struct {
	// ID is given by a store. It counts up from 1 in each dataset, and stays when the response is corrected.
	ID       int64  `json:"id,omitzero"`
	Student  string `json:"student"`
	Exercise string `json:"exercise"`
	// Score is the share of full marks that was earned, from 0 to 1.
	Score float32 `json:"score"`
	// MaxScore is the full marks, or 0 if they were not stated.
	MaxScore float32 `json:"max_score,omitzero"`
	// Time is in milliseconds since 1970 UTC, or 0 if it is unknown.
	Time int64 `json:"time,omitzero"`
	// DateOnly means that only the day is known. Time is then that day's midnight in UTC.
	DateOnly bool `json:"date_only,omitzero"`
	// Order is the place that the sender gave it among the student's responses, or 0 for none.
	Order int64 `json:"order,omitzero"`
	// Arrival is given by a store. Responses that came together share it, and those that came later have a higher one.
	Arrival int64 `json:"arrival,omitzero"`
	// Choice is what the student chose or wrote.
	Choice string `json:"choice,omitzero"`
	// Event is the sender's own id for the response.
	Event string `json:"event,omitzero"`
	// Sitting is the id of the [Sitting] that it was given in, if it was part of a quiz.
	Sitting string `json:"sitting,omitzero"`
}

// FullMarks returns what the response was marked out of.
func (r Response) FullMarks() float32 {
	if r.MaxScore == 0 {
		return 1
	}
	return r.MaxScore
}

// Mark returns the marks that were earned: the shortest number that gives the same score out of the same full marks.
func (r Response) Mark() float64 {
	fullMarks := float64(r.FullMarks())
	exact := float64(r.Score) * fullMarks
	for scale := 1.0; scale < 1e12; scale *= 10 {
		rounded := math.Round(exact*scale) / scale
		if Share(rounded, fullMarks) == r.Score {
			return rounded
		}
	}
	return exact
}

// Share returns a mark as a score. Full marks are rounded as a response holds them, so an export reads back exactly.
func Share(mark, fullMarks float64) float32 {
	if float32(mark) == float32(fullMarks) {
		return 1
	}
	return float32(mark / float64(float32(fullMarks)))
}

// HasTimeOfDay reports whether the response's time is exact enough to identify it.
func (r Response) HasTimeOfDay() bool { return r.Time != 0 && !r.DateOnly }

// When returns the response's time, which is the zero time if it has none.
func (r Response) When() time.Time {
	if r.Time == 0 {
		return time.Time{}
	}
	return time.UnixMilli(r.Time).UTC()
}

// Faults returns everything that is wrong with a response.
func (r Response) Faults() message.Faults {
	var faults message.Faults
	checks := []error{CheckID("student", r.Student), CheckID("exercise", r.Exercise), r.checkScore(), r.checkRest()}
	for _, err := range checks {
		if err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

func (r *Response) checkScore() error {
	if r.Score >= 0 && r.Score <= 1 {
		return nil
	}
	return message.Invalid("score", "score_out_of_range",
		"{score} is not between 0 and 1; divide it by the exercise's maximum", r.Score)
}

// MaxChoiceBytes bounds what a student chose or wrote.
const MaxChoiceBytes = 1000

// checkRest checks all but the student, the exercise and the score.
func (r *Response) checkRest() error {
	if err := CheckTime(r.Time); err != nil {
		return err
	}
	if !(r.MaxScore >= 0 && r.MaxScore <= math.MaxFloat32) {
		return message.Invalid("max_score", "max_score_out_of_range",
			"{max_score} cannot be the full marks; correct it", r.MaxScore)
	}
	if r.Order < 0 {
		return message.Invalid("order", "order_below_zero", "{order} is below 0; count up from 1", r.Order)
	}
	if len(r.Choice) > MaxChoiceBytes {
		return message.Invalid("choice", "choice_too_long",
			"it is longer than {limit} bytes; shorten it", MaxChoiceBytes)
	}
	if r.Event != "" {
		if err := CheckID("event", r.Event); err != nil {
			return err
		}
	}
	if r.Sitting != "" {
		return CheckID("sitting", r.Sitting)
	}
	return nil
}
