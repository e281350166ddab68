package analysis

import (
	"context"
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
)

// Class is the students whom a question is about, with all that it takes to judge them.
type Class struct {
	// Model has taken in Data's new exercises, unless the class is only for [Diagnose].
	Model *model.Snapshot
	// Bank describes the exercises that can be set, and has the tree of concepts.
	Bank *dataset.Dataset
	// Data has the students and their answers. It may name exercises without describing them.
	Data *dataset.Dataset
	// Filter picks from Data's students and answers, and from the model's concepts.
	Filter   model.Filter
	Settings dataset.Settings

	// These are set by [Class.Within]. quiz is nil unless the scope has one.
	scope Scope
	quiz  *dataset.Quiz
}

// BankOf returns data's exercises with the model's, since files need not describe what the model knows.
func BankOf(snapshot *model.Snapshot, data *dataset.Dataset) *dataset.Dataset {
	exercises := map[string]dataset.Exercise{}
	for _, exercise := range slices.Concat(snapshot.Model().Exercises(), data.Exercises) {
		if _, known := exercises[exercise.ID]; !known || !exercise.Undescribed {
			exercises[exercise.ID] = exercise
		}
	}
	return &dataset.Dataset{
		Exercises: inOrderOfID(exercises),
		Concepts:  inOrderOfID(conceptsByID(snapshot.Concepts())),
		Quizzes:   data.Quizzes,
	}
}

// concepts returns those that a diagnosis of the class has, in its order.
func (c Class) concepts() []dataset.Concept {
	if len(c.Filter.Concepts) == 0 {
		return c.Model.Concepts()
	}
	var picked []dataset.Concept
	left := conceptsByID(c.Model.Concepts())
	for _, id := range c.Filter.Concepts {
		if concept, ok := left[id]; ok {
			picked = append(picked, concept)
			delete(left, id)
		}
	}
	return picked
}

// conceptsAndParts returns the filter's concepts with those under them, or all if it has none, in the model's order.
func (c Class) conceptsAndParts() []dataset.Concept {
	all := c.Model.Concepts()
	if len(c.Filter.Concepts) == 0 {
		return all
	}
	covers := (&dataset.Dataset{Concepts: all}).Covering(c.Filter.Concepts...)
	return slices.DeleteFunc(slices.Clone(all), func(concept dataset.Concept) bool {
		return !covers([]string{concept.ID})
	})
}

// isOnConcepts returns a test for the tags of the exercises that are on or under the filter's concepts.
func (c Class) isOnConcepts() func(tags []string) bool { return covering(c.Bank, c.Filter.Concepts) }

// covering is [dataset.Dataset.Covering], except that with no concepts every exercise passes.
func covering(bank *dataset.Dataset, concepts []string) func(tags []string) bool {
	if len(concepts) == 0 {
		return func([]string) bool { return true }
	}
	return bank.Covering(concepts...)
}

// notInBank is the place of an exercise that the bank lacks.
const notInBank = -1

// placesInBank returns the place in the bank of each exercise of the class's data.
func (c Class) placesInBank() []int32 {
	places := make([]int32, len(c.Data.Exercises))
	bank, next := c.Bank.Exercises, 0
	// Both lists are in order of id.
	for i := range c.Data.Exercises {
		id := c.Data.Exercises[i].ID
		for next < len(bank) && bank[next].ID < id {
			next++
		}
		places[i] = notInBank
		if next < len(bank) && bank[next].ID == id {
			places[i] = int32(next)
		}
	}
	return places
}

// atEndOfPeriod returns the class with only the answers of its period, and the model's new exercises as they were then.
func (c Class) atEndOfPeriod(ctx context.Context) (_ Class, err error) {
	if c.Data, err = c.Data.During(c.Filter.Period); err != nil {
		return c, err
	}
	c.Model, err = c.Model.AsOf(ctx, c.Filter.Period.AsOf)
	return c, err
}

// concerns returns the kinds of the model's concerns that bear on reading a verdict.
func (c Class) concerns() (kinds []string) {
	for _, concern := range c.Model.Model().Card.Concerns {
		if slices.Contains(readingConcerns, concern.Kind) {
			kinds = append(kinds, string(concern.Kind))
		}
	}
	return kinds
}

var readingConcerns = []model.ConcernKind{model.TooLittleData, model.ConceptsNotSeparated, model.DisconnectedBooklets}

// forVerdicts returns the class for a question that needs no figure but those that verdicts are made of.
func (c Class) forVerdicts() Class {
	c.Filter.LeastEvidence = MinEvidence
	return c
}

// alone returns the class with one student, and only the exercises that they have answered. Whoever asks many
// questions about them would otherwise pay in each for the whole school and the whole bank.
func (c Class) alone(student string) (Class, error) {
	index, ok := c.Data.StudentIndex(student)
	if !ok {
		return c, model.UnknownStudent(student)
	}
	c.Filter.Students, c.Filter.Groups = []string{student}, nil
	own := c.Data.OfStudents([]int32{int32(index)})
	own.Exercises, own.Concepts = make([]dataset.Exercise, 0, own.Responses.Len()), nil
	// The responses are in order of exercise, so numbering the exercises as they come keeps them so.
	for i, exercise := range own.Responses.Exercise {
		id := c.Data.Exercises[exercise].ID
		if i == 0 || id != own.Exercises[len(own.Exercises)-1].ID {
			own.Exercises = append(own.Exercises, dataset.Exercise{ID: id, Undescribed: true})
		}
		own.Responses.Exercise[i] = int32(len(own.Exercises) - 1)
	}
	c.Data = own
	return c, nil
}

func conceptsByID(concepts []dataset.Concept) map[string]dataset.Concept {
	byID := make(map[string]dataset.Concept, len(concepts))
	for _, concept := range concepts {
		byID[concept.ID] = concept
	}
	return byID
}

func inOrderOfID[T any](items map[string]T) []T {
	sorted := make([]T, 0, len(items))
	for _, id := range slices.Sorted(maps.Keys(items)) {
		sorted = append(sorted, items[id])
	}
	return sorted
}
