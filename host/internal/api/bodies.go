package api

import (
	"cmp"
	"fmt"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
)

// maxDescribed bounds the exercises, and the concepts, that one request describes. The maxItems tags repeat it.
const maxDescribed = 10_000

// Cohort is students with their answers, and the exercises and concepts that are new to the model.
type Cohort struct {
	Students  []StudentAnswers      `json:"students"`
	Exercises []ExerciseDescription `json:"exercises,omitempty" maxItems:"10000" doc:"Exercises that are new to the model. Their state comes from all the answers in this request."`
	Concepts  []ConceptDescription  `json:"concepts,omitempty" maxItems:"10000" doc:"Names for concepts that are new to the model."`
}

// StudentAnswers is all that a student has answered.
type StudentAnswers struct {
	ID        string     `json:"id" minLength:"1"`
	Responses []Response `json:"responses,omitempty" doc:"Those with neither a time nor an order are one sitting, in which tries at one exercise are taken as they are listed."`
}

// ExerciseDescription is an exercise that the model may not know.
type ExerciseDescription struct {
	ID         string             `json:"id" minLength:"1"`
	Concepts   []string           `json:"concepts,omitempty"`
	Text       string             `json:"text,omitempty"`
	Kind       string             `json:"kind,omitempty" enum:"objective,subjective"`
	Strategies []dataset.Strategy `json:"strategies,omitempty" doc:"All the ways to solve the exercise, whose concepts are then their union."`
}

// ConceptDescription is a concept that the model may not know.
type ConceptDescription struct {
	ID     string `json:"id" minLength:"1"`
	Name   string `json:"name,omitempty"`
	Parent string `json:"parent,omitempty"`
}

// PredictRequest asks for the expected score of each pair.
type PredictRequest struct {
	Cohort
	Pairs []Pair `json:"pairs" doc:"A student who is not among students gets the prior."`
}

// Pair is a student and an exercise.
type Pair struct {
	Student  string `json:"student" minLength:"1"`
	Exercise string `json:"exercise" minLength:"1"`
	Time     Scalar `json:"time,omitempty" doc:"When it would be answered, written as a response's time is. Without it, or if it is earlier, just after the student's latest answer."`
}

// dataset returns the cohort as a dataset. An error names the part of the request that is at fault.
func (c *Cohort) dataset() (*dataset.Dataset, error) {
	if err := c.checkSize(); err != nil {
		return nil, err
	}
	var builder dataset.Builder
	for i, described := range c.Concepts {
		concept := dataset.Concept{ID: described.ID, Name: described.Name, Parent: described.Parent}
		if err := builder.AddConcept(concept); err != nil {
			return nil, service.Within("concepts", i, "concept", err)
		}
	}
	for i, exercise := range c.Exercises {
		if err := exercise.addTo(&builder); err != nil {
			return nil, service.Within("exercises", i, "exercise", err)
		}
	}
	if err := c.addStudentsTo(&builder); err != nil {
		return nil, err
	}
	return builder.Build()
}

func (c *Cohort) checkSize() error {
	tooMany := func(list string) error {
		return invalidAt(list, "too_many_described",
			"there are more than {limit}; describe only those that are new to the model, or train again", maxDescribed)
	}
	switch {
	case c.Students == nil:
		return invalidAt("body.students", "students_missing", "it is missing; list the students with their responses")
	case len(c.Exercises) > maxDescribed:
		return tooMany("body.exercises")
	case len(c.Concepts) > maxDescribed:
		return tooMany("body.concepts")
	}
	return nil
}

// addStudentsTo adds the students with their responses, and reports the faults of all the responses together.
func (c *Cohort) addStudentsTo(builder *dataset.Builder) error {
	var faults message.Faults
	seen := make(map[string]bool, len(c.Students))
	for i, student := range c.Students {
		ref, err := builder.Student(student.ID)
		if seen[student.ID] {
			err = message.Invalid("student", "student_listed_twice",
				"{student:q} is listed twice; put all their responses in one entry", student.ID)
		}
		if err != nil {
			return service.Within("students", i, "student", err)
		}
		seen[student.ID] = true
		builder.Grow(len(student.Responses))
		for j := 0; j < len(student.Responses) && len(faults) < maxBatch; j++ {
			for _, fault := range student.Responses[j].addTo(builder, ref) {
				faults = append(faults, service.Within(fmt.Sprintf("students[%d].responses", i), j, "", fault))
			}
		}
	}
	return faults.Err()
}

func (e *ExerciseDescription) addTo(builder *dataset.Builder) error {
	subjective, err := service.IsSubjective(e.Kind)
	if err != nil {
		return err
	}
	return builder.AddExercise(dataset.Exercise{
		ID: e.ID, Concepts: e.Concepts, Text: e.Text, Subjective: subjective, Strategies: e.Strategies,
	})
}

// time returns milliseconds since 1970, or 0 if the pair has none.
func (p *Pair) time() (int64, error) {
	if p.Time == "" {
		return 0, nil
	}
	milliseconds, _, err := ingest.ParseTime(strings.TrimSpace(string(p.Time)))
	return milliseconds, cmp.Or(err, dataset.CheckTime(milliseconds))
}

func readPairs(given []Pair) ([]model.Pair, error) {
	if given == nil {
		return nil, invalidAt("body.pairs", "pairs_missing",
			"it is missing; list the students and exercises to predict")
	}
	pairs := make([]model.Pair, len(given))
	for i, pair := range given {
		if pair.Student == "" {
			return nil, invalidAt(fmt.Sprintf("body.pairs[%d].student", i), "blank_id", "the id is blank; fill it in")
		}
		time, err := pair.time()
		if err != nil {
			return nil, service.Within("pairs", i, "", err)
		}
		pairs[i] = model.Pair{Student: pair.Student, Exercise: pair.Exercise, Time: time}
	}
	return pairs, nil
}

// ExplainRequest asks how an exercise works. The rest of it is as in a [Cohort], but may all be left out.
type ExplainRequest struct {
	Exercise  string                `json:"exercise" minLength:"1"`
	Student   string                `json:"student,omitempty" doc:"Also explain how this one of students meets the exercise."`
	Students  []StudentAnswers      `json:"students,omitempty"`
	Exercises []ExerciseDescription `json:"exercises,omitempty" maxItems:"10000" doc:"Exercises that are new to the model."`
	Concepts  []ConceptDescription  `json:"concepts,omitempty" maxItems:"10000" doc:"Names for concepts that are new to the model."`
}
