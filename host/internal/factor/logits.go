package factor

import (
	"math"

	"cogdiag/internal/kernel"
)

// A table of logits is computed a tile at a time: one panel of a product across, and down as far as stays in cache.
const tableStudents, tableExercises = 16, 256

// logits returns the mean of u . v along each edge, and the factor by which uncertainty shrinks it.
// They last until w's next use.
func (w *workspace) logits(own, other posteriors, edges kernel.Lists, counts []float32) (mean, damping []float32) {
	n := len(edges.Entries())
	mean, damping = w.values(&w.mean, n), w.values(&w.damping, n)
	kernel.EdgeDots(mean, own.mean, other.mean, edges)
	kernel.EdgeDots(damping, w.doubledMoments(own, counts), other.moment, edges)
	w.toVariance(damping, mean)
	toDamping(damping)
	return mean, damping
}

// tableLogits sets dst, students x exercises, to the damped logits.
func (w *workspace) tableLogits(dst kernel.Matrix, students, exercises posteriors) {
	w.eachTile(students, exercises, func(lo, hi int, mean, variance kernel.Matrix) {
		toDamping(variance.Data)
		kernel.Mul(mean.Data, mean.Data, variance.Data)
		kernel.Transpose(dst.ColRange(lo, hi), mean)
	})
}

// tableMoments sets means and variances, each students x exercises, to those of u . v.
func (w *workspace) tableMoments(means, variances kernel.Matrix, students, exercises posteriors) {
	w.eachTile(students, exercises, func(lo, hi int, mean, variance kernel.Matrix) {
		kernel.Transpose(means.ColRange(lo, hi), mean)
		kernel.Transpose(variances.ColRange(lo, hi), variance)
	})
}

// eachTile visits the mean and the variance of u . v for exercises lo to hi-1.
// They have a row for each of those, and a column for each student.
func (w *workspace) eachTile(students, exercises posteriors, visit func(lo, hi int, mean, variance kernel.Matrix)) {
	width := students.mean.Cols
	columns := w.matrix(&w.columns, width+students.moment.Cols, students.len())
	means, moments := columns.RowRange(0, width), columns.RowRange(width, columns.Rows)
	kernel.Transpose(means, students.mean)
	kernel.Transpose(moments, w.doubledMoments(students, multiplicities(students.n)))
	for lo := 0; lo < exercises.len(); lo += tableExercises {
		tile := exercises.rows(lo, min(lo+tableExercises, exercises.len()))
		mean := w.matrix(&w.mean, tile.len(), students.len())
		variance := w.matrix(&w.damping, tile.len(), students.len())
		kernel.Affine(mean, tile.mean, means, nil)
		kernel.Affine(variance, tile.moment, moments, nil)
		w.toVariance(variance.Data, mean.Data)
		visit(lo, lo+tile.len(), mean, variance)
	}
}

// doubledMoments returns the moments times their multiplicities.
// A dot product of one of these with another moment is E[(u . v)²].
func (w *workspace) doubledMoments(p posteriors, counts []float32) kernel.Matrix {
	doubled := w.matrix(&w.doubled, p.len(), p.moment.Cols)
	for node := range p.len() {
		kernel.Mul(doubled.Row(node), p.moment.Row(node), counts)
	}
	return doubled
}

// toVariance turns second moments into variances.
func (w *workspace) toVariance(moments, means []float32) {
	squares := w.values(&w.chance, len(means))
	kernel.Mul(squares, means, means)
	kernel.Sub(moments, moments, squares)
	kernel.Clamp(moments, moments, 0, math.MaxFloat32)
}

// toDamping turns the variances of logits into 1 / sqrt(1 + pi variance / 8).
func toDamping(variances []float32) {
	kernel.Linear(variances, variances, math.Pi/8, 1)
	kernel.Rsqrt(variances, variances)
}
