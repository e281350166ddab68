package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
)

// candidate is a quiz that a sheet could be a sitting of.
type candidate struct {
	quiz  *quiz
	title title
	// isImplied is set for exercises that are in no quiz yet: they were tagged beforehand, or stored without one.
	isImplied bool
	// isLabelled is set if those have the sheet's name before their ids, and isPlain if they have nothing.
	isLabelled, isPlain bool
	// exercises has the quiz's exercise for each of the sheet's columns, or "". columnOf is its inverse.
	exercises []string
	columnOf  map[string]int
	// has holds the exercises that the quiz has as questions.
	has map[string]bool
	// sameQuestions is set if the sheet has all the quiz's headings and no more, and sameFullMarks if no full marks
	// differ.
	sameQuestions, sameFullMarks bool
	// retyped has the columns that are the quiz's questions under other headings.
	retyped []int
	// isRenumbered is set if some columns have the marks of other questions than their headings say.
	isRenumbered bool
	// isConnected is set if a connection fills the quiz, and the sheet is a report. drawn then has the exercises that
	// are drawn at random, and places an id for each column that has them.
	isConnected bool
	drawn       map[string]bool
	places      []string
	// tags says how the tags that come with the sheet compare with the quiz's.
	tags agreement

	// satBy counts the sheet's students who have marks in the quiz, among the sampled that have any.
	satBy       int
	comparisons []*comparison
	// shift is what to add to the sheet's times, in minutes, to get those that are stored.
	shift int64
}

type agreement int

const (
	unknown agreement = iota
	agreeing
	differing
)

func newCandidate(q *quiz, s *sheet) *candidate {
	c := &candidate{
		quiz:      q,
		exercises: make([]string, len(s.Columns)),
		columnOf:  map[string]int{},
		has:       map[string]bool{},
	}
	c.sameFullMarks = true
	return c
}

func (c *candidate) assign(column int, exercise string) {
	if _, isTaken := c.columnOf[exercise]; exercise != "" && !isTaken {
		c.exercises[column], c.columnOf[exercise] = exercise, column
	}
}

// hasPlainID reports whether one of a sheet's headings is the very id of its exercise in the quiz.
func (c *candidate) hasPlainID(s *sheet) bool {
	for exercise, column := range c.columnOf {
		if slices.Contains(spellings(s.Columns[column]), exercise) {
			return true
		}
	}
	return false
}

// hasSameShape reports whether the sheet has just the quiz's questions, with their full marks.
func (c *candidate) hasSameShape() bool { return c.sameQuestions && c.sameFullMarks }

// candidates returns the quizzes that have at least half of a sheet's columns, or half of whose questions it has.
// all has the others too, as the user may still choose one.
func (p *planner) candidates(s *sheet) (likely, all []*candidate) {
	keys := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		keys[i] = headingKey(column.Heading)
	}
	for _, q := range p.bank.quizzes {
		c := p.matchColumns(s, keys, q, q.Questions)
		for _, question := range q.Questions {
			c.has[question.Exercise] = true
		}
		if s.isReportOf(q) {
			c.matchConnected()
		}
		all = append(all, c)
		if shared := len(c.columnOf); shared > 0 && 2*shared >= min(len(s.Columns), len(q.Questions)) {
			likely = append(likely, c)
		}
	}
	implied := p.impliedQuizzes(s, keys)
	likely, all = append(likely, implied...), append(all, implied...)
	for _, c := range likely {
		c.tags, c.title = p.compareTags(s, c), p.titleOfQuiz(s, c)
	}
	return likely, all
}

// titleOfQuiz reads a quiz's name. One that was renamed is still meant by the name that it came with.
func (p *planner) titleOfQuiz(s *sheet, c *candidate) title {
	if c.isPlain {
		return title{}
	}
	if c.quiz.ID == s.Name {
		return titleOf(c.quiz.ID, p.roster.groups)
	}
	return titleOf(c.quiz.Name, p.roster.groups)
}

// matchColumns finds a sheet's columns among a quiz's questions: by the heading as it is written, or else by its key.
func (p *planner) matchColumns(s *sheet, keys []string, q *quiz, questions []dataset.Question) *candidate {
	c := newCandidate(q, s)
	written, byKey := map[string]*dataset.Question{}, map[string]*dataset.Question{}
	for i := range questions {
		question := &questions[i]
		written[question.Exercise], written[question.Heading] = question, question
		byKey[p.headingKey(question.Heading)] = question
	}
	assign := func(column int, question *dataset.Question) {
		if question == nil || c.exercises[column] != "" {
			return
		}
		c.assign(column, question.Exercise)
		stated := s.Columns[column].MaxScore
		if cmp.Or(stated, 1) != cmp.Or(question.MaxScore, 1) {
			c.sameFullMarks = false
		}
	}
	for i, column := range s.Columns {
		for _, spelling := range spellings(column) {
			assign(i, written[spelling])
		}
	}
	for i := range s.Columns {
		assign(i, byKey[keys[i]])
	}
	c.sameQuestions = len(c.columnOf) == len(s.Columns) && len(c.columnOf) == len(questions)
	return c
}

