package factor

import (
	"math"
	"slices"
	"sync"

	"cogdiag/internal/kernel"
)

// A block of nodes and its answers stay in cache through the passes of one update.
const blockNodes, blockAnswers = 64, 4096

// minWeight keeps a confidently predicted answer from having no say in the curvature, which would let a step overshoot.
const minWeight = 0.02

type workspace struct {
	mean, damping, chance, weight, doubled, precision, pull []float32
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) release() { workspaces.Put(w) }

func (w *workspace) values(buffer *[]float32, n int) []float32 {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

func (w *workspace) matrix(buffer *[]float32, rows, cols int) kernel.Matrix {
	return kernel.Wrap(rows, cols, w.values(buffer, rows*cols))
}

// eachBlock visits the rows of edges in blocks, on all cores.
func eachBlock(edges kernel.Lists, visit func(w *workspace, lo, hi int)) {
	bounds := edges.Blocks(blockNodes, blockAnswers)
	kernel.Parallel(len(bounds)-1, func(block int) {
		w := borrowWorkspace()
		defer w.release()
		visit(w, bounds[block], bounds[block+1])
	})
}

// logitMoments returns the mean and the variance of u . v along each edge. They last until w's next use.
func (w *workspace) logitMoments(own, other posteriors, edges kernel.Lists, counts []float32) (mean, variance []float32) {
	n := len(edges.Entries())
	mean, variance = w.values(&w.mean, n), w.values(&w.damping, n)
	doubled := w.matrix(&w.doubled, own.len(), own.moment.Cols)
	for node := range own.len() {
		kernel.Mul(doubled.Row(node), own.moment.Row(node), counts)
	}
	kernel.EdgeDots(mean, own.mean, other.mean, edges)
	kernel.EdgeDots(variance, doubled, other.moment, edges)
	square := w.values(&w.chance, n)
	kernel.Mul(square, mean, mean)
	kernel.Sub(variance, variance, square)
	kernel.Clamp(variance, variance, 0, math.MaxFloat32)
	return mean, variance
}

// logits returns each edge's mean logit, and the factor by which uncertainty shrinks it: 1 / sqrt(1 + pi variance / 8).
func (w *workspace) logits(own, other posteriors, edges kernel.Lists, counts []float32) (mean, damping []float32) {
	mean, damping = w.logitMoments(own, other, edges, counts)
	kernel.Linear(damping, damping, math.Pi/8, 1)
	kernel.Rsqrt(damping, damping)
	return mean, damping
}

// evidence returns, for each of the own nodes, the precision and the pull (precision times mean) of the
// Gaussian that stands in for the likelihood of its answers. They last until w's next use.
func (w *workspace) evidence(own, other posteriors, edges kernel.Lists, scores, counts []float32) (precision, pull kernel.Matrix) {
	mean, damping := w.logits(own, other, edges, counts)
	chance, weight := w.values(&w.chance, len(mean)), w.values(&w.weight, len(mean))
	kernel.Mul(chance, mean, damping)
	kernel.Sigmoid(chance, chance)

	// weight = damping * p * (1 - p) + minWeight
	kernel.Linear(weight, chance, -1, 1)
	kernel.Mul(weight, weight, chance)
	kernel.Mul(weight, weight, damping)
	kernel.Linear(weight, weight, 1, minWeight)

	// force = score - p + weight * mean
	force := chance
	kernel.Sub(force, scores[edges.Start[0]:][:len(mean)], chance)
	kernel.AddProduct(force, weight, mean)

	precision, pull = w.matrix(&w.precision, own.len(), own.moment.Cols), w.matrix(&w.pull, own.len(), own.mean.Cols)
	clear(precision.Data)
	clear(pull.Data)
	kernel.EdgeSum(precision, weight, other.moment, edges)
	kernel.EdgeSum(pull, force, other.mean, edges)
	return precision, pull
}

// updateStudents moves each student to their posterior given the exercises, by the given number of Newton steps.
func updateStudents(students, exercises posteriors, answers *Answers, steps int) {
	rank, counts := students.n-1, multiplicities(students.n)
	lastRow := triangle(rank)
	eachBlock(answers.ByStudent, func(w *workspace, lo, hi int) {
		block := students.rows(lo, hi)
		for range steps {
			precision, pull := w.evidence(block, exercises, answers.ByStudent.RowRange(lo, hi), answers.Score, counts)
			for student := range block.len() {
				// The last coordinate is fixed at 1, so its row of the precision moves to the other side.
				row, target := precision.Row(student), pull.Row(student)[:rank]
				kernel.Sub(target, target, row[lastRow:][:rank])
				addIdentity(row, rank)
			}
			kernel.GaussianMoments(block.mean.ColRange(0, rank), block.moment.ColRange(0, lastRow),
				precision.ColRange(0, lastRow), pull.ColRange(0, rank))
			for student := range block.len() {
				copy(block.moment.Row(student)[lastRow:], block.mean.Row(student)[:rank])
			}
		}
	})
}

// updateExercises takes one Newton step for each exercise from first on. priorMean has a row for each of those.
func updateExercises(exercises, students posteriors, answers *Answers, first int, priorMean kernel.Matrix, priorPrecision []float32) {
	n, counts, full := exercises.n, multiplicities(exercises.n), narrow(unpack(priorPrecision, exercises.n))
	edges := answers.byExercise.RowRange(first, exercises.len())
	eachBlock(edges, func(w *workspace, lo, hi int) {
		block := exercises.rows(first+lo, first+hi)
		precision, pull := w.evidence(block, students, edges.RowRange(lo, hi), answers.scoreByExercise, counts)
		for exercise := range block.len() {
			kernel.Add(precision.Row(exercise), precision.Row(exercise), priorPrecision)
		}
		kernel.MulAdd(pull, priorMean.RowRange(lo, hi), full)
		kernel.GaussianMoments(block.mean.ColRange(0, n), block.moment.ColRange(0, triangle(n)),
			precision.ColRange(0, triangle(n)), pull.ColRange(0, n))
	})
}
