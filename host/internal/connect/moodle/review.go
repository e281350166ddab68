package moodle

import (
	"cmp"
	"context"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// question is one slot of an attempt's review.
type question struct {
	Slot int    `json:"slot"`
	Type string `json:"type"`
	// Number is what the student saw it called. In a shuffled quiz that differs from one attempt to the next.
	Number string `json:"questionnumber"`
	HTML   string `json:"html"`
	State  string `json:"state"`
	// Status is the state in words. A description, which asks nothing, has none.
	Status string `json:"status"`
	// Mark is rounded and written as the quiz and the account's language have it. It is empty if there is none.
	Mark    *string `json:"mark"`
	MaxMark float64 `json:"maxmark"`
}

// reviewedAttempt is an attempt with its marks, and the wording of its questions by their keys.
type reviewedAttempt struct {
	attempt
	answers []connect.Answer
	texts   map[string]string
}

func (s *Site) review(ctx context.Context, id string) (reviewedAttempt, error) {
	var review struct {
		Attempt   attempt    `json:"attempt"`
		Questions []question `json:"questions"`
	}
	if err := s.call(ctx, reviewFunction, url.Values{"attemptid": {id}}, &review); err != nil {
		return reviewedAttempt{}, err
	}
	if decimal(review.Attempt.ID) != id || len(review.Questions) < countSlots(review.Attempt.Layout) {
		return reviewedAttempt{}, errNotWhole(reviewFunction)
	}
	reviewed := reviewedAttempt{attempt: review.Attempt, texts: map[string]string{}}
	for _, q := range inReportOrder(review.Questions) {
		if q.Mark == nil {
			return reviewedAttempt{}, errMarksHidden
		}
		if q.MaxMark <= 0 {
			continue
		}
		score, err := q.score()
		if err != nil {
			return reviewedAttempt{}, err
		}
		key, text := readWording(q.Type, q.HTML)
		reviewed.texts[key] = text
		reviewed.answers = append(reviewed.answers, connect.Answer{
			Heading: "Q" + connect.PlainName(q.Number), Key: key, Score: score, MaxScore: float32(q.MaxMark),
		})
	}
	return reviewed, nil
}

var errMarksHidden error = refusal{code: "markshidden", error: message.Invalid("", "moodle_marks_hidden",
	"Moodle hides the marks from the token's account; let it view hidden grades")}

func countSlots(layout string) (count int) {
	for slot := range strings.SplitSeq(layout, ",") {
		if slot != "0" && slot != "" {
			count++
		}
	}
	return count
}

// inReportOrder returns the questions that ask something, in the order and with the numbers of Moodle's report.
func inReportOrder(shown []question) []question {
	shown = slices.DeleteFunc(shown, func(q question) bool { return q.Status == "" && q.State == "" })
	sorted := slices.Clone(shown)
	slices.SortFunc(sorted, func(a, b question) int { return cmp.Compare(a.Slot, b.Slot) })
	isTaken := map[string]bool{}
	for i := range sorted {
		// Shuffling moves the questions and leaves the numbers where they were.
		number := cmp.Or(shown[i].Number, strconv.Itoa(i+1))
		if isTaken[number] {
			number += " (" + strconv.Itoa(i+1) + ")"
		}
		sorted[i].Number, isTaken[number] = number, true
	}
	return sorted
}

// score returns the share of the full marks that was earned, or [dataset.Blank] for an answer that waits to be marked.
// A question that was left blank earns 0, as it does in Moodle's totals and in its report.
func (q question) score() (float32, error) {
	written := strings.NewReplacer(",", ".", "٫", ".", "−", "-").Replace(strings.TrimSpace(*q.Mark))
	if written == "" && strings.HasSuffix(q.State, "gaveup") {
		return 0, nil
	}
	if written == "" || written == "-" {
		return dataset.Blank, nil
	}
	mark, err := strconv.ParseFloat(written, 64)
	if err != nil || math.IsNaN(mark) {
		return 0, refusal{code: "badmark", error: message.Invalid("", "moodle_mark_unreadable",
			"Moodle gave {mark:q} as a mark, which is no number; set the token's account to English", *q.Mark)}
	}
	// A right answer to a question worth 0.333 is shown as 0.33.
	_, decimals, _ := strings.Cut(written, ".")
	rounding := 0.5*math.Pow10(-len(decimals)) + 1e-9
	if strings.HasSuffix(q.State, "right") && math.Abs(mark-q.MaxMark) <= rounding {
		return 1, nil
	}
	return dataset.Share(min(max(mark, 0), q.MaxMark), q.MaxMark), nil
}
