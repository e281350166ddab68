package analysis

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// Difficulty is how hard an exercise is, and what is doubtful about it.
type Difficulty struct {
	ID       string   `json:"id"`
	Label    string   `json:"label" doc:"Its quiz and its heading there, or else its id."`
	Text     string   `json:"text,omitempty"`
	Concepts []string `json:"concepts"`
	Attempts
	TypicalScore *float64   `json:"typical_score" doc:"What the model expects of a student of whom it knows nothing. Null if it takes no new students."`
	Level        string     `json:"level,omitempty" enum:"very_hard,hard,middling,easy,very_easy" doc:"The fifth of the scale that typical_score lies in."`
	Separation   *float64   `json:"separation" doc:"The mean score of the students who are above average on other exercises, less that of the rest. Null if there are under ten answers, or under four in either half."`
	Assessment   Assessment `json:"assessment" enum:"check_key,too_few_answers,all_wrong,all_right,backwards,mostly_wrong,mostly_right,unmeasured,tells_little,tells_apart" doc:"What the answers show of it."`
	Flags        []string   `json:"flags" enum:"reversed_key,all_right,all_wrong,untagged,new" doc:"The first three follow the selected students' present marks."`
}

var difficultyLevels = [...]string{"very_hard", "hard", "middling", "easy", "very_easy"}

func levelOf(typicalScore float32) string {
	const levels = len(difficultyLevels)
	return difficultyLevels[min(levels-1, int(typicalScore*float32(levels)))]
}

// Attempts sums up some students' first attempts at an exercise.
type Attempts struct {
	Answers   int      `json:"answers"`
	MeanScore *float64 `json:"mean_score" doc:"Null if there is no answer."`
}

func attemptsOf(tally metrics.Tally) Attempts {
	return Attempts{tally.Answers, optionalFigure(float32(tally.Mean()))}
}

// ExerciseFilter picks and orders exercises. Its zero value keeps them all, in order of id.
type ExerciseFilter struct {
	// Concept keeps those on or under it, and Search those with each of its words in their id, label or text.
	Concept, Search string
	// Flagged keeps those with a flag, and Doubtful those that may be miskeyed or misleading.
	Flagged, Doubtful bool
	// Order may be "label", or a key of exerciseOrders.
	Order string
}

// Difficulties describes the bank's exercises. In a class with a quiz or dates, it keeps only those that were answered.
func Difficulties(ctx context.Context, results *ClassResults, filter ExerciseFilter) ([]Difficulty, error) {
	class, items := results.Class, itemsOf(results)
	covers, matches, label := class.Bank.Covering(filter.Concept), matcher(filter.Search), labelsOf(class)
	var kept []int32
	for i, exercise := range class.Bank.Exercises {
		isOnConcept := filter.Concept == "" || covers(exercise.Concepts)
		isInScope := class.scope.IsWhole() || items[i].All.Answers > 0
		// The model may be a moment behind the bank.
		isKnown := class.Model.Knows(exercise.ID)
		if isOnConcept && isInScope && isKnown && matches(exercise.ID, label(exercise.ID), exercise.Text) {
			kept = append(kept, int32(i))
		}
	}
	difficulties, err := describe(ctx, class, items, kept)
	if err != nil {
		return nil, err
	}
	difficulties = slices.DeleteFunc(difficulties, func(d Difficulty) bool {
		return filter.Flagged && len(d.Flags) == 0 || filter.Doubtful && !d.Assessment.isDoubtful()
	})
	sortDifficulties(difficulties, filter.Order)
	return difficulties, nil
}

// itemsOf returns an item for each exercise of the bank.
func itemsOf(results *ClassResults) []metrics.Item {
	total := 0
	for _, student := range results.Students {
		total += len(student.first)
	}
	var first dataset.Responses
	first.Student, first.Exercise = make([]int32, 0, total), make([]int32, 0, total)
	first.Score = make([]float32, 0, total)
	for i, student := range results.Students {
		for _, attempt := range student.first {
			first.Student = append(first.Student, int32(i))
			first.Exercise = append(first.Exercise, attempt.exercise)
			first.Score = append(first.Score, attempt.score)
		}
	}
	return metrics.Items(first, len(results.Students), len(results.Class.Bank.Exercises))
}

// describe takes exercises by their places in the bank.
func describe(ctx context.Context, class Class, items []metrics.Item, exercises []int32) ([]Difficulty, error) {
	pairs := make([]model.Pair, len(exercises))
	for i, index := range exercises {
		pairs[i].Exercise = class.Bank.Exercises[index].ID
	}
	// With no answers to go by, the model predicts for a typical student.
	typical, err := class.Model.Predict(ctx, &dataset.Dataset{}, pairs)
	if err != nil && sdk.CodeOf(err) != sdk.CodeUnsupported {
		return nil, err
	}
	isReversed, label := reversedKeys(class, items), labelsOf(class)
	difficulties := make([]Difficulty, len(exercises))
	for i, index := range exercises {
		exercise, item := class.Bank.Exercises[index], items[index]
		d := Difficulty{
			ID: exercise.ID, Label: label(exercise.ID), Text: exercise.Text, Concepts: exercise.Concepts,
			Attempts: attemptsOf(item.All), Separation: separationOf(item), Assessment: assess(item, isReversed[index]),
		}
		if typical != nil {
			d.TypicalScore = optionalFigure(typical[i])
			d.Level = levelOf(typical[i])
		}
		if flag, ok := assessmentFlags[d.Assessment]; ok {
			d.Flags = append(d.Flags, string(flag))
		}
		if len(exercise.Concepts) == 0 {
			d.Flags = append(d.Flags, "untagged")
		}
		if !class.Model.Fitted(exercise.ID) {
			d.Flags = append(d.Flags, "new")
		}
		difficulties[i] = d
	}
	return difficulties, nil
}

var assessmentFlags = map[Assessment]model.ConcernKind{
	CheckKey: model.ReversedKey, AllRight: model.AllRight, AllWrong: model.AllWrong,
}

// reversedKeys marks the exercises whose key looks reversed. What training found in a whole school holds for a class
// that is too small to show it alone, but only while that class's present marks point the same way.
func reversedKeys(class Class, items []metrics.Item) []bool {
	isReversed := make([]bool, len(items))
	for _, index := range metrics.Reversed(items) {
		isReversed[index] = true
	}
	for _, concern := range class.Model.Model().Card.Concerns {
		if concern.Kind != model.ReversedKey {
			continue
		}
		for _, id := range concern.IDs {
			index, ok := class.Bank.ExerciseIndex(id)
			if !ok {
				continue
			}
			if separation := separationOf(items[index]); separation != nil && *separation < 0 {
				isReversed[index] = true
			}
		}
	}
	return isReversed
}
