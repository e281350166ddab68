package change

import (
	"maps"
	"reflect"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// BankUndo is what undoing a change does to the bank. It comes in two steps, around what it does to the students:
// [RevertBank] makes room for the responses that come back, and [PruneBank] takes away what has none left.
type BankUndo struct {
	Exercises                                         []dataset.Exercise
	Concepts                                          []dataset.Concept
	Quizzes                                           []dataset.Quiz
	DeletedExercises, DeletedConcepts, DeletedQuizzes []string
	Settings                                          *dataset.Settings
	Left                                              []Left
	// MadeAnew has the deleted exercises whose ids have been given to others since, and SittingsMadeAnew the sittings.
	MadeAnew, SittingsMadeAnew map[string]bool
}

func (u *BankUndo) leave(kind, id string, why message.Message) {
	left := Left{Kind: kind, Text: message.New("item_left", "the {kind} {id:q} {why}", kind, id, why)}
	if kind == "exercise" {
		left.Exercise = id
	}
	u.Left = append(u.Left, left)
}

var (
	deletedSince = message.New("deleted_since", "has been deleted since")
	madeAnew     = message.New("made_anew", "has been made anew since")
	stillInUse   = message.New("still_in_use", "is still in use")
)

func findQuiz(bank *dataset.Dataset, id string) (dataset.Quiz, bool) {
	if i, ok := bank.QuizIndex(id); ok {
		return bank.Quizzes[i].Clone(), true
	}
	return dataset.Quiz{}, false
}

// RevertBank restores what a change deleted, and sets back what it altered.
func RevertBank(bank *dataset.Dataset, record *BankRecord) BankUndo {
	u := BankUndo{MadeAnew: map[string]bool{}, SittingsMadeAnew: map[string]bool{}}
	u.revertExercises(bank, record.Exercises)
	u.revertQuizzes(bank, record.Quizzes)
	u.revertConcepts(bank, record.Concepts)
	if settings := record.Settings; settings != nil && bank.Settings == *settings.After {
		u.Settings = settings.Before
	} else if settings != nil {
		u.Left = append(
			u.Left,
			Left{Kind: "settings", Text: message.New("settings_left", "the settings have been changed since")},
		)
	}
	return u
}

func (u *BankUndo) revertExercises(bank *dataset.Dataset, revisions []Revision[dataset.Exercise]) {
	for _, revision := range revisions {
		before, after := revision.Before, revision.After
		if before == nil {
			continue
		}
		now, exists := find(bank, before.ID)
		switch {
		case after == nil && exists:
			u.MadeAnew[before.ID] = true
			u.leave("exercise", before.ID, madeAnew)
		case after == nil:
			u.Exercises = append(u.Exercises, *before)
		case !exists:
			u.leave("exercise", before.ID, deletedSince)
		default:
			isWhole := revert(&now.Text, before.Text, after.Text)
			isWhole = revert(&now.Subjective, before.Subjective, after.Subjective) && isWhole
			if haveSameTags(now, *after) {
				now.Concepts, now.Strategies = before.Concepts, before.Strategies
			}
			if !isWhole || !haveSameTags(now, *before) && !haveSameTags(*before, *after) {
				u.leave("exercise", before.ID, changedSince)
			}
			u.Exercises = append(u.Exercises, now)
		}
	}
}

func haveSameTags(a, b dataset.Exercise) bool {
	return slices.Equal(a.Concepts, b.Concepts) &&
		(len(a.Strategies)+len(b.Strategies) == 0 || reflect.DeepEqual(a.Strategies, b.Strategies))
}

func (u *BankUndo) revertConcepts(bank *dataset.Dataset, revisions []Revision[dataset.Concept]) {
	reverted := map[string]dataset.Concept{}
	for _, revision := range revisions {
		before, after := revision.Before, revision.After
		if before == nil {
			continue
		}
		i, exists := bank.ConceptIndex(before.ID)
		switch {
		case after == nil && exists:
			u.leave("concept", before.ID, madeAnew)
		case after == nil:
			reverted[before.ID] = *before
		case !exists:
			u.leave("concept", before.ID, deletedSince)
		default:
			now := bank.Concepts[i]
			hasName, hasParent := revert(
				&now.Name,
				before.Name,
				after.Name,
			), revert(
				&now.Parent,
				before.Parent,
				after.Parent,
			)
			if !hasName || !hasParent {
				u.leave("concept", before.ID, changedSince)
			}
			reverted[now.ID] = now
		}
	}
	// A tag or a parent that comes back may name a concept that was deleted once nothing did.
	var named []string
	for _, exercise := range u.Exercises {
		named = append(named, exercise.Concepts...)
	}
	for _, concept := range reverted {
		named = append(named, concept.Parent)
	}
	for _, id := range named {
		if _, exists := bank.ConceptIndex(id); !exists && id != "" && reverted[id].ID == "" {
			reverted[id] = dataset.Concept{ID: id}
		}
	}
	u.Concepts = slices.Collect(maps.Values(reverted))
}

func (u *BankUndo) revertQuizzes(bank *dataset.Dataset, revisions []Revision[dataset.Quiz]) {
	restored := map[string]bool{}
	for _, exercise := range u.Exercises {
		restored[exercise.ID] = true
	}
	isMadeAnew := func(question dataset.Question) bool { return u.MadeAnew[question.Exercise] }
	isThere := func(question dataset.Question) bool {
		_, exists := bank.ExerciseIndex(question.Exercise)
		return restored[question.Exercise] || exists && !u.MadeAnew[question.Exercise]
	}
	for _, revision := range revisions {
		before, after := revision.Before, revision.After
		if before == nil {
			continue
		}
		now, exists := findQuiz(bank, before.ID)
		switch {
		case after == nil && (exists || slices.ContainsFunc(before.Questions, isMadeAnew)):
			u.leave("quiz", before.Name, madeAnew)
			u.keepDeleted(before)
		case after == nil:
			now = before.Clone()
			now.Questions = slices.DeleteFunc(now.Questions, func(q dataset.Question) bool { return !isThere(q) })
			u.Quizzes = append(u.Quizzes, now)
		case !exists:
			u.leave("quiz", before.Name, deletedSince)
		default:
			if !u.revertQuiz(&now, before, after, isThere) {
				u.leave("quiz", now.Name, changedSince)
			}
			u.Quizzes = append(u.Quizzes, now)
		}
	}
}

// keepDeleted leaves the exercises of a quiz that cannot come back, and so their responses.
func (u *BankUndo) keepDeleted(quiz *dataset.Quiz) {
	for _, question := range quiz.Questions {
		u.MadeAnew[question.Exercise] = true
	}
	u.Exercises = slices.DeleteFunc(u.Exercises, func(e dataset.Exercise) bool { return u.MadeAnew[e.ID] })
}

func byKey[T any](items []T, key func(*T) string) map[string]*T {
	found := make(map[string]*T, len(items))
	for i := range items {
		found[key(&items[i])] = &items[i]
	}
	return found
}

func questionsOf(q *dataset.Quiz) map[string]*dataset.Question {
	return byKey(q.Questions, func(question *dataset.Question) string { return question.Exercise })
}

func sittingsOf(q *dataset.Quiz) map[string]*dataset.Sitting {
	return byKey(q.Sittings, func(sitting *dataset.Sitting) string { return sitting.ID })
}

// revertQuiz reports false if something could not be set back.
func (u *BankUndo) revertQuiz(now, before, after *dataset.Quiz, isThere func(dataset.Question) bool) bool {
	isWhole := revert(&now.Name, before.Name, after.Name)
	questions, questionsAfter := questionsOf(now), questionsOf(after)
	var lostQuestions []dataset.Question
	for _, was := range before.Questions {
		is, became := questions[was.Exercise], questionsAfter[was.Exercise]
		if is != nil && became != nil {
			isWhole = revert(&is.MaxScore, was.MaxScore, became.MaxScore) && isWhole
			isWhole = revert(&is.Heading, was.Heading, became.Heading) && isWhole
		} else if is == nil && became == nil && isThere(was) {
			lostQuestions = append(lostQuestions, was)
		}
	}
	sittings, sittingsAfter := sittingsOf(now), sittingsOf(after)
	var lostSittings []dataset.Sitting
	for _, was := range before.Sittings {
		switch is, became := sittings[was.ID], sittingsAfter[was.ID]; {
		case is != nil && became != nil:
			isWhole = revert(&is.Date, was.Date, became.Date) && isWhole
		case is == nil && became == nil:
			lostSittings = append(lostSittings, was)
		case became == nil:
			isWhole, u.SittingsMadeAnew[was.ID] = false, true
		}
	}
	now.Questions = putBack(now.Questions, lostQuestions, before.Questions)
	now.Sittings = putBack(now.Sittings, lostSittings, before.Sittings)
	return isWhole
}

// putBack inserts items at the places that they had before.
func putBack[T comparable](now, lost, before []T) []T {
	for _, item := range lost {
		now = slices.Insert(now, min(len(now), slices.Index(before, item)), item)
	}
	return now
}

// Usage is the exercises and the sittings that have responses.
type Usage struct{ Exercises, Sittings map[string]bool }

// Add notes a response.
func (u *Usage) Add(response *dataset.Response) {
	if u.Exercises == nil {
		u.Exercises, u.Sittings = map[string]bool{}, map[string]bool{}
	}
	u.Exercises[response.Exercise] = true
	if response.Sitting != "" {
		u.Sittings[response.Sitting] = true
	}
}

// PruneBank deletes what a change added, unless it is in use or has been changed since.
func PruneBank(bank *dataset.Dataset, record *BankRecord, used Usage) BankUndo {
	var u BankUndo
	inQuiz := u.pruneQuizzes(bank, record.Quizzes, used)
	isDeleted := map[string]bool{}
	for _, revision := range record.Exercises {
		if revision.Before != nil {
			continue
		}
		added := *revision.After
		switch now, exists := find(bank, added.ID); {
		case !exists:
		case used.Exercises[added.ID] || inQuiz[added.ID]:
			u.leave("exercise", added.ID, stillInUse)
		case !haveSameTags(now, added) || now.Text != added.Text || now.Subjective != added.Subjective:
			u.leave("exercise", added.ID, changedSince)
		default:
			u.DeletedExercises, isDeleted[added.ID] = append(u.DeletedExercises, added.ID), true
		}
	}
	u.pruneConcepts(bank, record.Concepts, isDeleted)
	return u
}

// pruneQuizzes returns the exercises that are still in some quiz.
func (u *BankUndo) pruneQuizzes(
	bank *dataset.Dataset,
	revisions []Revision[dataset.Quiz],
	used Usage,
) (inQuiz map[string]bool) {
	quizzes := byKey(slices.Clone(bank.Quizzes), func(q *dataset.Quiz) string { return q.ID })
	for _, revision := range revisions {
		if revision.After == nil || quizzes[revision.After.ID] == nil {
			continue
		}
		before, after, now := revision.Before, revision.After, quizzes[revision.After.ID].Clone()
		if before == nil {
			before = &dataset.Quiz{}
		}
		had, got := sittingsOf(before), sittingsOf(after)
		now.Sittings = slices.DeleteFunc(now.Sittings, func(s dataset.Sitting) bool {
			return got[s.ID] != nil && had[s.ID] == nil && !used.Sittings[s.ID]
		})
		if len(now.Sittings) == 0 && (revision.Before == nil || len(after.Sittings) > 0) {
			u.DeletedQuizzes = append(u.DeletedQuizzes, now.ID)
			delete(quizzes, now.ID)
			continue
		}
		if revision.Before == nil {
			u.leave("quiz", now.Name, stillInUse)
		} else {
			hadQuestions, gotQuestions := questionsOf(before), questionsOf(after)
			now.Questions = slices.DeleteFunc(now.Questions, func(q dataset.Question) bool {
				return gotQuestions[q.Exercise] != nil && hadQuestions[q.Exercise] == nil && !used.Exercises[q.Exercise]
			})
		}
		u.Quizzes, quizzes[now.ID] = append(u.Quizzes, now), &now
	}
	inQuiz = map[string]bool{}
	for _, quiz := range quizzes {
		for _, question := range quiz.Questions {
			inQuiz[question.Exercise] = true
		}
	}
	return inQuiz
}

func (u *BankUndo) pruneConcepts(
	bank *dataset.Dataset,
	revisions []Revision[dataset.Concept],
	deletedExercises map[string]bool,
) {
	unchanged := map[string]bool{}
	for _, revision := range revisions {
		if revision.Before != nil {
			continue
		}
		if i, exists := bank.ConceptIndex(revision.After.ID); exists && bank.Concepts[i] == *revision.After {
			unchanged[revision.After.ID] = true
		} else if exists {
			u.leave("concept", revision.After.ID, changedSince)
		}
	}
	isNeeded := map[string]bool{}
	need := func(id string) {
		for i, exists := bank.ConceptIndex(id); exists && !isNeeded[id]; i, exists = bank.ConceptIndex(id) {
			isNeeded[id], id = true, bank.Concepts[i].Parent
		}
	}
	for _, exercise := range bank.Exercises {
		if !deletedExercises[exercise.ID] {
			for _, id := range exercise.Concepts {
				need(id)
			}
		}
	}
	for _, concept := range bank.Concepts {
		if !unchanged[concept.ID] {
			need(concept.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(unchanged)) {
		if isNeeded[id] {
			u.leave("concept", id, stillInUse)
		} else {
			u.DeletedConcepts = append(u.DeletedConcepts, id)
		}
	}
}
