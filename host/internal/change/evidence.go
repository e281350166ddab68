package change

import (
	"cmp"
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
)

// The evidence comes from a sample of a large sheet: of its students, and of each one's attempts.
const (
	sampledStudents = 300
	sampledAttempts = 20
)

// verdict is what a sheet's marks and times say about one sitting.
type verdict int

const (
	otherSitting verdict = iota
	unclear
	sameSitting
)

// comparison sets a sheet beside one sitting of a quiz.
type comparison struct {
	// sitting is empty for the responses that were stored without one.
	sitting string
	pairs   []pair
	verdict verdict
	// byTime is set if the times gave the verdict.
	byTime bool

	// cells counts those that have a mark on both sides, and differing those of them that differ.
	cells, differing int
	// chance is how many would differ between two quizzes that the same students sat.
	chance float64
	// changedRows, and the two after it, leave out the column that differs most, which may have been marked again.
	changedRows, differingInRest int
	chanceInRest                 float64
	// fallen counts the marks that went down, and fallenByChance those that would.
	fallen         int
	fallenByChance float64
}

// pair is a row, and the attempt that it would be.
type pair struct {
	row     *dataset.Row
	attempt *attempt
	known   []mark
}

// weigh compares a sheet with every sitting that it could be, and returns the likely quizzes.
func (p *planner) weigh(s *sheet) []*candidate {
	likely, all := p.candidates(s)
	s.candidates = all
	if len(all) == 0 {
		return nil
	}
	sample := slices.DeleteFunc(
		slices.Clone(s.people),
		func(who *person) bool { return !who.student.mayHaveResponses() },
	)
	stride := max(1, len(sample)/sampledStudents)
	var sitters []sitter
	for i := 0; i < len(sample); i += stride {
		sitters = append(sitters, p.sitterOf(sample[i]))
	}
	s.sampled = len(s.people) / stride
	for _, c := range all {
		if p.retitle(s, c, sitters) && !slices.Contains(likely, c) {
			c.title = p.titleOfQuiz(s, c)
			likely = append(likely, c)
		}
	}
	for _, c := range likely {
		p.compare(s, c, sitters)
		c.isRenumbered = p.isRenumbered(s, c, sitters)
	}
	return likely
}

// sitter is a person with their responses, sorted by quiz. Those with no sitting are under nil.
type sitter struct {
	*person
	responses  map[*quiz][]dataset.Response
	superseded map[cell][]mark
}

func (p *planner) sitterOf(who *person) sitter {
	s := sitter{person: who, responses: map[*quiz][]dataset.Response{}, superseded: p.superseded(who.student)}
	responses := p.responses(who.student)
	for len(responses) > 0 {
		end := 1
		for end < len(responses) && responses[end].Sitting == responses[0].Sitting {
			end++
		}
		q := p.bank.quizOfSitting[responses[0].Sitting]
		if s.responses[q] == nil {
			s.responses[q] = responses[:end:end]
		} else {
			s.responses[q] = append(s.responses[q], responses[:end]...)
		}
		responses = responses[end:]
	}
	return s
}

func (p *planner) compare(s *sheet, c *candidate, sitters []sitter) {
	responses, attempts := make([][]dataset.Response, len(sitters)), make([][]*attempt, len(sitters))
	votes := map[int64]int{}
	for i, who := range sitters {
		responses[i] = c.byPlace(who.responses[c.quiz])
		if loose := who.responses[nil]; len(loose) > 0 {
			responses[i] = slices.Concat(responses[i], loose)
		}
		attempts[i] = attemptsAt(responses[i], c.columnOf, len(s.Columns))
		if len(who.rows) == 1 {
			preferRow(attempts[i], responses[i], who.rows[0], s.Columns)
		}
		attempts[i] = attempts[i][:min(len(attempts[i]), sampledAttempts)]
		if len(attempts[i]) > 0 {
			c.satBy++
		}
		voteForShifts(votes, who.rows, attempts[i])
	}
	c.shift = commonShift(votes)

	bySitting := map[string]*comparison{}
	for i, who := range sitters {
		for sitting, best := range p.pairRows(who.rows, attempts[i], c.shift) {
			if bySitting[sitting] == nil {
				bySitting[sitting] = &comparison{sitting: sitting}
			}
			best.known = knownMarks(s, c, best, responses[i], who.superseded)
			bySitting[sitting].pairs = append(bySitting[sitting].pairs, best)
		}
	}
	for _, sitting := range slices.Sorted(maps.Keys(bySitting)) {
		comparison := bySitting[sitting]
		comparison.count(s.Columns)
		p.judge(s, c, comparison)
		c.comparisons = append(c.comparisons, comparison)
	}
}

