package xapi

import (
	"math"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

type result struct {
	Score      score  `json:"score"`
	Success    *bool  `json:"success"`
	Completion *bool  `json:"completion"`
	Response   string `json:"response"`
}

type score struct {
	Scaled *float64 `json:"scaled"`
	Raw    *float64 `json:"raw"`
	Min    *float64 `json:"min"`
	Max    *float64 `json:"max"`
}

// readInto gives a response its mark. It reports false for an answer that is unmarked or unfinished.
func (r *result) readInto(response *dataset.Response) (isMarked bool, err error) {
	if err := r.Score.check(); err != nil {
		return false, err
	}
	// Some tools call every wrong answer incomplete, so one that says what was answered counts all the same.
	if r.Completion != nil && !*r.Completion && r.Response == "" {
		return false, nil
	}
	switch {
	case r.Score.isWorthNothing():
		return false, nil
	case r.Score.readInto(response):
		return true, nil
	case r.Success != nil && *r.Success:
		response.Score = 1
	}
	return r.Success != nil, nil
}

// lowest is 0 unless the score says otherwise.
func (s *score) lowest() float64 {
	if s.Min == nil {
		return 0
	}
	return *s.Min
}

// isWorthNothing reports whether there were no marks to earn, as in a poll.
func (s *score) isWorthNothing() bool { return s.Max != nil && *s.Max == s.lowest() }

func (s *score) check() error {
	switch {
	case s.Scaled != nil && math.Abs(*s.Scaled) > 1:
		return message.Invalid("result.score.scaled", "scaled_out_of_range",
			"{scaled} is not between -1 and 1; divide it by the highest score", *s.Scaled)
	case s.Min != nil && s.Max != nil && *s.Min > *s.Max:
		return message.Invalid("result.score.min", "min_above_max",
			"{min} is above max, {max}; correct it", *s.Min, *s.Max)
	case s.Raw != nil && (s.Min != nil && *s.Raw < *s.Min || s.Max != nil && *s.Raw > *s.Max):
		return message.Invalid("result.score.raw", "raw_out_of_range",
			"{raw} is not between min and max; correct it", *s.Raw)
	}
	return nil
}

// readInto reports false if the score gives no share of full marks. A share below 0 counts as 0.
func (s *score) readInto(response *dataset.Response) bool {
	// Tools round the scaled score, so the raw one is the more exact where the two agree.
	const rounding = 0.01
	if s.Scaled != nil {
		response.Score = max(float32(*s.Scaled), 0)
	}
	if s.Max == nil {
		return s.Scaled != nil
	}
	fullMarks := *s.Max - s.lowest()
	if fullMarks > math.MaxFloat32 || float32(fullMarks) <= 0 {
		return s.Scaled != nil
	}
	response.MaxScore = float32(fullMarks)
	if s.Raw == nil {
		return s.Scaled != nil
	}
	share := max(dataset.Share(*s.Raw-s.lowest(), fullMarks), 0)
	if s.Scaled == nil || math.Abs(float64(share-response.Score)) <= rounding {
		response.Score = share
	}
	return true
}
