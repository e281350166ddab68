package dataset

import (
	"slices"
	"time"

	"cogdiag/sdk"
)

// Attempts says which of a student's attempts at one exercise count. The zero value acts as [Spaced].
type Attempts string

// The policies.
const (
	// Spaced counts the first attempt, and each repeat known to come a day or more after the previous try.
	Spaced Attempts = "spaced"
	First  Attempts = "first"
	Last   Attempts = "last"
	All    Attempts = "all"
)

const spacing = int64(24 * time.Hour / time.Millisecond)

// AttemptsOption declares the setting that picks a policy.
func AttemptsOption() sdk.Option {
	return sdk.Option{
		Name: "attempts", Kind: sdk.KindChoice, Default: string(Spaced),
		Choices: []string{string(Spaced), string(First), string(Last), string(All)},
		Help:    "which of a student's attempts at one exercise count; spaced takes the first and any a day or more after the previous try",
	}
}

// ParseAttempts returns the policy of that name.
func ParseAttempts(name string) (Attempts, error) {
	option := AttemptsOption()
	if _, err := sdk.ResolveOptions([]sdk.Option{option}, sdk.Options{option.Name: name}); err != nil {
		return "", err
	}
	return Attempts(name), nil
}

// Counted returns the responses that count under policy, and how many do not.
// The result may share memory with the dataset.
func (d *Dataset) Counted(policy Attempts) (counted Responses, setAside int) {
	r := d.Responses
	for range repeats(r) {
		counted = policy.pick(r)
		return counted, r.Len() - counted.Len()
	}
	return r, 0
}

func (a Attempts) pick(r Responses) Responses {
	switch a {
	case First:
		return r.Where(func(i int) bool { return !IsRepeat(r, i) })
	case Last:
		return r.Where(func(i int) bool { return !IsRepeat(r, i+1) })
	case All:
		return untimedByScore(r)
	default:
		return r.Where(func(i int) bool {
			return !IsRepeat(r, i) || r.Time != nil && r.Time[i-1] != 0 && r.Time[i]-r.Time[i-1] >= spacing
		})
	}
}

// untimedByScore removes the last trace of the input's order, which no longer matters when every attempt counts.
func untimedByScore(r Responses) Responses {
	r.Score = slices.Clone(r.Score)
	for lo, hi := range repeats(r) {
		for r.Time != nil && hi > lo && r.Time[hi-1] != 0 {
			hi--
		}
		slices.Sort(r.Score[lo:hi])
	}
	return r
}
