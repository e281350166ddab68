package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// halfMarks is the least score that does not count as getting a question wrong.
const halfMarks = 0.5

// MissedQuestion is an exercise that many students got wrong at their first attempt.
type MissedQuestion struct {
	ID          string       `json:"id"`
	Label       string       `json:"label" doc:"Its quiz and its heading there, or else its id."`
	Text        string       `json:"text,omitempty"`
	Concepts    []string     `json:"concepts"`
	Answers     int          `json:"answers"`
	Wrong       int          `json:"wrong" doc:"How many of the answers earned under half the marks."`
	WrongChoice *ChoiceCount `json:"wrong_choice,omitempty" doc:"The commonest wrong choice, if choices are known and two students share one."`
}

// ChoiceCount is something that some students chose or wrote at their first attempt.
type ChoiceCount struct {
	Text     string `json:"text"`
	Students int    `json:"students"`
	Right    bool   `json:"right" doc:"It earned half the marks or more."`
}

// mostMissed returns up to count of the exercises that at least two students, and a quarter of those who answered,
// got wrong.
func (c *ClassResults) mostMissed(count int) []MissedQuestion {
	bank := c.Class.Bank
	answers, wrong := make([]int, len(bank.Exercises)), make([]int, len(bank.Exercises))
	for _, student := range c.Students {
		for _, attempt := range student.first {
			answers[attempt.exercise]++
			if attempt.score < halfMarks {
				wrong[attempt.exercise]++
			}
		}
	}
	isWanted := c.Class.isOnConcepts()
	var missed []int32
	for i, exercise := range bank.Exercises {
		if wrong[i] >= 2 && 4*wrong[i] >= answers[i] && isWanted(exercise.Concepts) {
			missed = append(missed, int32(i))
		}
	}
	slices.SortStableFunc(missed, func(a, b int32) int {
		return cmp.Compare(leastLikelyShare(wrong[b], answers[b]), leastLikelyShare(wrong[a], answers[a]))
	})
	missed = missed[:min(count, len(missed))]

	label, choices := labelsOf(c.Class), c.choicesOn(missed)
	questions := make([]MissedQuestion, len(missed))
	for i, index := range missed {
		exercise := bank.Exercises[index]
		questions[i] = MissedQuestion{
			ID: exercise.ID, Label: label(exercise.ID), Text: exercise.Text, Concepts: exercise.Concepts,
			Answers: answers[index], Wrong: wrong[index], WrongChoice: commonestWrong(choices[i]),
		}
	}
	return questions
}

// leastLikelyShare is the lower end of Wilson's 95% interval. By it, 20 wrong of 30 comes before 2 of 2.
func leastLikelyShare(count, total int) float64 {
	const z = 1.96
	n := float64(total)
	share := float64(count) / n
	margin := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n))
	return (share + z*z/(2*n) - margin) / (1 + z*z/n)
}

// choicesOn returns the choices that were made on each of a few exercises, the commonest first.
func (c *ClassResults) choicesOn(exercises []int32) [][]ChoiceCount {
	counts := make([]map[ChoiceCount]int, len(exercises))
	for i := range counts {
		counts[i] = map[ChoiceCount]int{}
	}
	for _, student := range c.Students {
		if student.choices == nil {
			continue
		}
		for i, attempt := range student.first {
			if place := slices.Index(exercises, attempt.exercise); place >= 0 && student.choices[i] != "" {
				counts[place][ChoiceCount{Text: student.choices[i], Right: attempt.score >= halfMarks}]++
			}
		}
	}
	choices := make([][]ChoiceCount, len(exercises))
	for i := range choices {
		for choice := range maps.Keys(counts[i]) {
			choices[i] = append(choices[i], ChoiceCount{choice.Text, counts[i][choice], choice.Right})
		}
		slices.SortFunc(choices[i], compareChoices)
	}
	return choices
}

func compareChoices(a, b ChoiceCount) int {
	if order := cmp.Or(cmp.Compare(b.Students, a.Students), cmp.Compare(a.Text, b.Text)); order != 0 {
		return order
	}
	if a.Right {
		return -1
	}
	return 1
}

func commonestWrong(choices []ChoiceCount) *ChoiceCount {
	first := slices.IndexFunc(choices, func(choice ChoiceCount) bool { return !choice.Right })
	if first < 0 || choices[first].Students < 2 {
		return nil
	}
	return &choices[first]
}
