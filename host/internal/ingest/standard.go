package ingest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

// The files of the standard folder.
const (
	responsesFile  = "responses.csv"
	exercisesFile  = "exercises.csv"
	conceptsFile   = "concepts.csv"
	studentsFile   = "students.csv"
	strategiesFile = "strategies.csv"
)

var (
	exerciseIDColumn = named("exercise", strings.Join(exerciseColumn.aliases, " ")+" id")

	exercisesSchema = schema{
		columns:  []column{exerciseIDColumn, conceptsColumn, {name: "text"}, {name: "kind"}},
		required: 2,
		ranked:   true,
	}
	studentsSchema = schema{
		columns:  []column{studentColumn, nameColumn, named("groups", "group class")},
		required: 1,
		ranked:   true,
	}
	conceptsSchema   = schema{columns: plain("concept", "name", "parent"), required: 2}
	strategiesSchema = schema{columns: plain("exercise", "strategy", "concepts"), required: 3}
)

// The values of the kind column.
const (
	objective  = "objective"
	subjective = "subjective"
)

// keep stores a student or a concept, which may come again if nothing differs.
func keep[T any](items map[string]T, field, id string, item T) error {
	if id == "" {
		return dataset.CheckID(field, id)
	}
	if earlier, ok := items[id]; ok && !reflect.DeepEqual(earlier, item) {
		return dataset.ListedTwice(field, id)
	}
	items[id] = item
	return nil
}

func sortedSet(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }

func (r *reader) readConcepts(s *sheet) error {
	err := r.readTable(s, conceptsSchema, func(row *table) error {
		id, parent := r.accents.of(row.cells[0]), r.accents.of(row.cells[2])
		return keep(r.concepts, "concept", id, dataset.Concept{ID: id, Name: row.cells[1], Parent: parent})
	})
	// A mistyped parent would otherwise split a branch unseen.
	var unlisted []string
	for _, concept := range r.concepts {
		if _, listed := r.concepts[concept.Parent]; !listed && concept.Parent != "" {
			unlisted = append(unlisted, concept.Parent)
		}
	}
	if len(unlisted) > 0 {
		r.note(s.path, "parents_unlisted", "parents with no row of their own, taken as further concepts: {parents}",
			listing.Quoted(sortedSet(unlisted)))
	}
	return err
}

func (r *reader) readStudents(s *sheet) error {
	return r.readTable(s, studentsSchema, func(row *table) error {
		id, groups := r.accents.of(row.cells[0]), sortedSet(splitList(row.cells[2]))
		return keep(r.students, "student", id, dataset.Student{ID: id, Name: row.cells[1], Groups: groups})
	})
}

func (r *reader) readStrategies(s *sheet) error {
	empty := 0
	lists := r.newConceptLists("")
	err := r.readTable(s, strategiesSchema, func(row *table) error {
		strategy := dataset.Strategy{Name: row.cells[1], Concepts: lists.split(row.cells[2], row.line)}
		ref, listed := r.listed[row.cells[0]]
		if !listed {
			ref, listed = r.respelled(row.cells[0])
		}
		switch {
		case len(strategy.Concepts) == 0:
			empty++
		case strategy.Name == "":
			return message.Invalid("strategy", "strategy_unnamed", "the name is blank; give one, such as A")
		case !listed:
			return r.unknownExercise(row.cells[0])
		default:
			r.exercises[ref].Strategies = append(r.exercises[ref].Strategies, strategy)
		}
		return nil
	})
	if empty > 0 {
		r.note(s.path, "strategies_empty", "rows skipped for having no concepts: {count}", empty)
	}
	return cmp.Or(err, r.checkConcepts(s, lists))
}

// readTags reads a Q-matrix, as lists of concepts or as zeros and ones.
func (r *reader) readTags(s *sheet) error {
	earlier := r.qMatrix
	r.qMatrix = s
	shape, isTable := s.shape(exerciseIDColumn)
	h, err := r.findHeader(s, exercisesSchema)
	if err == nil {
		err = r.readExercises(s, h)
	} else if isTable && shape.hasFlags() {
		err = r.readMatrix(s, shape)
	}
	if err == nil && earlier != nil && r.unplaced != nil {
		return doubt(
			message.Invalid(s.path, "q_matrix_unclear", "this or {other} could be the Q-matrix; choose with {option}",
				earlier.path, option("q_matrix", "")),
			chooseQMatrix(earlier.path), chooseQMatrix(s.path))
	}
	return err
}

func chooseQMatrix(path string) Choice {
	return choose(option("q_matrix", path), "choice_q_matrix", "{file} has the tags", path)
}

func (r *reader) readExercises(s *sheet, h header) error {
	// Other tools repeat an exercise's row, with the same concepts or with more.
	isStandard := bare(h.nameOf(1)) == conceptsColumn.name
	lists := r.newConceptLists(h.nameOf(1))
	lists.inBrackets = !isStandard
	h.claimed = []int{slices.IndexFunc(h.cells, keyColumn.goesBy)}
	repeats := 0
	err := r.readRows(s, h, func(row *table) (err error) {
		concepts := sortedSet(lists.split(row.cells[1], row.line))
		given := dataset.Exercise{ID: row.cells[0], Concepts: concepts, Text: row.cells[2]}
		if given.Subjective, err = isSubjective(row.cells[3]); err != nil {
			return err
		}
		if ref, again := r.listed[given.ID]; again && !isStandard {
			repeats++
			return addConcepts(&r.exercises[ref], given.Concepts)
		}
		return r.describe(given)
	})
	if repeats > 0 {
		r.note(s.path, "exercises_joined", "rows that repeat an exercise, whose concepts were joined: {count}", repeats)
	}
	return cmp.Or(err, r.checkConcepts(s, lists))
}

// checkConcepts refuses lists that are written in another way, and notes the ids that may be mistyped.
func (r *reader) checkConcepts(s *sheet, lists conceptLists) error {
	if unnamed := lists.unnamed(); len(r.withRole(conceptsRole)) > 0 && len(unnamed) > 0 {
		r.note(s.path, "concepts_unlisted", "concepts that {file} does not list: {concepts}", conceptsFile,
			listing.Quoted(unnamed))
	}
	return lists.check(s.path)
}

// describe keeps an exercise's row in a Q-matrix, which may come again if nothing differs.
func (r *reader) describe(given dataset.Exercise) error {
	exercise, again, err := r.list(given.ID)
	if err != nil {
		return err
	}
	if again && !reflect.DeepEqual(*exercise, given) {
		return dataset.ListedTwice("exercise", given.ID)
	}
	*exercise = given
	return nil
}

func isSubjective(kind string) (bool, error) {
	switch bare(kind) {
	case subjective, "sub":
		return true, nil
	case objective, "obj":
		return false, nil
	}
	if isMissing(kind) {
		return false, nil
	}
	return false, message.Invalid("kind", "kind_unknown_in_file",
		"{kind:q} is not known; write objective or subjective, or leave it blank", kind)
}
