package moodle

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	json "github.com/go-json-experiment/json/v1"
	"golang.org/x/sync/errgroup"
)

// batchFunction runs several others in one request. The mobile service has it.
const batchFunction = "tool_mobile_call_external_functions"

// memberCall is a function that tells of one member at a time, with an answer of type T.
type memberCall[T any] struct {
	site     *Site
	function string
	// arguments has all but the member's id.
	arguments map[string]string
	isWhole   func(answer T, member string) bool
}

// isInactiveUser reports whether a refusal is about one member's account, such as one that is not confirmed.
func isInactiveUser(code string) bool {
	return slices.Contains([]string{"suspended", "userdeleted", "usernotconfirmed", "invaliduser"}, code)
}

// forEach returns each member's answer. That of an inactive account is the zero value.
func (c memberCall[T]) forEach(ctx context.Context, members []string) ([]T, error) {
	const batchSize = 50
	answers := make([]T, len(members))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for from := 0; from < len(members); from += batchSize {
		to := min(from+batchSize, len(members))
		group.Go(func() error { return c.fill(ctx, members[from:to], answers[from:to]) })
	}
	return answers, group.Wait()
}

// fill asks in batches where it can. A batch ends at its first refusal, which a call of its own then explains.
func (c memberCall[T]) fill(ctx context.Context, members []string, answers []T) error {
	for done := 0; done < len(members); done++ {
		if c.site.functions[batchFunction] {
			filled, err := c.fillAtOnce(ctx, members[done:], answers[done:])
			done += filled
			if err != nil || done == len(members) {
				return err
			}
		}
		query := url.Values{}
		for name, value := range c.argumentsFor(members[done]) {
			query.Set(name, value)
		}
		err := c.site.call(ctx, c.function, query, &answers[done])
		switch {
		case isInactiveUser(refusalCode(err)):
		case err != nil:
			return err
		case !c.isWhole(answers[done], members[done]):
			return errNotWhole(c.function)
		}
	}
	return nil
}

func (c memberCall[T]) argumentsFor(member string) map[string]string {
	arguments := maps.Clone(c.arguments)
	arguments["userid"] = member
	return arguments
}

// fillAtOnce returns how many answers it filled, from the first on.
func (c memberCall[T]) fillAtOnce(ctx context.Context, members []string, answers []T) (int, error) {
	query := url.Values{}
	for i, member := range members {
		arguments, err := json.Marshal(c.argumentsFor(member))
		if err != nil {
			return 0, err
		}
		// Moodle answers in the order of the form's fields, which are sorted as text.
		query.Set(fmt.Sprintf("requests[%03d][function]", i), c.function)
		query.Set(fmt.Sprintf("requests[%03d][arguments]", i), string(arguments))
	}
	var batch struct {
		Responses []struct {
			Data string `json:"data"`
		} `json:"responses"`
	}
	if err := c.site.call(ctx, batchFunction, query, &batch); err != nil {
		return 0, err
	}
	answered := min(len(batch.Responses), len(members))
	for i, response := range batch.Responses[:answered] {
		var answer T
		isWhole := json.Unmarshal([]byte(response.Data), &answer) == nil && c.isWhole(answer, members[i])
		if !isWhole {
			return i, nil
		}
		answers[i] = answer
	}
	return answered, nil
}
