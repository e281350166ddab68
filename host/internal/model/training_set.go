package model

import (
	"context"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// TrainingSet is the responses that a model is fitted to.
type TrainingSet struct {
	// Cohort is the students who have answered anything, and StudentIDs their ids.
	Cohort     sdk.Cohort
	StudentIDs []string
	// SetAside counts the repeated attempts that the attempts setting left out.
	SetAside int

	requirements requirements
}

// TrainingSet puts data in the model's indexes. The model must have its settings and its exercises.
func (c *Contents) TrainingSet(data *dataset.Dataset) *TrainingSet {
	all := data.Responses
	// Students stop practising once they succeed, so their recent tries would make every exercise look easy.
	// A model that holds students reads no answers later, and must have the recent ones now.
	if attempts(c.Card.Settings) == dataset.Recent && !c.Card.HoldsStudents {
		data = data.Where(func(i int) bool { return !dataset.IsRepeat(all, i) })
	}
	answers := newAnswers(data, c, c.Catalog.index(), len(c.Catalog.Exercises))
	students := answers.respondents()
	set := &TrainingSet{Cohort: answers.cohort(students), StudentIDs: idsOf(students)}
	set.SetAside = answers.setAside + all.Len() - data.Responses.Len()
	set.requirements.addBank(c.Catalog)
	set.requirements.addScores(data, answers.counted.Exercise, answers.counted.Score)
	return set
}

// Check refuses a training set that the described model cannot take, and names the installed models that can.
func (t *TrainingSet) Check(ctx context.Context, rt Runtime, description sdk.Description) error {
	return t.requirements.check(ctx, rt, description)
}
