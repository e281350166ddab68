package service

import (
	"context"
	"errors"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// ListedQuiz is a quiz, with who sat it.
type ListedQuiz struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Questions []QuizQuestion  `json:"questions"`
	Sittings  []ListedSitting `json:"sittings"`
}

// QuizQuestion is one question of a quiz.
type QuizQuestion struct {
	Heading  string   `json:"heading" doc:"What the quiz's sheets call it."`
	Exercise string   `json:"exercise"`
	MaxScore float32  `json:"max_score"`
	Concepts []string `json:"concepts" doc:"The exercise's tags."`
}

// ListedSitting is one occasion on which some students took a quiz.
type ListedSitting struct {
	ID        string   `json:"id"`
	Date      string   `json:"date,omitempty" doc:"The day, as in 2026-09-14. It is left out if it is unknown."`
	Attempt   int      `json:"attempt" doc:"1, or 2 for a retake, and so on."`
	Source    string   `json:"source,omitempty" doc:"Where its marks came from, such as moodle."`
	Groups    []string `json:"groups" doc:"The groups of its students."`
	Students  int      `json:"students"`
	Responses int      `json:"responses"`
}

// Quizzes returns a dataset's quizzes in order of id. A teacher gets only the sittings of their own students, and only
// these are counted.
func (s *Service) Quizzes(ctx context.Context, who auth.Identity, name string) (quizzes []ListedQuiz, err error) {
	err = s.read(ctx, who, name, func(r store.Reader) error {
		quizzes, err = listQuizzes(r, who, r.Bank().Quizzes)
		return err
	})
	return quizzes, err
}

func listQuizzes(r store.Reader, who auth.Identity, quizzes []dataset.Quiz) (list []ListedQuiz, err error) {
	if len(quizzes) == 0 {
		return nil, nil
	}
	students, _, err := Selection{}.page(r, who)
	if err != nil {
		return nil, err
	}
	bySitting, err := attendanceAt(r, quizzes, students)
	if err != nil {
		return nil, err
	}
	groups, err := groupsAt(r, who, bySitting)
	if err != nil {
		return nil, err
	}
	bank := r.Bank()
	for _, quiz := range seenQuizzes(quizzes, who, func(sitting string) bool { return bySitting[sitting] != nil }) {
		listed := ListedQuiz{ID: quiz.ID, Name: quiz.Name}
		for _, question := range quiz.Questions {
			shown := QuizQuestion{Heading: question.Heading, Exercise: question.Exercise}
			shown.MaxScore = dataset.Response{MaxScore: question.MaxScore}.FullMarks()
			if i, ok := bank.ExerciseIndex(question.Exercise); ok {
				shown.Concepts = bank.Exercises[i].Concepts
			}
			listed.Questions = append(listed.Questions, shown)
		}
		for _, sitting := range quiz.Sittings {
			shown := ListedSitting{
				ID:      sitting.ID,
				Date:    sitting.Date,
				Attempt: max(1, sitting.Attempt),
				Source:  sitting.Source,
			}
			if a := bySitting[sitting.ID]; a != nil {
				shown.Students, shown.Responses, shown.Groups = len(a.students), a.responses, groups[sitting.ID]
			}
			listed.Sittings = append(listed.Sittings, shown)
		}
		list = append(list, listed)
	}
	return list, nil
}

// seenQuizzes leaves a teacher only the sittings that their students were in, and the quizzes that have one.
func seenQuizzes(
	quizzes []dataset.Quiz, who auth.Identity, wasAttended func(sitting string) bool,
) (seen []dataset.Quiz) {
	if !who.Teacher() {
		return quizzes
	}
	for _, quiz := range quizzes {
		if quiz = withSittings(quiz, wasAttended); len(quiz.Sittings) > 0 {
			seen = append(seen, quiz)
		}
	}
	return seen
}

// QuizEdit renames a quiz, and dates its sittings. A field that is left out keeps its value.
type QuizEdit struct {
	Name     *string       `json:"name,omitempty"`
	Sittings []SittingEdit `json:"sittings,omitempty"`
}

// SittingEdit dates a sitting. Its responses take the date, unless they have a time of their own.
type SittingEdit struct {
	ID   string `json:"id" minLength:"1"`
	Date string `json:"date" doc:"The day, as in 2026-09-14, or empty for none."`
}

func findQuiz(r store.Reader, id string) (dataset.Quiz, error) {
	i, ok := r.Bank().QuizIndex(id)
	if !ok {
		return dataset.Quiz{}, notFound("quiz", id)
	}
	return r.Bank().Quizzes[i].Clone(), nil
}

func findSitting(quiz dataset.Quiz, id string) (int, error) {
	i := slices.IndexFunc(quiz.Sittings, func(s dataset.Sitting) bool { return s.ID == id })
	if i < 0 {
		return 0, notFound("sitting", id)
	}
	return i, nil
}

// EditQuiz applies an edit whole or not at all. The ids of the quiz and of its exercises stay.
func (s *Service) EditQuiz(
	ctx context.Context, who auth.Identity, name, id string, edit QuizEdit,
) (listed ListedQuiz, err error) {
	_, err = s.editUndoably(ctx, who, store.Edit{Dataset: name, Action: "edit-quiz"}, func(h *historyEditor) error {
		quiz, err := findQuiz(h, id)
		if err != nil {
			return err
		}
		if edit.Name != nil {
			quiz.Name = ingest.CleanCell(*edit.Name)
			if err := change.CheckQuizName("name", quiz.Name); err != nil {
				return err
			}
		}
		redatings, err := redate(&quiz, edit.Sittings)
		if err != nil {
			return err
		}
		if err := errors.Join(
			h.ChangeBank(store.BankChange{Quizzes: []dataset.Quiz{quiz}}),
			h.redate(quiz, redatings),
		); err != nil {
			return err
		}
		list, err := listQuizzes(h, who, []dataset.Quiz{quiz})
		if err == nil {
			listed = list[0]
		}
		return err
	})
	return listed, err
}

