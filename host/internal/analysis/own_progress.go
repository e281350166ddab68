package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// secondLooks is how many exercises a student is asked to look at again.
const secondLooks = 5

// OwnProgress is what a student is shown of themselves. It has no figure of the model's, nothing of their classmates,
// and no exercise that they have yet to answer, since that may be on their next quiz.
type OwnProgress struct {
	Name        string       `json:"name,omitempty"`
	Title       string       `json:"title" doc:"The dataset's."`
	Answers     int          `json:"answers"`
	IsImproving bool         `json:"improving" doc:"Whether they do clearly better than they did."`
	Secure      []OwnConcept `json:"secure" doc:"The strongest first."`
	Developing  []OwnConcept `json:"developing"`
	NeedsWork   []OwnConcept `json:"needs_work" doc:"The greatest need first."`
	SecondLooks []SecondLook `json:"second_looks" doc:"Exercises that lost them marks last time, greatest need first."`
}

// OwnConcept is a concept on which a student has a verdict.
type OwnConcept struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	IsImproving bool   `json:"improving"`
}

// SecondLook is an exercise that is worth going over.
type SecondLook struct {
	Exercise string `json:"exercise"`
	Label    string `json:"label" doc:"Its quiz and heading, or else the start of its text, or else its id."`
	Concept  string `json:"concept,omitempty" doc:"The name of the concept that it would help with."`
}

// OwnProgressOf picks from a student's portrait what they may see themselves, so that they and their teacher are told
// the same verdicts.
func OwnProgressOf(ctx context.Context, class Class, student string) (*OwnProgress, error) {
	portrait, err := PortraitOf(ctx, class, student, "")
	if err != nil {
		return nil, err
	}
	isImproving := map[string]bool{}
	for _, trend := range portrait.Trends {
		isImproving[trend.Concept] = trend.Direction == Rising
	}
	describe := func(ids []string) []OwnConcept {
		concepts := make([]OwnConcept, len(ids))
		for i, id := range ids {
			concepts[i] = OwnConcept{ID: id, Name: id, IsImproving: isImproving[id]}
			if place, isDescribed := class.Bank.ConceptIndex(id); isDescribed {
				concepts[i].Name = cmp.Or(class.Bank.Concepts[place].Name, id)
			}
		}
		return concepts
	}
	progress := &OwnProgress{
		Answers:     len(portrait.Answers),
		IsImproving: portrait.Overall != nil && portrait.Overall.Direction == Rising,
		Secure:      describe(portrait.Secure),
		Developing:  describe(portrait.Developing),
		NeedsWork:   describe(portrait.NeedsWork),
	}
	progress.addSecondLooks(class, portrait)
	return progress, nil
}

func (p *OwnProgress) addSecondLooks(class Class, portrait *Portrait) {
	var missed []string // The latest first.
	isSeen := map[string]bool{}
	for _, answer := range portrait.Answers {
		if !isSeen[answer.Exercise] && answer.Score < passMark {
			missed = append(missed, answer.Exercise)
		}
		isSeen[answer.Exercise] = true
	}
	needs := slices.Concat(p.NeedsWork, p.Developing)
	var lists [][]SecondLook
	for _, need := range needs[:min(len(needs), practisedConcepts)] {
		covers := class.Bank.Covering(need.ID)
		var list []SecondLook
		for _, id := range missed {
			if covers(portrait.Exercises[id].Concepts) {
				list = append(list, SecondLook{Exercise: id, Concept: need.Name})
			}
		}
		lists = append(lists, list)
	}
	if len(needs) == 0 { // With no need to go by, a recent mistake is the best guide.
		for _, id := range missed[:min(len(missed), secondLooks)] {
			lists = append(lists, []SecondLook{{Exercise: id}})
		}
	}
	p.SecondLooks = inTurn(lists, secondLooks, func(look SecondLook) string { return look.Exercise })
	for i, look := range p.SecondLooks {
		id := look.Exercise
		p.SecondLooks[i].Label = cmp.Or(portrait.Labels[id], startOf(portrait.Exercises[id].Text), id)
	}
}

// startOf returns enough of an exercise's text to know it by.
func startOf(text string) string {
	const longest = 120
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) <= longest {
		return string(letters)
	}
	return string(letters[:longest]) + "…"
}
