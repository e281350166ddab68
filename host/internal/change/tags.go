package change

import (
	"slices"

	"cogdiag/host/internal/message"
)

// placeTags deals with tags that come alone, under headings such as Q1 that several quizzes have. As ids, those are the
// first quiz's exercises or nobody's, and the sender may well mean the last quiz.
func (p *planner) placeTags() {
	b := &p.bank
	if len(p.Sheets)+p.Data.Responses.Len()+len(p.Data.Quizzes) > 0 || p.Quizzes != "" {
		return
	}
	var choices []Choice
	hasOwner, isInDoubt := false, false
	for _, q := range b.quizzes {
		fit := b.fitOfTags(q)
		if fit.hasLabelledIDs {
			return // The sender knows the ids.
		}
		if fit.fits {
			ofQuiz := choice(chooseQuiz+":"+q.ID, "choice_tags_of_quiz", "They are for {quiz:q}", q.Name)
			choices = append(choices, ofQuiz)
			hasOwner = hasOwner || fit.ownsIDs
			isInDoubt = isInDoubt || fit.isUntagged || fit.ownsIDs && fit.changes
		}
	}
	if !isInDoubt || hasOwner && len(choices) == 1 {
		return
	}
	if !hasOwner {
		choices = append(choices, choice(chooseIDs, "choice_tags_to_come", "They are for a quiz that is still to come"))
	}
	if p.Answers[tagsKind] == chooseIDs {
		return
	}
	why := message.New("tags_of_which_quiz", "the tags go by headings that any quiz may have. Which quiz are they for?")
	question := newQuestion(tagsKind, "", why, choices...)
	question.ID = tagsKind
	if chosen := p.ask(question); chosen != "" {
		b.tagQuiz(b.quizByID[chosen[len(chooseQuiz)+1:]])
	}
}

// tagsFit is how the upload's tags bear on one quiz.
type tagsFit struct {
	// fits is set if most of the tags' ids are the quiz's headings, and ownsIDs if they are its exercises' ids too.
	fits, ownsIDs bool
	// hasLabelledIDs is set if the tags have one of its exercises by an id that is not the heading.
	hasLabelledIDs bool
	// isUntagged and changes say that one of those questions has no concepts yet, or has others.
	isUntagged, changes bool
}

func (b *bank) fitOfTags(q *quiz) (fit tagsFit) {
	headings := 0
	for _, question := range q.Questions {
		if _, isListed := find(b.uploaded, question.Exercise); isListed && question.Exercise != question.Heading {
			fit.hasLabelledIDs = true
		}
		uploaded, isListed := find(b.uploaded, question.Heading)
		if !isListed || len(uploaded.Concepts) == 0 {
			continue
		}
		headings++
		stored, _ := find(b.stored, question.Exercise)
		fit.ownsIDs = fit.ownsIDs || question.Exercise == question.Heading
		fit.isUntagged = fit.isUntagged || len(stored.Concepts) == 0
		fit.changes = fit.changes || !slices.Equal(stored.Concepts, uploaded.Concepts)
	}
	fit.fits = headings > 0 && 2*headings > min(len(b.uploaded.Exercises), len(q.Questions))
	return fit
}

// tagQuiz gives a quiz's exercises what the upload says under their headings.
func (b *bank) tagQuiz(q *quiz) {
	for _, question := range q.Questions {
		if exercise, isListed := find(b.uploaded, question.Heading); isListed {
			exercise.ID = question.Exercise
			b.described[exercise.ID], b.byHeading[question.Heading] = exercise, true
		}
	}
}