// knownMarks returns an attempt's marks by column. One that the row has, and that a correction has since replaced,
// counts as the row's: an old sheet is as much that sitting as the new one.
func knownMarks(s *sheet, c *candidate, p pair, responses []dataset.Response, superseded map[cell][]mark) []mark {
	known := make([]mark, len(s.Columns))
	for i, column := range s.Columns {
		known[i] = p.attempt.mark(responses, i)
		written := mark{p.row.Scores[i], column.MaxScore}
		if len(superseded) > 0 && written.exists() &&
			slices.ContainsFunc(superseded[cell{p.attempt.sitting, c.exercises[i]}], written.confirms) {
			known[i] = written
		}
	}
	return known
}

// isZoneShift reports whether two time zones can be so many minutes apart.
func isZoneShift(minutes int64) bool { return minutes%15 == 0 && max(minutes, -minutes) <= 26*60 }

func voteForShifts(votes map[int64]int, rows []*dataset.Row, attempts []*attempt) {
	for _, row := range rows[:min(len(rows), sampledAttempts)] {
		for _, a := range attempts {
			shift := minuteOf(a.time) - minuteOf(row.Time)
			if hasTimeOfDay(row) && a.hasTimeOfDay() && isZoneShift(shift) {
				votes[shift]++
			}
		}
	}
}

// commonShift returns the shift with the most votes, and the smallest of several.
func commonShift(votes map[int64]int) (common int64) {
	for _, shift := range slices.Sorted(maps.Keys(votes)) {
		if votes[shift] > votes[common] || votes[shift] == votes[common] && shift*shift < common*common {
			common = shift
		}
	}
	return common
}

func isSameMinute(row *dataset.Row, a *attempt, shift int64) bool {
	return hasTimeOfDay(row) && a.hasTimeOfDay() && minuteOf(row.Time)+shift == minuteOf(a.time)
}

func isSameDay(a, b int64) bool { return a != 0 && b != 0 && DateOf(a) == DateOf(b) }

// attemptNumber returns which of their attempts a person's row is, from 1.
func attemptNumber(rows []*dataset.Row, i int) int { return cmp.Or(rows[i].Attempt, i+1) }

func (b *bank) attemptNumber(sittingID string) int {
	if _, sitting := b.sitting(sittingID); sitting != nil {
		return max(1, sitting.Attempt)
	}
	return 1
}

// pairRows returns, for each sitting in which a student has an attempt, the row that is most likely to be it.
func (p *planner) pairRows(rows []*dataset.Row, attempts []*attempt, shift int64) map[string]pair {
	best, likeness := map[string]pair{}, map[string]int{}
	for _, a := range attempts {
		for i, row := range rows[:min(len(rows), sampledAttempts)] {
			score := 1
			for _, isAlike := range []bool{
				isSameMinute(row, a, shift),
				isSameDay(row.Time, a.time),
				attemptNumber(rows, i) == p.bank.attemptNumber(a.sitting),
			} {
				if score *= 2; isAlike {
					score++
				}
			}
			if score > likeness[a.sitting] || score == likeness[a.sitting] && a.marks > best[a.sitting].attempt.marks {
				best[a.sitting], likeness[a.sitting] = pair{row: row, attempt: a}, score
			}
		}
	}
	return best
}

