package service

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// Changes adds and edits students, exercises and concepts. A field that is left out keeps its value.
type Changes struct {
	Students  []StudentChange   `json:"students,omitempty"`
	Exercises []ExerciseChange  `json:"exercises,omitempty"`
	Concepts  []ConceptChange   `json:"concepts,omitempty"`
	Settings  *dataset.Settings `json:"settings,omitempty" doc:"Its title, and the lines between verdicts."`
}

// StudentChange adds or edits a student.
type StudentChange struct {
	ID      string          `json:"id" minLength:"1"`
	Name    *string         `json:"name,omitempty"`
	Groups  []string        `json:"groups,omitzero" required:"false" doc:"All the student's groups."`
	Aliases []dataset.Alias `json:"aliases,omitzero" required:"false" maxItems:"1000" doc:"All else that uploads may call them. A name that is replaced is added to these, unless they are given."`
	Readmit bool            `json:"readmit,omitempty" doc:"Store them even if they were erased, as they have come back."`
}

// ExerciseChange adds or edits an exercise.
type ExerciseChange struct {
	ID         string             `json:"id" minLength:"1"`
	Concepts   []string           `json:"concepts,omitzero" required:"false" doc:"All its tags. A concept that is new is added."`
	Text       *string            `json:"text,omitempty"`
	Kind       string             `json:"kind,omitempty" enum:"objective,subjective"`
	Strategies []dataset.Strategy `json:"strategies,omitzero" required:"false" doc:"All the ways to solve it, whose concepts are then its tags."`
}

// ConceptChange adds or edits a concept.
type ConceptChange struct {
	ID     string  `json:"id" minLength:"1"`
	Name   *string `json:"name,omitempty"`
	Parent *string `json:"parent,omitempty" doc:"An id, or empty for none."`
}

// Change applies changes whole or not at all.
func (s *Service) Change(
	ctx context.Context, who auth.Identity, name string, changes Changes,
) (warnings []message.Message, err error) {
	_, err = s.editUndoably(ctx, who, store.Edit{Dataset: name, Action: "edit-dataset"}, func(e *historyEditor) error {
		admission, err := admit(e, changes.Students)
		if err != nil {
			return err
		}
		changes := changes
		changes.Students, warnings = admission.admitted, admission.warnings()
		e.SetDetail(fmt.Sprintf("%d students, %d exercises, %d concepts%s",
			len(changes.Students), len(changes.Exercises), len(changes.Concepts), admission.detail()))
		return changes.apply(e)
	})
	return warnings, err
}

func (c Changes) apply(e store.Editor) error {
	changed, err := c.build(e)
	if err != nil {
		return err
	}
	if err := e.PutStudents(changed.Students); err != nil {
		return err
	}
	bank, listed := e.Bank(), set.Set[string]{}
	for _, concept := range c.Concepts {
		listed[concept.ID] = true
	}
	var change store.BankChange
	for _, exercise := range changed.Exercises {
		index, stored := bank.ExerciseIndex(exercise.ID)
		if !stored || !reflect.DeepEqual(bank.Exercises[index], exercise) {
			change.Exercises = append(change.Exercises, exercise)
		}
	}
	for _, concept := range changed.Concepts {
		// A concept that is only named comes bare, and must not replace the stored one.
		index, stored := bank.ConceptIndex(concept.ID)
		if !stored || listed.Has(concept.ID) && bank.Concepts[index] != concept {
			change.Concepts = append(change.Concepts, concept)
		}
	}
	if c.Settings != nil {
		given := *c.Settings
		given.Title = ingest.CleanCell(given.Title)
		change.Settings = new(given.Or(bank.Settings))
		if err := change.Settings.Check(); err != nil {
			return message.Rename(err, func(field string) string { return "settings." + field })
		}
	}
	return changeBank(e, change)
}

// changeBank refuses a change that leaves a cycle among the concepts, or too deep a tree.
func changeBank(e store.Editor, change store.BankChange) error {
	if err := e.ChangeBank(change); err != nil || len(change.Concepts) == 0 {
		return err
	}
	return e.Bank().CheckParents()
}

// build returns the students, exercises and concepts as the changes leave them. A refusal names every fault.
func (c Changes) build(r store.Reader) (*dataset.Dataset, error) {
	ids := make([]string, len(c.Students))
	for i, change := range c.Students {
		ids[i] = change.ID
	}
	found, err := r.Students(ids)
	if err != nil {
		return nil, err
	}
	respelt, err := respeltStudents(r, ids)
	if err != nil {
		return nil, err
	}
	stored := make(map[string]dataset.Student, len(found))
	for _, student := range found {
		stored[student.ID] = student
	}
	var (
		builder dataset.Builder
		faults  message.Faults
	)
	for i, change := range c.Students {
		err := change.addTo(&builder, stored[change.ID])
		if first, ok := respelt[change.ID]; ok {
			err = respeltID("student", change.ID, first)
		}
		if err != nil {
			faults = append(faults, Within("students", i, "student", err))
		}
	}
	for i, change := range c.Exercises {
		if err := change.addTo(&builder, r.Bank()); err != nil {
			faults = append(faults, Within("exercises", i, "exercise", err))
		}
	}
	for i, change := range c.Concepts {
		if err := change.addTo(&builder, r.Bank()); err != nil {
			faults = append(faults, Within("concepts", i, "concept", err))
		}
	}
	if len(faults) > 0 {
		return nil, faults.Err()
	}
	return builder.Build()
}

