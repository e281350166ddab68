package service

import (
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// gatherer builds a dataset from stored students. Exercises are only named, unless the bank is added.
type gatherer struct {
	*store.Reader
	builder dataset.Builder
	refs    map[int32]dataset.ExerciseRef
	spare   []store.Response
}

func newGatherer(r *store.Reader) *gatherer {
	return &gatherer{Reader: r, refs: make(map[int32]dataset.ExerciseRef, min(len(r.Bank.Exercises), 128))}
}

// addStudents adds students with their responses.
func (g *gatherer) addStudents(students ...dataset.Student) error {
	for _, student := range students {
		if err := g.builder.AddStudent(student); err != nil {
			return err
		}
		who, _ := g.builder.Student(student.ID) // The id has just been taken.
		g.spare = g.AppendResponses(g.spare[:0], student.ID)
		g.builder.Grow(len(g.spare))
		for _, response := range g.spare {
			exercise, ok := g.refs[response.Exercise]
			if !ok {
				exercise, _ = g.builder.Exercise(g.Bank.ID(response.Exercise)) // It was checked when it was stored.
				g.refs[response.Exercise] = exercise
			}
			if err := g.builder.Add(who, exercise, response.Score, response.Time); err != nil {
				return err
			}
		}
	}
	return nil
}

// withBank returns students with their responses, and every exercise and concept.
func withBank(r *store.Reader, students []dataset.Student) (*dataset.Dataset, error) {
	g := newGatherer(r)
	for _, concept := range r.Bank.Concepts {
		if err := g.builder.AddConcept(concept); err != nil {
			return nil, err
		}
	}
	for _, exercise := range r.Bank.Exercises {
		if err := g.builder.AddExercise(exercise); err != nil {
			return nil, err
		}
	}
	if err := g.addStudents(students...); err != nil {
		return nil, err
	}
	return g.builder.Build()
}

// whole returns all that the key sees of a dataset.
func (s *Service) whole(key auth.Key, name string) (data *dataset.Dataset, err error) {
	err = s.read(key, name, func(r *store.Reader) error {
		students, _, err := Selection{Dataset: name}.students(r, key)
		if err == nil {
			data, err = withBank(r, students)
		}
		return err
	})
	return data, err
}
