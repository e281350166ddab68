package ingest

import (
	"regexp"
	"slices"
)

// companionHeading matches a question's label and what the column says of it, as in "Q1 max" and "Q1 [Answer]".
var companionHeading = regexp.MustCompile(`^(.*?\d\pL?)[ _:\-\[(]+(\pL[\pL _]*)[\])]?$`)

// The kinds of column that a question may have, by the end of their headings.
var (
	marksCompanion     = named("score", "points mark marks correct earned")
	fullMarksCompanion = named("max", "maxscore maxpoints maxmarks maximum outof possible pointspossible")
	answerCompanion    = named("answer", "response choice")
	otherCompanion     = named("time",
		"submissiontime seconds duration rt feedback comment comments notes key confidence")
)

// companions holds the places of one question's columns, or -1.
type companions struct {
	bare, marks, fullMarks, answer int
	others                         []int
}

// findCompanions returns the columns that say more about a question, by the place of its marks. It claims them, so
// that they are not taken for questions.
func (b *gradebook) findCompanions() map[int]*companions {
	var questions []*companions
	byLabel := map[string]*companions{}
	for position, heading := range b.header.cells {
		label, kind := heading, ""
		if parts := companionHeading.FindStringSubmatch(heading); parts != nil {
			label, kind = parts[1], parts[2]
		}
		isOwnExercise := kind != "" && !marksCompanion.goesBy(kind) && b.isDescribed(heading)
		if !questionLabel.MatchString(label) || b.isTaken(position) || isOwnExercise {
			continue
		}
		question := byLabel[bare(label)]
		if question == nil {
			question = &companions{bare: -1, marks: -1, fullMarks: -1, answer: -1}
			byLabel[bare(label)] = question
			questions = append(questions, question)
		}
		question.add(position, kind)
	}
	byMarks := map[int]*companions{}
	for _, question := range questions {
		// Beside "Q1 score", "Q1" is what the student wrote.
		if question.marks < 0 {
			question.marks = question.bare
		} else if question.answer < 0 {
			question.answer = question.bare
		}
		places := slices.Concat(question.others, []int{question.fullMarks, question.answer})
		places = slices.DeleteFunc(places, func(place int) bool { return place < 0 })
		if question.marks >= 0 && len(places) > 0 {
			byMarks[question.marks] = question
			b.header.claimed = append(b.header.claimed, places...)
		}
	}
	return byMarks
}

func (c *companions) add(position int, kind string) {
	switch {
	case kind == "":
		c.bare = position
	case marksCompanion.goesBy(kind):
		c.marks = position
	case fullMarksCompanion.goesBy(kind):
		c.fullMarks = position
	case answerCompanion.goesBy(kind):
		c.answer = position
	case otherCompanion.goesBy(kind):
		c.others = append(c.others, position)
	}
}
