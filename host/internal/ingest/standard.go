package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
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
	responsesSchema  = schema{columns: []string{"student", "exercise", "score", "max_score", "time"}, required: 3}
	exercisesSchema  = schema{columns: []string{"exercise", "concepts", "text", "kind"}, required: 2, advise: adviseOnQMatrix}
	conceptsSchema   = schema{columns: []string{"concept", "name", "parent"}, required: 2}
	studentsSchema   = schema{columns: []string{"student", "name", "groups"}, required: 1}
	strategiesSchema = schema{columns: []string{"exercise", "strategy", "concepts"}, required: 3}
)

// The values of the kind column.
const (
	objective  = "objective"
	subjective = "subjective"
)

// standard reads the standard folder.
type standard struct {
	*source
	options Options
	builder dataset.Builder
	// named holds the concepts that concepts.csv lists.
	named map[string]bool
	// strategies waits here, by exercise, for the exercise's own row.
	strategies map[string][]strategyRow
	// described counts the rows of exercises.csv that name a new exercise. Those get the builder's first refs.
	described int
}

type strategyRow struct {
	dataset.Strategy
	line int
}

func readStandard(from *source, options Options) (*dataset.Dataset, Notes, error) {
	entries, err := fs.ReadDir(from.files, ".")
	if err != nil {
		return nil, nil, unreadable(from.path("."), err)
	}
	// find prefers the exact name, and takes any case.
	find := func(name string) (found string) {
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) && found != name {
				found = entry.Name()
			}
		}
		return found
	}
	if find(responsesFile) == "" && options.Responses == Required {
		return nil, nil, sdk.Invalid(from.path(responsesFile), "no such file; add it, with the columns %s", responsesSchema.example())
	}
	if find(exercisesFile) == "" && options.Known == nil {
		return nil, nil, sdk.Invalid(from.path(exercisesFile),
			"no such file, and a diagnosis needs to know which concepts each exercise tests; add it, with the columns %s", exercisesSchema.example())
	}
	s := &standard{source: from, options: options, named: map[string]bool{}, strategies: map[string][]strategyRow{}}
	for _, step := range []struct {
		file string
		read func(name string) error
	}{
		{conceptsFile, s.readConcepts},
		{studentsFile, s.readStudents},
		{strategiesFile, s.readStrategies},
		{exercisesFile, s.readExercises},
		{responsesFile, s.readResponses},
	} {
		if name := find(step.file); name != "" && (step.file != responsesFile || options.Responses != Ignored) {
			if err := step.read(name); err != nil {
				return nil, nil, err
			}
		}
	}
	if err := s.checkStrategiesUsed(); err != nil {
		return nil, nil, err
	}
	data, err := s.builder.Build()
	if err != nil {
		// The rows were checked as they came. What is left to go wrong is the tree of concepts.
		return nil, nil, atRow(s.path(conceptsFile), 0, err)
	}
	return data, s.notes, nil
}

func (s *standard) readConcepts(name string) error {
	return s.readTable(name, conceptsSchema, func(row *table) error {
		s.named[row.cells[0]] = true
		return s.builder.AddConcept(dataset.Concept{ID: row.cells[0], Name: row.cells[1], Parent: row.cells[2]})
	})
}

func (s *standard) readStudents(name string) error {
	return s.readTable(name, studentsSchema, func(row *table) error {
		return s.builder.AddStudent(dataset.Student{ID: row.cells[0], Name: row.cells[1], Groups: splitList(row.cells[2])})
	})
}

func (s *standard) readStrategies(name string) error {
	empty := 0
	lists := conceptLists{named: s.named}
	err := s.readTable(name, strategiesSchema, func(row *table) error {
		exercise, strategy := row.cells[0], dataset.Strategy{Name: row.cells[1], Concepts: lists.split(row.cells[2], row.line)}
		switch {
		case len(strategy.Concepts) == 0:
			empty++
		case strategy.Name == "":
			return errors.New("strategy: the name is blank; give one, such as A")
		default:
			s.strategies[exercise] = append(s.strategies[exercise], strategyRow{strategy, row.line})
		}
		return nil
	})
	s.noteCount(name, empty, "rows skipped for having no concepts")
	return cmp.Or(err, lists.check(s.path(name)))
}

