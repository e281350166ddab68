package service

import (
	"testing"

	"cogdiag/host/internal/store"
)

func TestATallySamplesStudentsOnlyWhenItWouldHoldTooMuch(t *testing.T) {
	const students, stored = 10_000, 1_000_000
	for _, c := range []struct {
		name                   string
		arrived, changed, want int
	}{
		{"one class's quiz", 600, 30, 1},
		{"a few answers beside a new class list", 30, students, 1},
		{"one answer from everyone", students, students, 3},
		{"many answers from a few", 450_000, 1000, 5},
	} {
		from := store.Info{LastResponse: stored}
		through := store.Info{
			Students: students, Responses: stored + c.arrived, LastResponse: int64(stored + c.arrived),
		}
		if got := tallyStride(from, through, c.changed); got != c.want {
			t.Errorf("%s: one student in %d is taken, want one in %d", c.name, got, c.want)
		}
	}
}
