package change

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// report is a quiz that has some of a sync's new attempts already, from an upload.
type report struct {
	quiz *quiz
	// shift is what to add to the platform's times, in minutes, to get the report's.
	shift int64
	// byTime is set if the attempts have the same times, which leaves no doubt.
	byTime bool
}

// mayHaveReported reports whether a sitting may hold the platform's attempts without a sync knowing of it.
func (s *syncer) mayHaveReported(q *quiz, sitting dataset.Sitting) bool {
	return sitting.Source == moodlePlatform || sitting.Source == s.Source && !s.Past.OtherQuizzes[q.ID]
}

// reportedQuizzes returns those that may hold the platform's attempts without a sync knowing of it.
func (s *syncer) reportedQuizzes() []*quiz {
	return slices.DeleteFunc(slices.Clone(s.bank.quizzes), func(q *quiz) bool {
		mayHave := func(sitting dataset.Sitting) bool { return s.mayHaveReported(q, sitting) }
		return !slices.ContainsFunc(q.Sittings, mayHave)
	})
}

// hasReports reports whether some quiz but the linked one may hold the platform's attempts.
func (s *syncer) hasReports() bool {
	linked := s.linkedQuiz()
	return slices.ContainsFunc(s.reportedQuizzes(), func(q *quiz) bool { return q != linked })
}

// findReports weighs the new attempts as it would an uploaded report of them. The likeliest quiz comes first.
func (s *syncer) findReports() (reports []report) {
	if !s.hasReports() {
		return nil
	}
	asReport := s.asReport()
	if len(asReport.Columns) == 0 {
		return nil
	}
	candidates := filter(s.weigh(asReport), func(c *candidate) bool { return !c.isImplied && c.quiz != s.linkedQuiz() })
	for _, c := range candidates {
		c.comparisons = slices.DeleteFunc(c.comparisons, func(with *comparison) bool {
			_, sitting := s.bank.sitting(with.sitting)
			return sitting == nil || !s.mayHaveReported(c.quiz, *sitting)
		})
		for _, with := range c.comparisons {
			// Nobody can be asked, so the name or the times settle it.
			hasSameTimes := 2*with.compareTimes(c.shift).matching > len(with.pairs) && 3*with.differing <= with.cells
			if with.verdict == unclear && (hasSameTimes || s.isNamedIn(c.quiz)) {
				with.verdict = sameSitting
			}
		}
	}
	for {
		c, best := bestComparison(candidates, sameSitting)
		if best == nil {
			break
		}
		reports = append(reports, report{c.quiz, c.shift, best.byTime})
		candidates = filter(candidates, func(other *candidate) bool { return other != c })
	}
	if c, best := bestComparison(candidates, unclear); best != nil && len(reports) == 0 && s.linkedQuiz() == nil {
		s.synced.Notes = append(s.synced.Notes, message.New(mayRepeatCode,
			"{quiz:q} has marks like those of {other:q}, which was uploaded; if they are one quiz, delete the upload",
			s.Name, c.quiz.Name))
	}
	return reports
}

const mayRepeatCode = "sync_may_repeat_upload"

// UploadToDelete returns the name of the uploaded quiz that a sync's note suggests deleting, if it does.
func UploadToDelete(note message.Message) (name string, isSuggested bool) {
	return note.Arguments["other"].Text, note.Code == mayRepeatCode
}

// isNamedIn reports whether a quiz's name has the platform's in it, as the name of a downloaded report does.
func (s *syncer) isNamedIn(q *quiz) bool {
	spaced := func(name string) string { return " " + strings.Join(words(name), " ") + " " }
	return strings.Contains(spaced(q.Name), spaced(s.Name)) || strings.Contains(spaced(q.ID), spaced(s.Name))
}

// asReport lays out the new attempts as the platform's report would.
func (s *syncer) asReport() *sheet {
	report := &sheet{Sheet: &dataset.Sheet{Name: s.Name, Platform: moodlePlatform, Source: s.Source}, isLocal: true}
	report.name, report.title = s.Name, titleOf(s.Name, nil)
	columnOf := map[string]int{}
	for _, a := range s.Attempts {
		for _, answer := range a.Answers {
			if _, isKnown := columnOf[answer.Heading]; !isKnown {
				columnOf[answer.Heading] = len(report.Columns)
				shown := float32(math.Round(100*float64(answer.MaxScore)*s.ReportScale) / 100)
				report.Columns = append(report.Columns, dataset.Column{Heading: answer.Heading, MaxScore: shown})
			}
		}
	}
	for _, t := range s.takers {
		who := &person{student: t.student}
		for _, a := range s.unseen(t) {
			row := &dataset.Row{Time: a.Time, Attempt: a.Number}
			row.Scores = slices.Repeat([]float32{dataset.Blank}, len(report.Columns))
			for _, answer := range a.Answers {
				row.Scores[columnOf[answer.Heading]] = max(answer.Score, dataset.Blank)
			}
			who.rows = append(who.rows, row)
		}
		if len(who.rows) > 0 {
			report.people = append(report.people, who)
		}
	}
	if len(report.people) == 0 {
		report.Columns = nil
	}
	return report
}

