package ingest

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A number is a Unix time if it falls between these, 1973 and 2191, in seconds or a smaller unit. It is a
// spreadsheet's count of days if it falls between 1990 and 2100. That leaves out row numbers and years.
const (
	minUnixSeconds, maxUnixSeconds = 1e8, 7e9
	minSerialDay, maxSerialDay     = 32874, 73051
	// serialOf1970 is that year's first day as spreadsheets count, and daysTo1904 what a Mac's count lacks.
	serialOf1970, daysTo1904 = 25569, 1462
	secondsPerDay            = 24 * 60 * 60
)

// timeParser reads the times in one sheet. The zero value reads a time that is in none.
type timeParser struct {
	reader *reader
	sheet  *sheet
	header *header
	// columns holds those of the header's columns that make up a time: a date, a time of day, or both.
	columns []int
	// order is that of the sheet's dates in numbers, which is searched for once one of them needs it.
	order    string
	searched bool
	// stamp is a place in stampLayouts, which are given up after maxStampMisses cells in none of them.
	stamp, stampMisses int
	// days and clocks remember the milliseconds that each half of a time stood for.
	days, clocks map[string]int64
}

const maxStampMisses = 100

// maxRemembered bounds each of a timeParser's maps. A day has fewer seconds.
const maxRemembered = 100_000

func (r *reader) newTimeParser(s *sheet, h *header, columns ...int) *timeParser {
	// Reading no times means no dates either.
	if theirs, mapped := r.Columns["time"]; mapped && theirs == "" {
		columns = nil
	}
	return &timeParser{
		reader: r, sheet: s, header: h, order: r.Dates, days: map[string]int64{}, clocks: map[string]int64{},
		columns: slices.DeleteFunc(columns, func(column int) bool { return h.positions[column] < 0 }),
	}
}

var clockAlone = regexp.MustCompile(`^\d{1,2}:\d\d`)

// cell returns a row's time, joined if the date and the time of day have a column each.
func (p *timeParser) cell(row *table) string {
	last := row.cells[p.columns[len(p.columns)-1]]
	if len(p.columns) == 1 {
		return last
	}
	date := row.cells[p.columns[0]]
	day, isSerial := asNumber(date)
	part, isPart := asNumber(last)
	switch {
	case isMissing(last):
		return date
	case isSerial && isPart && part < 1:
		return strconv.FormatFloat(day+part, 'f', -1, 64)
	case clockAlone.MatchString(last):
		return date + " " + last
	default:
		return last
	}
}

// parse returns milliseconds since 1970, or 0 for a missing time. A time with no zone is in UTC.
func (p *timeParser) parse(row *table) (int64, error) {
	if len(p.columns) == 0 {
		return 0, nil
	}
	milliseconds, err := p.parseCell(p.cell(row))
	switch {
	case errors.Is(err, errTimeForm):
		err = fmt.Errorf("%w, or read no times with --column time=", err)
	case errors.Is(err, errDayOrder):
		err = fmt.Errorf("%w, or choose with --dates dmy or --dates mdy", err)
	}
	return milliseconds, err
}

// ParseTime reads one time as a time column's cell is read: milliseconds since 1970, or 0 for a missing one.
func ParseTime(text string) (int64, error) { return new(timeParser).parseCell(text) }

func (p *timeParser) parseCell(cell string) (int64, error) {
	if isMissing(cell) || cell == "0" {
		return 0, nil
	}
	if milliseconds, ok := p.parseStamp(cell); ok {
		return milliseconds, nil
	}
	if milliseconds, ok := p.parseCount(cell); ok {
		return milliseconds, nil
	}
	date, clock := splitTime(cell)
	day, err := remembered(p.days, date, p.parseDay)
	if err == nil {
		var intoDay int64
		intoDay, err = remembered(p.clocks, clock, parseClock)
		day += intoDay
	}
	if err != nil {
		return 0, fmt.Errorf("time: %.40q %w", cell, err)
	}
	return day, nil
}

var (
	errTimeForm = errors.New("is not a time in a known form; write 2026-09-14, 2026-09-14T08:30:00Z or Unix seconds")
	errDayOrder = errors.New("could have the day or the month first, and no other date tells; write it as 2026-09-14")
)

