package factor

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/simulate"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

var withoutLearning = sdk.Options{LearningOption: "false"}

func TestAStudentWhoChangesIsFollowed(t *testing.T) {
	for name, s := range map[string]*school{
		"no order":        newSchool(simulate.Config{}, nil),
		"nobody changes":  newSchool(simulate.Config{}, weekly),
		"everyone learns": newSchool(simulate.Config{Learning: true}, nil),
	} {
		m := s.train(t, nil)
		overall := func(answers []answer) float32 { return mean(levelOf(m, studentWith(answers), 0).expected.Data) }
		for _, pace := range []struct {
			together int
			gap      int64
		}{{1, minute}, {10, day}, {100, 7 * day}} {
			risen, fallen := overall(turning(0, pace.together, pace.gap)), overall(turning(1, pace.together, pace.gap))
			if risen < 0.8 || fallen > 0.2 {
				t.Errorf("%s, %d answers at a time: one has risen to %v, and one fallen to %v",
					name, pace.together, risen, fallen)
			}
		}
		if level := overall(practising([]int32{0, 1, 2, 3, 4})); level < 0.7 {
			t.Errorf("%s: a month of practice leaves a student at %v", name, level)
		}
	}
}

func TestIntervalsCoverStudentsWhoLearnAndWidenWhileTheyAreAway(t *testing.T) {
	m := newSchool(simulate.Config{Learning: true}, nil).train(t, nil)
	others := newSchool(simulate.Config{Learning: true, FirstStudent: 1000, Students: 300}, nil)
	if covered := others.coverage(m, 0); covered < 0.87 || covered > 0.95 {
		t.Errorf("the 90%% intervals cover %.3f", covered)
	}
	now, later := levelOf(m, &others.Cohort, 0), levelOf(m, &others.Cohort, termStart+200*day)
	for i, expected := range now.expected.Data {
		widens := later.low.Data[i] < now.low.Data[i] && later.high.Data[i] > now.high.Data[i]
		if later.expected.Data[i] != expected || !widens {
			t.Fatalf("%v to %v has become %v to %v",
				now.low.Data[i], now.high.Data[i], later.low.Data[i], later.high.Data[i])
		}
	}
}

func everyStep(t *testing.T, m *Model, cohort sdk.Cohort) []float32 {
	t.Helper()
	scores, err := NewScorer(m).Score(t.Context(), &sdk.Query{Cohort: cohort, EveryStep: true})
	if err != nil {
		t.Fatal(err)
	}
	return scores.Responses
}

func TestFollowingGainsOnStudentsWhoLearnAndCostsLittleOnOthers(t *testing.T) {
	for _, c := range []struct {
		config    simulate.Config
		times     timetable
		leastGain float64
	}{
		{simulate.Config{Learning: true}, nil, 1},
		{simulate.Config{}, anyMinute, -0.2},
		{simulate.Config{Students: 28, Exercises: 30, Answers: 30, Concepts: 5}, threeTests, -0.05},
	} {
		s := newSchool(c.config, c.times)
		c.config.FirstStudent, c.config.Students = 1000, 200
		others := newSchool(c.config, c.times)
		auc := func(m *Model) float64 {
			predicted := everyStep(t, m, others.Cohort)
			return *metrics.Judge(others.Responses, predicted, make([]bool, s.bank.Tags.Len())).AUC.Value
		}
		if gain := auc(s.train(t, nil)) - auc(s.train(t, withoutLearning)); gain < c.leastGain {
			t.Errorf("%+v: the AUC gains %.2f", c.config, gain)
		}
	}
}

func TestWithTimesAnAnswerStillMovesItsConceptItsOwnWay(t *testing.T) {
	s := newSchool(simulate.Config{Learning: true, Students: 200}, nil)
	m := s.train(t, nil)
	for _, later := range []int64{0, 30 * day} {
		if raises, lowers := s.directions(m, later); raises < 0.99 || lowers < 0.99 {
			t.Errorf("a right answer raises in %.3f of cases, and a wrong one lowers in %.3f", raises, lowers)
		}
	}
}

func near(a, b []float32, tolerance float32) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return max(x-y, y-x) <= tolerance })
}

func TestOneDatedSittingIsTheSameAsNoOrder(t *testing.T) {
	s := newSchool(simulate.Config{Students: 100}, nil)
	m, dated := s.train(t, nil), s.Cohort
	dated.Responses.Time = slices.Repeat([]int64{termStart}, dated.Responses.Len())
	want, got := levelOf(s.train(t, withoutLearning), &s.Cohort, 0), levelOf(m, &dated, 0)
	if !near(got.expected.Data, want.expected.Data, 1e-5) || !near(got.low.Data, want.low.Data, 1e-5) {
		t.Errorf("got %v, want %v", got.expected.Row(0), want.expected.Row(0))
	}
}

