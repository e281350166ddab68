package dataset

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichResponsesAreTheSame(t *testing.T) {
	const day = 86_400_000
	exact := func(score float32) Response { return Response{Exercise: "e", Score: score, Time: day + 1} }
	dated := func(score float32) Response { return Response{Exercise: "e", Score: score, Time: day, DateOnly: true} }
	event := func(r Response, event string) Response { r.Event = event; return r }
	order := func(r Response, order int64) Response { r.Order = order; return r }
	sitting := func(r Response, sitting string) Response { r.Sitting = sitting; return r }
	type list = []Response
	// An outcome is followed by the place of the stored response.
	for name, c := range map[string]struct {
		stored, arriving list
		inBatch, inFile  string
	}{
		"an exact time":        {list{exact(1)}, list{exact(0)}, "corrects0", "corrects0"},
		"a bare date":          {list{dated(1)}, list{dated(0)}, "attempt", "unclear0"},
		"a bare date again":    {list{dated(1)}, list{dated(1), dated(1)}, "attempt attempt", "repeats0 attempt"},
		"an event":             {list{event(dated(0), "x")}, list{event(exact(1), "x")}, "corrects0", "corrects0"},
		"two events":           {list{event(exact(0), "x")}, list{event(exact(1), "y")}, "attempt", "attempt"},
		"a cell":               {list{sitting(dated(0), "a")}, list{sitting(dated(1), "a")}, "corrects0", "corrects0"},
		"another sitting":      {list{sitting(dated(0), "a")}, list{sitting(dated(0), "b")}, "attempt", "attempt"},
		"the next in an order": {list{order(dated(0), 1)}, list{order(dated(0), 2)}, "attempt", "attempt"},
		"a renumbered file":    {list{order(exact(0), 1)}, list{order(exact(0), 2)}, "attempt", "repeats0"},
		"tries by place": {
			list{exact(0), exact(1), exact(0)}, list{exact(1), exact(1), exact(0)},
			"corrects0 repeats1 repeats2", "corrects0 repeats1 repeats2",
		},
		"some of the tries": {list{exact(0), exact(1)}, list{exact(1)}, "repeats1", "repeats1"},
		"a longer file": {
			list{exact(0), exact(1)}, list{exact(0), exact(1), exact(0)},
			"repeats0 repeats1 attempt", "repeats0 repeats1 attempt",
		},
		"an event on another exercise": {
			list{event(exact(1), "x")}, list{{Exercise: "f", Score: 1, Event: "x"}}, "corrects0", "corrects0",
		},
		"a rounded share": {list{exact(1.0 / 3)}, list{exact(0.333333)}, "repeats0", "repeats0"},
	} {
		for i := range c.stored {
			c.stored[i].ID = int64(i)
		}
		for delivery, want := range map[Delivery]string{InBatch: c.inBatch, InFile: c.inFile} {
			var got []string
			for _, match := range MatchResponses(c.stored, c.arriving, delivery) {
				words := [...]string{Attempt: "attempt", Repeat: "repeats", Correction: "corrects", Unclear: "unclear"}
				word := words[match.Outcome]
				if match.Stored != nil {
					word += fmt.Sprint(match.Stored.ID)
				}
				got = append(got, word)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s, by delivery %d: got %v, want %s", name, delivery, got, want)
			}
		}
	}
}