// removeReported takes the new attempts out of any other quiz that an upload has put them in.
func (s *syncer) removeReported(reports []report) {
	for _, r := range reports {
		if r.quiz == s.linker.quiz || !r.byTime {
			continue
		}
		for _, t := range s.takers {
			for _, stored := range s.storedAttempts(t, r.quiz) {
				isIt := func(a *connect.Attempt) bool { return isAtTime(a, stored, r.shift) }
				if slices.ContainsFunc(s.unseen(t), isIt) {
					t.removeWhere(func(r dataset.Response) bool { return r.Sitting == stored.sitting })
				}
			}
		}
		s.synced.Notes = append(s.synced.Notes, message.New("sync_replaced_upload",
			"attempts at {quiz:q} had been uploaded as {other:q}, and are no longer there", s.Name, r.quiz.Name))
	}
}

// storedAttempts returns a student's attempts at a quiz that may be the platform's, and that no sync knows of.
func (s *syncer) storedAttempts(t *taker, q *quiz) (attempts []*attempt) {
	for _, r := range t.history {
		if s.bank.quizOfSitting[r.Sitting] != q || t.taken[r.Sitting] {
			continue
		}
		_, sitting := s.bank.sitting(r.Sitting)
		isListed := slices.ContainsFunc(attempts, func(a *attempt) bool { return a.sitting == r.Sitting })
		if !isListed && s.mayHaveReported(q, *sitting) {
			attempts = append(attempts, &attempt{sitting: r.Sitting, time: r.Time, dateOnly: r.DateOnly})
		}
	}
	return attempts
}

// findShift finds the time zone of the reports that were uploaded for the quiz.
func (s *syncer) findShift() {
	votes := map[int64]int{}
	for _, t := range s.takers {
		voteForShifts(votes, s.unseenRows(t), s.storedAttempts(t, s.linker.quiz))
	}
	s.shift = commonShift(votes)
}

// unseenRows returns the times of a student's new attempts, as the rows of a report.
func (s *syncer) unseenRows(t *taker) (rows []*dataset.Row) {
	for _, a := range s.unseen(t) {
		rows = append(rows, &dataset.Row{Time: a.Time})
	}
	return rows
}

func isAtTime(a *connect.Attempt, stored *attempt, shift int64) bool {
	return stored.hasTimeOfDay() && minuteOf(a.Time)+shift == minuteOf(stored.time)
}

// pairWithStored returns the sitting in which an upload has put each new attempt. Times come first, since a report
// may have only each student's best attempt, and then the numbers, since the clocks may differ.
func (s *syncer) pairWithStored(t *taker) map[*connect.Attempt]string {
	const hour = 60
	attempts, stored := s.unseen(t), s.storedAttempts(t, s.linker.quiz)
	sittings := map[*connect.Attempt]string{}
	pairBy := func(fits func(*connect.Attempt, *attempt) bool) {
		for _, a := range attempts {
			for _, known := range stored {
				if sittings[a] == "" && !t.taken[known.sitting] && fits(a, known) {
					sittings[a], t.taken[known.sitting] = known.sitting, true
				}
			}
		}
	}
	for _, minutes := range []int64{s.shift, 0, s.shift - hour, s.shift + hour} {
		pairBy(func(a *connect.Attempt, known *attempt) bool { return isAtTime(a, known, minutes) })
	}
	pairBy(func(a *connect.Attempt, known *attempt) bool { return s.bank.attemptNumber(known.sitting) == a.Number })
	return sittings
}

// takeOver makes an uploaded attempt the platform's. It gets its true time, and each mark its true question: a report
// has one column for a place, whichever question that drew.
func (s *syncer) takeOver(t *taker, attempt SeenAttempt) {
	if q, sitting := s.bank.sitting(attempt.Sitting); sitting.Source != s.Source {
		sitting.Source, q.isAltered = s.Source, true
	}
	asked := map[string]string{}
	for _, m := range attempt.Marks {
		asked[s.linker.reportedAs(m.Heading)] = m.Exercise
	}
	// An attempt from an export of the dataset has its true questions already.
	isExported := slices.ContainsFunc(t.history, func(r dataset.Response) bool {
		return r.Sitting == attempt.Sitting && asked[r.Exercise] == "" && s.linker.byExercise[r.Exercise] != nil
	})
	for i := range t.history {
		r := &t.history[i]
		if r.Sitting != attempt.Sitting {
			continue
		}
		r.Time, r.DateOnly = attempt.Time, false
		if !isExported {
			r.Exercise = cmp.Or(asked[r.Exercise], r.Exercise)
		}
	}
}

// reportedAs returns the exercise in which a report's column for a place was stored: the first that the place had.
func (l *linker) reportedAs(heading string) string {
	for _, question := range l.quiz.Questions {
		if placeOf(question) == heading {
			return question.Exercise
		}
	}
	return ""
}

// wasNotEdited tells, for an attempt that was uploaded, the platform's marks that nobody has replaced here since.
// A mark that was given here to an answer that the platform has not marked stays too.
func (s *syncer) wasNotEdited(t *taker, sitting string) func(SeenMark) bool {
	superseded := s.superseded(t.student)
	return func(m SeenMark) bool {
		isPlatforms := func(past mark) bool { return isWithinRounding(past, m.mark()) }
		replaced := superseded[cell{sitting, s.linker.reportedAs(m.Heading)}]
		return m.mark().exists() && !slices.ContainsFunc(replaced, isPlatforms)
	}
}
