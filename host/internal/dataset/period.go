package dataset

import (
	"cmp"
	"time"

	"cogdiag/host/internal/message"
)

// Period is a span of time with both ends included. A zero end is open.
type Period struct {
	Since, AsOf time.Time
}

// ParsePeriod reads two ends, each empty, a date or an RFC 3339 time. A date is that whole day in UTC, as are
// the responses' times that name no zone.
func ParsePeriod(since, asOf string) (Period, error) { return ParsePeriodIn(since, asOf, nil) }

// ParsePeriodIn is [ParsePeriod] with a date as that whole day in a zone, or in UTC if that is nil.
func ParsePeriodIn(since, asOf string, zone *time.Location) (p Period, err error) {
	zone = cmp.Or(zone, time.UTC)
	dayStart := func(day time.Time) time.Time { return day }
	dayEnd := func(day time.Time) time.Time { return day.AddDate(0, 0, 1).Add(-time.Millisecond) }
	if p.Since, err = parseEnd("since", since, zone, dayStart); err == nil {
		p.AsOf, err = parseEnd("as_of", asOf, zone, dayEnd)
	}
	return p, err
}

func parseEnd(field, text string, zone *time.Location, ofDay func(time.Time) time.Time) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, text, zone); err == nil {
		return ofDay(day), nil
	}
	end, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return end, message.Invalid(field, "not_a_date",
			"{text:q} is not a date; write it as 2026-09-30 or 2026-09-30T14:00:00+02:00", text)
	}
	return end, nil
}

// Contains reports whether a time lies in the period. The time 0 counts as earlier than all others.
func (p Period) Contains(milliseconds int64) bool {
	hasBegun := p.Since.IsZero() || milliseconds >= p.Since.UnixMilli()
	hasEnded := !p.AsOf.IsZero() && milliseconds > p.AsOf.UnixMilli()
	return hasBegun && !hasEnded
}

// Until returns the period with another end, in milliseconds since 1970.
func (p Period) Until(milliseconds int64) Period {
	return Period{Since: p.Since, AsOf: time.UnixMilli(milliseconds)}
}

// ErrNoTimes refuses a period for responses of which none has a time.
var ErrNoTimes = message.Invalid("time", "no_times",
	"the responses have no times, so they cannot be cut at a date; add a time column")

// During returns the dataset with only the responses in the period: itself, if both ends are open.
// A response with no time goes with the last before it that has one.
func (d *Dataset) During(p Period) (*Dataset, error) {
	switch {
	case !p.Since.IsZero() && !p.AsOf.IsZero() && p.Since.After(p.AsOf):
		return nil, message.Invalid("since", "period_reversed", "it is later than the end of the period; swap the two")
	case p.Since.IsZero() && p.AsOf.IsZero() || d.Responses.Len() == 0:
		return d, nil
	case d.Responses.Time == nil:
		return nil, ErrNoTimes
	}
	times := d.earliestTimes()
	return d.Where(func(i int) bool { return p.Contains(times[i]) }), nil
}

// WithTimesFor lets a period cut a few students who have no dates, as it would among classmates who have.
func (d *Dataset) WithTimesFor(p Period) *Dataset {
	if p == (Period{}) || d.Responses.Time != nil {
		return d
	}
	return d.WithTimes(make([]int64, d.Responses.Len()))
}

// lastTime is the end of the year 9999, the last that RFC 3339 can write.
const lastTime = 253402300799999

// CheckTime refuses a time, in milliseconds since 1970, that a response cannot have.
func CheckTime(milliseconds int64) error {
	switch {
	case milliseconds < 0:
		return message.Invalid("time", "time_too_early", "it is before 1970; correct it or leave it out")
	case milliseconds > lastTime:
		return message.Invalid("time", "time_too_late", "it is after the year 9999; correct it or leave it out")
	}
	return nil
}

// IsFarAhead reports whether a time is too far in the future to be that of an answer. A week allows for every time
// zone, and for a clock that is some days out. Such an answer stays its student's latest until that day comes.
func IsFarAhead(milliseconds int64, now time.Time) bool {
	const week = 7 * 24 * 60 * 60 * 1000
	return milliseconds > now.UnixMilli()+week
}

// Keep returns those of one student's stored responses that lie in the period, by the rule of [Dataset.During].
func (p Period) Keep(history []Response) []Response {
	if p.Since.IsZero() && p.AsOf.IsZero() {
		return history
	}
	places, _ := placesOf(history)
	inPeriod := make([]bool, len(history))
	for _, place := range places {
		inPeriod[place.position] = p.Contains(place.time)
	}
	var kept []Response
	for i, response := range history {
		if inPeriod[i] {
			kept = append(kept, response)
		}
	}
	return kept
}
