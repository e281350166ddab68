package analysis

import (
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
)

const oneDay = int64(24 * time.Hour / time.Millisecond)

// An exercise is due again a day after a miss. Each success on a later day multiplies the wait by waitFactor.
const (
	firstWait  = oneDay
	waitFactor = 3
	// passMark is the least score that is a success.
	passMark = 0.8
	// longestWait keeps the wait from overflowing.
	longestWait = 3650 * oneDay
)

// lastTry is where a student stands with one exercise. Its zero value is for one that they have not answered.
type lastTry struct {
	isAnswered, isMissed, isDue bool
}

// lastTries returns a student's last try at each exercise of the bank. What is due is judged at the end of the class's
// period. If it has none, it is judged at the student's latest answer or at today, whichever is the later.
func (c Class) lastTries(student string, today time.Time) []lastTry {
	tries := make([]lastTry, len(c.Bank.Exercises))
	index, ok := c.Data.StudentIndex(student)
	if !ok {
		return tries
	}
	responses := &c.Data.Responses
	lo, hi := c.Data.Span(index)
	var now int64
	if asOf := c.Filter.Period.AsOf; !asOf.IsZero() {
		now = asOf.UnixMilli()
	} else if responses.Time != nil && lo < hi {
		now = max(slices.Max(responses.Time[lo:hi]), today.UnixMilli())
	}
	inBank := c.placesInBank()
	for first := lo; first < hi; {
		exercise, end := responses.Exercise[first], first+1
		for end < hi && responses.Exercise[end] == exercise {
			end++
		}
		if place := inBank[exercise]; place != notInBank {
			due := dueTime(responses, first, end)
			tries[place] = lastTry{
				isAnswered: true,
				isMissed:   Rounded(responses.Score[end-1]) < passMark,
				isDue:      due != 0 && due <= now,
			}
		}
		first = end
	}
	return tries
}

// dueTime returns when an exercise is due again after tries lo to hi-1, or 0 if the last of them has no time.
func dueTime(responses *dataset.Responses, lo, hi int) int64 {
	wait := firstWait
	for try := lo; try < hi; try++ {
		// A success straight after another try shows only that the answer is still in mind.
		isSpaced := try == lo || responses.TimeOf(try)/oneDay != responses.TimeOf(try-1)/oneDay
		switch {
		case responses.Score[try] < passMark:
			wait = firstWait
		case isSpaced:
			wait = min(waitFactor*wait, longestWait)
		}
	}
	if last := responses.TimeOf(hi - 1); last != 0 {
		return last + wait
	}
	return 0
}
