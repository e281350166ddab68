package moodle

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	json "github.com/go-json-experiment/json/v1"
	"golang.org/x/sync/errgroup"
)

// batchFunction runs several others in one request. The mobile service has it.
const batchFunction = "tool_mobile_call_external_functions"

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

// isInactiveUser reports whether a refusal is about one student's account, such as one that is suspended.
func isInactiveUser(code string) bool {
	return slices.Contains([]string{"suspended", "userdeleted", "usernotconfirmed", "invaliduser"}, code)
}

// listAttempts returns each member's attempts, earliest first.
func (s *Site) listAttempts(ctx context.Context, quiz Quiz, members []string) ([]attemptList, error) {
	const batchSize = 50
	lists := make([]attemptList, len(members))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for from := 0; from < len(members); from += batchSize {
		to := min(from+batchSize, len(members))
		group.Go(func() error { return s.fillLists(ctx, quiz, members[from:to], lists[from:to]) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, list := range lists {
		slices.SortFunc(list.Attempts, func(a, b attempt) int { return cmp.Compare(a.Number, b.Number) })
	}
	return lists, nil
}

// fillLists asks in batches where it can. A batch ends at its first refusal, which a call of its own then explains.
func (s *Site) fillLists(ctx context.Context, quiz Quiz, members []string, lists []attemptList) error {
	for done := 0; done < len(members); done++ {
		if s.functions[batchFunction] {
			filled, err := s.fillListsAtOnce(ctx, quiz, members[done:], lists[done:])
			done += filled
			if err != nil || done == len(members) {
				return err
			}
		}
		query := url.Values{"quizid": {decimal(quiz.ID)}, "userid": {members[done]}, "status": {"all"}}
		err := s.call(ctx, s.attemptsFunction(), query, &lists[done])
		switch {
		case isInactiveUser(refusalCode(err)):
		case err != nil:
			return err
		case lists[done].Attempts == nil:
			return errNotWhole(s.attemptsFunction())
		}
	}
	return nil
}

// fillListsAtOnce returns how many lists it filled, from the first on.
func (s *Site) fillListsAtOnce(ctx context.Context, quiz Quiz, members []string, lists []attemptList) (int, error) {
	query := url.Values{}
	for i, member := range members {
		arguments := fmt.Sprintf(`{"quizid":%d,"userid":%s,"status":"all"}`, quiz.ID, member)
		// Moodle answers in the order of the form's fields, which are sorted as text.
		query.Set(fmt.Sprintf("requests[%03d][function]", i), s.attemptsFunction())
		query.Set(fmt.Sprintf("requests[%03d][arguments]", i), arguments)
	}
	var batch struct {
		Responses []struct {
			Data string `json:"data"`
		} `json:"responses"`
	}
	if err := s.call(ctx, batchFunction, query, &batch); err != nil {
		return 0, err
	}
	answered := min(len(batch.Responses), len(members))
	for i, response := range batch.Responses[:answered] {
		var list attemptList
		isWhole := json.Unmarshal([]byte(response.Data), &list) == nil && list.Attempts != nil
		isAnothers := func(a attempt) bool { return decimal(a.User) != members[i] }
		if !isWhole || slices.ContainsFunc(list.Attempts, isAnothers) {
			return i, nil
		}
		lists[i] = list
	}
	return answered, nil
}
