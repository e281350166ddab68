package fusion

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"cogdiag/host/internal/factor"
	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// schedule gives each step its batch.
type schedule struct {
	steps int
	batch func(step int) *batch
	// epoch is the number of steps after which the held-out answers judge the model.
	// At 0 there are no epochs, and the last model is kept.
	epoch int
}

func (t *trainer) schedule(ctx context.Context) (schedule, error) {
	if t.options.Int("folds") == 0 {
		return t.publishedSchedule(), nil
	}
	return t.hiddenFolds(ctx)
}

func (t *trainer) distilShare() float32 {
	distil := t.options.Float("distil")
	return float32(distil / (distil + float64(t.session.Answers.Len())))
}

// publishedSchedule is the paper's: shuffled batches of answers that are also in the graph.
func (t *trainer) publishedSchedule() schedule {
	cohort, size := t.session.Cohort, t.options.Int("batch")
	whole := newGraph(t.architecture, cohort, scope{})
	random := rand.New(rand.NewPCG(t.request.Seed, 2))
	order := kernel.Count(cohort.Answers.Len())
	epoch := (len(order) + size - 1) / size
	next := func(step int) *batch {
		lo := step % epoch * size
		if lo == 0 {
			random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		}
		targets := cohort.Answers.Take(order[lo:min(lo+size, len(order))])
		return newBatch(whole, cohort, targets, t.distilShare())
	}
	return schedule{steps: epoch * t.options.Int("epochs"), epoch: epoch, batch: next}
}

// These bound the time and memory that large data takes.
const (
	// A fold is hidden among the students of up to stepsPerFold steps' answers, and gives up to batchesPerFold batches.
	stepsPerFold, batchesPerFold = 10, 8
	// A step's cost is mostly that of its exercises. On a wide bank nearly every answer would bring one of its own,
	// so a batch has at most about exercisesPerAnswer for each answer that it may have.
	exercisesPerAnswer = 0.4
)

// hiddenFolds hides each fold of the pairs in turn, from the factors as well as from the graph.
func (t *trainer) hiddenFolds(ctx context.Context) (schedule, error) {
	folds := t.options.Int("folds")
	random := rand.New(rand.NewPCG(t.request.Seed, 2))
	groups := partition(random, t.session.Answers.ByStudent.Lengths(), stepsPerFold*t.options.Int("step_answers"))
	fitOf := func([]int32) *factor.Fit { return t.session.Fit }
	if len(groups) > 1 {
		fitOf = t.session.Parts()
	} else {
		groups = [][]int32{kernel.Count(t.request.Students)}
	}

	byFold := make([][]*batch, folds)
	progress := sdk.Progress{Stage: "hiding folds", Total: folds}
	var reporting sync.Mutex
	kernel.Parallel(folds, func(fold int) {
		if ctx.Err() != nil {
			return
		}
		students := groups[fold%len(groups)]
		byFold[fold] = t.foldBatches(fitOf(students), students, fold)

		reporting.Lock()
		defer reporting.Unlock()
		progress.Done++
		t.request.Progress(progress)
	})
	batches := interleave(byFold)
	next := func(step int) *batch { return batches[step%len(batches)] }
	return schedule{steps: t.options.Int("steps"), batch: next}, ctx.Err()
}

// interleave returns the first batch of every fold, then the second of every fold, and so on.
func interleave(byFold [][]*batch) []*batch {
	var all []*batch
	for i := range batchesPerFold {
		for _, batches := range byFold {
			if i < len(batches) {
				all = append(all, batches[i])
			}
		}
	}
	return all
}

// foldBatches refits the factors of some students without a fold, and returns batches that predict that fold.
func (t *trainer) foldBatches(fit *factor.Fit, students []int32, fold int) []*batch {
	inFold := t.markFold(fit.Answers.Responses, students, fold)
	isHidden := func(answer int) bool { return inFold[answer] }
	cohort, hidden := fit.Without(isHidden).Cohort, fit.Answers.Where(isHidden)

	within := scope{exerciseAnswers: t.session.Answers.PerExercise(), studentColumns: students}
	for _, exercise := range hidden.Exercise {
		within.exerciseAnswers[exercise]--
	}
	whole := newGraph(t.architecture, cohort, within)

	groups := t.batchGroups(hidden, len(students), fold)
	batches := make([]*batch, min(len(groups), batchesPerFold))
	kernel.Parallel(len(batches), func(i int) {
		targets := hidden.OfStudents(groups[i])
		targets.Student = kernel.Pick(groups[i], targets.Student)
		batches[i] = newBatch(whole, cohort, targets, t.distilShare())
		batches[i].cutSubgraph(t.architecture)
	})
	return batches
}

// markFold says of each answer whether it is in a fold. The answers are those of some students, numbered from 0.
func (t *trainer) markFold(answers sdk.Responses, students []int32, fold int) []bool {
	folds := uint64(t.options.Int("folds"))
	marks := make([]bool, answers.Len())
	for i, student := range answers.Student {
		marks[i] = hash.Pair(t.request.Seed, students[student], answers.Exercise[i])%folds == uint64(fold)
	}
	return marks
}

// batchGroups splits the students who have hidden answers into groups that each make a batch.
func (t *trainer) batchGroups(hidden sdk.Responses, students, fold int) [][]int32 {
	random := rand.New(rand.NewPCG(t.request.Seed, hash.Mix(2, uint64(fold))))
	answers := kernel.Lists{Start: hidden.Starts(students)}.Lengths()
	size := t.options.Int("step_answers") / t.options.Int("folds")
	groups := partition(random, answers, size)
	if len(groups) == 0 {
		return nil
	}
	first := hidden.OfStudents(groups[0])
	slices.Sort(first.Exercise)
	exercises := len(slices.Compact(first.Exercise))
	if most := int(exercisesPerAnswer * float64(size)); exercises > most {
		return partition(random, answers, first.Len()*most/exercises)
	}
	return groups
}

// partition splits the students who have answers at random, into as few groups as have about size answers at most.
// Each group is in ascending order.
func partition(random *rand.Rand, answers []int32, size int) [][]int32 {
	var students []int32
	var total int
	for student, count := range answers {
		if count > 0 {
			students = append(students, int32(student))
			total += int(count)
		}
	}
	random.Shuffle(len(students), func(i, j int) { students[i], students[j] = students[j], students[i] })
	groups := make([][]int32, min((total+size-1)/size, len(students)))
	for i, student := range students {
		group := &groups[i%len(groups)]
		*group = append(*group, student)
	}
	for _, group := range groups {
		slices.Sort(group)
	}
	return groups
}
