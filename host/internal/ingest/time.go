package ingest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// timeLayouts are the forms of ISO 8601 in use. Each that has seconds also takes a fraction of one.
var timeLayouts = func() []string {
	layouts := []string{time.DateOnly, "20060102", "20060102T150405Z0700", "20060102T150405"}
	for _, clock := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
			layouts = append(layouts, time.DateOnly+clock+zone)
		}
	}
	return layouts
}()

// A number is a Unix time if it falls between these, 1973 and 2191, in seconds or a smaller unit.
// That leaves out row numbers, years and the day counts of spreadsheets.
const minUnixSeconds, maxUnixSeconds = 1e8, 7e9

// ParseTime reads one time as a time column's cell is read: milliseconds since 1970, or 0 for a missing one.
func ParseTime(text string) (int64, error) { return new(timeParser).parse(text) }

// timeParser reads a column of times. It starts from the layout of the previous cell.
type timeParser struct{ layout int }

// parse returns milliseconds since 1970, or 0 for a missing time. A time with no zone is in UTC.
func (p *timeParser) parse(cell string) (int64, error) {
	if isMissing(cell) || cell == "0" {
		return 0, nil
	}
	if !strings.ContainsAny(cell, "-T") {
		if milliseconds, ok := parseUnix(cell); ok {
			return milliseconds, nil
		}
	}
	for range timeLayouts {
		if parsed, err := time.Parse(timeLayouts[p.layout], cell); err == nil {
			return parsed.UnixMilli(), nil
		}
		p.layout = (p.layout + 1) % len(timeLayouts)
	}
	return 0, fmt.Errorf("time: %.40q is not a time in a known form; write 2026-09-14, 2026-09-14T08:30:00Z or Unix seconds", cell)
}

func parseUnix(cell string) (milliseconds int64, ok bool) {
	// A spreadsheet's 1.7E+09 has lost its last digits.
	if strings.Contains(cell, "E") {
		return 0, false
	}
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil {
		return 0, false
	}
	for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
		if seconds := number / perSecond; seconds >= minUnixSeconds && seconds < maxUnixSeconds {
			return int64(math.Round(seconds * 1e3)), true
		}
	}
	return 0, false
}
