package ingest

import "strconv"

// startsFormula reports whether a spreadsheet would run cell, once any apostrophes before it were gone.
func startsFormula(cell string) bool {
	for i := range len(cell) {
		switch cell[i] {
		case '\'':
		case '=', '+', '-', '@', '\t', '\r':
			return true
		default:
			return false
		}
	}
	return false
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
