package simulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/internal/hash"
	"cogdiag/sdk/tensor"
)

// How students who learn change, in logits.
const (
	// trendSpread is the standard deviation of what a term adds to a student's general ability, whatever they practise.
	trendSpread = 0.4
	// An answer closes about usualPace of the distance between what a student has gained on a concept and mostGained.
	usualPace, logPaceSpread = 0.06, 0.6
	mostGained               = 2.5
	// keptShare of each gain stays for good, and the rest halves in every gainHalfLife.
	keptShare    = 0.5
	gainHalfLife = 2 * week
	// familiarity helps with an exercise that was just tried. It is no part of a student's level.
	familiarity         = 1.0
	familiarityHalfLife = day
)

// How they practise.
const (
	sessionAnswers = 8
	// focusShare of a session's fresh exercises are on one concept.
	focusShare = 0.75
	// retryShare of wrong answers are tried again at once, and reviewShare of the others lead to an earlier exercise.
	retryShare, reviewShare = 0.4, 0.15
	// absentShare of the students are away for absenceDays on end.
	absentShare, absenceDays = 0.25, 21
)

// The numbers of a student's draws that do not belong to a concept.
// -1 and -2 seed their answers and the school's dates.
const trendDraw, paceDraw = -3, -4

// practice is one answer of a student who learns.
type practice struct {
	exercise int
	time     time.Time
	score    float32
}

// gains is what a student has learned so far.
type gains struct {
	truth                *Truth
	ability, trend, pace float64
	student              int
	// concepts has those that were practised.
	concepts map[int]gain
}

// gain is what practice had added to one concept at a time.
type gain struct {
	kept, fading float64
	time         time.Time
}

func (g gain) at(now time.Time) gain {
	return gain{kept: g.kept, fading: g.fading * remaining(now.Sub(g.time), gainHalfLife), time: now}
}

func remaining(elapsed, halfLife time.Duration) float64 {
	return math.Exp2(-float64(elapsed) / float64(halfLife))
}

func (t *Truth) newGains(student int) *gains {
	start := &gains{
		truth:    t,
		student:  student,
		ability:  t.Ability(student),
		trend:    trendSpread * t.normal(student, trendDraw),
		pace:     min(usualPace*math.Exp(logPaceSpread*t.normal(student, paceDraw)), 1),
		concepts: map[int]gain{},
	}
	if t.catchesUp(student) {
		start.ability -= behind
		start.trend += 2 * behind
	}
	return start
}

func (g *gains) abilityAt(now time.Time) float64 {
	shareOfTerm := float64(now.Sub(termStart)) / float64(termWeeks*week)
	return g.ability + g.trend*min(max(shareOfTerm, 0), 1)
}

func (g *gains) strengthAt(concept int, now time.Time) float64 {
	gained := g.concepts[concept].at(now)
	return g.truth.Strength(g.student, concept) + gained.kept + gained.fading
}

// learn shares the effect of an answer, right or wrong, among the exercise's concepts.
func (g *gains) learn(answer practice) {
	tags := g.truth.tags[answer.exercise]
	for _, concept := range tags {
		gained := g.concepts[concept].at(answer.time)
		step := g.pace * (mostGained - gained.kept - gained.fading) / float64(len(tags))
		gained.kept += keptShare * step
		gained.fading += (1 - keptShare) * step
		g.concepts[concept] = gained
	}
}

func (g *gains) logit(exercise int, now time.Time) float64 {
	var strength float64
	for _, concept := range g.truth.tags[exercise] {
		strength += g.strengthAt(concept, now)
	}
	return g.truth.logit(exercise, g.abilityAt(now), strength)
}

