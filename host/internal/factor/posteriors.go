package factor

import (
	"gonum.org/v1/gonum/mat"

	"cogdiag/internal/kernel"
)

// posteriors holds a Gaussian of n dimensions per node, as its mean and its second moment, a packed lower triangle.
// Rows are padded with zeros to whole vectors.
type posteriors struct {
	n            int
	mean, moment kernel.Matrix
}

func newPosteriors(nodes, n int) posteriors {
	return posteriors{n, kernel.New(nodes, padded(n)), kernel.New(nodes, padded(triangle(n)))}
}

func padded(n int) int { return (n + 7) &^ 7 }

// triangle is the size of a packed n x n matrix, and also where its row n would begin.
func triangle(n int) int { return n * (n + 1) / 2 }

func (p posteriors) len() int { return p.mean.Rows }

func (p posteriors) clone() posteriors { return posteriors{p.n, p.mean.Clone(), p.moment.Clone()} }

func (p posteriors) rows(lo, hi int) posteriors {
	return posteriors{p.n, p.mean.RowRange(lo, hi), p.moment.RowRange(lo, hi)}
}

// last returns a copy of the last coordinate of each mean.
func (p posteriors) last() []float32 { return p.mean.ColRange(p.n-1, p.n).Clone().Data }

func (p posteriors) take(nodes []int32) posteriors {
	return posteriors{p.n, p.mean.TakeRows(nodes), p.moment.TakeRows(nodes)}
}

func (p posteriors) stack(below posteriors) posteriors {
	return posteriors{p.n, kernel.Stack(p.mean, below.mean), kernel.Stack(p.moment, below.moment)}
}

// setMoments gives every node the same packed covariance around its own mean.
func (p posteriors) setMoments(covariance []float32) {
	for node := range p.len() {
		copy(p.moment.Row(node), covariance)
		addOuter(p.moment.Row(node), 1, p.mean.Row(node)[:p.n])
	}
}

// standardStudents returns students at the prior: theta standard normal, and the last coordinate 1.
func standardStudents(count, n int) posteriors {
	students := newPosteriors(count, n)
	for student := range count {
		students.mean.Row(student)[n-1] = 1
		addIdentity(students.moment.Row(student), n)
	}
	return students
}

// variances returns the variance of each value of each node.
func (p posteriors) variances() kernel.Matrix {
	variances := kernel.New(p.len(), p.mean.Cols)
	for node := range p.len() {
		mean, moment, row := p.mean.Row(node), p.moment.Row(node), variances.Row(node)
		for i := range p.n {
			row[i] = max(moment[triangle(i)+i]-mean[i]*mean[i], 0)
		}
	}
	return variances
}

// theta sets mean and covariance to those of a student's theta.
func (p posteriors) theta(mean []float32, covariance kernel.Matrix, student int) {
	copy(mean, p.mean.Row(student))
	moment := p.moment.Row(student)
	for i := range mean {
		for j := range i + 1 {
			value := moment[triangle(i)+j] - mean[i]*mean[j]
			covariance.Row(i)[j], covariance.Row(j)[i] = value, value
		}
	}
}

// setTheta gives a student's theta a mean and a covariance.
func (p posteriors) setTheta(student int, mean []float32, covariance kernel.Matrix) {
	copy(p.mean.Row(student), mean)
	moment := p.moment.Row(student)
	for i := range mean {
		copy(moment[triangle(i):], covariance.Row(i)[:i+1])
	}
	addOuter(moment, 1, mean)
	copy(moment[triangle(len(mean)):], mean)
}

func addIdentity(packed []float32, n int) {
	for i := range n {
		packed[triangle(i)+i]++
	}
}

// addOuter adds scale * x xᵀ to a packed matrix.
func addOuter(packed []float32, scale float32, x []float32) {
	for i, xi := range x {
		row, factor := packed[triangle(i):][:i+1], scale*xi
		for j := range row {
			row[j] += factor * x[j]
		}
	}
}

// multiplicities counts how often each packed entry stands in the full matrix, so that
// trace(A B) is the sum of multiplicity * A * B.
func multiplicities(n int) []float32 {
	counts := make([]float32, padded(triangle(n)))
	kernel.Linear(counts, counts, 0, 2)
	for i := range n {
		counts[triangle(i)+i] = 1
	}
	return counts
}

func unpack(packed []float32, n int) *mat.SymDense {
	full := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			full.SetSym(i, j, float64(packed[triangle(i)+j]))
		}
	}
	return full
}

func pack(full mat.Matrix) []float32 {
	n, _ := full.Dims()
	packed := make([]float32, padded(triangle(n)))
	for i := range n {
		for j := range i + 1 {
			packed[triangle(i)+j] = float32(full.At(i, j))
		}
	}
	return packed
}

// toFloat32 converts a square matrix to float32, padded like a mean.
func toFloat32(full mat.Matrix) kernel.Matrix {
	n, _ := full.Dims()
	m := kernel.New(padded(n), padded(n))
	for i := range n {
		for j := range n {
			m.Row(i)[j] = float32(full.At(i, j))
		}
	}
	return m
}

// transform replaces every node's variable x by t x.
func (p posteriors) transform(t mat.Matrix) {
	onMean := toFloat32(t.T())
	onMoment := kernel.New(p.moment.Cols, p.moment.Cols)
	for k := range p.n {
		for l := range p.n {
			// Entry (k, l) of a moment goes to each entry (i, j) with the weight t(i, k) t(j, l).
			weights := onMoment.Row(triangle(max(k, l)) + min(k, l))
			for i := range p.n {
				kernel.AddScaled(weights[triangle(i):][:i+1], onMean.At(k, i), onMean.Row(l)[:i+1])
			}
		}
	}
	multiplyRows(p.mean, onMean)
	multiplyRows(p.moment, onMoment)
}

// multiplyRows replaces x by x times a square matrix.
func multiplyRows(x, square kernel.Matrix) {
	kernel.ParallelBlocks(x.Rows, 2*blockNodes, func(lo, hi int) {
		w := borrowWorkspace()
		defer w.release()
		product := w.matrix(&w.precision, hi-lo, x.Cols)
		kernel.Affine(product, x.RowRange(lo, hi), square, nil)
		x.RowRange(lo, hi).CopyFrom(product)
	})
}
