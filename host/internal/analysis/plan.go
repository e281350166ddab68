package analysis

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
)

// These keep a plan short enough to read. Its counts are always of everyone.
const mostPlannedQuestions, mostNamed = 5, 60

// Plan is what to teach a class next.
type Plan struct {
	Students int `json:"students"`
	Answered int `json:"answered" doc:"How many of them have any answer."`
	Judged   int `json:"judged" doc:"How many have a verdict on any concept."`
	Untagged int `json:"untagged" doc:"How many of the exercises that they answered have no concept, and so give no verdict. It is 0 in a plan for some concepts."`

	Needs    []string `json:"needs" doc:"The concepts on which anyone needs work, those that most students need first. A topic, which only sums up the concepts under it, is here only if none of those has a verdict."`
	LowMarks []string `json:"low_marks" doc:"The concepts on which most who answered have too few answers for a verdict, but the class has earned under two thirds of the marks. The lowest come first."`

	Falling StudentList `json:"falling" doc:"Those whose answers have got worse over time, beyond noise."`
	Rising  StudentList `json:"rising"`
	// Followed tells a class in which nobody is falling from one of which it is too early to say.
	Followed int `json:"followed" doc:"How many have enough dated answers to be called rising, falling or steady."`

	Concerns  []string         `json:"concerns" enum:"too_little_data,concepts_not_separated,disconnected_booklets" doc:"Those of the model's concerns that bear on reading a verdict."`
	Questions []MissedQuestion `json:"questions" doc:"The five exercises that most got wrong at their first attempt."`
	TeachingGroups
	Concepts []PlannedConcept `json:"concepts" doc:"Every concept that anyone has answered on."`
}

// PlannedConcept is a concept with its counts.
type PlannedConcept struct {
	dataset.Concept
	ConceptCounts
}

// StudentList is some students, of whom it may name only the first.
type StudentList struct {
	Total int      `json:"total"`
	IDs   []string `json:"ids" doc:"The first 60 of them."`
}

func (l *StudentList) add(id string) {
	l.Total++
	if len(l.IDs) < mostNamed {
		l.IDs = append(l.IDs, id)
	}
}

// Named returns the ids of the students whom the plan names, some of them twice.
func (p *Plan) Named() []string {
	ids := slices.Concat(p.Falling.IDs, p.Rising.IDs, p.OtherNeeds.IDs, p.NoNeeds.IDs)
	for _, group := range p.Groups {
		ids = append(ids, group.Students.IDs...)
	}
	return ids
}

// PlanFor ranks what a class needs. If the class's filter has concepts, it looks only at those and the ones under them.
func PlanFor(results *ClassResults) (*Plan, error) {
	if err := results.Class.Model.CheckKnownConcepts(results.Class.Filter.Concepts); err != nil {
		return nil, err
	}
	plan := &Plan{
		Students:  len(results.Students),
		Untagged:  results.countUntagged(),
		Concerns:  results.Class.concerns(),
		Questions: results.mostMissed(mostPlannedQuestions),
	}
	for _, student := range results.Students {
		plan.addStudent(student)
	}
	counts, places := results.countByConcept(), results.conceptPlaces()
	for _, concept := range results.Class.conceptsAndParts() {
		if count := counts[places[concept.ID]]; count.Answered > 0 {
			plan.Concepts = append(plan.Concepts, PlannedConcept{concept, count})
		}
	}
	teachable := teachableConcepts(results.Class, plan.Concepts)
	plan.Needs = rankNeeds(teachable)
	plan.LowMarks = rankLowMarks(results.Class, plan.Concepts)
	plan.TeachingGroups = results.formGroups(teachable, plan.Needs)
	return plan, nil
}

func (p *Plan) addStudent(student StudentResults) {
	if len(student.first) > 0 {
		p.Answered++
	}
	if len(student.judged) > 0 {
		p.Judged++
	}
	if student.direction != NoDirection {
		p.Followed++
	}
	switch student.direction {
	case Falling:
		p.Falling.add(student.ID)
	case Rising:
		p.Rising.add(student.ID)
	}
}

// countUntagged returns how many of the exercises that the class answered have no concept.
func (c *ClassResults) countUntagged() int {
	if len(c.Class.Filter.Concepts) > 0 {
		return 0
	}
	exercises := c.Class.Bank.Exercises
	isAnswered := make([]bool, len(exercises))
	for _, student := range c.Students {
		for _, attempt := range student.first {
			isAnswered[attempt.exercise] = true
		}
	}
	count := 0
	for i := range exercises {
		if isAnswered[i] && len(exercises[i].Concepts) == 0 {
			count++
		}
	}
	return count
}

// teachableConcepts returns those on which anyone has a verdict. A topic would say its concepts' needs twice, so it
// stands in only where none of them has been judged, as after a short quiz with a question on each.
func teachableConcepts(class Class, concepts []PlannedConcept) []PlannedConcept {
	judged := slices.DeleteFunc(slices.Clone(concepts), func(c PlannedConcept) bool { return c.judged() == 0 })
	hasJudgedPart := map[string]bool{}
	for _, concept := range judged {
		hasJudgedPart[concept.Parent] = true
	}
	return slices.DeleteFunc(judged, func(c PlannedConcept) bool {
		return hasJudgedPart[c.ID] && class.Model.IsTopic(c.ID)
	})
}

// rankNeeds goes by how many need work. Between equals, the one with the lower marks comes first.
func rankNeeds(concepts []PlannedConcept) []string {
	needed := slices.DeleteFunc(slices.Clone(concepts), func(c PlannedConcept) bool { return c.NeedsWork == 0 })
	slices.SortStableFunc(needed, func(a, b PlannedConcept) int {
		return cmp.Or(cmp.Compare(b.NeedsWork, a.NeedsWork), cmp.Compare(a.share(), b.share()))
	})
	return idsOfConcepts(needed)
}

// rankLowMarks finds what a class's answers show together, where no one student's are enough.
func rankLowMarks(class Class, concepts []PlannedConcept) []string {
	low := slices.DeleteFunc(slices.Clone(concepts), func(c PlannedConcept) bool {
		isMostlyJudged := 2*c.judged() >= c.Answered
		return isMostlyJudged || c.Evidence < enoughToAssess || c.share() >= goodMarks || class.Model.IsTopic(c.ID)
	})
	slices.SortStableFunc(low, func(a, b PlannedConcept) int { return cmp.Compare(a.share(), b.share()) })
	return idsOfConcepts(low)
}

// share returns the share of the marks that was earned.
func (c *ConceptCounts) share() float64 { return c.Earned / float64(c.Evidence) }

func idsOfConcepts(concepts []PlannedConcept) []string {
	ids := make([]string, len(concepts))
	for i, concept := range concepts {
		ids[i] = concept.ID
	}
	return ids
}
