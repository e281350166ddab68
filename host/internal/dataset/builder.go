package dataset

import (
	"slices"
	"strings"

	"cogdiag/host/internal/message"
)

// Builder collects the parts of a [Dataset] in any order. Its zero value is ready to use.
// Naming an id is enough to make it part of the dataset. Arguments are neither changed nor kept, strings aside.
type Builder struct {
	// AnyTags lifts [MaxTags], for the exercises of a model that was trained before there was such a limit.
	AnyTags bool

	students  register[Student]
	exercises register[Exercise]
	concepts  register[Concept]
	quizzes   register[Quiz]
	// responses holds the registers' numbers until Build turns them into indexes.
	responses Responses
	details   details
	// events has the position of the first response with each event, and corrections pairs that with any later one.
	events      map[string]int32
	corrections [][2]int32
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
	if len(exercise.Concepts) > MaxTags && !b.AnyTags {
		return TooManyTags(exercise.ID)
	}
	for _, concept := range exercise.Concepts {
		if _, err := b.concepts.number(conceptKind, concept); err != nil {
			return err
		}
	}
	return b.exercises.describe(exerciseKind, exercise)
}

// TooManyTags is the error for an exercise with more than [MaxTags] concepts.
func TooManyTags(exercise string) error {
	return message.Invalid("concepts", "too_many_tags",
		"exercise {exercise:q} has more than {limit} concepts; keep those that it really tests", exercise, MaxTags)
}

// sortedStrategies returns a copy of an exercise's strategies, in order of name and without repeats.
func sortedStrategies(exercise Exercise) ([]Strategy, error) {
	var strategies []Strategy
	byName := func(a, b Strategy) int { return strings.Compare(a.Name, b.Name) }
	for _, strategy := range slices.SortedFunc(slices.Values(exercise.Strategies), byName) {
		if err := CheckID("strategies", strategy.Name); err != nil {
			return nil, err
		}
		concepts, err := idSet("strategies", strategy.Concepts)
		if err != nil {
			return nil, err
		}
		last := len(strategies) - 1
		switch {
		case len(concepts) == 0:
			return nil, message.Invalid("strategies", "empty_strategy",
				"strategy {strategy:q} of exercise {exercise:q} has no concepts; give it some or leave it out",
				strategy.Name, exercise.ID)
		case last < 0 || strategies[last].Name != strategy.Name:
			strategies = append(strategies, Strategy{Name: strategy.Name, Concepts: concepts})
		case !slices.Equal(strategies[last].Concepts, concepts):
			return nil, message.Invalid("strategies", "strategy_named_twice",
				"exercise {exercise:q} has two strategies named {strategy:q}; rename one", exercise.ID, strategy.Name)
		}
	}
	return strategies, nil
}

// AddResponse adds one attempt. A second with the same Event corrects the first.
func (b *Builder) AddResponse(response Response) error {
	student, err := b.Student(response.Student)
	if err != nil {
		return err
	}
	exercise, err := b.Exercise(response.Exercise)
	if err != nil {
		return err
	}
	return b.Add(student, exercise, &response)
}

// AddHistory adds a student with all their stored responses, in order of id. A store has applied their corrections.
func (b *Builder) AddHistory(student Student, history []Response) error {
	if err := b.AddStudent(student); err != nil {
		return err
	}
	ref, _ := b.Student(student.ID) // It has just been added.
	// Arrival places only the undated, so most histories can do without the column.
	needsArrival := arrivalMatters(history)
	b.Grow(len(history))
	for i := range history {
		response := history[i]
		exercise, err := b.Exercise(response.Exercise)
		if err != nil {
			return err
		}
		if !needsArrival {
			response.Arrival = 0
		}
		b.append(ref, exercise, &response)
	}
	return nil
}

// AddQuiz describes a quiz. The caller adds its exercises.
func (b *Builder) AddQuiz(quiz Quiz) error { return b.quizzes.describe(quizKind, quiz) }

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
	r.Student = slices.Grow(r.Student, n)
	r.Exercise = slices.Grow(r.Exercise, n)
	r.Score = slices.Grow(r.Score, n)
	r.Time = growOptional(r.Time, n)
	b.details.grow(n)
	b.exercises.expect(n)
}

// Add is [Builder.AddResponse] without the look-up of ids. It ignores the response's own Student and Exercise.
func (b *Builder) Add(student StudentRef, exercise ExerciseRef, response *Response) error {
	if err := response.checkScore(); err != nil {
		return err
	}
	if err := response.checkRest(); err != nil {
		return err
	}
	if b.responses.Len() == MaxResponses {
		return message.Invalid("responses", "too_many_responses",
			"more than {limit} responses; split the data", MaxResponses)
	}
	if response.Event != "" {
		if err := b.noteEvent(response.Event, student, exercise); err != nil {
			return err
		}
	}
	b.append(student, exercise, response)
	return nil
}

