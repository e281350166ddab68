package analysis

import (
	"cogdiag/host/internal/dataset"
)

// labelsOf returns what a teacher calls each exercise: its quiz and its heading there, or else its id.
// An exercise that is in several quizzes goes by the class's own quiz, if that is one of them.
func labelsOf(class Class) func(exercise string) string {
	labels := map[string]string{}
	add := func(quiz *dataset.Quiz) {
		for _, question := range quiz.Questions {
			labels[question.Exercise] = quiz.Name + " · " + question.Heading
		}
	}
	for i := range class.Bank.Quizzes {
		add(&class.Bank.Quizzes[i])
	}
	if class.quiz != nil {
		add(class.quiz)
	}
	return func(exercise string) string {
		if label, ok := labels[exercise]; ok {
			return label
		}
		return exercise
	}
}
