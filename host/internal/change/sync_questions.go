package change

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
)

// Link ties a platform's quiz to one of the dataset's. It tells of no student.
type Link struct {
	// Quiz is the dataset's id for it, or empty before any attempt has come.
	Quiz string `json:"quiz,omitempty"`
	// Name is the platform's last name for it. The dataset's follows only when that changes.
	Name      string           `json:"name,omitempty"`
	Questions []LinkedQuestion `json:"questions,omitempty"`
}

// LinkedQuestion ties a platform's question to an exercise.
type LinkedQuestion struct {
	Exercise string `json:"exercise"`
	// Keys has one for each wording that it has had, and Headings the places in which it has been asked.
	Keys     []string `json:"keys,omitempty"`
	Headings []string `json:"headings"`
	// The rest is the platform's last word. The exercise follows only when that changes.
	MaxScore float32  `json:"max_score"`
	Text     string   `json:"text,omitempty"`
	Concepts []string `json:"concepts,omitempty"`
}

// drawnHeading matches the heading of one among several questions that a place has asked, such as "Q3 #2".
var drawnHeading = regexp.MustCompile(` #\d+$`)

// placeOf returns the heading of the place in which a question was first asked.
func placeOf(question dataset.Question) string {
	return drawnHeading.ReplaceAllString(question.Heading, "")
}

// linker gives each of a platform's questions its exercise.
type linker struct {
	*syncer
	quiz *quiz
	// isNew is set if the dataset does not have the quiz.
	isNew     bool
	questions []*LinkedQuestion
	byKey     map[string]*LinkedQuestion
	// asked has the questions of each place, in the order in which they were first seen there.
	asked      map[string][]*LinkedQuestion
	byExercise map[string]*LinkedQuestion
	// marks has each attempt's, with their exercises.
	marks map[*connect.Attempt][]SeenMark
}

// linkedQuiz returns the quiz that earlier syncs have filled, or nil if there is none or it has been deleted.
func (s *syncer) linkedQuiz() *quiz {
	q := s.bank.quizByID[s.Past.Link.Quiz]
	if q == nil || !q.hasSittingFrom(s.Source) {
		return nil
	}
	return q
}

func (q *quiz) hasSittingFrom(source string) bool {
	return slices.ContainsFunc(q.Sittings, func(sitting dataset.Sitting) bool { return sitting.Source == source })
}

func (s *syncer) newLinker(target *quiz) *linker {
	l := &linker{
		syncer: s, quiz: target, isNew: target == nil,
		byKey: map[string]*LinkedQuestion{}, asked: map[string][]*LinkedQuestion{},
		byExercise: map[string]*LinkedQuestion{}, marks: map[*connect.Attempt][]SeenMark{},
	}
	isLinked := target != nil && target == s.linkedQuiz()
	switch {
	case l.isNew:
		l.quiz = s.newSyncedQuiz()
		s.bank.addQuiz(l.quiz)
	case isLinked && s.Name != s.Past.Link.Name, !isLinked && target.Name == target.ID:
		target.Name, target.isAltered = s.freeName(target), true
	}
	if isMadeAgain := l.isNew && l.quiz.ID == s.Past.Link.Quiz; isLinked || isMadeAgain {
		for _, question := range s.Past.Link.Questions {
			l.add(&question)
		}
	}
	return l
}

// freeName returns the platform's name for the quiz, with the course's after it if another quiz has that.
func (s *syncer) freeName(own *quiz) string {
	name := cmp.Or(connect.PlainName(s.Name), "quiz")
	if slices.ContainsFunc(s.bank.quizzes, func(q *quiz) bool { return q != own && q.Name == name }) {
		return name + " (" + s.Course + ")"
	}
	return name
}

// newSyncedQuiz takes the id that the quiz had before it was deleted, or else one from its name. Exercises that were
// tagged beforehand under that id become its own.
func (s *syncer) newSyncedQuiz() *quiz {
	name := s.freeName(nil)
	id := s.Past.Link.Quiz
	for n := 1; id == "" || s.bank.quizByID[id] != nil || s.Past.OtherQuizzes[id]; n++ {
		id = numbered(quizIDOf(name), n)
	}
	return &quiz{Quiz: dataset.Quiz{ID: id, Name: name}}
}

