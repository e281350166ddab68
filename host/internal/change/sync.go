package change

import (
	"cmp"
	"maps"
	"slices"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// Past is what earlier syncs have seen of a platform's quiz.
type Past struct {
	Link Link
	// Attempts has each member's, as the platform last gave them.
	Attempts map[string][]SeenAttempt
	// OtherQuizzes has the ids of the dataset's quizzes that are some other quiz of a platform.
	OtherQuizzes map[string]bool
}

// SeenAttempt is an attempt as the platform last gave it. A stored mark that differs from it is somebody's edit.
type SeenAttempt struct {
	ID      string     `json:"id"`
	Stamp   string     `json:"stamp"`
	Sitting string     `json:"sitting,omitempty"`
	Time    int64      `json:"time"`
	Marks   []SeenMark `json:"marks"`
	// IsShown says that the platform lets its student see the marks.
	IsShown bool `json:"shown,omitzero"`
}

// SeenMark is one mark of a [SeenAttempt]. Its score is below 0 if the answer was unmarked.
type SeenMark struct {
	Heading  string  `json:"heading"`
	Exercise string  `json:"exercise"`
	Score    float32 `json:"score"`
	MaxScore float32 `json:"max_score"`
}

func (m SeenMark) mark() mark { return mark{m.Score, m.MaxScore} }

// Sync is what is new in a platform's quiz, with all that it takes to place it.
type Sync struct {
	connect.Quiz
	Past Past
	// Students has each member's student.
	Students map[string]string
	// Overwrite takes the platform's mark over any edit.
	Overwrite bool
}

// Synced is what a sync does to a dataset, and what the next one must know.
type Synced struct {
	*Change
	// QuizName is what the dataset calls the quiz.
	QuizName string
	Link     Link
	// Members has those whose attempts are now otherwise than in the past.
	Members map[string]SyncedMember
	Notes   []message.Message
}

// SyncedMember is a member's student, and all the attempts that have been seen of them.
type SyncedMember struct {
	Student  string
	Attempts []SeenAttempt
}

// syncer works out a sync.
type syncer struct {
	*planner
	Sync
	synced Synced
	// takers has the students of whom there is news.
	takers []*taker
	linker *linker
	// shift is what to add to the platform's times, in minutes, to get those of a report that was uploaded.
	shift int64
}

// taker is a student of whom the platform has news. After a merge they may be two of its members.
type taker struct {
	*student
	attempts []*connect.Attempt
	// history is their responses, as the sync leaves them so far.
	history []dataset.Response
	// taken has the sittings that are known to be one of their attempts on the platform.
	taken map[string]bool
}

func newSyncer(known Known, sync Sync) *syncer {
	change := &Change{}
	p := &planner{known: known, statement: &change.Statement, headingKeys: map[string]string{}, roster: newRoster()}
	p.Data = &dataset.Dataset{}
	p.bank = newBank(known.Bank(), p.Data, nil)
	change.planner = p
	s := &syncer{planner: p, Sync: sync}
	s.synced = Synced{Change: change, Link: sync.Past.Link, Members: map[string]SyncedMember{}}
	s.gatherTakers()
	return s
}

// DecideSync works out what a platform's news does to what is known. It asks no questions.
func DecideSync(known Known, sync Sync) (Synced, error) {
	s := newSyncer(known, sync)
	reports := s.findReports()
	target := s.linkedQuiz()
	if target == nil && len(reports) > 0 && !s.Past.OtherQuizzes[reports[0].quiz.ID] {
		target = reports[0].quiz
	}
	if target == nil && (len(s.takers) == 0 || s.IsPartial && s.hasReports()) {
		// The attempts that were not read may be those that show which report it is.
		s.noteWhoSeesMarks()
		return s.synced, s.err
	}
	s.linker = s.newLinker(target)
	s.linker.linkQuestions()
	s.removeReported(reports)
	s.findShift()
	for _, t := range s.takers {
		s.take(t)
	}
	s.noteWhoSeesMarks()
	s.synced.Link, s.synced.QuizName = s.linker.finish(), s.linker.quiz.Name
	s.finish(s.synced.Change)
	return s.synced, s.err
}

// studentOf finds none for a member whose student was erased while the platform was being read.
func (s *syncer) studentOf(member string) (dataset.Student, bool) {
	if s.Students[member] == "" {
		return dataset.Student{}, false
	}
	stored, found, err := s.known.Student(s.Students[member])
	s.fail(err)
	return stored, found && slices.Contains(stored.Aliases, dataset.Alias{Source: s.Source, ID: member})
}

func (s *syncer) gatherTakers() {
	byStudent := map[string]*taker{}
	takerOf := func(member string) *taker {
		stored, found := s.studentOf(member)
		if !found {
			return nil
		}
		t := byStudent[stored.ID]
		if t == nil {
			t = &taker{student: s.roster.add(&student{Student: stored, isStored: true}), taken: map[string]bool{}}
			t.history = s.storedResponses(t.student)
			byStudent[stored.ID], s.takers = t, append(s.takers, t)
		}
		s.synced.Members[member] = SyncedMember{stored.ID, slices.Clone(s.Past.Attempts[member])}
		return t
	}
	for i := range s.Attempts {
		if t := takerOf(s.Attempts[i].Member); t != nil {
			t.attempts = append(t.attempts, &s.Attempts[i])
		}
	}
	for _, member := range slices.Sorted(maps.Keys(s.Deleted)) {
		takerOf(member)
	}
}

// members returns the ids that a student has on the platform.
func (s *syncer) members(t *taker) (ids []string) {
	for _, alias := range t.Aliases {
		if alias.Source == s.Source {
			ids = append(ids, alias.ID)
		}
	}
	return ids
}

// seen returns an attempt as the platform last gave it, or nil if it is new.
func (s *syncer) seen(member, id string) *SeenAttempt {
	attempts := s.Past.Attempts[member]
	if i := slices.IndexFunc(attempts, func(a SeenAttempt) bool { return a.ID == id }); i >= 0 {
		return &attempts[i]
	}
	return nil
}

// unseen returns those of a student's attempts that no sync has stored.
func (s *syncer) unseen(t *taker) []*connect.Attempt {
	return slices.DeleteFunc(slices.Clone(t.attempts), func(a *connect.Attempt) bool {
		return s.seen(a.Member, a.ID) != nil
	})
}

func (s *syncer) take(t *taker) {
	for _, member := range s.members(t) {
		for _, seen := range s.Past.Attempts[member] {
			sitting := s.sittingOf(t, &seen)
			if slices.Contains(s.Deleted[member], seen.ID) {
				t.removeWhere(func(r dataset.Response) bool { return r.Sitting == sitting && sitting != "" })
				s.forget(member, seen.ID)
			} else if sitting != "" {
				t.taken[sitting] = true
			}
		}
	}
	reported := s.pairWithStored(t)
	for _, a := range t.attempts {
		s.takeAttempt(t, a, reported[a])
	}
	t.edits = []edit{func(responses []dataset.Response, _ *[]dataset.Response) []dataset.Response {
		return append(responses[:0], t.history...)
	}}
}

// sittingOf returns the sitting that an attempt was put in, or "" if that has been deleted or is another attempt's.
func (s *syncer) sittingOf(t *taker, seen *SeenAttempt) string {
	if s.bank.quizOfSitting[seen.Sitting] != s.linker.quiz {
		return ""
	}
	isIn := func(r dataset.Response) bool { return r.Sitting == seen.Sitting }
	isOfAttempt := func(r dataset.Response) bool { return isIn(r) && r.Time == seen.Time }
	if slices.ContainsFunc(t.history, isIn) && !slices.ContainsFunc(t.history, isOfAttempt) {
		return ""
	}
	return seen.Sitting
}

func (s *syncer) forget(member, id string) {
	synced := s.synced.Members[member]
	synced.Attempts = slices.DeleteFunc(synced.Attempts, func(a SeenAttempt) bool { return a.ID == id })
	s.synced.Members[member] = synced
}

func (s *syncer) remember(member string, attempt SeenAttempt) {
	s.forget(member, attempt.ID)
	synced := s.synced.Members[member]
	synced.Attempts = append(synced.Attempts, attempt)
	s.synced.Members[member] = synced
}

func (t *taker) removeWhere(isRemoved func(dataset.Response) bool) {
	t.history = slices.DeleteFunc(t.history, isRemoved)
}

// takeAttempt stores the marks that are news. reported is the sitting in which an upload has put the attempt, or "".
func (s *syncer) takeAttempt(t *taker, a *connect.Attempt, reported string) {
	now := SeenAttempt{ID: a.ID, Stamp: a.Stamp, Sitting: reported, Time: a.Time, Marks: s.linker.marks[a]}
	isNews := func(SeenMark) bool { return true }
	seen := s.seen(a.Member, a.ID)
	if seen != nil {
		now.Sitting, now.Time = s.sittingOf(t, seen), seen.Time
		isNews = seen.differsFrom
	} else if reported != "" {
		s.takeOver(t, now)
		isNews = s.wasNotEdited(t, reported)
	}
	for _, m := range now.Marks {
		if !s.Overwrite && !isNews(m) {
			if seen == nil || seen.markAt(m.Heading).fullMarks != m.MaxScore {
				t.reweigh(now.Sitting, m)
			}
			continue
		}
		if now.Sitting == "" && m.mark().exists() {
			now.Sitting = s.freeSitting(t, a)
		}
		s.write(t, now, m)
	}
	s.remember(a.Member, now)
}

func (a *SeenAttempt) markAt(heading string) mark {
	if i := slices.IndexFunc(a.Marks, func(m SeenMark) bool { return m.Heading == heading }); i >= 0 {
		return a.Marks[i].mark()
	}
	return noMark
}

// differsFrom reports whether the platform gave another share of the marks last time. A question's new weight is no
// new word on any answer.
func (a *SeenAttempt) differsFrom(now SeenMark) bool {
	before := a.markAt(now.Heading)
	if before.fullMarks == now.MaxScore {
		return before.score != now.Score
	}
	return !isWithinRounding(before, now.mark())
}

// reweigh leaves a stored mark's share as it is, out of the question's present full marks.
func (t *taker) reweigh(sitting string, m SeenMark) {
	if r := t.response(sitting, m.Exercise); r != nil && r.MaxScore != m.MaxScore {
		if isWithinRounding(markOf(r), m.mark()) {
			r.Score = m.Score
		}
		r.MaxScore = m.MaxScore
	}
}

func (t *taker) response(sitting, exercise string) *dataset.Response {
	for i := range t.history {
		if r := &t.history[i]; r.Sitting == sitting && sitting != "" && r.Exercise == exercise {
			return r
		}
	}
	return nil
}

func (s *syncer) write(t *taker, attempt SeenAttempt, m SeenMark) {
	stored := t.response(attempt.Sitting, m.Exercise)
	switch {
	case stored == nil && !m.mark().exists():
	case stored == nil:
		s.linker.ensureQuestion(m.Exercise)
		t.history = append(t.history, dataset.Response{
			Student: t.ID, Exercise: m.Exercise, Score: m.Score, MaxScore: m.MaxScore,
			Time: attempt.Time, Sitting: attempt.Sitting,
		})
	case !m.mark().exists():
		t.removeWhere(func(r dataset.Response) bool {
			return r.Sitting == attempt.Sitting && r.Exercise == m.Exercise
		})
	case !m.mark().confirms(markOf(stored)):
		stored.Score, stored.MaxScore = m.Score, m.MaxScore
	}
}

// freeSitting returns the sitting for an attempt's number, or for the next in which the student has no attempt.
func (s *syncer) freeSitting(t *taker, a *connect.Attempt) string {
	q := s.linker.quiz
	for number := max(1, a.Number); ; number++ {
		i := slices.IndexFunc(q.Sittings, func(sitting dataset.Sitting) bool {
			return sitting.Source == s.Source && max(1, sitting.Attempt) == number
		})
		if i < 0 {
			sitting := dataset.Sitting{Source: s.Source, Date: DateOf(a.Time)}
			if number > 1 {
				sitting.Attempt = number
			}
			i = len(q.Sittings)
			s.bank.addSitting(q, sitting)
		}
		id := q.Sittings[i].ID
		if !t.taken[id] && !slices.ContainsFunc(t.history, func(r dataset.Response) bool { return r.Sitting == id }) {
			t.taken[id] = true
			return id
		}
	}
}

// isWithinRounding reports whether two marks may be one share, each shown to two decimal places.
func isWithinRounding(a, b mark) bool {
	if !a.exists() || !b.exists() {
		return a.exists() == b.exists()
	}
	const halfPlace, most = 0.005, 0.05
	slack := halfPlace * (1 + a.score) * (1/cmp.Or(a.fullMarks, 1) + 1/cmp.Or(b.fullMarks, 1))
	return max(a.score-b.score, b.score-a.score) <= min(slack, most)
}
