package factor

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/simulate"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

const (
	minute = int64(time.Minute / time.Millisecond)
	day    = 24 * 60 * minute
)

var termStart = time.Date(2026, time.September, 7, 9, 0, 0, 0, time.UTC).UnixMilli()

// school is simulated students, with the truth about them.
type school struct {
	sdk.Cohort
	bank  sdk.Bank
	truth *simulate.Truth
}

// A timetable gives a time to each answer of students who never change.
type timetable func(random *rand.Rand) int64

func weekly(random *rand.Rand) int64     { return termStart + 7*day*random.Int64N(12) }
func anyMinute(random *rand.Rand) int64  { return termStart + minute*random.Int64N(84*day/minute) }
func threeTests(random *rand.Rand) int64 { return termStart + 14*day*random.Int64N(3) }

func newSchool(config simulate.Config, times timetable) *school {
	data, truth := simulate.Generate(config)
	if times != nil {
		random, dates := rand.New(rand.NewPCG(config.Seed, 1)), make([]int64, data.Responses.Len())
		for i := range dates {
			dates[i] = times(random)
		}
		data = data.WithTimes(dates)
	}
	return &school{sdk.Cohort{Students: len(data.Students), Responses: data.Responses}, bankOf(data), truth}
}

func bankOf(data *dataset.Dataset) sdk.Bank {
	bank := sdk.Bank{KnownExercises: len(data.Exercises), KnownConcepts: len(data.Concepts)}
	for _, concept := range data.Concepts {
		bank.Concepts = append(bank.Concepts, concept.ID)
	}
	for _, exercise := range data.Exercises {
		var tags []int32
		for _, id := range exercise.Concepts {
			tags = append(tags, int32(slices.Index(bank.Concepts, id)))
		}
		bank.Tags.Append(tags...)
	}
	return bank
}

// train returns the model as it comes back from its stored state.
func (s *school) train(t testing.TB, settings sdk.Options) *Model {
	t.Helper()
	options, err := sdk.ResolveOptions(Estimator{}.Describe().Options, settings)
	if err != nil {
		t.Fatal(err)
	}
	request := &sdk.FitRequest{Options: options, Bank: s.bank, Cohort: s.Cohort, Progress: func(sdk.Progress) {}}
	fit, err := Estimator{}.Fit(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	model, err := Load(&sdk.EstimatorModel{Options: options, Bank: s.bank, State: fit.State})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// level is the expected score on each concept, with its interval, for some students.
type level struct {
	expected, low, high kernel.Matrix
}

func levelOf(m *Model, cohort *sdk.Cohort, asOf int64) level {
	concepts := len(m.bank.Concepts)
	samples, _ := m.bank.Tags.Transpose(concepts)
	query := &sdk.Query{
		Grid: kernel.Count(m.bank.Tags.Len()), Concepts: kernel.Count(concepts), Samples: samples, AsOf: asOf,
	}
	scores := m.FoldIn(cohort).Scores(query, nil)
	return level{query.ExpectedScores(scores.Grid), scores.Low, scores.High}
}

type answer struct {
	exercise int32
	score    float32
	time     int64
}

// studentWith returns one student with these answers, which are in order. Those that share a time share a step.
func studentWith(answers []answer) *sdk.Cohort {
	var (
		r    sdk.Responses
		step int32
	)
	for i, a := range answers {
		if i > 0 && (a.time == 0 || a.time != answers[i-1].time) {
			step++
		}
		r.Student, r.Exercise, r.Score = append(r.Student, 0), append(r.Exercise, a.exercise), append(r.Score, a.score)
		r.Time, r.Order = append(r.Time, a.time), append(r.Order, step)
	}
	if len(answers) > 0 {
		r = r.Take(kernel.Group(r.Exercise, int(slices.Max(r.Exercise))+1).Index)
	}
	return &sdk.Cohort{Students: 1, Responses: r}
}

// answersOf undoes studentWith for one of a cohort's students.
func answersOf(cohort *sdk.Cohort, student int) (answers []answer) {
	r := cohort.Responses
	for _, i := range r.History(student) {
		answers = append(answers, answer{r.Exercise[i], r.Score[i], r.TimeOf(int(i))})
	}
	return answers
}

func mean(values []float32) float32 { return kernel.Sum(values) / float32(len(values)) }

// turning is 100 answers with one score and then 100 with the other, so many at a time, and so far apart.
func turning(first float32, together int, gap int64) (answers []answer) {
	for i, exercise := range rand.New(rand.NewPCG(3, 3)).Perm(simulate.Defaults.Exercises)[:200] {
		score := first
		if i >= 100 {
			score = 1 - first
		}
		answers = append(answers, answer{int32(exercise), score, termStart + gap*int64(i/together)})
	}
	return answers
}

// practising gets some exercises wrong, and then nearly always right, twice a day for a month.
func practising(exercises []int32) (answers []answer) {
	for session := range int64(61) {
		for i, exercise := range exercises {
			a := answer{exercise, 1, termStart + session*day/2 + int64(i)*minute}
			if session == 0 || len(answers)%11 == 0 {
				a.score = 0
			}
			answers = append(answers, a)
		}
	}
	return answers
}

// coverage is the share of the school's true expected scores that the intervals hold.
func (s *school) coverage(m *Model, asOf int64) float64 {
	diagnosed, covered := levelOf(m, &s.Cohort, asOf), 0
	for student := range s.Students {
		_, truth := s.truth.Diagnosis(student)
		if asOf != 0 {
			_, truth = s.truth.DiagnosisAt(student, time.UnixMilli(asOf))
		}
		for concept, want := range truth {
			low, high := diagnosed.low.At(student, concept), diagnosed.high.At(student, concept)
			if low <= float32(want) && float32(want) <= high {
				covered++
			}
		}
	}
	return float64(covered) / float64(len(diagnosed.low.Data))
}

// directions returns how often a wrong answer made right raises its concepts, and one more wrong answer lowers them.
func (s *school) directions(m *Model, later int64) (rightRaises, wrongLowers float64) {
	random := rand.New(rand.NewPCG(4, 4))
	var raised, lowered []float32
	for student := range s.Students {
		answers := answersOf(&s.Cohort, student)
		before := levelOf(m, studentWith(answers), 0).expected.Data
		moves := func(outcomes []float32, changed []answer, exercise int32, sign float32) []float32 {
			after := levelOf(m, studentWith(changed), 0).expected.Data
			for _, concept := range s.bank.Tags.Row(int(exercise)) {
				outcomes = append(outcomes, map[bool]float32{true: 1}[sign*(after[concept]-before[concept]) > 0])
			}
			return outcomes
		}
		wrong := answer{random.Int32N(int32(s.bank.Tags.Len())), 0, answers[len(answers)-1].time + later}
		lowered = moves(lowered, append(slices.Clone(answers), wrong), wrong.exercise, -1)
		if i := random.IntN(len(answers)); answers[i].score == 0 {
			answers[i].score = 1
			raised = moves(raised, answers, answers[i].exercise, 1)
		}
	}
	return float64(mean(raised)), float64(mean(lowered))
}
