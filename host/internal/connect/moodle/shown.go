package moodle

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
)

// This file finds out which students Moodle shows their marks. A quiz's settings do not say: an override gives a
// student or a group another closing time, and a quiz that has closed comes without its review options.

// askWhoSeesMarks asks about those who have news, and about a few others. If the answer has changed for one of those,
// as it does when a quiz closes, it asks about everybody.
func (r *quizReader) askWhoSeesMarks(ctx context.Context) error {
	hasNews := map[string]bool{}
	for _, attempt := range r.news.Attempts {
		hasNews[attempt.Member] = true
	}
	var others []string
	for _, member := range r.Members {
		if !hasNews[member] && len(r.Seen[member]) > len(r.news.Deleted[member]) {
			others = append(others, member)
		}
	}
	sample, rest := r.sample(others)
	if err := r.askAbout(ctx, slices.AppendSeq(slices.Clone(sample), maps.Keys(hasNews))); err != nil {
		return err
	}
	hasChanged := func(member string) bool { return r.news.SeesMarks[member] != r.SawMarks[member] }
	if slices.ContainsFunc(sample, hasChanged) {
		return r.askAbout(ctx, rest)
	}
	return nil
}

// sample picks as many of those who saw their marks as of those who did not. So the few who have an extension are all
// asked about, however large the class.
func (r *quizReader) sample(members []string) (sample, rest []string) {
	const ofEachKind = 5
	picked := map[bool]int{}
	for _, i := range rand.Perm(len(members)) {
		member := members[i]
		if saw := r.SawMarks[member]; picked[saw] < ofEachKind {
			picked[saw]++
			sample = append(sample, member)
		} else {
			rest = append(rest, member)
		}
	}
	return sample, rest
}

func (r *quizReader) askAbout(ctx context.Context, members []string) error {
	answers, err := memberCall[reviewOptions]{
		site: r.Site, function: optionsFunction, arguments: map[string]string{"quizid": decimal(r.Quiz.ID)},
		isWhole: func(answer reviewOptions, _ string) bool { return len(answer.Options) > 0 },
	}.forEach(ctx, members)
	if err != nil {
		return err
	}
	for i, member := range members {
		r.news.SeesMarks[member] = answers[i].showEachMarkOf(r.Quiz)
	}
	return nil
}

// reviewOptions is what a student may see now of every one of their attempts at a quiz.
type reviewOptions struct {
	Options []struct {
		Name  string `json:"name"`
		Value int    `json:"value"`
	} `json:"alloptions"`
}

// showEachMarkOf reports whether the student sees the mark of each question, and not just a total.
func (o reviewOptions) showEachMarkOf(quiz Quiz) bool {
	const markAndMaximum = 2
	value := map[string]int{}
	for _, option := range o.Options {
		value[option.Name] = option.Value
	}
	if quiz.isHidden() || value["marks"] < markAndMaximum {
		return false
	}
	// Moodle does not say whether they may open the attempt, but it shows these three nowhere else.
	hasFeedback := value["feedback"]+value["generalfeedback"]+value["rightanswer"] > 0
	return hasFeedback || quiz.neverShowsOnlyTotal()
}

func (q Quiz) isHidden() bool { return q.IsVisible != nil && !*q.IsVisible }

// neverShowsOnlyTotal reports whether an attempt is known to be open to review at every stage that shows marks.
func (q Quiz) neverShowsOnlyTotal() bool {
	return q.ReviewAttempt != nil && q.ReviewMarks != nil && *q.ReviewMarks&^*q.ReviewAttempt == 0
}