func (b *Builder) append(student StudentRef, exercise ExerciseRef, response *Response) {
	r, count := &b.responses, b.responses.Len()
	score := response.Score
	if score == 0 {
		score = 0 // Negative zero would change a digest.
	}
	r.Student = append(r.Student, int32(student))
	r.Exercise = append(r.Exercise, int32(exercise))
	r.Score = append(r.Score, score)
	r.Time = appendOptional(r.Time, count, response.Time)
	b.details.add(response, count)
}

// noteEvent records the event of the response that is about to be added, and any earlier one that it corrects.
func (b *Builder) noteEvent(event string, student StudentRef, exercise ExerciseRef) error {
	position := int32(b.responses.Len())
	earlier, seen := b.events[event]
	switch {
	case !seen:
		if b.events == nil {
			b.events = map[string]int32{}
		}
		b.events[event] = position
	case b.responses.Student[earlier] != int32(student) || b.responses.Exercise[earlier] != int32(exercise):
		return EventReused(event)
	default:
		b.corrections = append(b.corrections, [2]int32{earlier, position})
	}
	return nil
}

// Build returns the dataset and empties the builder. It sorts the ids, and each student's responses.
func (b *Builder) Build() (*Dataset, error) {
	data := &Dataset{Responses: b.responses, details: b.details}
	corrections := b.corrections
	var students, exercises []int32
	data.Students, students = b.students.sorted(func(id string) Student { return Student{ID: id} })
	undescribed := func(id string) Exercise { return Exercise{ID: id, Undescribed: true} }
	data.Exercises, exercises = b.exercises.sorted(undescribed)
	data.Concepts, _ = b.concepts.sorted(func(id string) Concept { return Concept{ID: id} })
	if len(b.quizzes.ids) > 0 {
		data.Quizzes, _ = b.quizzes.sorted(func(id string) Quiz { return Quiz{ID: id} })
	}
	*b = Builder{}
	if err := data.CheckParents(); err != nil {
		return nil, err
	}
	r := data.Responses
	for i := range r.Len() {
		r.Student[i], r.Exercise[i] = students[r.Student[i]], exercises[r.Exercise[i]]
	}
	if len(corrections) > 0 {
		var err error
		if data, err = data.corrected(corrections); err != nil {
			return nil, err
		}
	}
	data.sortResponses()
	return data, nil
}

// corrected returns the dataset in which each correction has taken the place of the response that it corrects.
func (d *Dataset) corrected(corrections [][2]int32) (*Dataset, error) {
	isCorrection := make([]bool, d.Responses.Len())
	for _, pair := range corrections {
		first, later := int(pair[0]), int(pair[1])
		isCorrection[later] = true
		if err := d.Response(first).CheckCorrection(d.Response(later)); err != nil {
			return nil, err
		}
		d.set(first, d.Response(first).CorrectedBy(d.Response(later)))
	}
	return d.Where(func(i int) bool { return !isCorrection[i] }), nil
}

// CheckParents refuses a concept that is its own ancestor, or that has too many.
func (d *Dataset) CheckParents() error {
	if err := d.checkCycles(); err != nil {
		return err
	}
	return d.checkDepths()
}

func (d *Dataset) checkCycles() error {
	// A walk towards the root stops at the first concept that any walk has passed. If it was this one, that is a cycle.
	walkOf := make([]int, len(d.Concepts))
	for start := range d.Concepts {
		at, found := start, true
		for found && walkOf[at] == 0 {
			walkOf[at] = start + 1
			at, found = d.ConceptIndex(d.Concepts[at].Parent)
		}
		if found && walkOf[at] == start+1 {
			return message.Invalid("parent", "concept_cycle",
				"concept {concept:q} is its own ancestor, through {parent:q}; remove one of the links",
				d.Concepts[at].ID, d.Concepts[at].Parent)
		}
	}
	return nil
}

// checkDepths needs a tree with no cycle.
func (d *Dataset) checkDepths() error {
	for _, concept := range d.Concepts {
		for depth, parent := 1, concept.Parent; parent != ""; depth++ {
			if depth > MaxDepth {
				return message.Invalid("parent", "tree_too_deep",
					"concept {concept:q} has more than {limit} ancestors; make the tree flatter", concept.ID, MaxDepth)
			}
			at, _ := d.ConceptIndex(parent)
			parent = d.Concepts[at].Parent
		}
	}
	return nil
}
