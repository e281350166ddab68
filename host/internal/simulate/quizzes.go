package simulate

import (
	"fmt"
	"math/rand/v2"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk/tensor"
)

// missedShare of the quizzes are missed, though never a student's first.
const missedShare = 0.04

// One student in catchUpEvery starts the term behind by so many logits, and gains twice that by its end.
const catchUpEvery, behind = 6, 1.5

// catchesUp reports whether a student of a term of quizzes is one of those.
func (t *Truth) catchesUp(student int) bool {
	return t.quizzes > 0 && (t.firstStudent+student+1)%catchUpEvery == 0
}

// quizOf returns the quiz that asks an exercise. The quizzes share out the bank in order.
func (t *Truth) quizOf(exercise int) int { return exercise * t.quizzes / len(t.tags) }

// quizDay spreads the quizzes over the Fridays of the term.
func (t *Truth) quizDay(quiz int) time.Time {
	const friday = 4 * day
	weeks := quiz * termWeeks / t.quizzes
	return termStart.Truncate(day).Add(time.Duration(weeks)*week + friday)
}

// quizHistory draws the answers of a student who sits the term's quizzes. They learn from each once it is over.
func (t *Truth) quizHistory(random *rand.Rand, student int) []practice {
	isAbsent := make([]bool, t.quizzes)
	for quiz := 1; quiz < t.quizzes; quiz++ {
		isAbsent[quiz] = random.Float64() < missedShare
	}
	gains := t.newGains(student)
	var history []practice
	learnedFrom := 0
	for exercise := range t.tags {
		quiz := t.quizOf(exercise)
		if isAbsent[quiz] {
			continue
		}
		now := t.quizDay(quiz)
		for ; learnedFrom < len(history) && history[learnedFrom].time.Before(now); learnedFrom++ {
			gains.learn(history[learnedFrom])
		}
		score := rightOrWrong(random, tensor.Logistic(gains.logit(exercise, now)))
		history = append(history, practice{exercise: exercise, time: now, score: score})
	}
	return history
}

func quizID(quiz, quizzes int) string { return id("quiz-", quiz, quizzes) }

// addQuizzes describes the quizzes. Each has one sitting, with the same id, for all the classes.
func addQuizzes(builder *dataset.Builder, truth *Truth) {
	quizzes := make([]dataset.Quiz, truth.quizzes)
	for exercise := range truth.tags {
		quiz := &quizzes[truth.quizOf(exercise)]
		heading := fmt.Sprint("Q", len(quiz.Questions)+1)
		question := dataset.Question{Heading: heading, Exercise: id("e", exercise, len(truth.tags)), MaxScore: 1}
		quiz.Questions = append(quiz.Questions, question)
	}
	for number, quiz := range quizzes {
		quiz.ID, quiz.Name = quizID(number, truth.quizzes), fmt.Sprint("Quiz ", number+1)
		quiz.Sittings = []dataset.Sitting{{ID: quiz.ID, Date: truth.quizDay(number).Format(time.DateOnly)}}
		must(builder.AddQuiz(quiz))
	}
}
