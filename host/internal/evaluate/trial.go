package evaluate

import (
	"context"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/metrics"
	"cogdiag/internal/kernel"
)

// coldStartAnswers is the points of the cold-start curve.
var coldStartAnswers = []int{0, 3, 5, 10, 20}

// trial is one split, ready for every contender. Only test has the test answers.
type trial struct {
	observed, known *dataset.Dataset
	// coldStart is known with each of coldStartAnswers from every new student. It is nil in other scenarios.
	coldStart  []*dataset.Dataset
	test       dataset.Responses
	subjective []bool
	panel      *metrics.Panel
}

func newTrial(data *dataset.Dataset, scenario metrics.Scenario, seed uint64, testShare float64) (*trial, error) {
	split, err := metrics.NewSplit(data, scenario, seed, testShare)
	if err != nil {
		return nil, err
	}
	known := split.Known()
	t := &trial{panel: metrics.NewPanel(split, metrics.FirstAttempts(known))}
	with := answeredOnly(data)
	t.observed, t.known, t.test = with(split.Observed()), with(known), with(split.Test()).Responses
	for _, exercise := range t.known.Exercises {
		t.subjective = append(t.subjective, exercise.Subjective)
	}
	if scenario == metrics.NewStudents {
		for _, answers := range coldStartAnswers {
			t.coldStart = append(t.coldStart, with(split.KnownUpTo(answers)))
		}
	}
	return t, nil
}

// answeredOnly returns a function that makes a dataset of some of data's responses, which it renumbers in place.
// Exercises that nobody answered are left out, as nothing is asked about them.
func answeredOnly(data *dataset.Dataset) func(dataset.Responses) *dataset.Dataset {
	answered, places := answeredIn(data)
	exercises := kernel.Pick(data.Exercises, answered)
	return func(r dataset.Responses) *dataset.Dataset {
		for i, exercise := range r.Exercise {
			r.Exercise[i] = places[exercise]
		}
		return &dataset.Dataset{Students: data.Students, Exercises: exercises, Concepts: data.Concepts, Responses: r}
	}
}

// answeredIn returns the exercises that have answers, and each one's place among them.
func answeredIn(data *dataset.Dataset) (answered, places []int32) {
	marks := make([]bool, len(data.Exercises))
	for _, exercise := range data.Responses.Exercise {
		marks[exercise] = true
	}
	return marked(marks)
}

// performance is all that a contender says in a trial.
type performance struct {
	answer
	coldStart [][]float32
	training  time.Duration
}

func (t *trial) perform(ctx context.Context, c contender, seed uint64) (*performance, error) {
	start := time.Now()
	ask, err := c.fit(ctx, t.observed, seed)
	if err != nil {
		return nil, err
	}
	p := &performance{training: time.Since(start)}
	ask = reachOf(c.can, t.observed).limit(ask)
	if p.answer, err = ask(ctx, question{t.known, t.test.Pairs, t.panel.Students, t.panel.Concepts}); err != nil {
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

// enter adds one run to a contender's outcome. After a refusal the outcome has the reason alone, and takes no more runs.
func (t *trial) enter(ctx context.Context, c contender, seed uint64, outcome *Outcome) error {
	if outcome.Absent != "" || ctx.Err() != nil {
		return ctx.Err()
	}
	p, err := t.perform(ctx, c, seed)
	if isRefusal(err) {
		*outcome = Outcome{Name: outcome.Name, Baseline: outcome.Baseline, Absent: err.Error()}
		return nil
	} else if err != nil {
		return err
	}
	outcome.Figures.addPerformance(metrics.Judge(t.test, p.predicted, t.subjective))
	outcome.Figures.add(DOA, t.panel.DOA(p.mastery))
	outcome.Figures.add(Profile, t.panel.Profile(p.expected))
	outcome.Figures.add(TrainSeconds, metrics.Present(p.training.Seconds()))
	for i, predicted := range p.coldStart {
		if i == len(outcome.ColdStart) {
			outcome.ColdStart = append(outcome.ColdStart, ColdStartPoint{coldStartAnswers[i], Figures{}})
		}
		outcome.ColdStart[i].Figures.addPerformance(metrics.Judge(t.test, predicted, t.subjective))
	}
	return nil
}
