package ingest

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// A number is a Unix time if it falls between these, 1973 and 2191, in seconds or a smaller unit. It is a
// spreadsheet's count of days if it falls between 1990 and 2100. That leaves out row numbers and years.
const (
	minUnixSeconds, maxUnixSeconds = 1e8, 7e9
	minSerialDay, maxSerialDay     = 32874, 73051
	// serialOf1970 is that year's first day as spreadsheets count.
	serialOf1970  = 25569
	secondsPerDay = 24 * 60 * 60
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
	// days remembers the milliseconds that each date stood for, and hours those of each hour by what follows its
	// seconds.
	days  map[string]int64
	hours [24]map[string]hourStart
	// zone is that of times that name none, or nil.
	zone *time.Location
	// hasSerialDays is set once numbers are known to count days.
	hasSerialDays, hasNotedZone, hasNotedFuture bool
}

func (r *reader) newTimeParser(s *sheet, h *header, columns ...int) *timeParser {
	// Reading no times means no dates either.
	if theirs, mapped := r.Columns["time"]; mapped && theirs == "" {
		columns = nil
	}
	return &timeParser{
		reader: r, sheet: s, header: h, order: r.dateOrder(), days: map[string]int64{},
		zone: r.zone, hasSerialDays: r.Dates == serialDates,
		columns: slices.DeleteFunc(columns, func(column int) bool { return h.positions[column] < 0 }),
	}
}

