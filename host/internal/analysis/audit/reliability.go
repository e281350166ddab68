package audit

import (
	"math"

	"cogdiag/host/internal/message"
)

// enoughReliability is the usual least for a decision that is easily undone, such as what to practise.
const enoughReliability = 0.7

// agreement adds up how answers on one concept go together. A deviation is a score less its exercise's mean.
type agreement struct {
	// students have answered on the concept, and repeaters have more than once.
	students, repeaters int
	answers, squares    float64
	// products sums the deviations' products over the pairs of answers by one student.
	pairs, products float64
}

func (a *auditor) agreements() []agreement {
	all := make([]agreement, len(a.data.Concepts))
	type sums struct{ answers, deviations, squares float64 }
	own := make([]sums, len(all))
	r := &a.data.Responses
	for student := range a.data.Students {
		for _, answer := range a.byStudent.Row(student) {
			deviation := float64(r.Score[answer]) - a.items[r.Exercise[answer]].All.Mean()
			for _, concept := range a.tags.Row(int(r.Exercise[answer])) {
				own[concept].answers++
				own[concept].deviations += deviation
				own[concept].squares += deviation * deviation
			}
		}
		for _, concept := range a.offsets.met.Row(student) {
			s, total := own[concept], &all[concept]
			total.students++
			if s.answers > 1 {
				total.repeaters++
			}
			total.answers += s.answers
			total.squares += s.squares
			total.pairs += s.answers * (s.answers - 1)
			total.products += s.deviations*s.deviations - s.squares
			own[concept] = sums{}
		}
	}
	return all
}

func (a *auditor) describeConcepts() {
	for concept, total := range a.agreements() {
		tested := a.tested.Row(concept)
		if len(tested) == 0 { // It only groups others.
			continue
		}
		figures := ConceptFigures{Concept: a.data.Concepts[concept]}
		for _, exercise := range tested {
			if a.items[exercise].All.Answers > 0 {
				figures.Exercises++
			}
		}
		total.describe(&figures)
		a.review.Concepts = append(a.review.Concepts, figures)
	}
}

// describe steps the mean correlation of two answers up by the Spearman-Brown formula. Where everyone has answered
// everything, that is Cronbach's alpha.
func (total agreement) describe(figures *ConceptFigures) {
	answersEach := total.answers / float64(max(1, total.students))
	figures.AnswersEach = rounded(answersEach)
	correlation := min((total.products/total.pairs)/(total.squares/total.answers), 1)
	switch {
	case figures.Exercises < 2:
		figures.Absent = new(message.New("reliability_one_exercise",
			"it takes two answered exercises to see whether they agree, and it has {count}", figures.Exercises))
	case total.repeaters < leastAnswers:
		figures.Absent = new(message.New("reliability_few_students",
			"{students} students have answered two of its exercises, and {least} are needed",
			total.repeaters, leastAnswers))
	case !(correlation > 0):
		figures.Absent = new(message.New("reliability_no_agreement",
			"its exercises do not agree with each other, so more of the same would not help"))
	default:
		needed := enoughReliability * (1 - correlation) / (correlation * (1 - enoughReliability))
		figures.Reliability = new(rounded(answersEach * correlation / (1 + (answersEach-1)*correlation)))
		figures.MoreNeeded = new(int(math.Ceil(max(0, needed-answersEach))))
	}
}
