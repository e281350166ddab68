package dataset

import (
	"slices"
	"strings"

	"cogdiag/sdk"
)

// Builder collects the parts of a [Dataset] in any order. Its zero value is ready to use.
// Naming an id is enough to make it part of the dataset. Arguments are neither changed nor kept, strings aside.
type Builder struct {
	students  register[Student]
	exercises register[Exercise]
	concepts  register[Concept]
	// responses holds the registers' numbers until Build turns them into indexes.
	responses Responses
}

// StudentRef stands for a student's id in the [Builder] that gave it.
type StudentRef int32

// ExerciseRef stands for an exercise's id in the [Builder] that gave it. They count up from 0 as ids arrive.
type ExerciseRef int32

// AddStudent describes a student.
func (b *Builder) AddStudent(student Student) (err error) {
	if student.Groups, err = idSet("groups", student.Groups); err != nil {
		return err
	}
	return b.students.describe(studentKind, student)
}

// AddConcept describes a concept.
func (b *Builder) AddConcept(concept Concept) error {
	if concept.Parent != "" {
		if _, err := b.concepts.number(kind{"parent", MaxConcepts}, concept.Parent); err != nil {
			return err
		}
	}
	return b.concepts.describe(conceptKind, concept)
}

// AddExercise describes an exercise. If it has strategies, its concepts become the union of theirs.
// An exercise marked Undescribed is only named.
func (b *Builder) AddExercise(exercise Exercise) (err error) {
	if exercise.Undescribed {
		_, err = b.Exercise(exercise.ID)
		return err
	}
	if exercise.Strategies, err = sortedStrategies(exercise); err != nil {
		return err
	}
	if len(exercise.Strategies) > 0 {
		exercise.Concepts = nil
		for _, strategy := range exercise.Strategies {
			exercise.Concepts = append(exercise.Concepts, strategy.Concepts...)
		}
	}
	if exercise.Concepts, err = idSet("concepts", exercise.Concepts); err != nil {
		return err
	}
	for _, concept := range exercise.Concepts {
		if _, err := b.concepts.number(conceptKind, concept); err != nil {
			return err
		}
	}
	return b.exercises.describe(exerciseKind, exercise)
}

// sortedStrategies returns a copy of an exercise's strategies, in order of name and without repeats.
func sortedStrategies(exercise Exercise) ([]Strategy, error) {
	var strategies []Strategy
	byName := func(a, b Strategy) int { return strings.Compare(a.Name, b.Name) }
	for _, strategy := range slices.SortedFunc(slices.Values(exercise.Strategies), byName) {
		if err := checkID("strategies", strategy.Name); err != nil {
			return nil, err
		}
		concepts, err := idSet("strategies", strategy.Concepts)
		if err != nil {
			return nil, err
		}
		last := len(strategies) - 1
		switch {
		case len(concepts) == 0:
			return nil, sdk.Invalid("strategies", "strategy %q of exercise %q has no concepts; give it some or leave it out",
				strategy.Name, exercise.ID)
		case last < 0 || strategies[last].Name != strategy.Name:
			strategies = append(strategies, Strategy{Name: strategy.Name, Concepts: concepts})
		case !slices.Equal(strategies[last].Concepts, concepts):
			return nil, sdk.Invalid("strategies", "exercise %q has two strategies named %q; rename one", exercise.ID, strategy.Name)
		}
	}
	return strategies, nil
}

// AddResponse adds one attempt. time is in milliseconds since 1970 UTC, or 0 if unknown.
func (b *Builder) AddResponse(student, exercise string, score float32, time int64) error {
	studentRef, err := b.Student(student)
	if err != nil {
		return err
	}
	exerciseRef, err := b.Exercise(exercise)
	if err != nil {
		return err
	}
	return b.Add(studentRef, exerciseRef, score, time)
}

// Student names a student, and returns what stands for them in [Builder.Add].
func (b *Builder) Student(id string) (StudentRef, error) {
	number, err := b.students.number(studentKind, id)
	return StudentRef(number), err
}

// Exercise names an exercise, and returns what stands for it in [Builder.Add].
func (b *Builder) Exercise(id string) (ExerciseRef, error) {
	number, err := b.exercises.number(exerciseKind, id)
	return ExerciseRef(number), err
}

// Grow makes room for n more responses.
func (b *Builder) Grow(n int) {
	r := &b.responses
	r.Student, r.Exercise, r.Score = slices.Grow(r.Student, n), slices.Grow(r.Exercise, n), slices.Grow(r.Score, n)
	if r.Time != nil {
		r.Time = slices.Grow(r.Time, n)
	}
}

// Add is [Builder.AddResponse] without the look-up of ids.
func (b *Builder) Add(student StudentRef, exercise ExerciseRef, score float32, time int64) error {
	r := &b.responses
	switch {
	case !(score >= 0 && score <= 1):
		return sdk.Invalid("score", "%v is not between 0 and 1; divide it by the exercise's maximum", score)
	case time < 0 || time > lastTime:
		return CheckTime(time)
	case r.Len() == MaxResponses:
		return sdk.Invalid("responses", "more than %d responses; split the data", MaxResponses)
	case score == 0:
		score = 0 // Negative zero would change a digest.
	}
	if time != 0 && r.Time == nil {
		r.Time = make([]int64, r.Len(), cap(r.Score))
	}
	if r.Time != nil {
		r.Time = append(r.Time, time)
	}
	r.Student = append(r.Student, int32(student))
	r.Exercise = append(r.Exercise, int32(exercise))
	r.Score = append(r.Score, score)
	return nil
}

// Build returns the dataset and empties the builder. It sorts the ids, and each student's responses.
func (b *Builder) Build() (*Dataset, error) {
	data := &Dataset{Responses: b.responses}
	var students, exercises []int32
	data.Students, students = b.students.sorted(func(id string) Student { return Student{ID: id} })
	data.Exercises, exercises = b.exercises.sorted(func(id string) Exercise { return Exercise{ID: id, Undescribed: true} })
	data.Concepts, _ = b.concepts.sorted(func(id string) Concept { return Concept{ID: id} })
	*b = Builder{}
	if err := data.checkParents(); err != nil {
		return nil, err
	}
	r := data.Responses
	for i := range r.Len() {
		r.Student[i], r.Exercise[i] = students[r.Student[i]], exercises[r.Exercise[i]]
	}
	data.Responses = sortResponses(r, len(students))
	return data, nil
}

// checkParents refuses a concept that is its own ancestor, or that has too many.
func (d *Dataset) checkParents() error {
	// A walk towards the root stops at the first concept that any walk has passed. If it was this one, that is a cycle.
	walkOf := make([]int, len(d.Concepts))
	for start := range d.Concepts {
		at, found := start, true
		for found && walkOf[at] == 0 {
			walkOf[at] = start + 1
			at, found = d.ConceptIndex(d.Concepts[at].Parent)
		}
		if found && walkOf[at] == start+1 {
			return sdk.Invalid("parent", "concept %q is its own ancestor, through %q; remove one of the links",
				d.Concepts[at].ID, d.Concepts[at].Parent)
		}
	}
	for _, concept := range d.Concepts {
		for depth, parent := 1, concept.Parent; parent != ""; depth++ {
			if depth > MaxDepth {
				return sdk.Invalid("parent", "concept %q has more than %d ancestors; make the tree flatter", concept.ID, MaxDepth)
			}
			at, _ := d.ConceptIndex(parent)
			parent = d.Concepts[at].Parent
		}
	}
	return nil
}