func (l *linker) add(question *LinkedQuestion) {
	question.Keys, question.Headings = slices.Clip(question.Keys), slices.Clip(question.Headings)
	l.questions = append(l.questions, question)
	l.byExercise[question.Exercise] = question
	for _, key := range question.Keys {
		l.byKey[key] = question
	}
	for _, heading := range question.Headings {
		l.asked[heading] = append(l.asked[heading], question)
	}
}

// linkQuestions starts with the attempts that were seen before. Their questions are the same ones whatever they say
// now, so they show which new wordings are only edits.
func (l *linker) linkQuestions() {
	for _, wasSeen := range []bool{true, false} {
		for _, t := range l.takers {
			for _, a := range t.attempts {
				if seen := l.seen(a.Member, a.ID); (seen != nil) == wasSeen {
					l.linkAttempt(a, seen)
				}
			}
		}
	}
}

func (l *linker) linkAttempt(a *connect.Attempt, seen *SeenAttempt) {
	before := map[string]*LinkedQuestion{}
	if seen != nil {
		for _, m := range seen.Marks {
			before[m.Heading] = l.byExercise[m.Exercise]
		}
	}
	isAsked := map[*LinkedQuestion]bool{}
	for _, answer := range a.Answers {
		question := before[answer.Heading]
		if question == nil || isAsked[question] {
			question = l.find(answer, isAsked)
		}
		isAsked[question] = true
		l.learn(question, answer)
		m := SeenMark{answer.Heading, question.Exercise, max(answer.Score, dataset.Blank), answer.MaxScore}
		l.marks[a] = append(l.marks[a], m)
	}
}

// find returns an answer's question, which is none of those that its attempt has asked already.
func (l *linker) find(answer connect.Answer, isAsked map[*LinkedQuestion]bool) *LinkedQuestion {
	if question := l.byKey[answer.Key]; question != nil && !isAsked[question] {
		return question
	}
	for _, question := range l.asked[answer.Heading] {
		mayBe := answer.Key == "" || len(question.Keys) == 0 || slices.Contains(question.Keys, answer.Key)
		if mayBe && !isAsked[question] {
			return question
		}
	}
	question := &LinkedQuestion{Exercise: l.exerciseFor(answer), MaxScore: answer.MaxScore}
	inherited := l.commonTags(answer.Heading)
	l.add(question)
	l.learn(question, answer)
	l.ensureQuestion(question.Exercise)
	if len(l.bank.tags(question.Exercise)) == 0 && len(inherited) > 0 {
		l.describe(question.Exercise, func(e *dataset.Exercise) { e.Concepts = inherited })
	}
	return question
}

// exerciseFor returns the exercise that the quiz has for a question from an upload, or else a new id.
func (l *linker) exerciseFor(answer connect.Answer) string {
	text := l.Texts[answer.Key]
	hasText := func(question dataset.Question) bool {
		exercise, _ := find(l.bank.stored, question.Exercise)
		return text != "" && exercise.Text == text
	}
	hasHeading := func(question dataset.Question) bool { return question.Heading == answer.Heading }
	for _, fits := range []func(dataset.Question) bool{hasText, hasHeading} {
		for _, question := range l.quiz.Questions {
			if l.byExercise[question.Exercise] == nil && fits(question) {
				return question.Exercise
			}
		}
	}
	first := l.quiz.ID + ":" + answer.Heading
	id := first
	for n := 2; l.bank.inQuiz[id] || l.byExercise[id] != nil; n++ {
		id = first + " #" + strconv.Itoa(n)
	}
	return id
}

// commonTags returns the tags that all the questions of a place have, if they have just the same. A further question
// there starts with them: it is drawn from the same pool, or is one of them reworded.
func (l *linker) commonTags(heading string) (common []string) {
	for i, question := range l.asked[heading] {
		tags := l.bank.tags(question.Exercise)
		if i > 0 && !slices.Equal(tags, common) {
			return nil
		}
		common = tags
	}
	return common
}