func (s *standard) readExercises(name string) error {
	lists := conceptLists{named: s.named}
	var used []string
	err := s.readTable(name, exercisesSchema, func(row *table) error {
		exercise := dataset.Exercise{ID: row.cells[0], Concepts: lists.split(row.cells[1], row.line), Text: row.cells[2]}
		switch kind := row.cells[3]; {
		case strings.EqualFold(kind, subjective):
			exercise.Subjective = true
		case !strings.EqualFold(kind, objective) && !isMissing(kind):
			return fmt.Errorf("kind: %.30q is not known; write %s or %s, or leave it blank", kind, objective, subjective)
		}
		for _, strategy := range s.strategies[exercise.ID] {
			exercise.Strategies = append(exercise.Strategies, strategy.Strategy)
		}
		if exercise.Strategies != nil {
			used = append(used, exercise.ID)
		}
		ref, err := s.builder.Exercise(exercise.ID)
		s.described = max(s.described, int(ref)+1)
		return cmp.Or(err, s.builder.AddExercise(exercise))
	})
	for _, exercise := range used {
		delete(s.strategies, exercise)
	}
	if unnamed := lists.unnamed(); len(s.named) > 0 && len(unnamed) > 0 {
		s.note(name, "concepts that %s does not list: %s", conceptsFile, quoteSome(unnamed))
	}
	return cmp.Or(err, lists.check(s.path(name)))
}

// checkStrategiesUsed refuses the first strategy whose exercise has no row.
func (s *standard) checkStrategiesUsed() error {
	var exercise string
	line := 0
	for id, rows := range s.strategies {
		if line == 0 || rows[0].line < line {
			exercise, line = id, rows[0].line
		}
	}
	if line == 0 {
		return nil
	}
	return atRow(s.path(strategiesFile), line, unknownExercise(exercise))
}

func (s *standard) readResponses(name string) error {
	var (
		times         timeParser
		maxima        maxScores
		scored, blank int
	)
	// After this many good rows, the file is worth making room for.
	const sureRows = 4096
	// Exercises with a ref below accepted are described, or were found to be known.
	accepted := dataset.ExerciseRef(s.described)
	err := s.readTable(name, responsesSchema, func(row *table) error {
		student, err := s.builder.Student(row.cells[0])
		if err != nil {
			return err
		}
		exercise, err := s.builder.Exercise(row.cells[1])
		if err != nil {
			return err
		}
		if exercise == accepted {
			if s.options.Known == nil || !s.options.Known(row.cells[1]) {
				return unknownExercise(row.cells[1])
			}
			accepted++
		}
		if isMissing(row.cells[2]) {
			blank++
			return nil
		}
		maximum := row.cells[3]
		if isMissing(maximum) {
			maximum = ""
		}
		if !maxima.agree(exercise, maximum != "") {
			return fmt.Errorf("max_score: exercise %q has one in some rows and not in others; fill it in on every row", row.cells[1])
		}
		score, err := parseScore(row.cells[2], maximum, row.header.delimiter)
		if err != nil {
			return err
		}
		time, err := times.parse(row.cells[4])
		if err != nil {
			return err
		}
		if scored++; scored == sureRows {
			s.builder.Grow(min(row.rowsAbout, dataset.MaxResponses))
		}
		return s.builder.Add(student, exercise, score, time)
	})
	if err == nil && scored == 0 && s.options.Known == nil && s.options.Responses == Required {
		return sdk.Invalid(s.path(name), "no row has a score; add a row for each answer below the header")
	}
	s.noteCount(name, blank, "rows with no score, read as not answered")
	return err
}

func unknownExercise(id string) error {
	return fmt.Errorf("unknown exercise %.60q; add a row for it to %s, or correct the id", id, exercisesFile)
}

// maxScores holds, for each exercise, whether its rows state a maximum. A blank one means 1, which would turn
// 1 out of 4 into full marks where a sheet gives the maximum on the first row only.
type maxScores []struct{ seen, stated bool }

// agree reports whether a row of an exercise is like the earlier ones.
func (m *maxScores) agree(exercise dataset.ExerciseRef, stated bool) bool {
	if lacking := int(exercise) + 1 - len(*m); lacking > 0 {
		*m = slices.Grow(*m, lacking)[:exercise+1]
	}
	earlier := &(*m)[exercise]
	if !earlier.seen {
		earlier.seen, earlier.stated = true, stated
	}
	return earlier.stated == stated
}
