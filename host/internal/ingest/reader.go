package ingest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// reader gathers one dataset from any number of sheets.
type reader struct {
	Options
	// place stands for the whole dataset in messages.
	place  string
	sheets []*sheet
	notes  Notes
	// cells counts those that the worksheets hold in memory.
	cells int
	// skipped says why each sheet that might have held answers was not read.
	skipped []error
	// seenColumns holds the bare names in every header that was read.
	seenColumns map[string]bool

	builder dataset.Builder
	// exercises, by the builder's refs, students and concepts wait here, as several sheets may add to each.
	exercises []dataset.Exercise
	students  map[string]dataset.Student
	concepts  map[string]dataset.Concept
	// listed holds the exercises that a Q-matrix has a row for.
	listed map[string]dataset.ExerciseRef
	// qMatrix is the last sheet of tags that was read, and unplaced is set if it has no ids of its own.
	qMatrix  *sheet
	unplaced *matrix
	// listedAs has the same ids, by their [looseID].
	listedAs map[string]string
	accents  accents
	// keys holds the right answers by question, in lower case.
	keys map[string]answerKey
	// gradebooks holds the sheets with a row for each student.
	gradebooks []dataset.Sheet
	// numbered is of the sheet that is being read. quizCells has the sheet of each answer in those like it before.
	numbered  numberedLog
	quizCells map[quizCell]string
	// texts is the memory of [reader.shared].
	texts map[string]string
	// zone is that of times that name none, or nil if the user gave none.
	zone *time.Location
	// now is when the reading began.
	now time.Time
	// cutChoices counts those of the sheet that is being read.
	cutChoices int
	// answers counts the responses so far.
	answers int
	// foreign holds the columns of [detailColumns] that turned out to hold something else.
	foreign map[string]bool
	// strayAliases counts those of students whom the dataset lacks.
	strayAliases int
	// hasSittings is set once a file has named a sitting.
	hasSittings bool
}

func newReader(options Options, place string) (*reader, error) {
	zone, err := LoadZone(options.TimeZone)
	return &reader{
		Options: options, place: place, zone: zone, now: time.Now(),
		seenColumns: map[string]bool{},
		students:    map[string]dataset.Student{},
		concepts:    map[string]dataset.Concept{},
		listed:      map[string]dataset.ExerciseRef{},
		listedAs:    map[string]string{},
		accents:     accents{},
		quizCells:   map[quizCell]string{},
		keys:        map[string]answerKey{},
		texts:       map[string]string{},
	}, cmp.Or(options.check(), err)
}

// shared returns a copy of text that is no part of a row. Texts that come again share one.
func (r *reader) shared(text string) string {
	text, _ = remembered(r.texts, text, func(text string) (string, error) { return strings.Clone(text), nil })
	return text
}

func (r *reader) withRole(role role) []*sheet {
	return slices.DeleteFunc(slices.Clone(r.sheets), func(s *sheet) bool { return s.role != role })
}

func (r *reader) each(role role, read func(*sheet) error) func() error {
	return func() error {
		for _, s := range r.withRole(role) {
			if err := read(s); err != nil {
				return err
			}
		}
		return nil
	}
}

// read reads the sheets. It starts again without any optional column that turns out to hold something else.
func (r *reader) read() (*Reading, error) {
	foreign := map[string]bool{}
	for {
		attempt, _ := newReader(r.Options, r.place)
		attempt.sheets, attempt.foreign = r.sheets, foreign
		attempt.notes, attempt.skipped = slices.Clone(r.notes), slices.Clone(r.skipped)
		before := len(foreign)
		reading, err := attempt.readOnce()
		if len(foreign) == before {
			return reading, err
		}
	}
}

