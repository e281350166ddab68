package change

import (
	"cmp"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
)

// mark is a score with its full marks, which are 0 if they were not stated. Its score is below 0 if there is none.
type mark struct{ score, fullMarks float32 }

var noMark = mark{score: dataset.Blank}

func markOf(r *dataset.Response) mark { return mark{r.Score, r.MaxScore} }

func (m mark) exists() bool { return m.score >= 0 }

func (m mark) points() float32 { return m.score * cmp.Or(m.fullMarks, 1) }

func isClose(a, b float32) bool {
	const rounding = 1e-6
	return math.Abs(float64(a-b)) <= rounding*float64(max(1, a, b))
}

// isLike reports whether two marks are the same share, or the same points out of other full marks.
func (m mark) isLike(other mark) bool {
	return isClose(m.score, other.score) || isClose(m.points(), other.points())
}

// isAbout is [mark.isLike] for evidence, where it does not matter that only one report rounded its marks.
func (m mark) isAbout(other mark) bool {
	const rounding = 0.008
	return max(m.score-other.score, other.score-m.score) < rounding || m.isLike(other)
}

// confirms reports whether a mark in a sheet leaves a known one as it is. Full marks that one of them does not state
// cannot differ.
func (m mark) confirms(known mark) bool {
	switch {
	case m.fullMarks == 0:
		return m.isLike(known)
	case known.fullMarks == 0:
		return isClose(m.score, known.score)
	default:
		return m.fullMarks == known.fullMarks && isClose(m.score, known.score)
	}
}

func (m mark) shown() *MarkOutOf {
	if !m.exists() {
		return nil
	}
	response := dataset.Response{Score: m.score, MaxScore: m.fullMarks}
	return &MarkOutOf{Score: response.Mark(), MaxScore: response.FullMarks()}
}

func countMarks(scores []float32) (count int) {
	for _, score := range scores {
		if score >= 0 {
			count++
		}
	}
	return count
}

// attempt is a student's go at a quiz, as their responses have it.
type attempt struct {
	// sitting is empty for responses that were stored without one.
	sitting  string
	time     int64
	dateOnly bool
	// cells has the place among the student's responses of each column's, or -1.
	cells []int32
	marks int
}

func (a *attempt) hasTimeOfDay() bool { return a.time != 0 && !a.dateOnly }

func (a *attempt) mark(responses []dataset.Response, column int) mark {
	if a.cells[column] < 0 {
		return noMark
	}
	return markOf(&responses[a.cells[column]])
}

func hasTimeOfDay(row *dataset.Row) bool { return row.Time != 0 && !row.DateOnly }

// minuteOf is as exact as the times in a platform's report are.
func minuteOf(milliseconds int64) int64 { return milliseconds / 60_000 }

// attemptsAt sorts the responses to some exercises into attempts, earliest first. Those with no sitting are one attempt
// if they have one time, and a second response to an exercise starts another.
func attemptsAt(responses []dataset.Response, columnOf map[string]int, columns int) []*attempt {
	type occasion struct {
		sitting string
		time    int64
	}
	type try struct {
		occasion
		column int
	}
	var attempts []*attempt
	var ofOccasion map[occasion][]*attempt
	var repeats map[try]int
	// others has the attempts of the last occasion, which is mostly the next response's too.
	var last occasion
	var others []*attempt
	for position := range responses {
		r := &responses[position]
		column, ok := columnOf[r.Exercise]
		if !ok {
			continue
		}
		if ofOccasion == nil {
			ofOccasion, repeats = map[occasion][]*attempt{}, map[try]int{}
		}
		at := occasion{sitting: r.Sitting}
		if r.Sitting == "" {
			at.time = r.Time
		}
		if at != last || others == nil {
			last, others = at, ofOccasion[at]
		}
		n := 0
		if len(others) > 0 && others[0].cells[column] >= 0 {
			repeats[try{at, column}]++
			n = repeats[try{at, column}]
		}
		if n == len(others) {
			a := &attempt{
				sitting:  r.Sitting,
				time:     r.Time,
				dateOnly: r.DateOnly,
				cells:    slices.Repeat([]int32{-1}, columns),
			}
			attempts, others = append(attempts, a), append(others, a)
			ofOccasion[at] = others
		}
		a := others[n]
		a.cells[column] = int32(position)
		a.marks++
	}
	return attempts
}

// preferRow lets the first of some attempts with no sitting take a later one's response where that has the row's mark.
// Before there were sittings, a corrected mark was stored as a further attempt.
func preferRow(attempts []*attempt, responses []dataset.Response, row *dataset.Row, columns []dataset.Column) {
	i := slices.IndexFunc(attempts, func(a *attempt) bool { return a.sitting == "" })
	if i < 0 {
		return
	}
	first := attempts[i]
	for _, later := range attempts[i+1:] {
		if later.sitting != "" || later.time != first.time {
			continue
		}
		for column, score := range row.Scores {
			written := mark{score, columns[column].MaxScore}
			theirs := later.mark(responses, column)
			if written.exists() && theirs.exists() && written.confirms(theirs) &&
				!written.confirms(first.mark(responses, column)) {
				first.cells[column], later.cells[column] = later.cells[column], first.cells[column]
			}
		}
	}
}
