package main

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

// block is some exercises with the skills that they test, whose joint uncertainty is found at once. Slip, guess,
// measures and difficulties trade off against each other, so each is far less certain than it would be if the rest were
// known.
//
// A test is one block. A bank is cut into many, and each ignores what the others say of its skills, which errs on the
// side of wide intervals.
type block struct {
	exercises []int
	// The coordinates are the exercises' positions, which begin at starts, and from firstSkill on the skills'
	// difficulties.
	starts     []int
	firstSkill int
	skills     []int32
}

func (b *block) size() int { return b.firstSkill + len(b.skills) }

func (b *block) add(i int, e *exercise) {
	b.exercises = append(b.exercises, i)
	b.starts = append(b.starts, b.firstSkill)
	b.firstSkill += e.dimensions()
	for _, skill := range e.tags {
		if !slices.Contains(b.skills, skill) {
			b.skills = append(b.skills, skill)
		}
	}
}

// cutIntoBlocks keeps exercises with the same tags together. A block costs the cube of its size.
func cutIntoBlocks(exercises []exercise, coordinates int) []block {
	const largestWhole, largestPart = 512, 96
	blocks := make([]block, 1)
	for _, i := range orderByTags(exercises) {
		if coordinates > largestWhole && blocks[len(blocks)-1].size() >= largestPart {
			blocks = append(blocks, block{})
		}
		blocks[len(blocks)-1].add(i, &exercises[i])
	}
	return blocks
}

// slopes holds, for each draw, the derivatives of an exercise's two rows of logs by all that they depend on.
type slopes struct {
	// The exercise has a row in matrix for the right answer and then one for the wrong, for each of coordinates.
	firstRow    int
	coordinates []int
}

// nudge is the step of the finite differences. It is long enough to smooth the corners of the minimum and maximum.
const nudge = 0.05

// slopesOf returns the slopes of a block's exercises, and the matrix that they are in. It leaves l as it was.
func (l *likelihood) slopesOf(b *block, at point) (map[int]slopes, tensor.Matrix) {
	var rows int
	for _, i := range b.exercises {
		rows += 2 * (l.exercises[i].dimensions() + len(l.exercises[i].tags))
	}
	all, matrix := map[int]slopes{}, tensor.New(rows, len(l.theta))
	row := 0
	for place, i := range b.exercises {
		e, own := l.exercises[i].clone(), slopes{firstRow: row}
		x, skills := l.x.TakeRows(e.tags), fuzzy.Full(len(e.tags)).Members()
		record := func(coordinate int) {
			right, wrong := matrix.Row(row), matrix.Row(row+1)
			e.measure.Integrate(l.eta, x, skills)
			l.logLikelihoods(right, wrong, l.eta, &e)
			tensor.Sub(right, right, l.logs.Row(rightColumn(i)))
			tensor.Sub(wrong, wrong, l.logs.Row(wrongColumn(i)))
			own.coordinates = append(own.coordinates, coordinate)
			row += 2
		}
		for d := range e.dimensions() {
			position := slices.Clone(at.positions[i])
			position[d] += nudge
			e.moveTo(position)
			record(b.starts[place] + d)
		}
		e.moveTo(at.positions[i])
		for k, skill := range e.tags {
			tensor.Linear(l.tmp, l.b.Row(int(skill)), 1, nudge)
			mastery(x.Row(k), l.theta, l.a.Row(int(skill)), l.tmp)
			record(b.firstSkill + slices.Index(b.skills, skill))
			copy(x.Row(k), l.x.Row(int(skill)))
		}
		all[i] = own
	}
	tensor.Linear(matrix.Data, matrix.Data, 1/nudge, 0)
	return all, matrix
}

// information returns the sum, over the pieces in chunks, of the outer product of the gradient of a piece's
// log-likelihood by the block's coordinates. That estimates their Fisher information.
func (l *likelihood) information(b *block, at point, chunks []chunk) tensor.Matrix {
	byExercise, matrix := l.slopesOf(b, at)
	information := tensor.New(b.size(), b.size())
	for _, c := range chunks {
		weights, _ := l.weigh(c)
		meanSlopes, gradients := tensor.New(c.len(), matrix.Rows), tensor.New(c.len(), b.size())
		tensor.MulAddTransB(meanSlopes, weights, matrix)
		for piece := range c.len() {
			columns, values := c.row(piece)
			for k, column := range columns {
				// An exercise of another block has no coordinates.
				own := byExercise[exerciseOf(column)]
				first := own.firstRow + int(column) - rightColumn(exerciseOf(column))
				for d, coordinate := range own.coordinates {
					gradients.Row(piece)[coordinate] += values[k] * meanSlopes.At(piece, first+2*d)
				}
			}
		}
		tensor.MulAddTransA(information, gradients, gradients)
	}
	return information
}

// covariance returns that of the block's coordinates under Laplace's approximation, given scale times the information.
func (b *block) covariance(p *parameters, information tensor.Matrix, scale float64) (*mat.SymDense, error) {
	precision := mat.NewSymDense(b.size(), nil)
	for i := range b.size() {
		for j := range i {
			precision.SetSym(i, j, scale*float64(information.At(i, j)))
		}
		// The factor covers the rounding of float32, so that the matrix is definite.
		precision.SetSym(i, i, 1.0001*scale*float64(information.At(i, i)))
	}
	add := func(i, j int, value float64) { precision.SetSym(i, j, precision.At(i, j)+value) }
	for place, exercise := range b.exercises {
		e, start := &p.exercises[exercise], b.starts[place]
		for i := range e.dimensions() {
			for j := range i + 1 {
				add(start+i, start+j, e.priorInformation(i, j))
			}
		}
	}
	ofSkills := difficultyPrecision(convert[float64](p.difficulty))
	for i := b.firstSkill; i < b.size(); i++ {
		add(i, i, ofSkills)
	}
	var (
		factor     mat.Cholesky
		covariance mat.SymDense
	)
	if !factor.Factorize(precision) {
		return nil, errNotDefinite
	}
	return &covariance, factor.InverseTo(&covariance)
}

var errNotDefinite = errors.New("the curvature of the posterior is not definite")

// axesOf returns the rows of a square root of the covariance of some consecutive coordinates.
func axesOf(covariance *mat.SymDense, start, count int) ([][]float64, error) {
	var factor mat.Cholesky
	if !factor.Factorize(covariance.SliceSym(start, start+count)) {
		return nil, errNotDefinite
	}
	axes := make([][]float64, count)
	for i := range axes {
		axes[i] = mat.Row(nil, i, factor.RawU())
	}
	return axes, nil
}

func standardDeviation(covariance *mat.SymDense, i int) float64 {
	return math.Sqrt(covariance.At(i, i))
}
