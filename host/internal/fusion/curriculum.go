package fusion

import (
	"context"
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/factor"
	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// curriculum gives each step its lesson.
type curriculum struct {
	steps  int
	lesson func(step int) *lesson
	// epoch is the number of steps after which the held-out answers judge the model. At 0 the last model is kept.
	epoch int
}

func (t *trainer) distilShare() float32 {
	distil := t.options.Float("distil")
	return float32(distil / (distil + float64(t.session.Answers.Len())))
}

// maxSamples bounds the graphs of one fold, and with it the memory that large data takes.
const maxSamples = 8

// hiddenFolds hides each fold of the pairs in turn, from the factors as well as from the graph.
func (t *trainer) hiddenFolds(ctx context.Context) (curriculum, error) {
	answers, folds := t.session.Answers, t.options.Int("folds")
	fold := make([]uint8, answers.Len())
	for i := range fold {
		fold[i] = uint8(hash.Pair(t.request.Seed, answers.Student[i], answers.Exercise[i]) % uint64(folds))
	}
	samples := t.studentSamples()
	rounds := make([][]*lesson, min(len(samples), maxSamples))
	for k := range folds {
		visible := answers.Where(func(i int) bool { return fold[i] != uint8(k) })
		hidden := answers.Where(func(i int) bool { return fold[i] == uint8(k) })
		refit := t.session.Refit(factor.NewAnswers(visible, t.request.Students, t.bank.Tags.Len()))
		whole := scope{exerciseAnswers: degrees(kernel.Group(visible.Exercise, t.bank.Tags.Len()))}
		kernel.Parallel(len(rounds), func(round int) {
			sample := whole
			sample.studentColumns = samples[(k*len(rounds)+round)%len(samples)]
			cohort, targets := refit.Subset(sample.studentColumns), hidden.OfStudents(sample.studentColumns)
			if targets.Len() > 0 {
				l := newLesson(newGraph(t.architecture, cohort, sample), cohort, targets, t.distilShare())
				l.narrow(t.architecture)
				rounds[round] = append(rounds[round], l)
			}
		})
		if t.request.Progress(sdk.Progress{Stage: "hiding folds", Done: k + 1, Total: folds}); ctx.Err() != nil {
			return curriculum{}, ctx.Err()
		}
	}
	lessons := slices.Concat(rounds...)
	return curriculum{steps: t.options.Int("steps"), lesson: func(step int) *lesson { return lessons[step%len(lessons)] }}, nil
}

// studentSamples deals the students into as few samples as keep each near step_answers answers.
func (t *trainer) studentSamples() [][]int32 {
	limit := t.options.Int("step_answers")
	var answering []int32
	for student, answers := range degrees(t.session.Answers.ByStudent) {
		if answers > 0 {
			answering = append(answering, int32(student))
		}
	}
	rand.New(rand.NewPCG(t.request.Seed, 2)).Shuffle(len(answering), func(i, j int) { answering[i], answering[j] = answering[j], answering[i] })
	samples := make([][]int32, min((t.session.Answers.Len()+limit-1)/limit, len(answering)))
	for i, student := range answering {
		samples[i%len(samples)] = append(samples[i%len(samples)], student)
	}
	for _, sample := range samples {
		slices.Sort(sample)
	}
	return samples
}

// batches is the published schedule: shuffled batches of answers that are also in the graph.
func (t *trainer) batches() curriculum {
	cohort, size := t.session.Cohort, t.options.Int("batch")
	g, order := newGraph(t.architecture, cohort, scope{}), kernel.Count(cohort.Answers.Len())
	random, epoch := rand.New(rand.NewPCG(t.request.Seed, 2)), (len(order)+size-1)/size
	return curriculum{steps: epoch * t.options.Int("epochs"), epoch: epoch, lesson: func(step int) *lesson {
		lo := step % epoch * size
		if lo == 0 {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		return newLesson(g, cohort, cohort.Answers.Take(order[lo:min(lo+size, len(order))]), t.distilShare())
	}}
}