// headingKey remembers the keys of the quizzes' headings, which every sheet is compared with.
func (p *planner) headingKey(heading string) string {
	key, ok := p.headingKeys[heading]
	if !ok {
		key = headingKey(heading)
		p.headingKeys[heading] = key
	}
	return key
}

// impliedQuizzes returns the sets of exercises that are in no quiz, and that a sheet's columns could be: those whose
// ids are its headings, and those whose ids are its headings after some label.
func (p *planner) impliedQuizzes(s *sheet, keys []string) (implied []*candidate) {
	b := &p.bank
	isLoose := func(id string) bool { return !b.inQuiz[id] && b.isDescribed(id) }
	isTaken := func(column dataset.Column) bool { return b.inQuiz[column.Heading] }
	keep := func(c *candidate) {
		c.isImplied = true
		// Tags may be for only some of a quiz's questions.
		isMeant := c.isLabelled || c.isPlain && !slices.ContainsFunc(s.Columns, isTaken)
		if len(c.columnOf) > 0 && (isMeant || 2*len(c.columnOf) >= len(s.Columns)) {
			implied = append(implied, c)
		}
	}
	labelled := func(label string) *quiz {
		if b.quizByID[label] != nil {
			return b.newQuiz(s)
		}
		return &quiz{Quiz: dataset.Quiz{ID: label, Name: label}}
	}

	own := newCandidate(labelled(s.Name), s)
	plain := newCandidate(b.newQuiz(s), s)
	for i, column := range s.Columns {
		hasLabel := func(id string) bool { return strings.HasSuffix(id, ":"+column.Heading) }
		ids := append(spellings(column), s.Name+":"+column.Heading)
		own.assign(i, firstOf(ids, func(id string) bool { return hasLabel(id) && isLoose(id) }))
		plain.assign(i, firstOf(ids, func(id string) bool { return !hasLabel(id) && isLoose(id) }))
	}
	own.isLabelled, own.sameQuestions = true, len(own.columnOf) == len(s.Columns)
	plain.isPlain, plain.sameQuestions = true, len(plain.columnOf) == len(s.Columns)
	if own.quiz.ID == s.Name {
		own.quiz.Name = s.name
	}
	keep(own)
	if p.Quizzes != SeparateQuizzes || b.isStored(firstOf(plain.exercises, isLoose)) {
		keep(plain)
	}

	for _, label := range slices.Sorted(maps.Keys(b.withLabel())) {
		if strings.HasPrefix(firstOf(own.exercises, isSet), label+":") || b.quizByID[label] != nil {
			continue
		}
		if 2*len(b.withLabel()[label]) < len(s.Columns) {
			continue
		}
		var questions []dataset.Question
		for _, id := range b.withLabel()[label] {
			if isLoose(id) {
				questions = append(
					questions,
					dataset.Question{Heading: strings.TrimPrefix(id, label+":"), Exercise: id},
				)
			}
		}
		c := p.matchColumns(s, keys, labelled(label), questions)
		c.sameFullMarks = true // They were never stored.
		keep(c)
	}
	return implied
}

// compareTags compares the tags and the wording that come with a sheet with those of a quiz's exercises.
func (p *planner) compareTags(s *sheet, c *candidate) agreement {
	same, other := 0, 0
	count := func(isKnown, isSame bool) {
		switch {
		case !isKnown:
		case isSame:
			same++
		default:
			other++
		}
	}
	for exercise, i := range c.columnOf {
		column := s.Columns[i]
		tags := slices.Sorted(slices.Values(column.Concepts))
		if uploaded, ok := p.bank.tagsByHeading(column); ok && len(uploaded.Concepts) > 0 {
			if _, hasOwnRow := find(p.bank.uploaded, exercise); uploaded.ID == exercise || !hasOwnRow {
				tags = uploaded.Concepts
			}
		}
		known := slices.Sorted(slices.Values(p.bank.tags(exercise)))
		count(len(tags) > 0 && len(known) > 0, slices.Equal(tags, known))
		stored, _ := find(p.bank.stored, exercise)
		text := p.bank.described[exercise].Text
		if text == "" {
			text = stored.Text
		}
		// A wording such as "Question 1" is no more than a heading.
		count(column.Text != "" && text != "" && !placeHeading.MatchString(text), column.Text == text)
	}
	switch {
	case same+other == 0:
		return unknown
	case 4*other <= same:
		return agreeing
	default:
		return differing
	}
}
