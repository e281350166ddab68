package change

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/dataset"
)

// bank is the exercises and the quizzes as the change leaves them so far.
type bank struct {
	stored, uploaded *dataset.Dataset
	inModel          func(exercise string) bool
	quizzes          []*quiz
	quizByID         map[string]*quiz
	quizOfSitting    map[string]*quiz
	// inQuiz has the exercises that some quiz has.
	inQuiz map[string]bool
	// labelled has the exercises with ids such as week1:Q1, by what stands before the colon.
	labelled map[string][]string
	// described has what the upload says of each exercise of its sheets.
	described map[string]dataset.Exercise
	// byHeading has the rows of the upload's tags that were only about a column, which turned out to have another id.
	byHeading map[string]bool
	// hasRowNumbers is set if some sitting's students are known by the numbers of their rows.
	hasRowNumbers bool
}

// quiz is a quiz as the change leaves it so far.
type quiz struct {
	dataset.Quiz
	isAltered bool
}

func newBank(stored, uploaded *dataset.Dataset, inModel func(string) bool) bank {
	b := bank{
		stored: stored, uploaded: uploaded, inModel: inModel,
		quizByID: map[string]*quiz{}, quizOfSitting: map[string]*quiz{}, inQuiz: map[string]bool{},
		described: map[string]dataset.Exercise{}, byHeading: map[string]bool{},
	}
	for _, q := range stored.Quizzes {
		b.addQuiz(&quiz{Quiz: q.Clone()})
	}
	for _, q := range uploaded.Quizzes {
		b.takeQuiz(q)
	}
	return b
}

func (b *bank) addQuiz(q *quiz) {
	if b.quizByID[q.ID] == nil {
		b.quizzes = append(b.quizzes, q)
		b.quizByID[q.ID] = q
	}
	for _, question := range q.Questions {
		b.inQuiz[question.Exercise] = true
	}
	for _, sitting := range q.Sittings {
		b.quizOfSitting[sitting.ID] = q
		b.hasRowNumbers = b.hasRowNumbers || sitting.Source == rowSource
	}
}

// takeQuiz adds a quiz that an export describes. One that is known keeps what it has, and gains what it lacks.
func (b *bank) takeQuiz(exported dataset.Quiz) {
	q := b.quizByID[exported.ID]
	if q == nil {
		q = &quiz{Quiz: dataset.Quiz{ID: exported.ID, Name: exported.Name}, isAltered: true}
	}
	has := map[string]bool{}
	for _, question := range q.Questions {
		has[question.Exercise] = true
	}
	for _, question := range exported.Questions {
		if !has[question.Exercise] {
			q.Questions, q.isAltered = append(q.Questions, question), true
		}
	}
	for _, sitting := range exported.Sittings {
		if b.quizOfSitting[sitting.ID] == nil {
			q.Sittings, q.isAltered = append(q.Sittings, sitting), true
		}
	}
	b.addQuiz(q)
}

func (b *bank) alteredQuizzes() (quizzes []dataset.Quiz) {
	for _, q := range b.quizzes {
		if q.isAltered {
			quizzes = append(quizzes, q.Quiz)
		}
	}
	return quizzes
}

// sitting returns nil twice for an id that no quiz has.
func (b *bank) sitting(id string) (*quiz, *dataset.Sitting) {
	q := b.quizOfSitting[id]
	if q == nil {
		return nil, nil
	}
	// Sittings are numbered in order, unless they came from elsewhere.
	_, number, _ := strings.Cut(strings.TrimPrefix(id, q.ID), "@")
	if n, _ := strconv.Atoi(number); n >= 1 && n <= len(q.Sittings) && q.Sittings[n-1].ID == id {
		return q, &q.Sittings[n-1]
	}
	return q, &q.Sittings[slices.IndexFunc(q.Sittings, func(s dataset.Sitting) bool { return s.ID == id })]
}

// IsSheetSitting reports whether a sitting's id is one that a sheet is given. Such a sitting is always in a quiz.
func IsSheetSitting(id string) bool {
	_, err := strconv.Atoi(id[strings.LastIndex(id, "@")+1:])
	return strings.Contains(id, "@") && err == nil
}

func (b *bank) addSitting(q *quiz, sitting dataset.Sitting) string {
	for n := len(q.Sittings) + 1; sitting.ID == "" || b.quizOfSitting[sitting.ID] != nil; n++ {
		sitting.ID = q.ID + "@" + strconv.Itoa(n)
	}
	q.Sittings, q.isAltered = append(q.Sittings, sitting), true
	b.quizOfSitting[sitting.ID] = q
	b.hasRowNumbers = b.hasRowNumbers || sitting.Source == rowSource
	return sitting.ID
}

func find(data *dataset.Dataset, id string) (dataset.Exercise, bool) {
	if i, ok := data.ExerciseIndex(id); ok && !data.Exercises[i].Undescribed {
		return data.Exercises[i], true
	}
	return dataset.Exercise{}, false
}

func (b *bank) isStored(id string) bool {
	_, ok := b.stored.ExerciseIndex(id)
	return ok
}

// isDescribed reports whether the dataset, the upload's tags or the model has an exercise.
func (b *bank) isDescribed(id string) bool {
	_, isUploaded := find(b.uploaded, id)
	return isUploaded || b.isStored(id) || b.inModel != nil && b.inModel(id)
}

func (b *bank) exists(id string) bool { return b.inQuiz[id] || b.isDescribed(id) }

// tags returns the concepts that an exercise had before the present sheet.
func (b *bank) tags(id string) []string {
	if exercise, ok := b.described[id]; ok && len(exercise.Concepts) > 0 {
		return exercise.Concepts
	}
	if exercise, ok := find(b.stored, id); ok {
		return exercise.Concepts
	}
	exercise, _ := find(b.uploaded, id)
	return exercise.Concepts
}

// withLabel returns the exercises whose ids have a label, as week1:Q1 has, by that label.
func (b *bank) withLabel() map[string][]string {
	if b.labelled != nil {
		return b.labelled
	}
	b.labelled = map[string][]string{}
	for _, data := range []*dataset.Dataset{b.stored, b.uploaded} {
		for _, exercise := range data.Exercises {
			label, _, found := strings.Cut(exercise.ID, ":")
			if found && (data == b.stored || !b.isStored(exercise.ID)) {
				b.labelled[label] = append(b.labelled[label], exercise.ID)
			}
		}
	}
	return b.labelled
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n)
}

// quizIDOf returns a quiz's name as an id that can stand before those of its exercises.
func quizIDOf(name string) string {
	const longestID = 100
	id := strings.ReplaceAll(name, ":", " ")
	return strings.TrimSpace(strings.ToValidUTF8(id[:min(len(id), longestID)], ""))
}

// newQuiz returns a quiz for a sheet, with an id that no quiz has and that labels no exercise.
func (b *bank) newQuiz(s *sheet) *quiz {
	start := quizIDOf(s.name)
	for n := 1; ; n++ {
		id := numbered(start, n)
		isLabel := len(b.withLabel()[id]) > 0 || b.inModel != nil && b.inModel(id+":"+s.Columns[0].Heading)
		if b.quizByID[id] != nil || isLabel {
			continue
		}
		name := s.name
		if n > 1 {
			name = fmt.Sprintf("%s (%d)", name, n)
		}
		return &quiz{Quiz: dataset.Quiz{ID: id, Name: name}}
	}
}
