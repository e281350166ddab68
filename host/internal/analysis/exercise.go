package analysis

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// maxCombinedConcepts bounds the combinations of an exercise's concepts at sixteen.
const maxCombinedConcepts = 4

// mostRespondents bounds the students who are diagnosed again for the combinations, and mostChoices what is listed.
const mostRespondents, mostChoices = 1000, 8

// Analysis is a close look at one exercise.
type Analysis struct {
	Difficulty
	Stronger     Attempts      `json:"stronger" doc:"The students who are above average on other exercises."`
	Weaker       Attempts      `json:"weaker"`
	Choices      []ChoiceCount `json:"choices" doc:"The eight commonest things that students chose or wrote, where that is known."`
	MissedBy     StudentList   `json:"missed_by" doc:"Those who earned under half the marks."`
	HasFrom      float64       `json:"has_from" doc:"The expected score from which a student has a concept: the dataset's needs_work_below."`
	Combinations []Combination `json:"combinations" doc:"For an exercise with up to four concepts. Those that no student has are left out. Where over 1,000 have answered, it is from 1,000 of them."`
	Report       *sdk.Report   `json:"report,omitempty" doc:"The model's explanation, if it can give one."`
}

// Combination is the students who have just some of an exercise's concepts.
type Combination struct {
	Has []string `json:"has" doc:"The concepts on which their other answers give an expected score of has_from or more."`
	Attempts
}

// Respondents returns the ids of the students whose other answers [AnalyseExercise] needs.
func (c *ClassResults) Respondents(exercise string) []string {
	var ids []string
	for student := range c.scoresOn(exercise) {
		ids = append(ids, student)
	}
	return spread(ids, mostRespondents)
}

// scoresOn yields the id of each student who answered an exercise of the bank, with their first score.
func (c *ClassResults) scoresOn(exercise string) iter.Seq2[string, float32] {
	index, _ := c.Class.Bank.ExerciseIndex(exercise)
	return func(yield func(string, float32) bool) {
		for _, student := range c.Students {
			place, found := slices.BinarySearchFunc(student.first, index, func(a firstAttempt, index int) int {
				return int(a.exercise) - index
			})
			if found && !yield(student.ID, student.first[place].score) {
				return
			}
		}
	}
}

// AnalyseExercise looks at an exercise of the bank that the model knows. respondents has the students of
// [ClassResults.Respondents], with their answers.
func AnalyseExercise(ctx context.Context, results *ClassResults, id string, respondents Class) (*Analysis, error) {
	class, items := results.Class, itemsOf(results)
	index, _ := class.Bank.ExerciseIndex(id)
	exercise := class.Bank.Exercises[index]
	described, err := describe(ctx, class, items, []int32{int32(index)})
	if err != nil {
		return nil, err
	}
	choices := results.choicesOn([]int32{int32(index)})[0]
	analysis := &Analysis{
		Difficulty: described[0],
		Stronger:   attemptsOf(items[index].Strong),
		Weaker:     attemptsOf(items[index].Weak),
		Choices:    choices[:min(len(choices), mostChoices)],
		HasFrom:    results.lines().NeedsWorkBelow,
	}
	scores := map[string]float32{}
	for student, score := range results.scoresOn(id) {
		scores[student] = score
		if score < halfMarks {
			analysis.MissedBy.add(student)
		}
	}
	if analysis.Combinations, err = combinations(ctx, respondents, exercise, scores, analysis.HasFrom); err != nil {
		return nil, err
	}
	explanation, err := class.Model.Explain(ctx, respondents.Data, exercise.ID, "")
	if sdk.CodeOf(err) == sdk.CodeUnsupported {
		return analysis, nil
	}
	if err != nil {
		return nil, err
	}
	analysis.Report = &explanation.Report
	return analysis, nil
}

// combinations groups those who answered an exercise by which of its concepts they have, most first. They are diagnosed
// without that answer, which would otherwise decide both their group and its score.
func combinations(
	ctx context.Context, respondents Class, exercise dataset.Exercise, scores map[string]float32, hasFrom float64,
) ([]Combination, error) {
	data := respondents.Data
	index, isAnswered := data.ExerciseIndex(exercise.ID)
	if !isAnswered || len(exercise.Concepts) == 0 || len(exercise.Concepts) > maxCombinedConcepts {
		return nil, nil
	}
	without := respondents
	without.Data = data.Where(func(i int) bool { return int(data.Responses.Exercise[i]) != index })
	without.Filter = model.Filter{Concepts: exercise.Concepts, Period: respondents.Filter.Period}

	// A set of concepts has a bit for each.
	tallies := make([]metrics.Tally, 1<<len(exercise.Concepts))
	err := eachStudent(ctx, without, func(batch *Diagnoses, student int) {
		set := 0
		for concept, expected := range batch.Expected.Row(student) {
			if float64(expected) >= hasFrom {
				set |= 1 << concept
			}
		}
		tallies[set].Answers++
		tallies[set].Earned += float64(scores[batch.Students[student].ID])
	})
	return combinationsOf(exercise.Concepts, tallies), err
}

func combinationsOf(concepts []string, tallies []metrics.Tally) []Combination {
	var combinations []Combination
	for set, tally := range tallies {
		if tally.Answers == 0 {
			continue
		}
		combination := Combination{Attempts: attemptsOf(tally)}
		for i, concept := range concepts {
			if set&(1<<i) != 0 {
				combination.Has = append(combination.Has, concept)
			}
		}
		combinations = append(combinations, combination)
	}
	slices.SortStableFunc(combinations, func(a, b Combination) int { return cmp.Compare(len(b.Has), len(a.Has)) })
	return combinations
}
