package change

import (
	"slices"

	"cogdiag/host/internal/connect"
)

// namesake is a student from a report that had only names, beside a member of the same name.
type namesake struct {
	member, reported *taker
	// attempts has the reported student's.
	attempts []*attempt
}

// TwinsInReports returns the pairs of students whom a sync shows to be one: a member's, and one whom an uploaded report
// knew only by name. A name alone proves nothing, as a member may choose their own. The report must also have one of
// the member's attempts, and fit nobody else as well.
func TwinsInReports(known Known, sync Sync) (twins [][2]string, err error) {
	s := newSyncer(known, sync)
	quizzes := s.reportedQuizzes()
	if len(quizzes) == 0 {
		return nil, s.err
	}
	namesakes := s.namesakesIn(quizzes)
	votes := map[int64]int{}
	for _, n := range namesakes {
		voteForShifts(votes, s.unseenRows(n.member), n.attempts)
	}
	s.shift = commonShift(votes)

	// Each student's best fit, and how many fit them so well.
	best, ties := map[*taker]int{}, map[*taker]int{}
	for _, n := range namesakes {
		fit := s.fitOf(n)
		for _, t := range []*taker{n.member, n.reported} {
			if fit > best[t] {
				best[t], ties[t] = fit, 0
			}
			if fit == best[t] {
				ties[t]++
			}
		}
	}
	for _, n := range namesakes {
		fit := s.fitOf(n)
		isOnlyBestOf := func(t *taker) bool { return fit == best[t] && ties[t] == 1 }
		if fit > 0 && isOnlyBestOf(n.member) && isOnlyBestOf(n.reported) {
			twins = append(twins, [2]string{n.member.ID, n.reported.ID})
		}
	}
	return twins, s.err
}

// namesakesIn pairs each member who has new attempts with the students of their name whom no platform or address names.
func (s *syncer) namesakesIn(quizzes []*quiz) (namesakes []namesake) {
	newcomers := slices.DeleteFunc(slices.Clone(s.takers), func(t *taker) bool { return len(s.unseen(t)) == 0 })
	if len(newcomers) == 0 {
		return nil
	}
	everybody, err := s.known.Students()
	s.fail(err)
	byName := map[string][]*taker{}
	for _, stored := range everybody {
		if !hasEmail(stored) && !hasAliasFrom(stored, s.Source) {
			reported := &taker{student: &student{Student: stored, isStored: true}}
			for _, name := range namesOf(stored) {
				if key := nameKey(name); !slices.Contains(byName[key], reported) {
					byName[key] = append(byName[key], reported)
				}
			}
		}
	}
	for _, member := range newcomers {
		for _, reported := range byName[nameKey(member.Name)] {
			hasReturned, err := s.known.HasReturned(reported.ID)
			s.fail(err)
			if hasReturned {
				continue
			}
			reported.history, err = s.known.Responses(reported.ID)
			s.fail(err)
			n := namesake{member: member, reported: reported}
			for _, q := range quizzes {
				n.attempts = append(n.attempts, s.storedAttempts(reported, q)...)
			}
			namesakes = append(namesakes, n)
		}
	}
	return namesakes
}

// fitOf says how well one of a member's new attempts fits one of the report's: 0 for not at all. The time counts for
// more than the marks, which a regrade changes. Marks alone count only in a report that has no times.
func (s *syncer) fitOf(n namesake) (best int) {
	const byMarks, byTime = 1, 2
	for _, a := range s.unseen(n.member) {
		for _, stored := range n.attempts {
			fit := 0
			if isAtTime(a, stored, s.shift) {
				fit = byTime
			}
			if (fit > 0 || !stored.hasTimeOfDay()) && s.hasMarksOf(n.reported, stored.sitting, a) {
				fit += byMarks
			}
			best = max(best, fit)
		}
	}
	return best
}

// hasMarksOf reports whether each of a student's marks in a sitting is that of an attempt.
func (s *syncer) hasMarksOf(t *taker, sitting string, a *connect.Attempt) bool {
	places := map[string]string{}
	for _, question := range s.bank.quizOfSitting[sitting].Questions {
		places[question.Exercise] = placeOf(question)
	}
	for _, r := range t.history {
		isSame := func(answer connect.Answer) bool {
			given := mark{answer.Score, answer.MaxScore}
			return answer.Heading == places[r.Exercise] && isWithinRounding(markOf(&r), given)
		}
		if r.Sitting == sitting && !slices.ContainsFunc(a.Answers, isSame) {
			return false
		}
	}
	return true
}
