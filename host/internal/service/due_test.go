package service

import (
	"testing"
	"time"

	"cogdiag/host/internal/store"
)

func TestWhenAnswersAloneAreWorthATraining(t *testing.T) {
	for _, c := range []struct {
		had, added, removed int
		waited              time.Duration
		want                bool
	}{
		{had: 100, added: 29, waited: day},
		{had: 100, added: 30, want: true},
		{had: 5000, added: 499},
		{had: 5000, added: 500, want: true},
		{had: 5000, removed: 500, want: true},
		{had: 20_000, added: 20_000, waited: day - time.Minute},
		{had: 20_000, added: 2000, waited: day, want: true},
		{had: 1_000_000, added: 4999, waited: 2 * day},
		{had: 1_000_000, added: 5000, waited: day, want: true},
		{had: 1_000_000, added: 1, waited: week, want: true},
		{had: 1_000_000, waited: 10 * week},
	} {
		last := store.Checkpoint{Info: store.Info{Responses: c.had, LastResponse: int64(c.had)}}
		now := store.Checkpoint{Time: last.Time.Add(c.waited), Info: store.Info{
			Responses: c.had + c.added - c.removed, LastResponse: int64(c.had + c.added),
			Revision: uint64(c.added + c.removed),
		}}
		if answersAreDue(last, now) != c.want {
			t.Errorf("%+v gives the opposite", c)
		}
	}
}