func remembered(memory map[string]int64, text string, parse func(string) (int64, error)) (int64, error) {
	if value, ok := memory[text]; ok {
		return value, nil
	}
	value, err := parse(text)
	if err == nil && memory != nil && len(memory) < maxRemembered {
		memory[strings.Clone(text)] = value
	}
	return value, err
}

// stampLayouts are what programs write, in files of millions of rows. Each also takes a fraction of a second.
var stampLayouts = [...]string{
	time.RFC3339, time.DateTime, "2006-01-02T15:04:05", time.DateTime + "Z07:00", time.DateTime + "Z07", time.DateTime + " UTC",
}

// parseStamp is a short cut for stampLayouts. It starts from the layout of the previous cell.
func (p *timeParser) parseStamp(cell string) (milliseconds int64, ok bool) {
	if len(cell) < len(time.DateTime) || cell[4] != '-' || p.stampMisses == maxStampMisses {
		return 0, false
	}
	for range stampLayouts {
		if parsed, err := time.Parse(stampLayouts[p.stamp], cell); err == nil {
			return parsed.Round(time.Millisecond).UnixMilli(), true
		}
		p.stamp = (p.stamp + 1) % len(stampLayouts)
	}
	p.stampMisses++
	return 0, false
}

// parseCount reads a time that is one number.
func (p *timeParser) parseCount(cell string) (milliseconds int64, ok bool) {
	// A spreadsheet's 1.7E+09 has lost its last digits, which NumPy's 1.7e+09 has not.
	if strings.ContainsAny(cell, "-/:TE ") {
		return 0, false
	}
	number, ok := asNumber(cell)
	if !ok {
		return 0, false
	}
	if p.sheet != nil && p.sheet.from1904 && number < maxSerialDay {
		number += daysTo1904
	}
	if p.sheet != nil && number >= minSerialDay && number < maxSerialDay {
		return int64(math.Round((number-serialOf1970)*secondsPerDay)) * 1e3, true
	}
	for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
		if seconds := number / perSecond; seconds >= minUnixSeconds && seconds < maxUnixSeconds {
			return int64(math.Round(seconds * 1e3)), true
		}
	}
	return 0, false
}

var (
	compactTime = regexp.MustCompile(`^(\d{8})T?(\d\d)(\d\d)(\d\d.*)$`)
	lateYear    = regexp.MustCompile(`^(.*) ((?:19|20)\d\d)$`)
)

// splitTime returns the date and the time of day, which starts with the hour before the first colon.
func splitTime(cell string) (date, clock string) {
	toHour, _, hasClock := strings.Cut(cell, ":")
	if !hasClock {
		if parts := compactTime.FindStringSubmatch(cell); parts != nil {
			return parts[1], strings.Join(parts[2:], ":")
		}
		return cell, ""
	}
	date = strings.TrimRight(toHour, "0123456789")
	clock = cell[len(date):]
	// Unix tools put the year last.
	if len(clock) > 9 && clock[len(clock)-5] == ' ' {
		if parts := lateYear.FindStringSubmatch(clock); parts != nil {
			return date + parts[2], parts[1]
		}
	}
	return date, clock
}

// zoneHours holds the names of zones that mean one thing in practice.
var zoneHours = map[string]int{
	"": 0, "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9,
	"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
}

var clockForm = regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?:([AP])\.?M\.?)?([A-Z]*)(?:([+-])(\d\d?):?(\d\d)?)?(?:\(.*\))?$`)

// parseClock returns the milliseconds from midnight UTC to a time of day.
func parseClock(clock string) (int64, error) {
	if clock == "" {
		return 0, nil
	}
	parts := clockForm.FindStringSubmatch(strings.ToUpper(strings.Join(strings.Fields(clock), "")))
	if parts == nil {
		return 0, errTimeForm
	}
	number := func(part int) float64 {
		value, _ := asNumber(parts[part])
		return value
	}
	hour, minute, second, half := number(1), number(2), number(3), parts[4]
	zone, isKnown := zoneHours[parts[5]]
	if !isKnown || hour > 23 || minute > 59 || second >= 61 || half != "" && hour > 12 || number(7) > 14 {
		return 0, errTimeForm
	}
	if half != "" {
		hour = math.Mod(hour, 12) + float64(12*strings.Count(half, "P"))
	}
	ahead := number(7)*60 + number(8)
	if parts[6] == "-" {
		ahead = -ahead
	}
	return int64(math.Round((((hour-float64(zone))*60+minute-ahead)*60 + second) * 1e3)), nil
}
