package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"cogdiag/sdk"
	"cogdiag/sdk/csvtext"
	"cogdiag/sdk/fuzzy"
)

// maxFileSets is every set of twelve skills. Checking a measure takes the square of it.
const maxFileSets = 4096

// measureFile holds a user's measures by exercise id.
type measureFile map[string][]measureRow

type measureRow struct {
	line     int
	concepts []string
	value    float32
}

// parseMeasureFile reads CSV with the columns exercise, concepts and value. No text means no file.
func parseMeasureFile(text string) (measureFile, error) {
	file := measureFile{}
	if text == "" {
		return file, nil
	}
	rows, err := csvtext.Read(text, "concepts")
	if err != nil {
		return nil, sdk.Invalid(fileOption, "%v; save it as CSV", err)
	}
	if len(rows) < 1 {
		return nil, errNoMeasures
	}
	layout, err := layoutOf(rows[0])
	if err != nil {
		return nil, sdk.Invalid(fileOption, "line %d: %v", rows[0].Line, err)
	}
	for _, row := range rows[1:] {
		if err := file.add(layout, row.Cells, row.Line); err != nil {
			return nil, sdk.Invalid(fileOption, "line %d: %v", row.Line, err)
		}
	}
	if len(file) == 0 {
		return nil, errNoMeasures
	}
	return file, nil
}

var errNoMeasures = sdk.Invalid(fileOption,
	"it has no rows; list each set as exercise,concepts,value under that header")

// fileLayout has the position of each column, and how many the header has.
type fileLayout struct{ exercise, concepts, value, width int }

func layoutOf(header csvtext.Row) (*fileLayout, error) {
	layout := &fileLayout{header.Find("exercise"), header.Find("concepts"), header.Find("value"), len(header.Cells)}
	if min(layout.exercise, layout.concepts, layout.value) < 0 {
		return nil, errors.New("the header must have the columns exercise, concepts and value, in UTF-8")
	}
	return layout, nil
}

func (f measureFile) add(layout *fileLayout, cells []string, line int) error {
	isShort := len(cells) <= max(layout.exercise, layout.concepts, layout.value)
	isLong := len(cells) > layout.width && strings.Join(cells[layout.width:], "") != ""
	if isShort || isLong {
		return fmt.Errorf("it has %d cells but the header has %d; join concepts with |", len(cells), layout.width)
	}
	id, number := strings.TrimSpace(cells[layout.exercise]), strings.TrimSpace(cells[layout.value])
	value, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 32)
	switch {
	case id == "":
		return errors.New("the exercise is blank; fill it in")
	case err != nil:
		return fmt.Errorf("the value %q is not a number; give one from 0 to 1", number)
	case len(f[id]) == maxFileSets:
		const remedy = "leave out those that are worth no more than one of their subsets"
		return fmt.Errorf("exercise %q has more than %d sets; %s", id, maxFileSets, remedy)
	}
	row := measureRow{line: line, value: float32(value)}
	for concept := range strings.SplitSeq(cells[layout.concepts], "|") {
		if concept = strings.TrimSpace(concept); concept != "" {
			row.concepts = append(row.concepts, concept)
		}
	}
	f[id] = append(f[id], row)
	return nil
}

// ids returns the exercises in sorted order.
func (f measureFile) ids() []string { return slices.Sorted(maps.Keys(f)) }

// unused returns the exercises that are not in the bank.
func (f measureFile) unused(bank *sdk.Bank) []string {
	rest := maps.Clone(f)
	for _, id := range bank.Exercises {
		delete(rest, id)
	}
	return rest.ids()
}

func measureOfRows(rows []measureRow, skills []string) (fuzzy.Focal, error) {
	sets, values := make([]fuzzy.Set, len(rows)), make([]float32, len(rows))
	for i, row := range rows {
		values[i] = row.value
		for _, concept := range row.concepts {
			skill := slices.Index(skills, concept)
			if skill < 0 {
				all := fuzzy.Full(len(skills)).Format(skills)
				return fuzzy.Focal{}, fmt.Errorf("line %d: %q is not one of its concepts %s; "+
					"correct it, or tag the exercise with it", row.line, concept, all)
			}
			sets[i] = sets[i].With(skill)
		}
	}
	return fuzzy.New(skills, sets, values)
}
