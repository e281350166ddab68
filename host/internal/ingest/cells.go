package ingest

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"cogdiag/host/internal/message"
)

// listSeparator joins the concepts of an exercise and the groups of a student.
const listSeparator = "|"

// isMissing recognises the ways in which people and programs write "no value" in a column of numbers or times.
func isMissing(cell string) bool {
	return cell == "" || !isDigit(cell[0]) && isMissingMark(cell)
}

func isMissingMark(cell string) bool {
	switch strings.ToLower(cell) {
	case ".", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", `\n`:
		return true
	}
	return false
}

var (
	thousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
	shortWord = regexp.MustCompile(`^[\pL\pP\pS ]{1,20}$`)
	dateLike  = regexp.MustCompile(`^\d{4}-\d\d-\d\d|^\d\d?-\pL{3}$`)
)

// parseNumber reads a finite number with a decimal point or comma.
func parseNumber(column, cell string, delimiter rune) (float64, error) {
	cell = narrow(cell)
	if delimiter != ';' && strings.Contains(cell, ",") && thousands.MatchString(cell) {
		return 0, message.Invalid(column, "comma_unclear",
			"the comma in {cell:q} could mark decimals or thousands; write the number without it", cell)
	}
	number, ok := asNumber(cell)
	switch {
	case ok:
		return number, nil
	case cell == uncalculated:
		return 0, errUncalculated
	case column == "score" && dateLike.MatchString(cell):
		return 0, message.Invalid(column, "mark_became_date",
			"{cell:q} is a date, as a spreadsheet makes of a mark such as 3/4; write the mark as one number", cell)
	case column == "score" && shortWord.MatchString(cell):
		return 0, doubt(message.Invalid(column, "mark_is_word",
			"{cell:q} is not a number; write the mark, or if it stands for no answer, say so with {option}",
			cell, option("missing", cell)), chooseMissing(cell))
	default:
		return 0, message.Invalid(column, "not_a_number",
			"{cell:q} is not a number; write one such as 1 or 0.5, or leave the cell blank", cell)
	}
}

