package factor

import "cogdiag/internal/kernel"

// A block of nodes and its answers stay in cache through the passes of one update.
const blockNodes, blockAnswers = 64, 1024

// minWeight keeps a confidently predicted answer from having no say in the curvature, which would let a step overshoot.
const minWeight = 0.02

// eachBlock visits the rows of edges in blocks, on all cores.
func eachBlock(edges kernel.Lists, visit func(w *workspace, lo, hi int)) {
	bounds := edges.Blocks(blockNodes, blockAnswers)
	kernel.Parallel(len(bounds)-1, func(block int) {
		w := borrowWorkspace()
		defer w.release()
		visit(w, bounds[block], bounds[block+1])
	})
}

// natural holds a Gaussian per row, as its packed precision and its pull, which is precision times mean.
type natural struct {
	precision, pull kernel.Matrix
}

func (g natural) rows(lo, hi int) natural {
	return natural{g.precision.RowRange(lo, hi), g.pull.RowRange(lo, hi)}
}

func (g natural) add(scale float32, other natural) {
	kernel.AddScaled(g.precision.Data, scale, other.precision.Data)
	kernel.AddScaled(g.pull.Data, scale, other.pull.Data)
}

// addEvidence adds to sum, for each of the own nodes, the Gaussian that stands in for the likelihood of its answers.
func (w *workspace) addEvidence(sum natural, own, other posteriors, edges kernel.Lists, scores, counts []float32) {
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

	kernel.EdgeSum(sum.precision, weight, other.moment, edges)
	kernel.EdgeSum(sum.pull, force, other.mean, edges)
}

// updateStudents moves each student to their posterior given the exercises, by the given number of Newton steps.
func updateStudents(students, exercises posteriors, answers *Answers, steps int) {
	rank, counts := students.n-1, multiplicities(students.n)
	lastRow := triangle(rank)
	eachBlock(answers.ByStudent, func(w *workspace, lo, hi int) {
		block := students.rows(lo, hi)
		for range steps {
			e := w.noEvidence(block)
			w.addEvidence(e, block, exercises, answers.ByStudent.RowRange(lo, hi), answers.Score, counts)
			for student := range block.len() {
				// The last coordinate is fixed at 1, so its row of the precision moves to the other side.
				row, target := e.precision.Row(student), e.pull.Row(student)[:rank]
				kernel.Sub(target, target, row[lastRow:][:rank])
				addIdentity(row, rank)
			}
			kernel.GaussianMoments(block.mean.ColRange(0, rank), block.moment.ColRange(0, lastRow),
				e.precision.ColRange(0, lastRow), e.pull.ColRange(0, rank))
			for student := range block.len() {
				copy(block.moment.Row(student)[lastRow:], block.mean.Row(student)[:rank])
			}
		}
	})
}

// exercisePrior is what is known of some exercises apart from the answers at hand. The matrices have a row for each.
type exercisePrior struct {
	mean      kernel.Matrix
	precision []float32
	// outside is the evidence of the students who are not at hand, if there are any.
	outside natural
}

// updateExercises takes one Newton step for each exercise from first on.
func updateExercises(exercises, students posteriors, answers *Answers, first int, prior exercisePrior) {
	n, own := exercises.n, exercises.rows(first, exercises.len())
	counts, priorPrecision := multiplicities(n), toFloat32(unpack(prior.precision, n))

	// The evidence of the last band, which is usually the only one, is used while it is in cache.
	earlier, last := prior.outside, answers.bands[len(answers.bands)-1]
	if len(answers.bands) > 1 {
		w := borrowWorkspace()
		defer w.release()
		earlier = w.noEvidence(own)
		if !prior.outside.pull.Empty() {
			earlier.add(1, prior.outside)
		}
		addExerciseEvidence(earlier, exercises, students, answers.bands[:len(answers.bands)-1], first)
	}
	edges, others := last.byExercise.RowRange(first, exercises.len()), students.rows(last.lo, last.hi)
	eachBlock(edges, func(w *workspace, lo, hi int) {
		block := own.rows(lo, hi)
		e := w.noEvidence(block)
		if !earlier.pull.Empty() {
			e.add(1, earlier.rows(lo, hi))
		}
		w.addEvidence(e, block, others, edges.RowRange(lo, hi), last.scores, counts)
		for exercise := range block.len() {
			kernel.Add(e.precision.Row(exercise), e.precision.Row(exercise), prior.precision)
		}
		kernel.MulAdd(e.pull, prior.mean.RowRange(lo, hi), priorPrecision)
		kernel.GaussianMoments(block.mean.ColRange(0, n), block.moment.ColRange(0, triangle(n)),
			e.precision.ColRange(0, triangle(n)), e.pull.ColRange(0, n))
	})
}

// addExerciseEvidence adds that of the bands' answers to sum, which has a row for each exercise from first on.
func addExerciseEvidence(sum natural, exercises, students posteriors, bands []band, first int) {
	counts := multiplicities(exercises.n)
	for _, band := range bands {
		edges, others := band.byExercise.RowRange(first, exercises.len()), students.rows(band.lo, band.hi)
		eachBlock(edges, func(w *workspace, lo, hi int) {
			block := exercises.rows(first+lo, first+hi)
			w.addEvidence(sum.rows(lo, hi), block, others, edges.RowRange(lo, hi), band.scores, counts)
		})
	}
}
