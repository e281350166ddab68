package moodle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// attemptsFunction returns the one that lists a student's attempts. Moodle 5.0 renamed it.
func (s *Site) attemptsFunction() string {
	const renamed = "mod_quiz_get_user_quiz_attempts"
	if s.functions[renamed] {
		return renamed
	}
	return "mod_quiz_get_user_attempts"
}

type attempt struct {
	ID       int64    `json:"id"`
	User     int64    `json:"userid"`
	Number   int      `json:"attempt"`
	State    string   `json:"state"`
	Finished int64    `json:"timefinish"`
	Modified int64    `json:"timemodified"`
	Marks    *float64 `json:"sumgrades"`
	// Layout lists its slots in the order in which they were shown, with a 0 after each page.
	Layout string `json:"layout"`
}

func (a attempt) isFinished() bool { return a.State == "finished" }

// stamp changes with every regrade and every mark by hand. The total tells apart two of them in one second.
func (a attempt) stamp() string {
	if a.Marks == nil {
		return decimal(a.Modified)
	}
	return fmt.Sprintf("%d %.5f", a.Modified, *a.Marks)
}

// attemptList is a student's attempts at a quiz. They are nil if Moodle would not say.
type attemptList struct {
	Attempts []attempt `json:"attempts"`
}

func (l attemptList) isWhole(member string) bool {
	isAnothers := func(a attempt) bool { return decimal(a.User) != member }
	return l.Attempts != nil && !slices.ContainsFunc(l.Attempts, isAnothers)
}

// listAttempts returns each member's attempts, earliest first.
func (s *Site) listAttempts(ctx context.Context, quiz Quiz, members []string) ([]attemptList, error) {
	lists, err := memberCall[attemptList]{
		site: s, function: s.attemptsFunction(), isWhole: attemptList.isWhole,
		arguments: map[string]string{"quizid": decimal(quiz.ID), "status": "all"},
	}.forEach(ctx, members)
	if err != nil {
		return nil, err
	}
	for _, list := range lists {
		slices.SortFunc(list.Attempts, func(a, b attempt) int { return cmp.Compare(a.Number, b.Number) })
	}
	return lists, nil
}