// dateOrder returns the user's order of day, month and year, or "".
func (f Format) dateOrder() string {
	if f.Dates == serialDates {
		return ""
	}
	return f.Dates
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

// moment is a time as a cell gives it.
type moment struct {
	// Time and DateOnly are as in a response.
	Time     int64
	DateOnly bool
	// isLocal is set for a time of day whose zone is not known, and which was taken to be in UTC.
	isLocal bool
}

// parse returns a row's time.
func (p *timeParser) parse(row *table) (moment, error) {
	if len(p.columns) == 0 {
		return moment{}, nil
	}
	cell := p.cell(row)
	when, err := p.parseCell(cell)
	if err != nil {
		return moment{}, p.explain(cell, err)
	}
	if when.isLocal && !p.hasNotedZone {
		p.hasNotedZone = true
		p.reader.note(p.sheet.path, "times_taken_as_utc",
			"the times name no zone, and were read as UTC; {option} says where they are",
			option("time_zone", "ZONE"))
	}
	if !p.hasNotedFuture && dataset.IsFarAhead(when.Time, p.reader.now) {
		p.hasNotedFuture = true
		p.reader.note(p.sheet.path, "time_in_future", "{time:q} is in the future, so that answer will count as its "+
			"student's latest; correct it if that is a slip", cell)
	}
	return when, nil
}

// ParseTime reads one time as a time column's cell is read: milliseconds since 1970, or 0 for a missing one,
// and whether it is a bare date.
func ParseTime(text string) (milliseconds int64, dateOnly bool, err error) {
	// A parser that is used once remembers nothing, so what programs send takes a short cut.
	if stamp, err := time.Parse(time.RFC3339, text); err == nil {
		return stamp.Round(time.Millisecond).UnixMilli(), false, nil
	}
	when, err := new(timeParser).parseCell(text)
	switch {
	case errors.Is(err, errDayOrder):
		err = message.Invalid("time", "lone_date_unclear",
			"{cell:q} could have the day or the month first; write it as 2026-09-14", text)
	case err != nil:
		err = message.Invalid("time", "lone_time_unreadable",
			"{cell:q} is not a time in a known form; write 2026-09-14, 2026-09-14T08:30:00Z or Unix seconds", text)
	}
	return when.Time, when.DateOnly, err
}

func isTime(cell string) bool {
	when, err := new(timeParser).parseCell(cell)
	return when.Time != 0 || errors.Is(err, errDayOrder) || errors.Is(err, errVagueZone)
}

func (p *timeParser) parseCell(cell string) (moment, error) {
	if isMissing(cell) || cell == "0" {
		return moment{}, nil
	}
	if number, ok := asCount(cell); ok {
		if when, err := p.parseCount(number); !errors.Is(err, errTimeForm) {
			return when, err
		}
	}
	date, clock := splitTime(cell)
	day, err := remembered(p.days, date, p.parseDay)
	if err == nil && day < 0 {
		err = errTooEarly
	}
	if err != nil || clock == "" {
		return moment{Time: day, DateOnly: day != 0}, err
	}
	intoDay, err := p.parseClock(clock)
	switch {
	case err != nil:
		return moment{}, err
	case intoDay.isVague && p.zone == nil:
		return moment{}, errVagueZone
	case intoDay.isLocal:
		return p.local(day + intoDay.milliseconds), nil
	default:
		return moment{Time: day + intoDay.milliseconds}, nil
	}
}

// local returns the moment at which the clocks of the parser's zone showed a time.
func (p *timeParser) local(milliseconds int64) moment {
	if p.zone == nil {
		return moment{Time: milliseconds, isLocal: true}
	}
	shown := time.UnixMilli(milliseconds).UTC()
	year, month, day := shown.Date()
	hour, minute, second := shown.Clock()
	return moment{Time: time.Date(year, month, day, hour, minute, second, shown.Nanosecond(), p.zone).UnixMilli()}
}

// The reasons why a cell is not read as a time. [timeParser.explain] words them.
var (
	errTimeForm   = errors.New("not a time")
	errDayOrder   = errors.New("the day or the month could be first")
	errMixedOrder = errors.New("not in the order of the other dates")
	errVagueZone  = errors.New("a zone of several meanings")
	errMayBeCount = errors.New("a count of days or of something else")
	errTooEarly   = errors.New("before 1970")
)

func (p *timeParser) explain(cell string, reason error) error {
	noTimes := option("column", "time=")
	switch {
	case errors.Is(reason, errDayOrder):
		day, month := option("dates", dayFirst), option("dates", monthFirst)
		return doubt(
			message.Invalid("time", "date_order_unclear",
				"{cell:q} could have the day or the month first, and no other date tells; "+
					"choose with {day} or {month}", cell, day, month),
			choose(day, "choice_day_first", "The day comes first"),
			choose(month, "choice_month_first", "The month comes first"))
	case errors.Is(reason, errMixedOrder):
		return message.Invalid("time", "date_order_mixed",
			"{cell:q} is not in the order {order}, as the other dates are; write them all one way", cell, p.order)
	case errors.Is(reason, errVagueZone):
		zone := option("time_zone", "ZONE")
		return doubt(
			message.Invalid("time", "time_zone_unclear",
				"the zone of {cell:q} means different things in different places; "+
					"name it with {option}, as in America/Chicago", cell, zone),
			choose(zone, "choice_time_zone", "Name the time zone"))
	case errors.Is(reason, errMayBeCount):
		serial := option("dates", serialDates)
		return doubt(
			message.Invalid("time", "time_may_be_count",
				"{cell:q} could be a duration or a counter, or a spreadsheet's count of days; "+
					"read no times with {none}, or read days with {serial}", cell, noTimes, serial),
			chooseNoTimes(), choose(serial, "choice_serial_dates", "They are a spreadsheet's dates"))
	case errors.Is(reason, errTooEarly):
		return dataset.CheckTime(-1)
	default:
		return doubt(
			message.Invalid("time", "time_unreadable",
				"{cell:q} is not a time in a known form; "+
					"write 2026-09-14, 2026-09-14T08:30:00Z or Unix seconds, or read no times with {option}",
				cell, noTimes),
			chooseNoTimes())
	}
}

// asCount reads a time that is one number.
func asCount(cell string) (float64, bool) {
	// A date is told at its first separator. A spreadsheet's 1.7E+09 has lost its last digits, which NumPy's 1.7e+09
	// has not.
	_, digits := leadingDigits(cell)
	if rest := cell[digits:]; rest != "" && (rest[0] == '-' || rest[0] == '/' || strings.ContainsAny(rest, ":E ")) {
		return 0, false
	}
	return asNumber(cell)
}

func isSerialDay(number float64) bool { return number >= minSerialDay && number < maxSerialDay }

func (p *timeParser) parseCount(number float64) (moment, error) {
	if p.sheet != nil && isSerialDay(number) {
		p.hasSerialDays = p.hasSerialDays || p.findSerialDays()
		if !p.hasSerialDays {
			return moment{}, errMayBeCount
		}
		milliseconds := int64(math.Round((number-serialOf1970)*secondsPerDay)) * 1e3
		if number == math.Trunc(number) {
			return moment{Time: milliseconds, DateOnly: true}, nil
		}
		return p.local(milliseconds), nil
	}
	for _, perSecond := range []float64{1, 1e3, 1e6, 1e9} {
		if seconds := number / perSecond; seconds >= minUnixSeconds && seconds < maxUnixSeconds {
			return moment{Time: int64(math.Round(seconds * 1e3))}, nil
		}
	}
	return moment{}, errTimeForm
}

// findSerialDays looks through the sheet for evidence that its numbers count days. They must lie within some years of
// one another, and have a time of day, or dates among them, or a heading that says "date".
func (p *timeParser) findSerialDays() bool {
	const widestSpan = 10 * 365
	lowest, highest := math.Inf(1), math.Inf(-1)
	areDates := strings.Contains(bare(p.header.nameOf(p.columns[0])), "date")
	_ = p.sheet.scan(*p.header, func(row *table) error {
		cell := p.cell(row)
		number, isCount := asCount(cell)
		if isCount && number > 0 && number < maxSerialDay*10 {
			lowest, highest = min(lowest, number), max(highest, number)
		}
		areDates = areDates || number != math.Trunc(number) || !isCount && !isMissing(cell)
		return nil
	})
	return areDates && highest-lowest <= widestSpan
}

var (
	compactTime = regexp.MustCompile(`^(\d{8})T?(\d\d)(\d\d)(\d\d.*)$`)
	lateYear    = regexp.MustCompile(`^(.*) ((?:19|20)\d\d)$`)
)

// splitTime returns the date and the time of day, which starts with the hour before the first colon.
func splitTime(cell string) (date, clock string) {
	toHour, _, hasClock := strings.Cut(cell, ":")
	if !hasClock {
		if len(cell) < len("20060102150405") {
			return cell, ""
		}
		if parts := compactTime.FindStringSubmatch(cell); parts != nil {
			return parts[1], strings.Join(parts[2:], ":")
		}
		return cell, ""
	}
	date = toHour
	for date != "" && isDigit(date[len(date)-1]) {
		date = date[:len(date)-1]
	}
	clock = cell[len(date):]
	// Unix tools put the year last.
	if len(clock) > 9 && clock[len(clock)-5] == ' ' {
		if parts := lateYear.FindStringSubmatch(clock); parts != nil {
			return date + parts[2], parts[1]
		}
	}
	return date, clock
}
