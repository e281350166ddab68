package service

import (
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
)

// splitData is stored data in which the responses that arrived after some moment are marked.
type splitData struct {
	*dataset.Dataset
	later []bool
}

// readSplit reads the bank and those of some students whose histories are wanted, and marks the responses with ids
// after last.
func readSplit(r store.Reader, ids []string, last int64, wanted func([]dataset.Response) bool) (splitData, error) {
	// A dataset keeps no ids and sorts its responses, so the mark travels with each as its event, which no model reads.
	const isLater = "later"
	var builder dataset.Builder
	bank := r.Bank()
	for _, exercise := range bank.Exercises {
		_, _ = builder.Exercise(exercise.ID) // Ids were checked when they were stored.
	}
	var marked []dataset.Response
	err := r.Histories(ids, func(student int, history []dataset.Response) error {
		if !wanted(history) {
			return nil
		}
		marked = append(marked[:0], history...)
		for i := range marked {
			marked[i].Event = ""
			if marked[i].ID > last {
				marked[i].Event = isLater
			}
		}
		return builder.AddHistory(dataset.Student{ID: ids[student]}, marked)
	})
	if err != nil {
		return splitData{}, err
	}
	data, err := builder.Build()
	if err != nil {
		return splitData{}, err
	}
	data.Exercises, data.Concepts, data.Quizzes = bank.Exercises, bank.Concepts, bank.Quizzes
	data.Settings = bank.Settings
	later := make([]bool, data.Responses.Len())
	for i := range later {
		later[i] = data.Response(i).Event == isLater
	}
	return splitData{data, later}, nil
}

// laterStudents returns the students who have a later response, in order.
func (d splitData) laterStudents() []int32 {
	var students []int32
	for i, student := range d.Responses.Student {
		if d.later[i] && (len(students) == 0 || students[len(students)-1] != student) {
			students = append(students, student)
		}
	}
	return students
}

// withoutLater returns the data as it was at the moment.
func (d splitData) withoutLater() splitData {
	earlier := d.Where(func(i int) bool { return !d.later[i] })
	return splitData{earlier, make([]bool, earlier.Responses.Len())}
}

// ofLaterStudents returns just the students who have a later response.
func (d splitData) ofLaterStudents() splitData {
	students := d.laterStudents()
	var later [][]bool
	for _, student := range students {
		lo, hi := d.Span(int(student))
		later = append(later, d.later[lo:hi])
	}
	return splitData{d.OfStudents(students), slices.Concat(later...)}
}

// namingExercises returns data with its exercises only named, as a model that has taken them in is asked.
func namingExercises(data *dataset.Dataset) *dataset.Dataset {
	named := *data
	named.Exercises, named.Concepts = make([]dataset.Exercise, len(data.Exercises)), nil
	for i, exercise := range data.Exercises {
		named.Exercises[i] = dataset.Exercise{ID: exercise.ID, Undescribed: true}
	}
	return &named
}
