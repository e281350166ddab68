package ingest

import (
	"maps"
	"slices"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// quizCell is a student's place for an answer to a question.
type quizCell struct {
	student  dataset.StudentRef
	exercise dataset.ExerciseRef
}

// numberedLog gathers the answers of a sheet that has a row for each, for as long as they could be a quiz's marks for
// Q1, Q2 and so on.
type numberedLog struct {
	cells     []quizCell
	questions map[dataset.ExerciseRef]string
	// isOther is set once they cannot be.
	isOther bool
}

func (n *numberedLog) isWatching() bool { return !n.isOther && n.questions != nil }

func (n *numberedLog) add(cell quizCell, exercise string, response *dataset.Response) {
	if n.questions[cell.exercise] == "" {
		n.questions[cell.exercise] = exercise
		n.isOther = !change.IsQuestionNumber(exercise) || len(n.questions) > change.MostQuizQuestions
	}
	n.isOther = n.isOther || response.Event != "" || response.Sitting != ""
	n.cells = append(n.cells, cell)
}

func (n *numberedLog) looksLikeQuiz() bool {
	students := map[dataset.StudentRef]bool{}
	for _, cell := range n.cells {
		students[cell.student] = true
	}
	return !n.isOther && change.LooksLikeQuiz(len(students), len(n.cells), slices.Collect(maps.Values(n.questions)))
}

// watchNumbers prepares for the next sheet of answers. A lone sheet cannot repeat another.
func (r *reader) watchNumbers() {
	isMoot := r.Quizzes == change.SameQuiz || len(r.withRole(answersRole)) < 2
	r.numbered = numberedLog{questions: map[dataset.ExerciseRef]string{}, isOther: isMoot}
}

// checkNumbersNotReused asks before a class's second set of marks for Q1, Q2 and so on becomes further attempts at the
// first. It follows the reading of a sheet.
func (r *reader) checkNumbersNotReused(s *sheet) error {
	if !r.numbered.looksLikeQuiz() {
		return nil
	}
	again, earlier := 0, ""
	for _, cell := range r.numbered.cells {
		if path, isAnswered := r.quizCells[cell]; isAnswered {
			again, earlier = again+1, path
		}
	}
	if 2*again <= len(r.numbered.cells) {
		for _, cell := range r.numbered.cells {
			r.quizCells[cell] = s.path
		}
		return nil
	}
	same := option("quizzes", change.SameQuiz)
	return doubt(
		message.Invalid(s.path, "question_numbers_reused",
			"these students have answered Q1 and the rest in {file} too; if this is another quiz, give its exercises "+
				"ids of their own, such as week2:Q1, and if they are the same questions, say so with {option}",
			earlier, same),
		choose(same, "choice_same_questions", "The same questions, answered again"))
}
