package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"cogdiag/sdk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantNear(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, within)
	}
}

// world is a bank with true parameters.
type world struct {
	estimator   estimator
	bank        sdk.Bank
	guess, slip []float64
}

// newWorld gives two exercises in three a concept of their own, and the rest two.
func newWorld(e estimator, concepts, exercises int) *world {
	w, random := &world{estimator: e}, rand.New(rand.NewPCG(1, 2))
	for concept := range concepts {
		w.bank.Concepts = append(w.bank.Concepts, "c"+strconv.Itoa(concept))
	}
	for exercise := range exercises {
		tags := []int32{int32((exercise - exercise/3) % concepts)}
		if exercise%3 == 2 {
			tags = append(tags, (tags[0]+1+random.Int32N(int32(concepts-1)))%int32(concepts))
			slices.Sort(tags)
		}
		w.add(0.1+0.2*random.Float64(), 0.1+0.1*random.Float64(), tags...)
	}
	return w
}

func (w *world) add(guess, slip float64, tags ...int32) {
	w.bank.Exercises = append(w.bank.Exercises, "e"+strconv.Itoa(len(w.guess)))
	w.bank.Tags.Append(tags...)
	w.guess, w.slip = append(w.guess, guess), append(w.slip, slip)
}

// withStrategies adds an exercise that is solved with c0 and c1, or with c2.
func (w *world) withStrategies() *world {
	w.add(0.1, 0.1, 0, 1, 2)
	w.bank.Strategies = make([][]sdk.Strategy, len(w.guess))
	w.bank.Strategies[len(w.guess)-1] = []sdk.Strategy{
		{Name: "long", Concepts: []int32{0, 1}},
		{Name: "short", Concepts: []int32{2}},
	}
	return w
}

func (w *world) chance(p profile, exercise int) float64 {
	if !w.estimator.isBinary() {
		// The first of two concepts gives a quarter of the rise, and the second half.
		tags, share := w.bank.Tags.Row(exercise), 1.0
		if !p.Contains(profileOf(tags...)) {
			share = 0
			for i, concept := range tags {
				if p.Has(int(concept)) {
					share += float64(i+1) / 4
				}
			}
		}
		return w.guess[exercise] + share*(1-w.slip[exercise]-w.guess[exercise])
	}
	if w.estimator.rule(&w.bank, exercise).metBy(p) {
		return 1 - w.slip[exercise]
	}
	return w.guess[exercise]
}

func answer(c *sdk.Cohort, exercise int, right bool) {
	r, score := &c.Responses, float32(0)
	if right {
		score = 1
	}
	r.Student = append(r.Student, int32(c.Students-1))
	r.Exercise = append(r.Exercise, int32(exercise))
	r.Score = append(r.Score, score)
}

// draw makes up students, whose concepts go together, and their answers to a share of the exercises.
func (w *world) draw(seed uint64, students int, share float64) (cohort sdk.Cohort, profiles []profile) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range students {
		p, level := profile(0), random.Float64()
		for concept := range w.bank.Concepts {
			if random.Float64() < level {
				p = p.With(concept)
			}
		}
		cohort.Students, profiles = cohort.Students+1, append(profiles, p)
		for exercise := range w.guess {
			if random.Float64() < share {
				answer(&cohort, exercise, random.Float64() < w.chance(p, exercise))
			}
		}
	}
	return cohort, profiles
}

// typical returns one student who neither slips nor guesses.
func (w *world) typical(p profile) sdk.Cohort {
	cohort := sdk.Cohort{Students: 1}
	for exercise := range w.guess {
		answer(&cohort, exercise, w.chance(p, exercise) > 0.5)
	}
	return cohort
}

func (w *world) request(cohort sdk.Cohort, options sdk.Options) *sdk.FitRequest {
	resolved := must(sdk.ResolveOptions(w.estimator.Describe().Options, options))
	return &sdk.FitRequest{Options: resolved, Bank: w.bank, Cohort: cohort, Progress: func(sdk.Progress) {}}
}

func (w *world) fit(tb testing.TB, cohort sdk.Cohort) *sdk.Fit {
	return must(w.estimator.Fit(tb.Context(), w.request(cohort, nil)))
}

// train fits a model to made-up students and loads it.
func (w *world) train(tb testing.TB, seed uint64, students int) *scorer {
	cohort, _ := w.draw(seed, students, 1)
	return w.load(tb, cohort, nil)
}

func (w *world) load(tb testing.TB, cohort sdk.Cohort, options sdk.Options) *scorer {
	request := w.request(cohort, options)
	state := must(w.estimator.Fit(tb.Context(), request)).State
	model := &sdk.EstimatorModel{Options: request.Options, Bank: w.bank, State: state}
	return must(w.estimator.Load(tb.Context(), model)).(*scorer)
}

// everything asks about every exercise and concept.
func (w *world) everything(cohort sdk.Cohort) *sdk.Query {
	query := &sdk.Query{Cohort: cohort}
	query.Samples, _ = w.bank.Tags.Transpose(len(w.bank.Concepts))
	for exercise := range w.guess {
		query.Grid = append(query.Grid, int32(exercise))
	}
	for concept := range w.bank.Concepts {
		query.Concepts = append(query.Concepts, int32(concept))
	}
	return query
}

func figure(report *sdk.Report, name string) float64 {
	return report.Figures[slices.IndexFunc(report.Figures, func(f sdk.Figure) bool { return f.Name == name })].Value
}

func rows(report *sdk.Report, name string) []sdk.Row {
	return report.Tables[slices.IndexFunc(report.Tables, func(t sdk.Table) bool { return t.Name == name })].Rows
}

// chances returns the true one of every group.
func (w *world) chances(l *lattice) []float64 {
	chances := make([]float64, l.groups())
	for exercise := range w.guess {
		for p := range profile(len(l.classOf)) {
			chances[l.firstGroup(exercise)+l.groupOf(exercise, p)] = w.chance(p, exercise)
		}
	}
	return chances
}

// retest has students with these profiles answer every exercise.
func (w *world) retest(seed uint64, profiles []profile) (cohort sdk.Cohort) {
	random := rand.New(rand.NewPCG(seed, 1))
	for _, p := range profiles {
		cohort.Students++
		for exercise := range w.guess {
			answer(&cohort, exercise, random.Float64() < w.chance(p, exercise))
		}
	}
	return cohort
}
