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

func (t *trainer) curriculum(ctx context.Context) (curriculum, error) {
	if t.options.Int("folds") == 0 {
		return t.batches(), nil
	}
	return t.hiddenFolds(ctx)
}

func (t *trainer) distilShare() float32 {
	distil := t.options.Float("distil")
	return float32(distil / (distil + float64(t.session.Answers.Len())))
}

// A fold is hidden among the students of up to contextSteps steps' answers, and gives up to maxLessons lessons.
// Together they bound the time and memory that large data takes.
const contextSteps, maxLessons = 10, 8

// hiddenFolds hides each fold of the pairs in turn, from the factors as well as from the graph.
func (t *trainer) hiddenFolds(ctx context.Context) (curriculum, error) {
	folds, stepAnswers := t.options.Int("folds"), t.options.Int("step_answers")
	random := rand.New(rand.NewPCG(t.request.Seed, 2))
	contexts := deal(random, t.session.Answers.ByStudent.Lengths(), contextSteps*stepAnswers)
	fitOf := func([]int32) *factor.Fit { return t.session.Fit }
	if len(contexts) > 1 {
		fitOf = t.session.Parts()
	} else {
		contexts = [][]int32{kernel.Count(t.request.Students)}
	}
	var rounds [maxLessons][]*lesson
	for k := range folds {
		students := contexts[k%len(contexts)]
		fit := fitOf(students)
		visible, hidden := t.splitFold(fit.Answers.Responses, students, k)
		within := scope{exerciseAnswers: t.session.Answers.PerExercise(), studentColumns: students}
		for _, exercise := range hidden.Exercise {
			within.exerciseAnswers[exercise]--
		}
		refit := fit.Refit(factor.NewAnswers(visible, len(students), t.bank.Tags.Len()))
		for round, l := range t.lessons(random, refit.Cohort, within, hidden, stepAnswers/folds) {
			rounds[round] = append(rounds[round], l)
		}
		if t.request.Progress(sdk.Progress{Stage: "hiding folds", Done: k + 1, Total: folds}); ctx.Err() != nil {
			return curriculum{}, ctx.Err()
		}
	}
	lessons := slices.Concat(rounds[:]...)
	return curriculum{steps: t.options.Int("steps"), lesson: func(step int) *lesson { return lessons[step%len(lessons)] }}, nil
}

// splitFold parts the answers of some students, numbered from 0, into those outside a fold and those in it.
func (t *trainer) splitFold(answers sdk.Responses, students []int32, fold int) (visible, hidden sdk.Responses) {
	var outside, inside []int32
	folds := uint64(t.options.Int("folds"))
	for i, student := range answers.Student {
		if hash.Pair(t.request.Seed, students[student], answers.Exercise[i])%folds == uint64(fold) {
			inside = append(inside, int32(i))
		} else {
			outside = append(outside, int32(i))
		}
	}
	return answers.Take(outside), answers.Take(inside)
}

// lessons splits the hidden answers by student, into lessons of about size answers each.
func (t *trainer) lessons(random *rand.Rand, cohort *factor.Cohort, within scope, hidden sdk.Responses, size int) []*lesson {
	g := newGraph(t.architecture, cohort, within)
	samples := deal(random, kernel.Group(hidden.Student, g[student].count).Lengths(), size)
	lessons := make([]*lesson, min(len(samples), maxLessons))
	kernel.Parallel(len(lessons), func(i int) {
		targets := hidden.OfStudents(samples[i])
		targets.Student = kernel.Pick(samples[i], targets.Student)
		lessons[i] = newLesson(g, cohort, targets, t.distilShare())
		lessons[i].narrow(t.architecture)
	})
	return lessons
}

// deal shares out the students who have answers at random, into as few hands as have about size answers at most.
func deal(random *rand.Rand, answers []int32, size int) [][]int32 {
	var students []int32
	var total int
	for student, count := range answers {
		if count > 0 {
			students, total = append(students, int32(student)), total+int(count)
		}
	}
	random.Shuffle(len(students), func(i, j int) { students[i], students[j] = students[j], students[i] })
	hands := make([][]int32, min((total+size-1)/size, len(students)))
	for i, student := range students {
		hands[i%len(hands)] = append(hands[i%len(hands)], student)
	}
	for _, hand := range hands {
		slices.Sort(hand)
	}
	return hands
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
