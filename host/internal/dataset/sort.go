package dataset

import (
	"cmp"
	"iter"
	"slices"

	"cogdiag/internal/kernel"
)

// sortResponses orders r by student, then exercise, then attempt. It overwrites r's students and exercises.
func sortResponses(r Responses, students int) Responses {
	// A key is an exercise above a position, so sorting a student's keys keeps repeats in their order.
	keys, starts := make([]uint64, r.Len()), r.Starts(students)
	next := slices.Clone(starts)
	for position, student := range r.Student {
		keys[next[student]] = uint64(r.Exercise[position])<<32 | uint64(position)
		next[student]++
	}
	sorted := Responses{Pairs: r.Pairs, Score: slices.Clone(r.Score), Time: slices.Clone(r.Time)}
	kernel.ParallelBlocks(students, 256, func(lo, hi int) {
		for student := lo; student < hi; student++ {
			slices.Sort(keys[starts[student]:starts[student+1]])
			for i := starts[student]; i < starts[student+1]; i++ {
				position := uint32(keys[i])
				sorted.Student[i], sorted.Exercise[i], sorted.Score[i] = int32(student), int32(keys[i]>>32), r.Score[position]
				if r.Time != nil {
					sorted.Time[i] = r.Time[position]
				}
			}
		}
	})
	if r.Time != nil {
		sortAttempts(sorted)
	}
	return sorted
}

// sortAttempts puts each run of repeats in order of time.
func sortAttempts(r Responses) {
	type attempt struct {
		time  int64
		score float32
	}
	var attempts []attempt
	for lo, hi := range repeats(r) {
		attempts = attempts[:0]
		for i := lo; i < hi; i++ {
			attempts = append(attempts, attempt{r.Time[i], r.Score[i]})
		}
		slices.SortStableFunc(attempts, func(a, b attempt) int {
			if a.time == b.time && a.time != 0 {
				// Students try again after failing, so of two attempts with one time the worse came first.
				return cmp.Compare(a.score, b.score)
			}
			return cmp.Compare(a.time, b.time)
		})
		for i, sorted := range attempts {
			r.Time[lo+i], r.Score[lo+i] = sorted.time, sorted.score
		}
	}
}

// repeats yields the bounds of each run of two or more attempts by one student at one exercise.
func repeats(r Responses) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 1; lo < r.Len(); lo, hi = hi, hi+1 {
			for IsRepeat(r, hi) {
				hi++
			}
			if hi-lo > 1 && !yield(lo, hi) {
				return
			}
		}
	}
}

// IsRepeat reports whether there is a response i, with the student and exercise of the one before it.
func IsRepeat(r Responses, i int) bool {
	return i > 0 && i < r.Len() && r.Exercise[i] == r.Exercise[i-1] && r.Student[i] == r.Student[i-1]
}
