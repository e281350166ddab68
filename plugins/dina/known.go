package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cogdiag/sdk"
	"cogdiag/sdk/csvtext"
	"cogdiag/sdk/labels"
)

// knownParameters is what a user's file says of a bank.
type knownParameters struct {
	// chances has those of the groups of each exercise that the file gives.
	chances map[int][]float64
	// unused lists the file's exercises that the bank lacks.
	unused []string
}

// knownFile reads CSV with the columns exercise, guess and slip or, for G-DINA, exercise, concepts and chance.
// It also takes the report's tables of groups, whose column group has both the exercise and the concepts.
type knownFile struct {
	knownParameters
	*lattice
	bank      *sdk.Bank
	header    csvtext.Row
	exercises map[string]int
}

// parametersTable gives the chances that diagnoses use, in the form that [estimator.readKnown] takes.
func (e estimator) parametersTable(bank *sdk.Bank, l *lattice, all []float64) sdk.Table {
	table := sdk.Table{Name: parametersOption, Label: "exercise", Columns: []string{"guess", "slip"}}
	if !e.isBinary() {
		table.Label, table.Columns = "group", []string{"chance"}
	}
	for _, exercise := range labels.NaturalOrder(bank.Exercises) {
		id, chances := bank.Exercises[exercise], ofExercise(l, exercise, all)
		if e.isBinary() {
			table.Rows = append(table.Rows, sdk.Row{Label: id, Values: []float64{chances[0], 1 - chances[1]}})
			continue
		}
		names := conceptNames(bank, exercise)
		for _, group := range subsetsInOrder(names) {
			label := groupLabel(id, int(group), names)
			table.Rows = append(table.Rows, sdk.Row{Label: label, Values: []float64{chances[group]}})
		}
	}
	return table
}

// readKnown takes no text for no file.
func (e estimator) readKnown(text string, bank *sdk.Bank, l *lattice) (knownParameters, error) {
	f := &knownFile{lattice: l, bank: bank, exercises: map[string]int{}}
	if text == "" {
		return f.knownParameters, nil
	}
	rows, err := csvtext.Read(text, "guess", "chance")
	if err != nil {
		return f.knownParameters, sdk.Invalid(parametersOption, "%v; save it as CSV", err)
	}
	columns, add := []string{"exercise", "guess", "slip"}, f.addGuessAndSlip
	if !e.isBinary() {
		columns, add = []string{"exercise", "concepts", "chance"}, f.addGroup
	}
	if len(rows) > 0 {
		f.header = rows[0]
	}
	isTableOfGroups := !e.isBinary() && f.has("group", "chance")
	if len(rows) < 2 || !f.has(columns...) && !isTableOfGroups {
		return f.knownParameters, sdk.Invalid(parametersOption,
			"it needs a header with the columns %s, in UTF-8, and rows under it; another model's table %q will do",
			strings.Join(columns, ", "), parametersOption)
	}
	f.chances = map[int][]float64{}
	for exercise, id := range bank.Exercises {
		f.exercises[id] = exercise
	}
	for _, row := range rows[1:] {
		if width := len(f.header.Cells); len(row.Cells) > width && strings.Join(row.Cells[width:], "") != "" {
			err = fmt.Errorf("it has %d cells but the header has %d; quote any cell with a comma",
				len(row.Cells), width)
		} else {
			err = add(row)
		}
		if err != nil {
			return f.knownParameters, sdk.Invalid(parametersOption, "line %d: %v", row.Line, err)
		}
	}
	return f.knownParameters, f.checkComplete()
}

func (f *knownFile) has(columns ...string) bool {
	return !slices.ContainsFunc(columns, func(column string) bool { return f.header.Find(column) < 0 })
}

func (f *knownFile) cell(row csvtext.Row, column string) string {
	if at := f.header.Find(column); at >= 0 && at < len(row.Cells) {
		return strings.TrimSpace(row.Cells[at])
	}
	return ""
}

func (f *knownFile) rate(row csvtext.Row, column string) (float64, error) {
	cell := f.cell(row, column)
	rate, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || !(rate >= 0 && rate <= 1) {
		return 0, fmt.Errorf("the %s %q is not a number from 0 to 1", column, cell)
	}
	return clampRate(rate), nil
}

