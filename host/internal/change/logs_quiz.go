package change

import (
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// MostQuizQuestions bounds what [LooksLikeQuiz].
const MostQuizQuestions = 100

// IsQuestionNumber reports whether an id is only a place in a quiz, as Q1 is.
func IsQuestionNumber(id string) bool {
	return strings.HasPrefix(strings.ToLower(id), "q") && placeHeading.MatchString(id)
}

// LooksLikeQuiz reports whether answers that come one to a row are a class's marks for Q1, Q2 and so on. Such ids may
// be used again for next week's questions. Each of the questions [IsQuestionNumber].
func LooksLikeQuiz(students, responses int, questions []string) bool {
	const smallestClass = 5
	cells := students * len(questions)
	hasFirst := slices.ContainsFunc(questions, func(id string) bool { return headingKey(id) == "q1" })
	isNearlyFull := responses <= cells && 5*responses >= 4*cells
	return students >= smallestClass && len(questions) > 1 && hasFirst && isNearlyFull
}

// isLikeQuiz is [LooksLikeQuiz] for all the answers of an upload.
func isLikeQuiz(data *dataset.Dataset) bool {
	students, responses := len(data.Students), data.Responses.Len()
	if len(data.Exercises) > MostQuizQuestions || responses > students*len(data.Exercises) {
		return false
	}
	var questions []string
	answered := map[int32]bool{}
	for i, exercise := range data.Responses.Exercise {
		if answered[exercise] {
			continue
		}
		answered[exercise] = true
		id := data.Exercises[exercise].ID
		if response := data.Response(i); !IsQuestionNumber(id) || response.Event+response.Sitting != "" {
			return false
		}
		questions = append(questions, id)
	}
	return LooksLikeQuiz(students, responses, questions)
}

// countAnsweredAgain counts the arriving responses that would be further attempts at an exercise.
func countAnsweredAgain(known, arriving []dataset.Response, matches []dataset.Match) (count int) {
	answered := map[string]bool{}
	for i := range known {
		answered[known[i].Exercise] = true
	}
	for i, match := range matches {
		if match.Outcome == dataset.Attempt && answered[arriving[i].Exercise] {
			count++
		}
	}
	return count
}

func sameQuestionsQuestion() Question {
	why := message.New("same_questions_again",
		"these students have answered Q1 and the rest before. Are they the same questions? If they are another "+
			"quiz's, give its exercises ids of their own instead, such as week2:Q1, or send a row for each student")
	return newQuestion(attemptKind, logKey, why,
		choice(chooseAdd, "choice_same_questions", "The same questions, answered again"))
}
