package analysis

import (
	"slices"
	"time"

	"cogdiag/internal/kernel"
)

// Attempt is one answer of a [Portrait].
type Attempt struct {
	ID       int64     `json:"id,omitzero" required:"false" doc:"Names the response, to correct or remove it. A teacher's key does not get it."`
	Exercise string    `json:"exercise"`
	Score    float64   `json:"score" doc:"Out of 1."`
	Mark     float64   `json:"mark" doc:"The same, out of max_score."`
	MaxScore float32   `json:"max_score"`
	Choice   string    `json:"choice,omitempty"`
	Time     time.Time `json:"time,omitzero" required:"false"`
	Day      string    `json:"day,omitempty" doc:"The date in time_zone."`
	// Sitting is for whoever has to find the stored response.
	Sitting string `json:"-"`
}

// listAnswers returns the answers of a class of one student on the filter's concepts, the latest first. It also
// returns the places in the bank of the exercises that they are to.
func listAnswers(class Class) (answers []Attempt, exercises []int32) {
	responses, isOnConcepts := &class.Data.Responses, class.isOnConcepts()
	isWanted, isAnswered := make([]bool, len(class.Data.Exercises)), class.Data.Answered()
	for exercise, place := range class.placesInBank() {
		if isAnswered[exercise] && place != notInBank && isOnConcepts(class.Bank.Exercises[place].Concepts) {
			isWanted[exercise] = true
			exercises = append(exercises, place)
		}
	}
	dates := dayTexts{}
	answers = make([]Attempt, 0, responses.Len())
	for _, position := range latestFirst(class) {
		if !isWanted[responses.Exercise[position]] {
			continue
		}
		response := class.Data.Response(int(position))
		answer := Attempt{
			Exercise: response.Exercise,
			Score:    Rounded(response.Score),
			Mark:     response.Mark(),
			MaxScore: response.FullMarks(),
			Choice:   response.Choice,
			Time:     response.When(),
			Sitting:  response.Sitting,
		}
		if response.Time != 0 {
			answer.Day = dates.of(class.scope.dayOf(response))
		}
		answers = append(answers, answer)
	}
	return answers, exercises
}

// latestFirst returns the positions of the answers in a class of one student. The latest sitting comes first, and the
// latest try at an exercise. A sitting's exercises keep the order of their quiz.
func latestFirst(class Class) []int32 {
	responses := &class.Data.Responses
	// Each sort keeps the order of equals, so the last has the first word. The list is then read from its end.
	positions := kernel.Count(responses.Len())
	positions = sortedBy(positions, negated(responses.Exercise))
	positions = sortedBy(positions, negated(kernel.Pick(placesInQuizzes(class), responses.Exercise)))
	positions = sortedBy(positions, responses.Order)
	slices.Reverse(positions)
	return positions
}

// sortedBy sorts positions by the small keys that stand at them, in linear time. Equal keys keep their order, and so
// does everything if keys is nil.
func sortedBy(positions, keys []int32) []int32 {
	if keys == nil || len(positions) == 0 {
		return positions
	}
	own := kernel.Pick(keys, positions)
	least := slices.Min(own)
	for i := range own {
		own[i] -= least
	}
	return kernel.Pick(positions, kernel.Group(own, int(slices.Max(own))+1).Index)
}

func negated(keys []int32) []int32 {
	negatives := make([]int32, len(keys))
	for i, key := range keys {
		negatives[i] = -key
	}
	return negatives
}

// placesInQuizzes numbers the exercises of a class's data as the quizzes ask them. One that is in no quiz gets 0.
func placesInQuizzes(class Class) []int32 {
	places := make([]int32, len(class.Data.Exercises))
	var asked int32
	for _, quiz := range class.Bank.Quizzes {
		for _, question := range quiz.Questions {
			asked++
			if exercise, ok := class.Data.ExerciseIndex(question.Exercise); ok {
				places[exercise] = asked
			}
		}
	}
	return places
}

// AnswerColumns is a student's answers as a list for each field of [Attempt] that a page shows. That takes a quarter of
// the room, and the answers are most of a class report.
type AnswerColumns struct {
	Exercise []string  `json:"exercise"`
	Score    []float64 `json:"score"`
	Mark     []float64 `json:"mark"`
	MaxScore []float32 `json:"max_score"`
	Choice   []string  `json:"choice"`
	Day      []string  `json:"day"`
}

func columnsOf(answers []Attempt) AnswerColumns {
	count := len(answers)
	columns := AnswerColumns{
		Exercise: make([]string, count), Score: make([]float64, count), Mark: make([]float64, count),
		MaxScore: make([]float32, count), Choice: make([]string, count), Day: make([]string, count),
	}
	for i := range answers {
		answer := &answers[i]
		columns.Exercise[i], columns.Choice[i], columns.Day[i] = answer.Exercise, answer.Choice, answer.Day
		columns.Score[i], columns.Mark[i], columns.MaxScore[i] = answer.Score, answer.Mark, answer.MaxScore
	}
	return columns
}