// redatings says, by sitting, what its new date does to a response.
type redatings map[string]func(dataset.Response) dataset.Response

func redate(quiz *dataset.Quiz, edits []SittingEdit) (redatings, error) {
	bySitting := redatings{}
	for place, edit := range edits {
		i, err := findSitting(*quiz, edit.ID)
		if err != nil {
			return nil, err
		}
		if _, err := change.ParseDate("date", edit.Date); err != nil {
			return nil, Within("sittings", place, "", err)
		}
		if bySitting[edit.ID] != nil {
			return nil, Within("sittings", place, "", message.Invalid("id", "listed_twice",
				"{id:q} is listed twice with different details; list it once", edit.ID))
		}
		bySitting[edit.ID] = change.Redating(quiz.Sittings[i], edit.Date)
		quiz.Sittings[i].Date = edit.Date
	}
	return bySitting, nil
}

func (h *historyEditor) redate(quiz dataset.Quiz, bySitting redatings) error {
	if len(bySitting) == 0 {
		return nil
	}
	marks, err := marksIn(h, withSittings(quiz, func(id string) bool { return bySitting[id] != nil }))
	if err != nil {
		return err
	}
	corrections := make([]correction, len(marks))
	for i, mark := range marks {
		corrections[i] = correction{mark, bySitting[mark.Sitting](mark)}
	}
	return h.correct(corrections)
}

// withSittings returns a quiz with only some of its sittings.
func withSittings(quiz dataset.Quiz, keeps func(id string) bool) dataset.Quiz {
	quiz = quiz.Clone()
	quiz.Sittings = slices.DeleteFunc(quiz.Sittings, func(s dataset.Sitting) bool { return !keeps(s.ID) })
	return quiz
}

// QuizDeletion says what deleting a quiz or a sitting removed.
type QuizDeletion struct {
	Change    int `json:"change" doc:"The id by which to undo it."`
	Responses int `json:"removed_responses"`
	Exercises int `json:"removed_exercises" doc:"Those that no other quiz or response has."`
}

// DeleteQuiz removes a quiz with its marks. With a sitting it removes only that, unless it is the quiz's last.
// The students stay.
func (s *Service) DeleteQuiz(
	ctx context.Context, who auth.Identity, name, id, sitting string,
) (deletion QuizDeletion, err error) {
	edit := store.Edit{Dataset: name, Action: "delete-quiz"}
	if sitting != "" {
		edit.Action = "delete-sitting"
	}
	changeID, err := s.editUndoably(ctx, who, edit, func(h *historyEditor) error {
		quiz, err := findQuiz(h, id)
		if err != nil {
			return err
		}
		if _, err := findSitting(quiz, sitting); err != nil && sitting != "" {
			return err
		}
		isDeleted := func(id string) bool { return sitting == "" || id == sitting }
		removed, err := marksIn(h, withSittings(quiz, isDeleted))
		if err != nil {
			return err
		}
		if err := h.remove(removed); err != nil {
			return err
		}
		left := withSittings(quiz, func(id string) bool { return !isDeleted(id) })
		bankChange := store.BankChange{Quizzes: []dataset.Quiz{left}}
		if len(left.Sittings) == 0 {
			own, err := ownExercises(h, quiz)
			if err != nil {
				return err
			}
			bankChange = store.BankChange{DeletedQuizzes: []string{id}, DeletedExercises: own}
		}
		deletion = QuizDeletion{Responses: len(removed), Exercises: len(bankChange.DeletedExercises)}
		if err := h.ChangeBank(bankChange); err != nil {
			return err
		}
		h.SetDetail(h.detail())
		return nil
	})
	deletion.Change = changeID
	return deletion, err
}

// ownExercises returns those of a quiz that no other quiz has, and that have no response.
func ownExercises(r store.Reader, quiz dataset.Quiz) (own []string, err error) {
	isShared := map[string]bool{}
	for _, other := range r.Bank().Quizzes {
		for _, question := range other.Questions {
			isShared[question.Exercise] = isShared[question.Exercise] || other.ID != quiz.ID
		}
	}
	for _, question := range quiz.Questions {
		if !isShared[question.Exercise] {
			own = append(own, question.Exercise)
		}
	}
	answered, err := answeredAmong(r, set.Of(own))
	return slices.DeleteFunc(own, answered.Has), err
}

// withoutExercise returns the quizzes that have an exercise, as they are once it is deleted.
func withoutExercise(bank *dataset.Dataset, id string) (quizzes []dataset.Quiz) {
	isIt := func(question dataset.Question) bool { return question.Exercise == id }
	for _, quiz := range bank.Quizzes {
		if slices.ContainsFunc(quiz.Questions, isIt) {
			quiz = quiz.Clone()
			quiz.Questions = slices.DeleteFunc(quiz.Questions, isIt)
			quizzes = append(quizzes, quiz)
		}
	}
	return quizzes
}
