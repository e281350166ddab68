package ingest

import (
	"slices"
	"strings"
)

// checkNotAnswers refuses a sheet of what the students chose, in which No and 1/4 would pass for marks.
func (b *gradebook) checkNotAnswers() error {
	hasKey := slices.ContainsFunc(b.columns, func(column gridColumn) bool { return column.key != nil })
	if b.Layout == "" && !hasKey && isMoodleResponses(b.shape) {
		return errMoodleResponses
	}
	patterns := map[string]bool{}
	// wordy holds the columns that would be marks, but have no plain number.
	var wordy []gridColumn
	hasNumbers := false
	for _, column := range b.columns {
		patterns[patternOf(column.Heading)] = true
		switch {
		case column.key != nil || hintOf(column.Heading) != noHint:
		case b.isWordy(column):
			wordy = append(wordy, column)
		default:
			hasNumbers = true
		}
	}
	for _, heading := range b.words {
		isNumbered := questionLabel.MatchString(heading) && (patterns[patternOf(heading)] || !hasNumbers)
		if isNumbered && b.Layout == "" || len(b.columns) == 0 && (isNumbered || isAsked(heading)) {
			return errNeedsKey(heading, chooseToIgnore(heading))
		}
	}
	if len(wordy) == 0 || b.Layout != "" {
		return nil
	}
	if b.isForm() || slices.ContainsFunc(b.words, isAsked) || !hasNumbers && b.areAnswers(wordy) {
		return errAnswersOrMarks(wordy[0].Heading)
	}
	return nil
}

func isAsked(heading string) bool { return strings.HasSuffix(narrow(heading), "?") }

func (b *gradebook) isWordy(column gridColumn) bool {
	numbers, others := b.shape.count(column.position, func(cell string) bool {
		return isNumber(cell) || !isPoints(cell)
	})
	return numbers == 0 && others > 0
}

// isForm reports whether each row is stamped with its time, as a form does it.
func (b *gradebook) isForm() bool {
	return bare(at(b.header.cells, 0)) == "timestamp" || indexOf(b.header.cells, "completiontime") >= 0
}

// areAnswers looks for what marks would not have: a question for a heading, or more than one way of writing them.
func (b *gradebook) areAnswers(columns []gridColumn) bool {
	hasFractions, hasWords := false, false
	for _, column := range columns {
		denominators := map[string]bool{}
		for _, row := range b.shape.body {
			cell := at(row.cells, column.position)
			if _, denominator, isFraction := strings.Cut(cell, "/"); isFraction && hasDigit(cell) {
				denominators[strings.TrimSpace(denominator)] = true
				hasFractions = true
			} else if isPoints(cell) && !hasDigit(cell) {
				hasWords = true
			}
		}
		if isAsked(column.Heading) || len(denominators) > 1 {
			return true
		}
	}
	// Nor would a gradebook have a sentence above a column of text.
	const wordsInSentence = 3
	isSentence := func(heading string) bool { return len(strings.Fields(heading)) >= wordsInSentence }
	return hasFractions && hasWords || slices.ContainsFunc(b.words, isSentence) && isSentence(columns[0].Heading)
}

func errAnswersOrMarks(heading string) error {
	give, wide := option("key", "FILE"), option("layout", wideLayout)
	return doubt(
		invalid("answers_or_marks",
			"{heading:q} seems to hold the answers that were chosen; "+
				"add a row labelled KEY with the right answers under the header or give them with {key}, "+
				"or if the cells say who was right, read them with {layout}",
			heading, give, wide),
		chooseKey(), chooseCellsAreMarks())
}

func chooseCellsAreMarks() Choice {
	return choose(option("layout", wideLayout), "choice_cells_are_marks", "The cells say who was right")
}
