package service

import (
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// gather builds a dataset of stored students with their responses. Its exercises are only named: those that were
// answered, and those given.
func gather(r *store.Reader, students []dataset.Student, exercises []dataset.Exercise) (*dataset.Dataset, error) {
	var (
		builder   dataset.Builder
		responses []store.Response
	)
	for _, exercise := range exercises {
		_, _ = builder.Exercise(exercise.ID) // Ids were checked when they were stored.
	}
	expected := len(students) * r.Responses / max(1, r.Students)
	builder.Grow(expected)
	refs := make(map[int32]dataset.ExerciseRef, min(len(r.Bank.Exercises), expected))
	for _, student := range students {
		if err := builder.AddStudent(student); err != nil {
			return nil, err
		}
		who, _ := builder.Student(student.ID)
		responses = r.AppendResponses(responses[:0], student.ID)
		for _, response := range responses {
			exercise, ok := refs[response.Exercise]
			if !ok {
				exercise, _ = builder.Exercise(r.Bank.ID(response.Exercise))
				refs[response.Exercise] = exercise
			}
			if err := builder.Add(who, exercise, response.Score, response.Time); err != nil {
				return nil, err
			}
		}
	}
	return builder.Build()
}

// withBank returns students with their responses, and every exercise and concept, which it shares with the bank.
func withBank(r *store.Reader, students []dataset.Student) (*dataset.Dataset, error) {
	data, err := gather(r, students, r.Bank.Exercises)
	if err == nil {
		data.Exercises, data.Concepts = r.Bank.Exercises, r.Bank.Concepts
	}
	return data, err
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