// learn notes where a question was asked, and how it is worded.
func (l *linker) learn(question *LinkedQuestion, answer connect.Answer) {
	if !slices.Contains(question.Headings, answer.Heading) {
		question.Headings = append(question.Headings, answer.Heading)
		l.asked[answer.Heading] = append(l.asked[answer.Heading], question)
	}
	question.MaxScore = answer.MaxScore
	if answer.Key == "" || slices.Contains(question.Keys, answer.Key) {
		return
	}
	question.Keys = append(question.Keys, answer.Key)
	l.byKey[answer.Key] = cmp.Or(l.byKey[answer.Key], question)
	text := l.Texts[answer.Key]
	if stored, ok := find(l.bank.stored, question.Exercise); ok && (stored.Text == "" || question.Text != "") {
		l.describe(question.Exercise, func(e *dataset.Exercise) { e.Text = text })
	}
	question.Text = text
}

// describe alters what the change says of an exercise. What it leaves blank keeps its stored value.
func (l *linker) describe(id string, alter func(*dataset.Exercise)) {
	exercise := l.bank.described[id]
	exercise.ID = id
	alter(&exercise)
	l.bank.described[id] = exercise
}

// ensureQuestion puts a question into the quiz, if it is new or has been deleted.
func (l *linker) ensureQuestion(id string) {
	linked := l.byExercise[id]
	if !l.bank.isStored(id) {
		l.describe(id, func(e *dataset.Exercise) { e.Text = linked.Text })
	}
	if !slices.ContainsFunc(l.quiz.Questions, func(q dataset.Question) bool { return q.Exercise == id }) {
		l.quiz.Questions = append(l.quiz.Questions, dataset.Question{Heading: linked.Headings[0], Exercise: id})
		l.quiz.isAltered, l.bank.inQuiz[id] = true, true
	}
}

// isDrawn reports whether an exercise shares a place with others, so that a report's column does not say who had it.
func (l *linker) isDrawn(exercise string) bool {
	question := l.byExercise[exercise]
	isShared := func(heading string) bool { return len(l.asked[heading]) > 1 }
	return question != nil && slices.ContainsFunc(question.Headings, isShared)
}

// finish brings the quiz's questions up to date, and returns the link.
func (l *linker) finish() Link {
	link := Link{Quiz: l.quiz.ID, Name: l.Name}
	if len(l.quiz.Sittings) == 0 {
		// No mark has come, so there is no quiz yet.
		l.quiz.isAltered, l.quiz.Questions = false, nil
		clear(l.bank.described)
	}
	drawn := map[string]int{}
	for i := range l.quiz.Questions {
		question := &l.quiz.Questions[i]
		linked := l.byExercise[question.Exercise]
		now := *question
		if linked != nil {
			now.Heading, now.MaxScore = linked.Headings[0], linked.MaxScore
			l.retag(linked)
		}
		// A report's column may be left over, if its place drew only questions that others had drawn before.
		if l.isDrawn(question.Exercise) || linked == nil && len(l.asked[placeOf(now)]) > 0 {
			now.Heading = placeOf(now)
			drawn[now.Heading]++
			now.Heading += " #" + strconv.Itoa(drawn[now.Heading])
		}
		if *question != now {
			*question, l.quiz.isAltered = now, true
		}
	}
	for _, question := range l.questions {
		link.Questions = append(link.Questions, *question)
	}
	return link
}

// retag follows the platform's tags where they have changed. Tags that were here before the platform gave any stay.
func (l *linker) retag(question *LinkedQuestion) {
	tags := l.Tags[connect.WordingKey(question.Text)]
	if len(tags) == 0 {
		return
	}
	stored, _ := find(l.bank.stored, question.Exercise)
	hasChanged := len(question.Concepts) > 0 && !slices.Equal(tags, question.Concepts)
	isFirst := len(stored.Concepts) == 0 && (len(question.Concepts) == 0 || stored.ID == "")
	if hasChanged || isFirst {
		l.describe(question.Exercise, func(e *dataset.Exercise) { e.Concepts = tags })
	}
	question.Concepts = tags
}
