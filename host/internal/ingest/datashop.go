package ingest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/dataset"
)

// dataShopSchema fits DataShop's two exports of steps. That by student and step has each step's first attempt, and that
// by transaction has every attempt.
var dataShopSchema = schema{required: 4, ranked: true, columns: []column{
	named("student", "anonstudentid"), named("exercise", "problemname"), {name: "step name"},
	named("score", "correctfirstattempt firstattempt outcome"),
	named("time", "firsttransactiontime stepstarttime"), {name: "time zone"}, {name: "problem hierarchy"},
	{name: "attempt at step"},
}}

// The places of dataShopSchema's own columns.
const (
	shopStep = 2 + iota
	shopOutcome
	shopTime
	shopZone
	shopHierarchy
	shopAttempt
)

var (
	// modelColumn matches the bare heading of a model's knowledge components, as in "KC (Default)".
	modelColumn = regexp.MustCompile(`^kc\(.*\)$`)
	levelColumn = regexp.MustCompile(`^level\(.*\)$`)
)

func isDataShop(r *reader, s *sheet) bool { return r.hasHeader(s, dataShopSchema) }

// readDataShop reads a log in which each step of a problem is an exercise.
func (r *reader) readDataShop(s *sheet) error {
	h, err := r.findHeader(s, dataShopSchema)
	if err = cmp.Or(err, r.checkMatrixHasIDs(s)); err != nil {
		return err
	}
	// DataShop does not escape the quotes in what students type.
	h.hasLooseQuotes = true
	tags := r.dataShopModel(s, h.cells)
	levels := []int{h.positions[shopHierarchy]}
	for position, name := range h.cells {
		if levelColumn.MatchString(bare(name)) {
			levels = append(levels, position)
		}
	}
	h.claimed = slices.Concat(tags, levels)
	times := r.newTimeParser(s, &h, shopTime)
	unscored := 0
	zones := map[string]*time.Location{}
	err = r.readRows(s, h, func(row *table) error {
		earned, isAttempt := dataShopScore(row)
		if !isAttempt || row.cells[shopStep] == "" {
			unscored++
			return nil
		}
		student, err := r.studentRef(row.cells[0])
		if err != nil {
			return err
		}
		exercise, err := r.dataShopExercise(row, levels, tags)
		if err != nil {
			return err
		}
		if name := row.cells[shopZone]; name != "" && r.zone == nil {
			times.zone, _ = remembered(zones, name, func(name string) (*time.Location, error) {
				zone, _ := LoadZone(name)
				return zone, nil
			})
		}
		when, err := times.parse(row)
		if err != nil {
			return err
		}
		return r.add(student, exercise, new(earned.response(when)))
	})
	r.noteUnscored(s.path, unscored)
	return err
}

// dataShopModel returns the places of one model's columns: the user's, the default, or the first that people made.
// A step with several components has them in one cell, or in several columns of one name.
func (r *reader) dataShopModel(s *sheet, headings []string) (places []int) {
	isMadeByPeople := func(heading string) bool {
		name := bare(heading)
		return modelColumn.MatchString(name) && name != "kc(singlekc)" && name != "kc(uniquestep)"
	}
	chosen := indexOf(headings, bare(cmp.Or(r.Columns["concepts"], "KC (Default)")))
	if chosen < 0 {
		chosen = slices.IndexFunc(headings, isMadeByPeople)
	}
	if chosen < 0 || r.qMatrix != nil {
		return nil
	}
	for position, heading := range headings {
		if heading == headings[chosen] {
			places = append(places, position)
		}
	}
	r.note(s.path, "concepts_from_column", "concepts were read from {heading:q}; {option} picks another model",
		headings[chosen], option("column", "concepts=NAME"))
	return places
}

// dataShopScore counts a hint as a wrong answer where it is the first thing done on a step, as DataShop does.
func dataShopScore(row *table) (earned score, isAttempt bool) {
	outcome := row.cells[shopOutcome]
	switch strings.ToLower(outcome) {
	case "1", "correct", "ok":
		return score{share: 1}, true
	case "0", "incorrect", "error", "bug":
		return score{}, true
	case "hint", "initial_hint":
		return score{}, cmp.Or(row.cells[shopAttempt], "1") == "1"
	default:
		// A spreadsheet may have given them decimals.
		number, ok := asNumber(outcome)
		return score{share: float32(number)}, ok && (number == 0 || number == 1)
	}
}

func (r *reader) dataShopExercise(row *table, levels, tags []int) (dataset.ExerciseRef, error) {
	var parts, concepts []string
	for _, position := range levels {
		if level := row.at(position); level != "" {
			parts = append(parts, level)
		}
	}
	parts = append(parts, row.cells[1], row.cells[shopStep])
	id := shortened(strings.Join(parts, ":"), dataset.MaxIDBytes/2)
	if tags == nil {
		return r.answered(id)
	}
	for _, position := range tags {
		if cell := row.at(position); !isMissing(cell) {
			// A component's name may have a |, which no concept's can.
			cell = strings.ReplaceAll(cell, listSeparator, "/")
			concepts = append(concepts, splitList(strings.ReplaceAll(cell, dataShopSeparator, listSeparator))...)
		}
	}
	return r.tag(id, concepts)
}
