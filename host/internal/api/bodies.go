package api

import (
	"errors"
	"fmt"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// maxDescribed bounds the exercises, and the concepts, that one request describes. The maxItems tags repeat it.
const maxDescribed = 10_000

// Cohort is students with their answers, and the exercises and concepts that are new to the model.
type Cohort struct {
	Students  []StudentAnswers      `json:"students" nullable:"false"`
	Exercises []ExerciseDescription `json:"exercises,omitempty" maxItems:"10000" doc:"Exercises that are new to the model. Their state comes from all the answers in this request."`
	Concepts  []ConceptDescription  `json:"concepts,omitempty" maxItems:"10000" doc:"Names for concepts that are new to the model."`
}

// StudentAnswers is all that a student has answered.
type StudentAnswers struct {
	ID        string     `json:"id" minLength:"1"`
	Responses []Response `json:"responses,omitempty" doc:"Attempts at one exercise that have no time are taken in this order."`
}

// Response is one attempt at an exercise.
type Response struct {
	Exercise string    `json:"exercise" minLength:"1"`
	Score    *float64  `json:"score" nullable:"false" minimum:"0" doc:"From 0 to max_score."`
	MaxScore *float64  `json:"max_score,omitempty" exclusiveMinimum:"0" doc:"1 if it is left out."`
	Time     time.Time `json:"time,omitzero"`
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
	Pairs []Pair `json:"pairs" nullable:"false"`
}

// Pair is a student and an exercise. A student who is not among the request's gets the prior.
type Pair struct {
	Student  string `json:"student" minLength:"1"`
	Exercise string `json:"exercise" minLength:"1"`
}

func (c *Cohort) dataset() (*dataset.Dataset, error) {
	tooMany := fmt.Sprintf("there are more than %d; describe only those that are new to the model, or train again", maxDescribed)
	switch {
	case c.Students == nil:
		return nil, invalid("body.students", "it is missing; list the students with their responses")
	case len(c.Exercises) > maxDescribed:
		return nil, invalid("body.exercises", tooMany)
	case len(c.Concepts) > maxDescribed:
		return nil, invalid("body.concepts", tooMany)
	}
	var builder dataset.Builder
	for i, concept := range c.Concepts {
		if err := builder.AddConcept(dataset.Concept{ID: concept.ID, Name: concept.Name, Parent: concept.Parent}); err != nil {
			return nil, within(fmt.Sprintf("body.concepts[%d]", i), "concept", err)
		}
	}
	for i, exercise := range c.Exercises {
		if err := exercise.addTo(&builder); err != nil {
			return nil, within(fmt.Sprintf("body.exercises[%d]", i), "exercise", err)
		}
	}
	seen := make(map[string]bool, len(c.Students))
	for i, student := range c.Students {
		ref, err := builder.Student(student.ID)
		if seen[student.ID] {
			err = sdk.Invalid("student", "%q is listed twice; put all their responses in one entry", student.ID)
		}
		if err != nil {
			return nil, within(fmt.Sprintf("body.students[%d]", i), "student", err)
		}
		seen[student.ID] = true
		builder.Grow(len(student.Responses))
		for j := range student.Responses {
			if err := student.Responses[j].addTo(&builder, ref); err != nil {
				return nil, within(responseLocation(i, j), "", err)
			}
		}
	}
	return builder.Build()
}

func (e *ExerciseDescription) addTo(builder *dataset.Builder) error {
	if e.Kind != "" && e.Kind != "objective" && e.Kind != "subjective" {
		return sdk.Invalid("kind", "%q is not objective or subjective", e.Kind)
	}
	return builder.AddExercise(dataset.Exercise{
		ID: e.ID, Concepts: e.Concepts, Text: e.Text, Subjective: e.Kind == "subjective", Strategies: e.Strategies,
	})
}

func (r *Response) addTo(builder *dataset.Builder, student dataset.StudentRef) error {
	maximum, milliseconds := 1.0, int64(0)
	if r.MaxScore != nil {
		maximum = *r.MaxScore
	}
	if !r.Time.IsZero() {
		milliseconds = r.Time.UnixMilli()
	}
	switch {
	case r.Score == nil:
		return sdk.Invalid("score", "it is missing; leave out a response that has no score")
	case maximum <= 0:
		return sdk.Invalid("max_score", "%v is not above 0", maximum)
	case *r.Score < 0 || *r.Score > maximum:
		return sdk.Invalid("score", "%v is not between 0 and %v; correct it, or give the exercise's max_score", *r.Score, maximum)
	}
	exercise, err := builder.Exercise(r.Exercise)
	if err != nil {
		return err
	}
	return builder.Add(student, exercise, float32(*r.Score/maximum), milliseconds)
}

func (r *PredictRequest) pairs() ([]model.Pair, error) {
	if r.Pairs == nil {
		return nil, invalid("body.pairs", "it is missing; list the students and exercises to predict")
	}
	pairs := make([]model.Pair, len(r.Pairs))
	for i, pair := range r.Pairs {
		if pair.Student == "" {
			return nil, invalid(fmt.Sprintf("body.pairs[%d].student", i), "the id is blank; fill it in")
		}
		pairs[i] = model.Pair(pair)
	}
	return pairs, nil
}

func responseLocation(student, response int) string {
	return fmt.Sprintf("body.students[%d].responses[%d]", student, response)
}

// within places an error about one item of a body. The field that the error calls idField is the item's id.
func within(item, idField string, err error) error {
	cause, ok := errors.AsType[*sdk.Error](err)
	switch {
	case !ok:
		return err
	case cause.Field == idField:
		return invalid(item+".id", cause.Message)
	case cause.Field == "concept":
		return invalid(item+".concepts", cause.Message)
	default:
		return invalid(item+"."+cause.Field, cause.Message)
	}
}