// find returns the exercise with an id, and otherwise notes that the id is unused.
func (f *knownFile) find(id string) (exercise int, found bool) {
	if exercise, found = f.exercises[id]; !found {
		// An exported id that a spreadsheet would take for a formula has an apostrophe before it.
		exercise, found = f.exercises[strings.TrimPrefix(id, "'")]
	}
	if !found && (len(f.unused) == 0 || f.unused[len(f.unused)-1] != id) {
		f.unused = append(f.unused, id)
	}
	return exercise, found
}

func (f *knownFile) addGuessAndSlip(row csvtext.Row) error {
	guess, guessErr := f.rate(row, "guess")
	slip, slipErr := f.rate(row, "slip")
	switch {
	case guessErr != nil:
		return guessErr
	case slipErr != nil:
		return slipErr
	case guess+slip > 1+10*minRate:
		return errors.New("guess and slip add up to more than 1, so having the concepts would hurt; " +
			"slip is the chance of a wrong answer")
	}
	exercise, found := f.find(f.cell(row, "exercise"))
	if !found {
		return nil
	}
	if err := f.set(exercise, 0, guess); err != nil {
		return err
	}
	return f.set(exercise, 1, 1-slip)
}

func (f *knownFile) addGroup(row csvtext.Row) error {
	chance, err := f.rate(row, "chance")
	if err != nil {
		return err
	}
	id, concepts := f.cell(row, "exercise"), strings.Split(f.cell(row, "concepts"), "|")
	label := f.cell(row, "group")
	if !f.has("exercise", "concepts") {
		id, _, _ = strings.Cut(label, " {")
	}
	exercise, found := f.find(id)
	if !found {
		return nil
	}
	names := conceptNames(f.bank, exercise)
	if !f.has("exercise", "concepts") {
		for group := range f.groupsIn(exercise) {
			if groupLabel(id, group, names) == label {
				return f.set(exercise, group, chance)
			}
		}
		return fmt.Errorf("%q is not a group of that exercise, whose concepts are %s", label, strings.Join(names, ", "))
	}
	group := 0
	for _, concept := range concepts {
		concept = strings.TrimSpace(concept)
		if skill := slices.Index(names, concept); skill >= 0 {
			group |= 1 << skill
		} else if concept != "" {
			return fmt.Errorf("%q is not one of the exercise's concepts, %s", concept, strings.Join(names, "|"))
		}
	}
	return f.set(exercise, group, chance)
}

func (f *knownFile) set(exercise, group int, chance float64) error {
	if f.chances[exercise] == nil {
		f.chances[exercise] = make([]float64, f.groupsIn(exercise))
	}
	if f.chances[exercise][group] != 0 {
		return fmt.Errorf("it repeats an earlier row for exercise %q; keep one", f.bank.Exercises[exercise])
	}
	f.chances[exercise][group] = chance
	return nil
}

func (f *knownFile) checkComplete() error {
	for exercise, id := range f.bank.Exercises {
		if group := slices.Index(f.chances[exercise], 0); group >= 0 {
			return sdk.Invalid(parametersOption, "it has no chance for %s; give one for every set of the exercise's "+
				"concepts, the empty one too", groupLabel(id, group, conceptNames(f.bank, exercise)))
		}
	}
	return nil
}

func (k knownParameters) warnings(bank *sdk.Bank) (warnings []string) {
	if len(k.unused) > 0 {
		const warning = "The file of parameters has exercises with no answers here (%d, such as %q). " +
			"Theirs will be used if they are answered later."
		warnings = append(warnings, fmt.Sprintf(warning, len(k.unused), k.unused[0]))
	}
	var hurting []string
	for exercise, id := range bank.Exercises {
		if hasHurtingConcept(k.chances[exercise]) {
			hurting = append(hurting, id)
		}
	}
	if len(hurting) > 0 {
		const warning = "The file of parameters has exercises where a further concept lowers the " +
			"chance (%d, such as %q), so a right answer there counts against that concept. " +
			"Leave them out of the file to have them estimated without that."
		warnings = append(warnings, fmt.Sprintf(warning, len(hurting), hurting[0]))
	}
	return warnings
}

// hasHurtingConcept reports whether one of an exercise's groups has a lower chance than that group less one concept.
func hasHurtingConcept(chances []float64) bool {
	for group, chance := range chances {
		for concept := 1; concept <= group; concept <<= 1 {
			if chance < chances[group&^concept] {
				return true
			}
		}
	}
	return false
}
