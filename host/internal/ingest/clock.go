package ingest

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A small container has no zones of its own.
)

// zoneHours holds the names of zones that mean one thing in practice.
var zoneHours = map[string]int{
	"": 0, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
	"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

// LoadZone returns the zone of a name such as Europe/London or +02:00, and nil for "".
func LoadZone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil //nolint:nilnil // No zone is a choice too.
	}
	if offset, err := time.Parse("-07:00", name); err == nil {
		_, seconds := offset.Zone()
		return time.FixedZone(name, seconds), nil
	}
	// "Local" would make a result depend on the machine.
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, invalid("time_zone_unknown",
			"{option}: {name:q} is not known; give a name such as Europe/London, or an offset such as +02:00",
			option("time_zone", ""), name)
	}
	return zone, nil
}

// hourStart is the start of an hour, in milliseconds from midnight.
type hourStart struct {
	milliseconds int64
	// isLocal is set if nothing says how far that is from UTC. isVague adds that it has a name such as CST.
	isLocal, isVague bool
}

// parseClock returns the time from midnight to a time of day, which starts with its hour and a colon.
func (p *timeParser) parseClock(clock string) (hourStart, error) {
	hour, length := leadingDigits(clock)
	intoHour, suffix, ok := cutMinutes(clock[length:])
	if !ok || length == 0 || length > 2 || hour > 23 {
		return hourStart{}, errTimeForm
	}
	if p.hours[hour] == nil {
		p.hours[hour] = map[string]hourStart{}
	}
	start, err := remembered(p.hours[hour], suffix, func(suffix string) (hourStart, error) {
		return placeHour(int(hour), suffix)
	})
	start.milliseconds += intoHour
	return start, err
}

// cutMinutes reads :MM, :MM:SS or :MM:SS.fraction as milliseconds, and returns what follows.
func cutMinutes(text string) (milliseconds int64, suffix string, ok bool) {
	minutes, length := leadingDigits(text[1:])
	suffix = text[1+length:]
	ok = length == 2 && minutes <= 59
	if !ok || !strings.HasPrefix(suffix, ":") {
		return minutes * 60e3, suffix, ok
	}
	seconds, length := leadingDigits(suffix[1:])
	suffix = suffix[1+length:]
	ok = length == 2 && seconds <= 60
	milliseconds = (minutes*60 + seconds) * 1e3
	if len(suffix) > 1 && (suffix[0] == '.' || suffix[0] == ',') {
		_, length = leadingDigits(suffix[1:])
		// The fourth place is enough to round by.
		fraction, places := leadingDigits(suffix[1 : 1+min(length, 4)])
		tenThousandths := fraction * int64(math.Pow10(4-places))
		milliseconds += (tenThousandths + 5) / 10
		suffix = suffix[1+length:]
	}
	return milliseconds, suffix, ok
}

// clockSuffix matches any of AM or PM, a zone's name, an offset and a remark in brackets.
var clockSuffix = regexp.MustCompile(`^(?:([AP])\.?M\.?)?([A-Z]*)(?:([+-])(\d\d?):?(\d\d)?)?(?:\(.*\))?$`)

// placeHour returns the start of an hour, in UTC if the suffix says how.
func placeHour(hour int, suffix string) (hourStart, error) {
	parts := clockSuffix.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(suffix), "")))
	if parts == nil {
		return hourStart{}, errTimeForm
	}
	half, name, sign := parts[1], parts[2], parts[3]
	zone, isKnown := zoneHours[name]
	hoursAhead, _ := strconv.Atoi(parts[4])
	minutesAhead, _ := strconv.Atoi(parts[5])
	looksLikeZone := len(name) >= 3 && len(name) <= 4 && strings.HasSuffix(name, "T")
	isVague := !isKnown && sign == "" && looksLikeZone
	if !isKnown && !isVague || half != "" && hour > 12 || hoursAhead > 23 {
		return hourStart{}, errTimeForm
	}
	switch half {
	case "A":
		hour %= 12
	case "P":
		hour = hour%12 + 12
	}
	ahead := hoursAhead*60 + minutesAhead
	if sign == "-" {
		ahead = -ahead
	}
	return hourStart{
		milliseconds: int64((hour-zone)*60-ahead) * 60e3,
		isLocal:      isVague || name+sign == "",
		isVague:      isVague,
	}, nil
}