// narrow undoes the full width in which East Asian keyboards type digits, letters and brackets.
func narrow(text string) string {
	if isASCII(text) {
		return text
	}
	return width.Fold.String(text)
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// asNumber is parseNumber where a cell need not be one.
func asNumber(cell string) (float64, bool) {
	if number, ok := asDecimal(cell); ok {
		return number, true
	}
	number, err := strconv.ParseFloat(strings.Replace(narrow(cell), ",", ".", 1), 64)
	// Go would also read 1_0 and 0x1p0.
	return number, err == nil && !strings.ContainsAny(cell, "_xX") && !math.IsInf(number, 0) && !math.IsNaN(number)
}

// asDecimal is a short cut for digits with at most one point. With so few, it rounds as [strconv.ParseFloat] does.
func asDecimal(cell string) (float64, bool) {
	const mostDigits = 15
	whole, length := leadingDigits(cell)
	if length == 0 || len(cell) > mostDigits {
		return 0, false
	}
	if length == len(cell) {
		return float64(whole), true
	}
	part, places := leadingDigits(cell[length+1:])
	scale := math.Pow10(places)
	isAllRead := cell[length] == '.' && length+1+places == len(cell)
	return (float64(whole)*scale + float64(part)) / scale, isAllRead
}

// leadingDigits returns the number that text starts with, and its length.
func leadingDigits(text string) (number int64, length int) {
	for ; length < len(text) && isDigit(text[length]); length++ {
		number = 10*number + int64(text[length]-'0')
	}
	return number, length
}

func isDigit(char byte) bool { return '0' <= char && char <= '9' }

// parseSerial reads an id in a layout that numbers them, in any notation: 35, 35.0 or 3.5e+01.
func parseSerial(column, cell string, delimiter rune) (string, error) {
	number, err := parseNumber(column, cell, delimiter)
	if err != nil || number < 0 || number != math.Trunc(number) || number > 1<<53 {
		return "", message.Invalid(column, "id_not_number",
			"{cell:q} is not a whole number from 0; correct it, or give the file a header if its ids are not numbers",
			cell)
	}
	return strconv.FormatInt(int64(number), 10), nil
}

// maxRemembered bounds a memory of parsed cells.
const maxRemembered = 100_000

// remembered parses a text once, where it comes again and again. The memory may be nil.
func remembered[T any](memory map[string]T, text string, parse func(string) (T, error)) (T, error) {
	if value, ok := memory[text]; ok {
		return value, nil
	}
	value, err := parse(text)
	if err == nil && memory != nil && len(memory) < maxRemembered {
		memory[strings.Clone(text)] = value
	}
	return value, err
}

func isNumber(cell string) bool {
	_, ok := asNumber(cell)
	return ok
}

func parseMaximum(cell string, delimiter rune) (float64, error) {
	outOf, err := parseNumber("max_score", cell, delimiter)
	switch {
	case err != nil || isFullMarks(outOf):
		return outOf, err
	case outOf > 1:
		return 0, message.Invalid("max_score", "full_marks_too_large",
			"{max_score} is too large for full marks; correct it", outOf)
	default:
		return 0, message.Invalid("max_score", "full_marks_not_positive",
			"{max_score} is not above 0; give the exercise's full marks, or remove the exercise", outOf)
	}
}

// isFullMarks reports whether a response could be out of a number.
func isFullMarks(outOf float64) bool { return outOf <= math.MaxFloat32 && float32(outOf) > 0 }

// parsePoints reads a score and what it is out of, which is fullMarks unless the cell says: 50%, 3/4, TRUE.
func parsePoints(cell string, fullMarks float64, delimiter rune) (points, outOf float64, err error) {
	if points, ok := asDecimal(cell); ok {
		return points, fullMarks, nil
	}
	switch strings.ToLower(cell) {
	case "true", "yes", "correct", "right", "✓", "✔":
		return 1, 1, nil
	case "false", "no", "incorrect", "wrong", "✗", "✘":
		return 0, 1, nil
	}
	if whole, hasHalf := strings.CutSuffix(cell, "½"); hasHalf {
		cell = cmp.Or(strings.TrimSpace(whole), "0") + ".5"
	}
	if percent, isPercent := strings.CutSuffix(cell, "%"); isPercent {
		cell, fullMarks = strings.TrimSpace(percent), 100
	} else if earned, maximum, isFraction := strings.Cut(cell, "/"); isFraction {
		if stated, ok := asNumber(strings.TrimSpace(maximum)); ok && isFullMarks(stated) {
			cell, fullMarks = strings.TrimSpace(earned), stated
		}
	}
	points, err = parseNumber("score", cell, delimiter)
	return points, fullMarks, err
}

func isPoints(cell string) bool {
	_, _, err := parsePoints(cell, 1, ';')
	return err == nil
}

// isShare reports whether a cell is a score that needs no maximum.
func isShare(cell string) bool {
	points, outOf, err := parsePoints(cell, 1, ';')
	return err == nil && points >= 0 && points <= outOf
}

// isAbsence recognises what teachers write in a gradebook for work that was not set or not sat.
func isAbsence(cell string) bool {
	switch strings.TrimSuffix(strings.ToLower(cell), ".") {
	case "ab", "abs", "absent", "away", "sick", "ill", "ex", "exc", "excused", "exempt", "--":
		return true
	}
	return false
}

// isUnmarked recognises what platforms write for an answer that waits for the teacher.
func isUnmarked(cell string) bool {
	switch bare(cell) {
	case "ungraded", "unmarked", "notgraded", "notyetgraded", "needsgrading", "requiresgrading", "needsmarking",
		"needsreview", "pending", "pendingreview", "waiting", "waitingforgrade", "awaitinggrading":
		return true
	}
	return false
}

// isUnfinishedStatus recognises the states of an attempt that was not handed in.
func isUnfinishedStatus(cell string) bool {
	return slices.Contains([]string{"inprogress", "neversubmitted", "overdue", "abandoned"}, bare(cell))
}

// splitList returns the entries of a list that are not blank.
func splitList(cell string) []string {
	var entries []string
	for entry := range strings.SplitSeq(cell, listSeparator) {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}