// addTo takes the stored student, whose id is empty if there is none.
func (c StudentChange) addTo(builder *dataset.Builder, student dataset.Student) error {
	if student.ID == "" {
		if err := checkNewID("student", c.ID); err != nil {
			return err
		}
	}
	student.ID = c.ID
	if c.Name != nil {
		student = change.Renamed(student, ingest.CleanCell(*c.Name))
	}
	if c.Aliases != nil {
		student.Aliases = c.Aliases
	}
	for _, alias := range c.Aliases {
		if err := cmp.Or(checkNewID("aliases", alias.Source), checkNewID("aliases", alias.ID)); err != nil {
			return err
		}
	}
	if c.Groups == nil {
		return builder.AddStudent(student)
	}
	for _, group := range c.Groups {
		if _, member := slices.BinarySearch(student.Groups, group); member {
			continue
		}
		if err := checkNewListedID("groups", group); err != nil {
			return err
		}
	}
	student.Groups = c.Groups
	return builder.AddStudent(student)
}

func (c ExerciseChange) addTo(builder *dataset.Builder, bank *dataset.Dataset) (err error) {
	exercise := dataset.Exercise{ID: c.ID}
	if index, stored := bank.ExerciseIndex(c.ID); stored {
		exercise = bank.Exercises[index]
	} else if err := checkNewID("exercise", c.ID); err != nil {
		return err
	}
	overwriteText(&exercise.Text, c.Text)
	if c.Kind != "" {
		if exercise.Subjective, err = IsSubjective(c.Kind); err != nil {
			return err
		}
	}
	if err := c.retag(&exercise, bank); err != nil {
		return err
	}
	return builder.AddExercise(exercise)
}

func (c ExerciseChange) retag(exercise *dataset.Exercise, bank *dataset.Dataset) error {
	retagged := c.Concepts != nil && !slices.Equal(slices.Sorted(slices.Values(c.Concepts)), exercise.Concepts)
	if retagged && c.Strategies == nil && exercise.Strategies != nil {
		return message.Invalid("concepts", "tags_come_from_strategies",
			"exercise {exercise:q} takes its concepts from its strategies; change those, or empty them", c.ID)
	}
	if c.Strategies != nil {
		exercise.Strategies = c.Strategies
	}
	if c.Concepts != nil {
		exercise.Concepts = c.Concepts
	}
	named := slices.Clone(c.Concepts)
	for _, strategy := range c.Strategies {
		if err := checkNewID("strategies", strategy.Name); err != nil {
			return err
		}
		named = append(named, strategy.Concepts...)
	}
	return checkNewConcepts("concepts", bank, named...)
}

func checkNewConcepts(field string, bank *dataset.Dataset, ids ...string) error {
	for _, id := range ids {
		if _, stored := bank.ConceptIndex(id); stored {
			continue
		}
		if err := checkNewListedID(field, id); err != nil {
			return err
		}
		for _, other := range otherSpellings(id) {
			if _, stored := bank.ConceptIndex(other); stored {
				return respeltID(field, id, other)
			}
		}
	}
	return nil
}

// IsSubjective reads an exercise's kind, which is objective if it is empty.
func IsSubjective(kind string) (bool, error) {
	if kind != "" && kind != "objective" && kind != "subjective" {
		return false, message.Invalid("kind", "no_such_kind", "{kind:q} is not objective or subjective", kind)
	}
	return kind == "subjective", nil
}

func (c ConceptChange) addTo(builder *dataset.Builder, bank *dataset.Dataset) error {
	concept := dataset.Concept{ID: c.ID}
	if index, stored := bank.ConceptIndex(c.ID); stored {
		concept = bank.Concepts[index]
	}
	overwriteText(&concept.Name, c.Name)
	overwrite(&concept.Parent, c.Parent)
	if err := checkNewConcepts("concept", bank, concept.ID); err != nil {
		return err
	}
	if concept.Parent != "" {
		if err := checkNewConcepts("parent", bank, concept.Parent); err != nil {
			return err
		}
	}
	return builder.AddConcept(concept)
}

func overwrite[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// overwriteText takes a name or a wording as a file's would be taken.
func overwriteText(field, given *string) {
	if given != nil {
		*field = ingest.CleanCell(*given)
	}
}
