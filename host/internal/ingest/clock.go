package ingest

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// zoneHours holds the names of zones that mean one thing in practice.
var zoneHours = map[string]int{
	"": 0, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
	"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

// parseClock returns the milliseconds from midnight UTC to a time of day, which starts with its hour and a colon.
func (p *timeParser) parseClock(clock string) (int64, error) {
	if clock == "" {
		return 0, nil
	}
	hour, length := leadingDigits(clock)
	intoHour, suffix, ok := cutMinutes(clock[length:])
	if !ok || length == 0 || length > 2 || hour > 23 {
		return 0, errTimeForm
	}
	if p.hours[hour] == nil {
		p.hours[hour] = map[string]int64{}
	}
	start, err := remembered(p.hours[hour], suffix, func(suffix string) (int64, error) { return placeHour(int(hour), suffix) })
	return start + intoHour, err
}

// cutMinutes reads :MM, :MM:SS or :MM:SS.fraction as milliseconds, and returns what follows.
func cutMinutes(text string) (milliseconds int64, suffix string, ok bool) {
	minutes, length := leadingDigits(text[1:])
	if suffix = text[1+length:]; length != 2 || minutes > 59 || !strings.HasPrefix(suffix, ":") {
		return minutes * 60e3, suffix, length == 2 && minutes <= 59
	}
	seconds, length := leadingDigits(suffix[1:])
	milliseconds, suffix, ok = (minutes*60+seconds)*1e3, suffix[1+length:], length == 2 && seconds <= 60
	if len(suffix) > 1 && (suffix[0] == '.' || suffix[0] == ',') {
		_, length = leadingDigits(suffix[1:])
		// The fourth place is enough to round by.
		fraction, places := leadingDigits(suffix[1 : 1+min(length, 4)])
		milliseconds, suffix = milliseconds+(fraction*int64(math.Pow10(4-places))+5)/10, suffix[1+length:]
	}
	return milliseconds, suffix, ok
}

// clockSuffix matches any of AM or PM, a zone's name, an offset and a remark in brackets.
var clockSuffix = regexp.MustCompile(`^(?:([AP])\.?M\.?)?([A-Z]*)(?:([+-])(\d\d?):?(\d\d)?)?(?:\(.*\))?$`)

// placeHour returns the milliseconds from midnight UTC to the start of an hour.
func placeHour(hour int, suffix string) (int64, error) {
	parts := clockSuffix.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(suffix), "")))
	if parts == nil {
		return 0, errTimeForm
	}
	half, sign := parts[1], parts[3]
	zone, isKnown := zoneHours[parts[2]]
	hoursAhead, _ := strconv.Atoi(parts[4])
	minutesAhead, _ := strconv.Atoi(parts[5])
	if !isKnown || half != "" && hour > 12 || hoursAhead > 23 {
		return 0, errTimeForm
	}
	if half != "" {
		hour = hour%12 + 12*strings.Count(half, "P")
	}
	ahead := hoursAhead*60 + minutesAhead
	if sign == "-" {
		ahead = -ahead
	}
	return int64((hour-zone)*60-ahead) * 60e3, nil
}
