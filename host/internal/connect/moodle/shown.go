package moodle

import (
	"context"
	"math"
	"net/url"
)

// optionsFunction is optional. Without it, teachers still get a closed quiz's marks, and students do not.
const optionsFunction = "mod_quiz_get_combined_review_options"

// The values of [connect.Quiz.WithheldUntil] that are no date.
const shownNow, hiddenForNow int64 = 0, math.MaxInt64

// withheldUntil is [connect.Quiz.WithheldUntil], by the quiz's review options.
func (q Quiz) withheldUntil() *int64 {
	const laterWhileOpen, afterClose = 0x100, 0x10
	if q.ReviewCorrectness == nil || q.ReviewMarks == nil {
		return nil
	}
	switch stages := *q.ReviewCorrectness | *q.ReviewMarks; {
	case stages&laterWhileOpen != 0:
		return new(shownNow)
	case stages&afterClose != 0 && q.Closes > 0:
		return new(1000 * q.Closes)
	default:
		return new(hiddenForNow)
	}
}

// askWhetherWithheld is for a quiz that came without its review options, such as an exam that has closed. Moodle still
// says what a student who has sat it may see, so this asks about the first whose account is active.
func (r *quizReader) askWhetherWithheld(ctx context.Context) error {
	if !r.functions[optionsFunction] {
		return nil
	}
	hasSat := map[string]bool{}
	for _, attempt := range r.news.Attempts {
		hasSat[attempt.Member] = true
	}
	for _, member := range r.Members {
		if !hasSat[member] && len(r.Seen[member]) <= len(r.news.Deleted[member]) {
			continue
		}
		seesMarks, err := r.seesMarks(ctx, r.Quiz, member)
		switch {
		case isInactiveUser(refusalCode(err)):
			continue
		case err != nil:
			return err
		case seesMarks:
			r.news.WithheldUntil = new(shownNow)
		default:
			r.news.WithheldUntil = new(hiddenForNow)
		}
		break
	}
	return nil
}

// seesMarks reports whether Moodle now shows a member the marks of any of their attempts at a quiz.
func (s *Site) seesMarks(ctx context.Context, quiz Quiz, member string) (bool, error) {
	const markAndMaximum = 2
	var found struct {
		Options []struct {
			Name  string `json:"name"`
			Value int    `json:"value"`
		} `json:"someoptions"`
	}
	query := url.Values{"quizid": {decimal(quiz.ID)}, "userid": {member}}
	if err := s.call(ctx, optionsFunction, query, &found); err != nil {
		return false, err
	}
	for _, option := range found.Options {
		if option.Name == "marks" {
			return option.Value >= markAndMaximum, nil
		}
	}
	return false, errNotWhole(optionsFunction)
}
