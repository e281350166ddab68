package dataset

import (
	"time"

	"cogdiag/sdk"
)

// Attempts says which of a student's attempts at one exercise count. The zero value acts as [All].
type Attempts string

// The policies.
const (
	All Attempts = "all"
	// Recent counts one attempt: the latest that is not a retry straight after a mistake. It suits a model with no
	// notion of time. No number of tries makes such a model certain, a student who has improved is seen as they are
	// now, and trying until it is right does not pass for knowing.
	Recent Attempts = "recent"
	// Spaced counts the first attempt, and each repeat known to come a day or more after the last one that counted.
	Spaced Attempts = "spaced"
	First  Attempts = "first"
	Last   Attempts = "last"
)

const spacing = int64(24 * time.Hour / time.Millisecond)

// AttemptsSetting is the name of the setting that picks a policy.
const AttemptsSetting = "attempts"

// AttemptsOption declares the setting that picks a policy.
func AttemptsOption() sdk.Option {
	return sdk.Option{
		Name: AttemptsSetting, Kind: sdk.KindChoice, Default: string(All),
		Choices: []string{string(All), string(Spaced), string(First), string(Last), string(Recent)},
		Help: "which of a student's attempts at one exercise count; " +
			"spaced takes the first and any a day or more after the last that counted, " +
			"and recent the latest that is not a retry straight after a mistake",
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
	switch policy {
	case First:
		counted = r.Where(func(i int) bool { return !IsRepeat(r, i) })
	case Last:
		counted = r.Where(func(i int) bool { return !IsRepeat(r, i+1) })
	case Recent:
		counted = recent(r)
	case Spaced:
		counted = spaced(r)
	default:
		counted = r
	}
	return counted, r.Len() - counted.Len()
}

// spaced keeps the attempts that [Spaced] counts. After a first attempt with no time, the wait begins with the
// first try that has one.
func spaced(r Responses) Responses {
	var waitingSince int64
	return r.Where(func(i int) bool {
		at := r.TimeOf(i)
		hasWaited := waitingSince != 0 && at-waitingSince >= spacing
		counts := !IsRepeat(r, i) || hasWaited
		if counts || waitingSince == 0 {
			waitingSince = at
		}
		return counts
	})
}

// recent keeps the attempts that [Recent] counts.
func recent(r Responses) Responses {
	isRetry := retries(r)
	counts := make([]bool, r.Len())
	latest := 0
	for i := range counts {
		if isRetry[i] {
			continue
		}
		if IsRepeat(r, i) {
			counts[latest] = false
		}
		counts[i], latest = true, i
	}
	return r.Where(func(i int) bool { return counts[i] })
}

// retries marks the attempts that come straight after a wrong one at the same exercise: in its sitting, or within a
// day and with no answer to another exercise in either sitting or between them.
func retries(r Responses) []bool {
	// stretches numbers each run of a student's sittings that are all about one exercise.
	stretches := make([]int32, r.Len())
	marks := make([]bool, r.Len())
	numbered := int32(-1)
	for i := range marks {
		if !IsRepeat(r, i) || r.Score[i-1] >= 0.5 {
			continue
		}
		if student := r.Student[i]; student != numbered {
			numberStretches(stretches, r, int(student))
			numbered = student
		}
		isDayLater := r.TimeOf(i-1) != 0 && r.TimeOf(i)-r.TimeOf(i-1) >= spacing
		marks[i] = stretches[i] == stretches[i-1] && !isDayLater
	}
	return marks
}

// numberStretches writes, at the position of each of a student's responses, the number of its stretch.
func numberStretches(stretches []int32, r Responses, student int) {
	const several = -1
	var stretch int32
	previous := int32(several)
	for sitting := range r.Sittings(student) {
		subject := r.Exercise[sitting[0]]
		if subject != r.Exercise[sitting[len(sitting)-1]] {
			subject = several
		}
		if subject == several || subject != previous {
			stretch++
		}
		for _, i := range sitting {
			stretches[i] = stretch
		}
		previous = subject
	}
}
