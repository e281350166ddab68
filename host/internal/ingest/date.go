package ingest

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// date is three numbers in the order written, or a month by name and two numbers.
type date struct {
	numbers []int
	month   time.Month
	// order is set if the date itself shows it.
	order string
	// hasCentury is set if the year has four digits.
	hasCentury bool
}

var dateWord = regexp.MustCompile(`\d+|\pL+`)

func readDate(text string) (d date, ok bool) {
	words := dateWord.FindAllString(strings.ToLower(width.Fold.String(text)), 12)
	if len(words) == 1 && len(words[0]) == len("20060102") {
		words = []string{words[0][:4], words[0][4:6], words[0][6:]}
	}
	for _, word := range words {
		number, err := strconv.Atoi(word)
		month := monthNamed(word)
		switch {
		case err == nil:
			if len(d.numbers) == 0 && len(word) == 4 {
				d.order = yearFirst
			}
			d.numbers = append(d.numbers, number)
			d.hasCentury = d.hasCentury || len(word) == 4
		case month != 0 && d.month == 0:
			d.month = month
		case !isFiller(word):
			return d, false
		}
	}
	if d.month != 0 {
		return d, len(d.numbers) == 2
	}
	if len(d.numbers) != 3 {
		return d, false
	}
	switch {
	case d.order != "":
	case d.numbers[0] > 12:
		d.order = dayFirst
	case d.numbers[1] > 12:
		d.order = monthFirst
	}
	return d, true
}

func monthNamed(word string) time.Month {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return month
		}
	}
	return 0
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}

// isFiller recognises the words in a date that add nothing.
func isFiller(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return slices.Contains([]string{"t", "st", "nd", "rd", "th", "of", "at", "年", "月", "日", "년", "월", "일"}, word)
}

// parseDay returns the start of a day in UTC.
func (p *timeParser) parseDay(text string) (int64, error) {
	d, ok := readDate(text)
	if !ok {
		return 0, errTimeForm
	}
	n, order := d.numbers, d.order
	if d.month != 0 {
		n = []int{n[0], int(d.month), n[1]}
	} else if order != yearFirst {
		if p.order == "" && p.sheet != nil && !p.searched {
			p.order = p.findOrder()
			p.searched = true
		}
		order = cmp.Or(p.order, d.order)
		switch {
		case order == "" && n[0] != n[1]:
			return 0, errDayOrder
		case d.order != "" && d.order != order && order != yearFirst:
			return 0, errMixedOrder
		}
	}
	day, month, year := n[0], n[1], n[2]
	switch order {
	case yearFirst:
		day, year = year, day
	case monthFirst:
		day, month = month, day
	}
	if year < 100 && !d.hasCentury {
		year = 1969 + (year+31)%100 // 69 to 99, then 00 to 68, as POSIX has it
	}
	start := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if start.Day() != day || int(start.Month()) != month || year > 9999 {
		return 0, errTimeForm
	}
	return start.UnixMilli(), nil
}

// findOrder looks through the sheet for a date that shows whether days or months come first.
func (p *timeParser) findOrder() (order string) {
	errFound := errors.New("found")
	seen := map[string]int64{}
	_ = p.sheet.scan(*p.header, func(row *table) error {
		text, _ := splitTime(p.cell(row))
		_, err := remembered(seen, text, func(text string) (int64, error) {
			if d, ok := readDate(text); ok && (d.order == dayFirst || d.order == monthFirst) {
				order = d.order
				p.reader.note(p.sheet.path, "date_order_found",
					"dates are read in the order {order}, which row {row} shows", order, row.line)
				return 0, errFound
			}
			return 0, nil
		})
		return err
	})
	return order
}
