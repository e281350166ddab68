package dataset

import (
	"cmp"
	"iter"
	"slices"
)

// sortResponses orders r in place by student, then exercise, then attempt.
func sortResponses(r Responses, students, exercises int) {
	spare := clone(r)
	countingSort(spare, r, r.Exercise, exercises)
	countingSort(r, spare, spare.Student, students)
	if r.Time == nil {
		return
	}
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

// countingSort writes src to dst in order of keys, which are below limit. Equal keys keep their order.
func countingSort(dst, src Responses, keys []int32, limit int) {
	next := make([]int32, limit+1)
	for _, key := range keys {
		next[key+1]++
	}
	for key := range limit {
		next[key+1] += next[key]
	}
	for from, key := range keys {
		to := next[key]
		next[key]++
		dst.Student[to], dst.Exercise[to], dst.Score[to] = src.Student[from], src.Exercise[from], src.Score[from]
		if src.Time != nil {
			dst.Time[to] = src.Time[from]
		}
	}
}

// repeats yields the bounds of each run of two or more attempts by one student at one exercise.
func repeats(r Responses) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 1; lo < r.Len(); lo, hi = hi, hi+1 {
			for isRepeat(r, hi) {
				hi++
			}
			if hi-lo > 1 && !yield(lo, hi) {
				return
			}
		}
	}
}

// isRepeat reports whether there is a response i, with the student and exercise of the one before it.
func isRepeat(r Responses, i int) bool {
	return i > 0 && i < r.Len() && r.Exercise[i] == r.Exercise[i-1] && r.Student[i] == r.Student[i-1]
}

func clone(r Responses) Responses {
	r.Student, r.Exercise = slices.Clone(r.Student), slices.Clone(r.Exercise)
	r.Score, r.Time = slices.Clone(r.Score), slices.Clone(r.Time)
	return r
}