func (p *planner) judge(s *sheet, quiz *candidate, c *comparison) {
	times := c.compareTimes(quiz.shift)
	isSameAttempts := times.matching > 0 && 2*times.matching >= times.exact
	mostAgree := 3*c.differing <= c.cells
	_, sitting := p.bank.sitting(c.sitting)
	isOtherClock := sitting != nil && sitting.Source != "" && (s.Source != "" || quiz.isConnected) &&
		sitting.Source != s.source()
	isOtherTime := times.exact > 0 && !isSameAttempts && !isOtherClock || times.exact == 0 && c.isOtherDay(s)
	isIdentical := c.differing == 0 && c.cells > 0 && quiz.hasSameShape() && len(c.pairs) == quiz.satBy
	isNamedAlike := s.name == quiz.quiz.Name || s.Name == quiz.quiz.ID || s.title.agrees(quiz.title)

	switch {
	case isSameAttempts && quiz.shift == 0 && quiz.sameQuestions && (times.distinct >= 3 || mostAgree),
		isSameAttempts && (times.distinct >= 3 && mostAgree || isIdentical):
		c.verdict, c.byTime = sameSitting, true
	case c.marksAreTheSame() && !isOtherTime:
		c.verdict = sameSitting
	case isIdentical && !isOtherTime && (isNamedAlike || quiz.isPlain) && !s.title.isRetake:
		c.verdict = sameSitting // A small file that is sent twice.
	case !isOtherTime && quiz.hasSameShape() && c.isConfirmedByName(s.title, quiz.title):
		c.verdict = sameSitting
	case c.marksAreTheSame() || isSameAttempts && (quiz.hasSameShape() || times.distinct >= 3):
		c.verdict = unclear
	case isOtherTime:
	case c.marksAreRelated() && (quiz.sameQuestions || float64(c.differing) < 0.4*c.chance):
		c.verdict = unclear
	case c.mayBeFewCorrections() && (quiz.hasSameShape() || quiz.sameQuestions && s.Platform == "" || isNamedAlike):
		c.verdict = unclear
	}
}

// timeCounts counts the pairs that both have a time of day, those in which it matches, and how many of these times are
// distinct in a way that a timetable does not explain.
type timeCounts struct{ exact, matching, distinct int }

func (c *comparison) compareTimes(shift int64) (counts timeCounts) {
	distinct := map[int64]bool{}
	for _, p := range c.pairs {
		if hasTimeOfDay(p.row) && p.attempt.hasTimeOfDay() {
			counts.exact++
		}
		if isSameMinute(p.row, p.attempt, shift) {
			counts.matching++
			distinct[minuteOf(p.row.Time)%15] = true
		}
	}
	counts.distinct = len(distinct)
	return counts
}

// isOtherDay reports whether the sheet and the sitting both have dates, and most differ.
func (c *comparison) isOtherDay(s *sheet) bool {
	same, other := 0, 0
	for _, p := range c.pairs {
		written, known := cmp.Or(DateOf(p.row.Time), s.date), DateOf(p.attempt.time)
		switch {
		case written == "" || known == "":
		case written == known:
			same++
		default:
			other++
		}
	}
	return other > same
}

// bestComparison returns the sitting with a verdict whose marks are most like the sheet's, if there is one.
func bestComparison(candidates []*candidate, wanted verdict) (quiz *candidate, best *comparison) {
	weight := func(c *comparison) float64 {
		w := c.chance - 2*float64(c.differing) + float64(c.cells)/1e6
		if c.byTime {
			w += 1e9
		}
		return w
	}
	for _, candidate := range candidates {
		for _, c := range candidate.comparisons {
			if c.verdict == wanted && (best == nil || weight(c) > weight(best)) {
				quiz, best = candidate, c
			}
		}
	}
	return quiz, best
}
