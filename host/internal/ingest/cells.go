package ingest

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// listSeparator joins the concepts of an exercise and the groups of a student.
const listSeparator = "|"

// isMissing recognises the ways in which people and programs write "no value" in a column of numbers or times.
func isMissing(cell string) bool {
	return cell == "" || (cell[0] < '0' || cell[0] > '9') && isMissingMark(cell)
}

func isMissingMark(cell string) bool {
	switch strings.ToLower(cell) {
	case ".", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", `\n`:
		return true
	}
	return false
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)

// parseNumber reads a finite number with a decimal point or comma.
func parseNumber(column, cell string, delimiter rune) (float64, error) {
	if !isBare(cell) {
		cell = width.Fold.String(cell) // East Asian keyboards type digits in full width.
	}
	if delimiter != ';' && strings.Contains(cell, ",") && thousands.MatchString(cell) {
		return 0, fmt.Errorf("%s: the comma in %q could mark decimals or thousands; write the number without it", column, cell)
	}
	number, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return 0, fmt.Errorf("%s: %.30q is not a number; write one such as 1 or 0.5, or leave the cell blank", column, cell)
	}
	return number, nil
}

// parseScore returns a score as a share of its maximum, which is blank for 1. A percentage is a share already.
func parseScore(score, maximum string, delimiter rune) (float32, error) {
	if maximum == "" && len(score) == 1 && score[0]-'0' <= 1 {
		return float32(score[0] - '0'), nil
	}
	outOf := 1.0
	switch percent, isPercent := strings.CutSuffix(score, "%"); {
	case isPercent:
		score, outOf = strings.TrimSpace(percent), 100
	case strings.EqualFold(score, "true"):
		return 1, nil
	case strings.EqualFold(score, "false"):
		return 0, nil
	case maximum != "":
		var err error
		if outOf, err = parseNumber("max_score", maximum, delimiter); err != nil {
			return 0, err
		}
		if outOf <= 0 {
			return 0, fmt.Errorf("max_score: %g is not above 0; give the exercise's full marks, or remove the row", outOf)
		}
	}
	points, err := parseNumber("score", score, delimiter)
	switch {
	case err != nil:
		return 0, err
	case points >= 0 && points <= outOf:
		return float32(points / outOf), nil
	case points < 0:
		return 0, fmt.Errorf("score: %g is below 0; write 0 for a wrong answer, and leave a missing one blank", points)
	default:
		return 0, fmt.Errorf("score: %g is not between 0 and %g; correct it, or give the full marks in a max_score column", points, outOf)
	}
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

// startsFormula reports whether a spreadsheet would run cell, once any apostrophes before it were gone.
func startsFormula(cell string) bool {
	bare := strings.TrimLeft(cell, "'")
	return bare != "" && strings.ContainsRune("=+-@\t\r", rune(bare[0]))
}

// EscapeFormula puts an apostrophe before text that a spreadsheet would run. This package's readers remove it.
func EscapeFormula(cell string) string {
	if !startsFormula(cell) {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err == nil {
		return cell
	}
	return "'" + cell
}

// unescapeFormula undoes EscapeFormula.
func unescapeFormula(cell string) string {
	if cell != "" && cell[0] == '\'' && startsFormula(cell) {
		return cell[1:]
	}
	return cell
}
