package dataset

import (
	"cmp"
	"math"

	"cogdiag/host/internal/message"
)

// CorrectedBy returns the response as a later version of the same attempt leaves it. The later mark wins, up or down.
// What the later version leaves out stays, and so does the attempt's place in the history.
func (r Response) CorrectedBy(later Response) Response {
	r.Exercise, r.Score = later.Exercise, later.Score
	r.MaxScore = cmp.Or(later.MaxScore, r.MaxScore)
	if later.Time != 0 {
		r.Time, r.DateOnly = later.Time, later.DateOnly
	}
	r.Order = cmp.Or(later.Order, r.Order)
	r.Choice = cmp.Or(later.Choice, r.Choice)
	r.Event = cmp.Or(later.Event, r.Event)
	r.Sitting = cmp.Or(later.Sitting, r.Sitting)
	return r
}

// CheckCorrection refuses a later version of the same attempt whose mark can be read in two ways. A score with no full
// marks is out of 1, but whoever regrades 2 of 4 with a bare 1 may well mean 1 of 4.
func (r Response) CheckCorrection(later Response) error {
	isSameShare := later.Score < 1 && !r.MarkDiffers(later)
	if later.MaxScore != 0 || r.FullMarks() == 1 || later.Score == 0 || isSameShare {
		return nil
	}
	return message.Invalid("max_score", "correction_needs_max_score",
		"it is missing, and the mark for {exercise:q} that this corrects is out of {max_score}, "+
			"so {score} could be out of that or out of 1; say which",
		r.Exercise, r.MaxScore, later.Score)
}

// MarkDiffers reports whether a later version of the same attempt gives it another mark, or another exercise.
func (r Response) MarkDiffers(later Response) bool {
	// A mark of 1 out of 3 may come again as 0.333333, as the API shows it.
	const rounding = 1e-6
	return r.Exercise != later.Exercise || math.Abs(float64(r.Score-later.Score)) > rounding
}

// EventReused is the error for an event id that names two different answers. Taking the second for a correction
// would silently lose the first.
func EventReused(event string) error {
	return message.Invalid("event", "event_reused",
		"{event:q} is the id of an answer by another student, or to another exercise; give each answer its own", event)
}