func TestEveryStepIsTheNextAnswerAfterThoseBefore(t *testing.T) {
	s := newSchool(simulate.Config{Learning: true, Students: 100}, nil)
	m := s.train(t, nil)
	if !m.Trace.HasHead() {
		t.Fatal("the model has no head")
	}
	answers := answersOf(&s.Cohort, 0)
	// Some sittings have several answers, and some of those a retry.
	for i := range answers[:40] {
		answers[i].time = answers[i/5*5].time
	}
	student := studentWith(answers)
	r := student.Responses
	for i, got := range everyStep(t, m, *student) {
		query := &sdk.Query{
			Cohort: sdk.Cohort{Students: 1, Responses: r.Where(func(j int) bool { return r.Order[j] < r.Order[i] })},
			Pairs:  r.Range(i, i+1), PairTimes: r.Time[i : i+1],
		}
		if want := m.FoldIn(&query.Cohort).Scores(query, nil).Pairs; !near(want, []float32{got}, 1e-5) {
			t.Errorf("step %d has %v, and its pair %v", r.Order[i], got, want)
		}
	}
}

func TestOddHistoriesGiveFiniteFigures(t *testing.T) {
	const lastTime = 253402300799999
	s := newSchool(simulate.Config{Learning: true, Students: 100}, nil)
	m := s.train(t, nil)
	history := func(count int, nth func(i int) answer) (answers []answer) {
		for i := range count {
			answers = append(answers, nth(i))
		}
		return answers
	}
	for name, answers := range map[string][]answer{
		"1970 and 9999":       {{0, 1, 1}, {1, 0, termStart}, {0, 0, lastTime}},
		"some times missing":  {{0, 1, 0}, {1, 0, termStart}, {0, 0, 0}, {2, 1, termStart + day}},
		"tries at one moment": history(5000, func(i int) answer { return answer{7, float32(i % 2), termStart} }),
		"tries, all right":    history(5000, func(i int) answer { return answer{7, 1, termStart + int64(i)*day} }),
		"100,000 answers": history(100_000, func(i int) answer {
			return answer{int32(i % 240), float32(i / 1000 % 2), termStart + int64(i)*minute}
		}),
	} {
		student := studentWith(answers)
		query := &sdk.Query{
			Pairs:     sdk.Pairs{Student: make([]int32, 3), Exercise: []int32{7, 7, 7}},
			PairTimes: []int64{0, 1, lastTime},
		}
		diagnosed := levelOf(m, student, lastTime)
		figures := slices.Concat(diagnosed.expected.Data, diagnosed.low.Data, diagnosed.high.Data,
			m.FoldIn(student).Scores(query, nil).Pairs, everyStep(t, m, *student))
		if i := slices.IndexFunc(figures, func(x float32) bool { return !(x >= 0 && x <= 1) }); i >= 0 {
			t.Errorf("%s: figure %d is %v", name, i, figures[i])
		}
	}
}

func TestOverALongHistoryThetaAndTheOffsetsDoNotWanderApart(t *testing.T) {
	m := newSchool(simulate.Config{Learning: true, Students: 200}, nil).train(t, nil)
	m.Trace.Practice = 0.04
	random, answers := rand.New(rand.NewPCG(1, 1)), make([]answer, 30_000)
	for i := range answers {
		answers[i] = answer{random.Int32N(240), float32(min(random.IntN(3), 1)), termStart + int64(i)*minute}
	}
	student := m.FoldIn(studentWith(answers))
	var offsets []float32
	for exercise := range 8 {
		offsets = append(offsets, student.TagOffsets(0, exercise)...)
	}
	if average := mean(offsets); max(average, -average) > 0.5 {
		t.Errorf("a student who is alike on every concept has the offsets %v", offsets)
	}
}

func TestAPairBeforeTheLatestAnswerComesJustAfterIt(t *testing.T) {
	s := newSchool(simulate.Config{Learning: true, Students: 100}, nil)
	student := studentWith(answersOf(&s.Cohort, 0))
	query := &sdk.Query{
		Pairs:     sdk.Pairs{Student: []int32{0, 0}, Exercise: []int32{7, 7}},
		PairTimes: []int64{0, termStart - day},
	}
	if got := s.train(t, nil).FoldIn(student).Scores(query, nil).Pairs; got[0] != got[1] {
		t.Errorf("got %v", got)
	}
}

func TestADamagedTraceIsRefused(t *testing.T) {
	s := newSchool(simulate.Config{Learning: true, Students: 100}, nil)
	m := s.train(t, nil)
	for name, damage := range map[string]kernel.Matrix{
		"trace.dynamics":      kernel.Wrap(1, 8, slices.Repeat([]float32{float32(math.NaN())}, 8)),
		"trace.layer1.weight": kernel.New(2, 2),
		"trace.links":         kernel.Wrap(1, 3, []float32{1e6, 0, 1}),
	} {
		state := sdk.State{Arrays: map[string]kernel.Matrix{}}
		m.Store(state.Arrays)
		state.Arrays[name] = damage
		damaged := &sdk.EstimatorModel{Options: sdk.Options{"rank": "12"}, Bank: s.bank, State: state}
		if _, err := Load(damaged); err == nil {
			t.Errorf("%s was loaded", name)
		}
	}
}

func BenchmarkFollow(b *testing.B) {
	s := newSchool(simulate.Config{Learning: true}, nil)
	m := s.train(b, nil)
	long := newSchool(simulate.Config{Learning: true, Students: 1, Answers: 5000}, nil)
	for b.Loop() {
		m.FoldIn(&long.Cohort)
	}
}

func BenchmarkFitWithOrder(b *testing.B) {
	s := newSchool(simulate.Config{Learning: true, Students: 2000}, nil)
	for b.Loop() {
		s.train(b, nil)
	}
}