// readOnce reads the sheets, each after those that it depends on.
func (r *reader) readOnce() (*Reading, error) {
	steps := []func() error{
		r.each(conceptsRole, r.readConcepts),
		r.each(conceptNamesRole, r.readConceptNames),
		r.each(studentsRole, r.readStudents),
		r.each(tagsRole, r.readTags),
		r.each(keyRole, r.readKey),
		r.each(tagsRole, r.readKeyAmongTags),
		r.readAnswers,
		r.each(strategiesRole, r.readStrategies),
		r.each(kindsRole, r.readKinds),
		r.checkColumnsFound,
		r.checkTags,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	data, err := r.build()
	if err == nil && r.hasSittings {
		err = r.checkSittings(data)
	}
	if err == nil {
		err = r.readQuizzes(data)
	}
	if err != nil {
		return nil, err
	}
	r.noteLookalikes(data)
	// What is kept for later messages must not keep the files' cells in memory.
	from := &reader{Options: r.Options, place: r.place, concepts: r.concepts}
	if r.qMatrix != nil {
		from.qMatrix = &sheet{path: r.qMatrix.path}
	}
	return &Reading{Data: data, Sheets: r.gradebooks, Notes: r.notes, from: from}, nil
}

func (r *reader) build() (*dataset.Dataset, error) {
	var err error
	for _, exercise := range r.exercises {
		err = cmp.Or(err, r.builder.AddExercise(exercise))
	}
	for _, id := range slices.Sorted(maps.Keys(r.students)) {
		err = cmp.Or(err, r.builder.AddStudent(r.students[id]))
	}
	for _, id := range slices.Sorted(maps.Keys(r.concepts)) {
		err = cmp.Or(err, r.builder.AddConcept(r.concepts[id]))
	}
	if err != nil {
		return nil, atRow(r.place, 0, err)
	}
	data, err := r.builder.Build()
	switch {
	case err == nil:
		return data, nil
	case message.Of(err).Field == "max_score":
		return nil, atRow(r.place, 0, err)
	default:
		// What is left to go wrong is the tree of concepts.
		return nil, atRow(r.withRole(conceptsRole)[0].path, 0, err)
	}
}

// studentRef returns the ref of a student.
func (r *reader) studentRef(id string) (dataset.StudentRef, error) {
	if err := checkNotRounded(id); err != nil {
		return 0, err
	}
	return r.builder.Student(r.accents.of(id))
}

// exerciseRef returns the ref of an exercise, which is Undescribed if it is new.
func (r *reader) exerciseRef(id string) (ref dataset.ExerciseRef, isNew bool, err error) {
	if ref, err = r.builder.Exercise(id); err != nil || int(ref) < len(r.exercises) {
		return ref, false, err
	}
	r.exercises = append(r.exercises, dataset.Exercise{ID: strings.Clone(id), Undescribed: true})
	return ref, true, nil
}

// list returns an exercise that a Q-matrix has a row for, valid until the next is named, and whether it had one before.
func (r *reader) list(id string) (exercise *dataset.Exercise, again bool, err error) {
	ref, isNew, err := r.exerciseRef(id)
	if err != nil {
		return nil, false, err
	}
	exercise = &r.exercises[ref]
	exercise.Undescribed = false
	r.listed[exercise.ID] = ref
	r.listedAs[looseID(id)] = exercise.ID
	return exercise, !isNew, nil
}

// isDescribed reports whether a Q-matrix or the model has an exercise.
func (r *reader) isDescribed(id string) bool {
	_, listed := r.listed[id]
	return listed || r.Known != nil && r.Known(id)
}

// listedLoosely returns the Q-matrix's way of writing an id that nothing describes as it stands, or "".
func (r *reader) listedLoosely(id string) string {
	if len(r.listedAs) == 0 || r.isDescribed(id) {
		return ""
	}
	return r.listedAs[looseID(id)]
}

// respelled returns the ref of an exercise that the Q-matrix writes in another way.
func (r *reader) respelled(id string) (ref dataset.ExerciseRef, isListed bool) {
	listed := r.listedLoosely(id)
	// Case tells ids apart, except in headings.
	return r.listed[listed], listed != "" && !strings.EqualFold(listed, id)
}

// answered returns the ref of an exercise that a sheet of answers names.
func (r *reader) answered(id string) (dataset.ExerciseRef, error) {
	if ref, isListed := r.listed[id]; isListed {
		return ref, nil
	}
	if ref, isListed := r.respelled(id); isListed {
		return ref, nil
	}
	id = r.accents.of(id)
	ref, isNew, err := r.exerciseRef(id)
	if !isNew || r.Known != nil && r.Known(id) {
		return ref, err
	}
	if r.Untagged && !r.isConcept(id) {
		r.exercises[ref].Undescribed = false
		return ref, nil
	}
	return 0, r.undescribed(id)
}

// isConcept reports whether the Q-matrix has an exercise's id for a concept, as a transposed one does.
func (r *reader) isConcept(id string) bool {
	_, isConcept := r.concepts[id]
	return isConcept && r.qMatrix != nil && !isNumber(id)
}

// undescribed returns the error for an exercise that has answers, and that nothing describes.
func (r *reader) undescribed(id string) error {
	switch {
	case r.isConcept(id):
		return invalid("exercise_is_concept", "{file} has the exercise {exercise:q} as a concept; {remedy}",
			r.qMatrix.path, id, transposedRemedy)
	case r.qMatrix == nil && r.Known == nil:
		return errNoQMatrix
	default:
		return r.unknownExercise(id)
	}
}

var errNoQMatrix = invalid("no_q_matrix",
	"there is no Q-matrix, and a diagnosis needs to know which concepts each exercise tests; "+
		"add {file} with the columns exercise,concepts, or name one with {option}", exercisesFile,
	option("q_matrix", ""))

// tagsFile returns the name of the Q-matrix, or of the file that could be one.
func (r *reader) tagsFile() string {
	if r.qMatrix == nil {
		return exercisesFile
	}
	return r.qMatrix.path
}

func (r *reader) unknownExercise(id string) error {
	return invalid("exercise_not_listed",
		"unknown exercise {exercise:q}; add a row for it to {file}, or correct the id", id, r.tagsFile())
}

// tag adds concepts that a row of answers gives its exercise, and returns the exercise's ref.
func (r *reader) tag(id string, concepts []string) (dataset.ExerciseRef, error) {
	id = r.accents.of(id)
	ref, _, err := r.exerciseRef(id)
	if err != nil {
		return 0, err
	}
	exercise := &r.exercises[ref]
	exercise.Undescribed = exercise.Undescribed && len(concepts) == 0 && r.isDescribed(id)
	return ref, addConcepts(exercise, concepts)
}

// addConcepts stops at the limit, since each concept that it adds is a search.
func addConcepts(exercise *dataset.Exercise, concepts []string) error {
	for _, concept := range concepts {
		if !slices.Contains(exercise.Concepts, concept) {
			exercise.Concepts = append(exercise.Concepts, strings.Clone(concept))
		}
		if len(exercise.Concepts) > dataset.MaxTags {
			return dataset.TooManyTags(exercise.ID)
		}
	}
	return nil
}

// add keeps one response.
func (r *reader) add(student dataset.StudentRef, exercise dataset.ExerciseRef, response *dataset.Response) error {
	r.answers++
	if r.numbered.isWatching() {
		r.numbered.add(quizCell{student, exercise}, r.exercises[exercise].ID, response)
	}
	return r.builder.Add(student, exercise, response)
}

// checkColumnsFound refuses a name that the user gave and no header has.
func (r *reader) checkColumnsFound() error {
	names := append(slices.Sorted(maps.Values(r.Columns)), r.IgnoreColumns...)
	for _, given := range r.FullMarks {
		heading, _ := splitFullMarks(given)
		names = append(names, heading)
	}
	for _, name := range names {
		if name != "" && !r.seenColumns[bare(name)] {
			return message.Invalid(r.place, "column_not_found",
				"no file has a column {name:q}; give its name as it is in the header", name)
		}
	}
	return nil
}

// checkTags refuses a dataset with no tags at all, unless the caller can do without, or has gradebooks to look at yet.
func (r *reader) checkTags() error {
	if len(r.gradebooks) > 0 || slices.ContainsFunc(r.exercises, isTagged) {
		return nil
	}
	return r.refuseUntagged()
}

func (r *reader) refuseUntagged() error {
	switch {
	case r.Untagged || r.Known != nil:
		return nil
	case r.qMatrix == nil:
		return atRow(r.place, 0, errNoQMatrix)
	default:
		return message.Invalid(r.qMatrix.path, "no_tags",
			"no exercise has a concept; fill in the concepts column, as in fractions|ratio")
	}
}

func isTagged(exercise dataset.Exercise) bool {
	return len(exercise.Concepts) > 0 || len(exercise.Strategies) > 0
}
