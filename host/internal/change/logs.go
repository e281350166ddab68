package change

import (
	"cmp"
	"slices"
	"strconv"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// logTaker merges what names its own students and exercises: a list of students, and answers that come one to a row.
// [dataset.MatchResponses] says which of those are stored already.
type logTaker struct {
	*planner
	tally Tally
	// unclear counts the marks that differ from a stored one when nothing identifies either.
	unclear int
	// ifCorrected is what is wrong with one of those, should they turn out to be corrections.
	ifCorrected error
	// answeredAgain counts the new responses to exercises that their students had answered, if it may be a quiz.
	answeredAgain int
	isLikeQuiz    bool
	// older counts the marks that would bring back superseded ones, and olderAdded those of them that were removed.
	older, olderAdded int
	firstOlder        dataset.Response
	// correctsUnclear and usesOlder are the answers, once they are known.
	correctsUnclear, usesOlder bool
	// spare is the memory for one student's arriving responses.
	spare []dataset.Response
}

func (p *planner) takeLog() {
	t := &logTaker{planner: p, isLikeQuiz: p.Quizzes != SameQuiz && isLikeQuiz(p.Data)}
	for i, listed := range p.Data.Students {
		s := t.find(listed, i)
		if s == nil || !t.admits(s, i) {
			continue
		}
		s.isInUpload, s.isListed = true, true
		s.describeAs(listed)
		if from, to := p.Data.Span(i); from < to {
			t.takeResponses(s, i)
		}
	}
	t.settle()
}

// find returns the student who has a listed id, or a new one. It returns nil for one who stays erased.
func (t *logTaker) find(listed dataset.Student, index int) *student {
	if s := t.roster.byID[listed.ID]; s != nil {
		return s
	}
	stored, found, err := t.known.Student(listed.ID)
	t.fail(err)
	if s := t.roster.byID[stored.ID]; found && s != nil {
		return s
	}
	if found {
		return t.roster.add(&student{Student: stored, isStored: true})
	}
	if t.wasErased(Identifiers(listed)) {
		question := erasedQuestion(logKey, "", shownName(listed))
		question.ID += ":" + strconv.Itoa(index+1)
		if t.ask(question) != chooseAdd {
			return nil
		}
	}
	return t.roster.add(&student{Student: dataset.Student{ID: listed.ID}, isAltered: true})
}

// describeAs takes what a list says of a student. What it leaves blank keeps its value.
func (s *student) describeAs(listed dataset.Student) {
	if listed.Name != "" && listed.Name != s.Name && listed.ID == s.ID {
		s.Student, s.isAltered = Renamed(s.Student, listed.Name), true
	}
	if len(listed.Groups) > 0 && !slices.Equal(listed.Groups, s.Groups) {
		s.Groups, s.isAltered = listed.Groups, true
	}
	for _, alias := range listed.Aliases {
		s.addAlias(alias)
	}
}

// arriving appends the responses of the upload's student at an index, earliest first.
func (t *logTaker) arriving(responses []dataset.Response, s *student, index int) []dataset.Response {
	for _, position := range t.Data.History(index) {
		response := t.Data.Response(int(position))
		response.Student = s.ID
		responses = append(responses, response)
	}
	return responses
}

func (t *logTaker) takeResponses(s *student, index int) {
	appendAll := func(responses []dataset.Response, _ *[]dataset.Response) []dataset.Response {
		return t.arriving(responses, s, index)
	}
	if !s.mayHaveResponses() {
		from, to := t.Data.Span(index)
		t.tally.Added += to - from
		s.edits = append(s.edits, appendAll)
		return
	}
	t.spare = t.arriving(t.spare[:0], s, index)
	arriving := t.spare
	known := t.responses(s)
	dataset.RestoreOrders(known, arriving)
	matches := dataset.MatchResponses(known, arriving, dataset.InFile)
	if t.isLikeQuiz {
		t.answeredAgain += countAnsweredAgain(known, arriving, matches)
	}
	older := t.findOlder(s, arriving, matches)
	allAreNew, allAreStored := true, true
	for i, match := range matches {
		if match.Stored != nil && match.Stored.Exercise != arriving[i].Exercise {
			t.fail(dataset.EventReused(arriving[i].Event))
		}
		switch match.Outcome {
		case dataset.Correction:
			t.fail(match.Stored.CheckCorrection(arriving[i]))
		case dataset.Unclear:
			t.ifCorrected = cmp.Or(t.ifCorrected, match.Stored.CheckCorrection(arriving[i]))
		}
		allAreNew = allAreNew && match.Outcome == dataset.Attempt && !older[i]
		allAreStored = allAreStored && match.Outcome == dataset.Repeat &&
			repeated(*match.Stored, arriving[i]) == *match.Stored
		t.count(match, arriving[i], older[i])
	}
	switch {
	case allAreNew:
		s.edits = append(s.edits, appendAll)
	case !allAreStored:
		s.hasCorrections = true
		s.edits = append(
			s.edits,
			func(responses []dataset.Response, superseded *[]dataset.Response) []dataset.Response {
				return t.merge(responses, t.arriving(nil, s, index), older, superseded)
			},
		)
	}
}

// repeated returns a stored response with any detail that it gains by coming again.
func repeated(stored, again dataset.Response) dataset.Response {
	again.Score = stored.Score
	if again.FullMarks() == stored.FullMarks() {
		again.MaxScore = stored.MaxScore
	}
	if stored.Sitting != "" {
		again.Order = stored.Order // An export numbers a history whose order came from its arrival.
	}
	return stored.CorrectedBy(again)
}

func (t *logTaker) count(match dataset.Match, arriving dataset.Response, isOlder bool) {
	switch {
	case isOlder:
		if t.older++; t.older == 1 {
			t.firstOlder = arriving
		}
		if match.Outcome == dataset.Attempt {
			t.olderAdded++
		}
	case match.Outcome == dataset.Attempt:
		t.tally.Added++
	case match.Outcome == dataset.Correction:
		t.tally.Changed++
	case match.Outcome == dataset.Unclear:
		t.unclear++
	default:
		t.tally.Unchanged++
	}
}

// findOlder returns the places of the arriving responses that were stored before, and then corrected or removed.
func (t *logTaker) findOlder(s *student, arriving []dataset.Response, matches []dataset.Match) map[int]bool {
	isNews := func(match dataset.Match) bool { return match.Outcome != dataset.Repeat }
	if !s.isStored || !slices.ContainsFunc(matches, isNews) {
		return nil
	}
	superseded, err := t.known.Superseded(s.ID)
	t.fail(err)
	identity := func(r dataset.Response) dataset.Response {
		return dataset.Response{Exercise: r.Exercise, Score: r.Score, Time: r.Time, Event: r.Event, Sitting: r.Sitting}
	}
	was := map[dataset.Response]bool{}
	for _, response := range superseded {
		was[identity(response)] = true
	}
	older := map[int]bool{}
	for i, response := range arriving {
		// With nothing to identify it, an answer like one that was removed may well be a new one.
		isIdentified := response.Time != 0 || response.Event+response.Sitting != "" ||
			matches[i].Outcome != dataset.Attempt
		if stored := matches[i].Stored; stored != nil {
			response = stored.CorrectedBy(response)
		}
		if isNews(matches[i]) && isIdentified && was[identity(response)] {
			older[i] = true
		}
	}
	return older
}

func (t *logTaker) merge(
	responses, arriving []dataset.Response,
	older map[int]bool,
	superseded *[]dataset.Response,
) []dataset.Response {
	var added []dataset.Response
	dataset.RestoreOrders(responses, arriving)
	for i, match := range dataset.MatchResponses(responses, arriving, dataset.InFile) {
		switch {
		case older[i] && !t.usesOlder:
		case match.Outcome == dataset.Attempt, match.Outcome == dataset.Unclear && !t.correctsUnclear && !older[i]:
			added = append(added, arriving[i])
		case match.Outcome == dataset.Repeat:
			*match.Stored = repeated(*match.Stored, arriving[i])
		default:
			if superseded != nil {
				*superseded = append(*superseded, *match.Stored)
			}
			*match.Stored = match.Stored.CorrectedBy(arriving[i])
		}
	}
	return append(responses, added...)
}

// settle asks what only the sender knows, and writes the statement.
func (t *logTaker) settle() {
	if t.older > 0 {
		t.usesOlder = t.ask(supersededQuestion(logKey, "", t.firstOlder.Student, t.firstOlder.Exercise)) == chooseUse
	}
	if t.usesOlder {
		t.tally.Added += t.olderAdded
		t.tally.Changed += t.older - t.olderAdded
	}
	if 2*t.answeredAgain > t.Data.Responses.Len() {
		t.ask(sameQuestionsQuestion())
	}
	if t.unclear > 0 {
		t.correctsUnclear = t.ask(attemptQuestion(logKey, message.New(
			"changed_marks_unidentified",
			"marks differ from stored ones ({count}), and have no time of day to tell them by. "+
				"Are they corrections, or further attempts? If they are another quiz's, give its exercises ids of "+
				"their own instead, such as week2:Q1",
			t.unclear,
		))) == chooseCorrect
	}
	if t.correctsUnclear {
		t.fail(t.ifCorrected)
		t.tally.Changed += t.unclear
	} else {
		t.tally.Added += t.unclear
	}
	t.statement.add(t.tally)
}
