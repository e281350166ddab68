package evaluate

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/metrics"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// coverage marks the students, exercises and concepts that a trained model can be asked about. Any split may by chance
// leave some with no answer to train on, and a model that takes no newcomers would refuse the scenario for their sake.
type coverage struct{ students, exercises, concepts []bool }

func coverageOf(can sdk.Capabilities, observed *dataset.Dataset) coverage {
	c := coverage{
		students:  slices.Repeat([]bool{can.NewStudents}, len(observed.Students)),
		exercises: make([]bool, len(observed.Exercises)),
		concepts:  make([]bool, len(observed.Concepts)),
	}
	for _, student := range observed.Responses.Student {
		c.students[student] = true
	}

	// Untagged exercises share a concept of their own.
	var coversUntagged bool
	tags := metrics.Tags(observed)
	cover := func(exercise int) {
		c.exercises[exercise] = true
		coversUntagged = coversUntagged || len(tags.Row(exercise)) == 0
		for _, concept := range tags.Row(exercise) {
			c.concepts[concept] = true
		}
	}
	bringsConcept := func(exercise int) bool {
		if len(tags.Row(exercise)) == 0 {
			return !coversUntagged
		}
		return slices.ContainsFunc(tags.Row(exercise), func(concept int32) bool { return !c.concepts[concept] })
	}
	for exercise, isTrained := range observed.Answered() {
		if isTrained {
			cover(exercise)
		}
	}
	for exercise := range c.exercises {
		if can.NewExercises && (can.NewConcepts || !bringsConcept(exercise)) {
			cover(exercise)
		}
	}
	return c
}

// limit asks a model only about what it covers. The trivial model answers for the rest, so that every
// candidate is judged on the same test answers.
func (c coverage) limit(ask asker) asker {
	if !slices.Contains(c.students, false) && !slices.Contains(c.exercises, false) {
		return ask
	}
	return func(ctx context.Context, q question) (answer, error) {
		asked, pairs := c.coveredPairs(q.pairs)
		rows, _ := marked(kernel.Pick(c.students, q.students))
		columns, _ := marked(kernel.Pick(c.concepts, q.concepts))
		_, studentPlaces := marked(c.students)
		own, err := ask(ctx, question{
			known:    c.coveredData(q.known),
			pairs:    pairs,
			times:    kernel.Pick(q.times, asked),
			students: kernel.Pick(studentPlaces, kernel.Pick(q.students, rows)),
			concepts: kernel.Pick(q.concepts, columns),
		})
		if err != nil {
			return answer{}, err
		}

		whole := askTrivial(q, fitTrivial(q))
		whole.mastery = whole.mastery.Clone()
		for i, position := range asked {
			whole.predicted[position] = own.predicted[i]
		}
		for i, row := range rows {
			for j, column := range columns {
				whole.mastery.Row(int(row))[column] = own.mastery.At(i, j)
				whole.expected.Row(int(row))[column] = own.expected.At(i, j)
			}
		}
		return whole, nil
	}
}

// coveredData returns data with only the students and exercises that are covered.
func (c coverage) coveredData(data *dataset.Dataset) *dataset.Dataset {
	students, _ := marked(c.students)
	exercises, _ := marked(c.exercises)
	positions, pairs := c.coveredPairs(data.Responses.Pairs)
	responses := data.Responses.Take(positions)
	responses.Pairs = pairs
	return &dataset.Dataset{
		Students:  kernel.Pick(data.Students, students),
		Exercises: kernel.Pick(data.Exercises, exercises),
		Concepts:  data.Concepts,
		Responses: responses,
	}
}

// coveredPairs returns the positions of the pairs that are covered, and those pairs in the indexes of coveredData.
func (c coverage) coveredPairs(pairs sdk.Pairs) (positions []int32, covered sdk.Pairs) {
	_, studentPlaces := marked(c.students)
	_, exercisePlaces := marked(c.exercises)
	positions = slices.DeleteFunc(kernel.Count(pairs.Len()), func(i int32) bool {
		return !c.students[pairs.Student[i]] || !c.exercises[pairs.Exercise[i]]
	})
	return positions, sdk.Pairs{
		Student:  kernel.Pick(studentPlaces, kernel.Pick(pairs.Student, positions)),
		Exercise: kernel.Pick(exercisePlaces, kernel.Pick(pairs.Exercise, positions)),
	}
}

// marked returns the indexes that have a mark, and each one's place among them.
func marked(marks []bool) (indexes, places []int32) {
	places = make([]int32, len(marks))
	for i, mark := range marks {
		if mark {
			places[i] = int32(len(indexes))
			indexes = append(indexes, int32(i))
		}
	}
	return indexes, places
}