// history draws a student's answers, earliest first. It gives the same whenever it is called.
func (t *Truth) history(student int) []practice {
	random := rand.New(rand.NewPCG(t.seed, hash.Pair(t.seed, int32(t.firstStudent+student), -1)))
	if t.quizzes > 0 {
		return t.quizHistory(random, student)
	}
	gains := t.newGains(student)
	lastTried := map[int]time.Time{}
	history := make([]practice, 0, t.practised)
	var focus int
	for i, now := range answerTimes(random, t.practised) {
		opensSession := i%sessionAnswers == 0
		if opensSession {
			focus = random.IntN(min(len(t.exercisesOf), len(t.tags)))
		}
		var exercise int
		switch {
		case !opensSession && history[i-1].score == 0 && random.Float64() < retryShare:
			exercise = history[i-1].exercise
		case i > 0 && random.Float64() < reviewShare:
			exercise = history[random.IntN(i)].exercise
		case random.Float64() < focusShare:
			exercise = t.exerciseOn(random, focus)
		default:
			exercise = random.IntN(len(t.tags))
		}
		logit := gains.logit(exercise, now)
		if tried, ok := lastTried[exercise]; ok {
			logit += familiarity * remaining(now.Sub(tried), familiarityHalfLife)
		}
		answer := practice{exercise: exercise, time: now, score: rightOrWrong(random, tensor.Logistic(logit))}
		history = append(history, answer)
		lastTried[exercise] = now
		gains.learn(answer)
	}
	return history
}

// exerciseOn draws one of the exercises whose first concept is the given one: see addBank.
func (t *Truth) exerciseOn(random *rand.Rand, concept int) int {
	concepts := len(t.exercisesOf)
	choices := (len(t.tags) - concept + concepts - 1) / concepts
	return concept + concepts*random.IntN(choices)
}

// answerTimes spreads sessions over the school hours of one term. No two answers share a time.
func answerTimes(random *rand.Rand, answers int) []time.Time {
	const schoolHours = 7
	days, away := termWeeks*7, 0
	if random.Float64() < absentShare {
		away = absenceDays
	}
	leaves := random.IntN(days - away + 1)
	starts := make([]time.Time, (answers+sessionAnswers-1)/sessionAnswers)
	for i := range starts {
		on := random.IntN(days - away)
		if on >= leaves {
			on += away
		}
		starts[i] = termStart.Add(time.Duration(on)*day + time.Duration(random.IntN(schoolHours*60))*time.Minute)
	}
	slices.SortFunc(starts, time.Time.Compare)

	times := make([]time.Time, answers)
	var now time.Time
	for i := range times {
		if start := starts[i/sessionAnswers]; start.After(now) {
			now = start
		}
		now = now.Add(time.Duration(20+random.IntN(60)) * time.Second)
		times[i] = now
	}
	return times
}

// DiagnosisAt is [Truth.Diagnosis] as it stood at a time, after any answer that was given then.
func (t *Truth) DiagnosisAt(student int, when time.Time) (mastery, expected []float64) {
	return t.diagnosisAfter(student, t.history(student), when)
}

func (t *Truth) diagnosisAfter(student int, history []practice, when time.Time) (mastery, expected []float64) {
	if t.practised == 0 {
		return t.Diagnosis(student)
	}
	gains := t.newGains(student)
	for _, answer := range history {
		if answer.time.After(when) {
			break
		}
		gains.learn(answer)
	}
	strengths := make([]float64, len(t.exercisesOf))
	for concept := range strengths {
		strengths[concept] = gains.strengthAt(concept, when)
	}
	return t.diagnosisOf(gains.abilityAt(when), strengths)
}

func addStudentsWhoLearn(builder *dataset.Builder, config Config, truth *Truth) {
	builder.Grow(config.Students * config.Answers)
	for student := range config.Students {
		ref := addStudent(builder, config, student)
		for _, answer := range truth.history(student) {
			response := dataset.Response{Score: answer.score, Time: answer.time.UnixMilli()}
			if config.Quizzes > 0 {
				response.DateOnly, response.Sitting = true, quizID(truth.quizOf(answer.exercise), config.Quizzes)
			}
			must(builder.Add(ref, dataset.ExerciseRef(answer.exercise), &response))
		}
	}
}
