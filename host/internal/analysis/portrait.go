package analysis

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
)

// Portrait is what stands beside a student's diagnosis on their page.
type Portrait struct {
	Groups     []string                    `json:"groups,omitempty"`
	NeedsWork  []string                    `json:"needs_work" doc:"The concepts with this verdict, the greatest need first. These three lists leave out a topic, which only sums up the concepts under it, unless none of those has a verdict."`
	Developing []string                    `json:"developing" doc:"The same."`
	Secure     []string                    `json:"secure" doc:"The same, but the strongest first."`
	Answers    []Attempt                   `json:"answers" doc:"Every attempt, the latest first."`
	Exercises  map[string]dataset.Exercise `json:"exercises,omitzero" doc:"Those that were answered, by id."`
	Labels     map[string]string           `json:"labels,omitempty" doc:"By id, the quiz and heading of those exercises and of the next, where they have one."`
	Overall    *OverallTrend               `json:"overall,omitempty" doc:"Left out unless there are answers on more than one day."`
	Trends     []ConceptTrend              `json:"trends" doc:"For the concepts that have a verdict, and answers on more than one day."`
	Concerns   []string                    `json:"concerns" doc:"As in a plan."`
	Next       []NextExercise              `json:"next" doc:"What to practise, best first."`
}

// PortraitOf gathers one student's gaps, strengths, answers, progress and practice. Practice begins with the concept
// focus, unless that is empty. If the filter has concepts, answers on any other are left out.
func PortraitOf(ctx context.Context, class Class, student, focus string) (*Portrait, error) {
	class, err := class.aloneAtEndOfPeriod(ctx, student)
	if err != nil {
		return nil, err
	}
	diagnosis, err := diagnoseOne(ctx, class, student)
	if err != nil {
		return nil, err
	}
	portrait := &Portrait{}
	portrait.addVerdicts(diagnosis, 0)
	answered, err := portrait.addHistory(ctx, class, focus)
	if err != nil {
		return nil, err
	}
	portrait.Exercises = exercisesByID(class.Bank, answered)
	portrait.Labels = labelsFor(class, portrait.Exercises, portrait.Next)
	return portrait, nil
}

func (c Class) aloneAtEndOfPeriod(ctx context.Context, student string) (Class, error) {
	c, err := c.alone(student)
	if err != nil {
		return c, err
	}
	return c.atEndOfPeriod(ctx)
}

// addVerdicts lists a student's concepts by verdict. A topic beside its own concepts would say their gaps twice.
func (p *Portrait) addVerdicts(batch *Diagnoses, student int) {
	ranked := batch.Ranked(student)
	hasJudgedPart := map[string]bool{}
	for _, concept := range ranked {
		hasJudgedPart[batch.Concepts[concept].Parent] = true
	}
	for _, concept := range ranked {
		id := batch.Concepts[concept].ID
		if hasJudgedPart[id] && slices.Contains(batch.Topics, int32(concept)) {
			continue
		}
		switch batch.Verdict(student, concept) {
		case NeedsWork:
			p.NeedsWork = append(p.NeedsWork, id)
		case Developing:
			p.Developing = append(p.Developing, id)
		case Secure:
			p.Secure = append(p.Secure, id)
		}
	}
	slices.Reverse(p.Secure)
}

// addHistory adds the answers, the progress and the practice of a class's only student, to a portrait that has their
// verdicts. It returns the places in the bank of the exercises that those answers are to.
func (p *Portrait) addHistory(ctx context.Context, class Class, focus string) (answered []int32, err error) {
	student := class.Data.Students[0]
	p.Groups, p.Concerns = student.Groups, class.concerns()
	p.Answers, answered = listAnswers(class)
	if slices.ContainsFunc(class.Data.Responses.Time, func(at int64) bool { return at != 0 }) {
		progress, err := Trend(ctx, class, student.ID)
		if err != nil {
			return nil, err
		}
		p.Overall, p.Trends = progress.overall(), progress.conceptTrends()
	}
	p.Next, err = homework(ctx, class, p, focus)
	return answered, err
}

// exercisesByID takes places in a bank.
func exercisesByID(bank *dataset.Dataset, places []int32) map[string]dataset.Exercise {
	exercises := make(map[string]dataset.Exercise, len(places))
	for _, place := range places {
		exercises[bank.Exercises[place].ID] = bank.Exercises[place]
	}
	return exercises
}

// labelsFor returns, by id, the labels of those answered and next exercises that are in a quiz.
func labelsFor(class Class, answered map[string]dataset.Exercise, next []NextExercise) map[string]string {
	labels, labelOf := map[string]string{}, labelsOf(class)
	add := func(id string) {
		if label := labelOf(id); label != id {
			labels[id] = label
		}
	}
	for id := range answered {
		add(id)
	}
	for _, exercise := range next {
		add(exercise.ID)
	}
	return labels
}
