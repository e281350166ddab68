package evaluate

import (
	"context"
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/internal/kernel"
)

// coldStartAnswers is the points of the cold-start curve.
var coldStartAnswers = []int{0, 3, 5, 10, 20}

// trial is one split, ready for every candidate. Only test has the test answers.
type trial struct {
	observed, known *dataset.Dataset
	// coldStart is known with each of coldStartAnswers from every new student. It is nil in other scenarios.
	coldStart  []*dataset.Dataset
	test       dataset.Responses
	subjective []bool
	// times has when each test answer was given, if the candidates may know.
	times []int64
	// The scenario of next answers has histories, and every other a panel.
	panel     *metrics.Panel
	histories *histories
}

func newTrial(
	data *dataset.Dataset, scenario metrics.Scenario, seed uint64, testShare float64, candidates []candidate,
) (*trial, error) {
	split, err := metrics.NewSplit(data, scenario, seed, testShare)
	if err != nil {
		return nil, err
	}
	known := split.Known()
	t := new(trial)
	with := answeredOnly(data)
	t.observed, t.known, t.test = with(split.Observed()), with(known), with(split.Test()).Responses
	for _, exercise := range t.known.Exercises {
		t.subjective = append(t.subjective, exercise.Subjective)
	}
	if scenario == metrics.Next {
		sampled := slices.ContainsFunc(candidates, func(c candidate) bool {
			return c.can.NewStudents && !c.can.EveryStep
		})
		t.histories = newHistories(t.observed, t.test, seed, sampled)
		t.test = t.test.Take(t.histories.tested)
		return t, nil
	}
	t.panel = metrics.NewPanel(split, metrics.FirstAttempts(known))
	if scenario == metrics.Later {
		t.times = t.test.Time
	}
	if scenario == metrics.NewStudents {
		for _, answers := range coldStartAnswers {
			t.coldStart = append(t.coldStart, with(split.KnownUpTo(answers)))
		}
	}
	return t, nil
}

// answeredOnly returns a function that makes a dataset of some of data's responses.
// Exercises that nobody answered are left out, as nothing is asked about them.
func answeredOnly(data *dataset.Dataset) func(dataset.Responses) *dataset.Dataset {
	answered, places := answeredIn(data)
	exercises := kernel.Pick(data.Exercises, answered)
	return func(r dataset.Responses) *dataset.Dataset {
		r.Exercise = kernel.Pick(places, r.Exercise)
		return &dataset.Dataset{Students: data.Students, Exercises: exercises, Concepts: data.Concepts, Responses: r}
	}
}

// answeredIn returns the exercises that have answers, and each one's place among them.
func answeredIn(data *dataset.Dataset) (answered, places []int32) {
	return marked(data.Answered())
}

// runResult is all that a candidate says in a trial.
type runResult struct {
	answer
	coldStart [][]float32
	training  time.Duration
}

func (t *trial) run(ctx context.Context, c candidate, seed uint64) (*runResult, error) {
	start := time.Now()
	ask, err := c.fit(ctx, t.observed, seed)
	if err != nil {
		return nil, err
	}
	p := &runResult{training: time.Since(start)}
	if t.histories != nil {
		p.predicted, err = t.histories.predict(ctx, c, ask)
		return p, err
	}
	ask = coverageOf(c.can, t.observed).limit(ask)
	whole := question{
		known: t.known, pairs: t.test.Pairs, times: t.times, students: t.panel.Students, concepts: t.panel.Concepts,
	}
	if p.answer, err = ask(ctx, whole); err != nil {
		return nil, err
	}
	for _, known := range t.coldStart {
		early, err := ask(ctx, question{known: known, pairs: t.test.Pairs})
		if err != nil {
			return nil, err
		}
		p.coldStart = append(p.coldStart, early.predicted)
	}
	return p, nil
}

// addRun adds one run to a candidate's outcome.
// After a refusal the outcome has the reason alone, and takes no more runs.
func (t *trial) addRun(ctx context.Context, c candidate, seed uint64, outcome *Outcome) error {
	if outcome.Absent != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	p, err := t.run(ctx, c, seed)
	if isRefusal(err) {
		*outcome = Outcome{Name: outcome.Name, Baseline: outcome.Baseline, Absent: new(message.Of(err))}
		return nil
	} else if err != nil {
		return err
	}
	test := c.passMark.Cut(t.test)
	outcome.Figures.addPerformance(metrics.Judge(test, p.predicted, t.subjective))
	doa := metrics.Absent("predictions_alone", "the scenario of next answers judges predictions alone")
	profile := doa
	if t.panel != nil {
		doa, profile = t.panel.DOA(p.mastery), t.panel.Profile(p.expected)
	}
	outcome.Figures.add(DOA, doa)
	outcome.Figures.add(Profile, profile)
	outcome.Figures.add(TrainSeconds, metrics.Present(p.training.Seconds()))
	for i, predicted := range p.coldStart {
		if i == len(outcome.ColdStart) {
			outcome.ColdStart = append(outcome.ColdStart, ColdStartPoint{coldStartAnswers[i], Figures{}})
		}
		outcome.ColdStart[i].Figures.addPerformance(metrics.Judge(test, predicted, t.subjective))
	}
	return nil
}
