package evaluate

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/metrics"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// A stand-in is what a model with a vector per id can do for a newcomer without retraining, as the DFCD paper compares
// (section 5.2): give them the mean of the trained vectors, or that of the one whose answers are most alike.
// The paper takes the vectors from KaNCD, and we take them from the factors.

// side is the students or the exercises: a vector each, of which only those marked were trained.
type side struct {
	vectors kernel.Matrix
	trained []bool
}

func (s side) clone() side { return side{s.vectors.Clone(), s.trained} }

// replacer may give newcomers, who start from the mean, another vector. Answer i links owners[i] to others[i].
type replacer func(s side, owners, others []int32, scores []float32)

func standIn(replace replacer) fitter {
	return func(ctx context.Context, observed *dataset.Dataset, seed uint64) (asker, error) {
		students, exercises, err := fitVectors(ctx, observed, seed)
		ask := func(ctx context.Context, q question) (answer, error) {
			r := metrics.FirstAttempts(q.known.Responses)
			students, exercises := students.clone(), exercises.clone()
			replace(students, r.Student, r.Exercise, r.Score)
			replace(exercises, r.Exercise, r.Student, r.Score)
			return askVectors(students.vectors, exercises.vectors, q), ctx.Err()
		}
		return ask, err
	}
}

// fitVectors factorises the observed answers. Whoever has none gets the mean of the others.
func fitVectors(ctx context.Context, observed *dataset.Dataset, seed uint64) (students, exercises side, err error) {
	options, err := sdk.ResolveOptions(factor.Estimator{}.Describe().Options, nil)
	if err != nil {
		return students, exercises, err
	}
	r, _ := observed.Counted(dataset.Spaced)
	answered, places := answeredIn(observed)
	r.Exercise = kernel.Pick(places, r.Exercise)
	bank := &sdk.Bank{
		Concepts:       make([]string, len(observed.Concepts)),
		KnownConcepts:  len(observed.Concepts),
		KnownExercises: len(answered),
	}
	bank.Tags, _ = metrics.Tags(observed).TakeRows(answered)
	answers := factor.NewAnswers(r, len(observed.Students), len(answered))
	fit, err := factor.NewFit(ctx, bank, answers, options.Int("rank"), seed, func() {})
	if err != nil {
		return students, exercises, err
	}
	respondents := slices.Compact(slices.Clone(r.Student))
	return newSide(len(observed.Students), respondents, fit.Students().TakeRows(respondents)),
		newSide(len(observed.Exercises), answered, fit.Exercises()), nil
}

// newSide has the given vectors at the places in trained, and their mean elsewhere.
func newSide(size int, trained []int32, vectors kernel.Matrix) side {
	mean := make([]float32, vectors.Cols)
	average(mean, vectors, kernel.Count(vectors.Rows))
	s := side{kernel.Wrap(size, len(mean), slices.Repeat(mean, size)), make([]bool, size)}
	for row, place := range trained {
		copy(s.vectors.Row(int(place)), vectors.Row(row))
		s.trained[place] = true
	}
	return s
}

// average adds the mean of some rows of x to dst.
func average(dst []float32, x kernel.Matrix, rows []int32) {
	for _, row := range rows {
		kernel.AddScaled(dst, 1/float32(len(rows)), x.Row(int(row)))
	}
}

func keepMean(side, []int32, []int32, []float32) {}

// maxPeers bounds those whom each newcomer is compared with, or the time would grow with the square of their number.
const maxPeers = 20_000

// copyNearest compares answers by their cosine, with right as 1, wrong as -1 and unanswered as 0.
// A newcomer who is like nobody keeps the mean.
func copyNearest(s side, owners, others []int32, scores []float32) {
	signs, norms := make([]float32, len(scores)), make([]float32, len(s.trained))
	kernel.Linear(signs, scores, 2, -1)
	for i, owner := range owners {
		norms[owner] += signs[i] * signs[i]
	}
	kernel.Sqrt(norms, norms)
	known := newPeers(s.trained, owners, others, signs, norms)
	byOwner := kernel.Group(owners, len(s.trained))
	kernel.ParallelBlocks(len(s.trained), 256, func(lo, hi int) {
		dots := make([]float32, len(known.owners))
		for newcomer := lo; newcomer < hi; newcomer++ {
			if s.trained[newcomer] || norms[newcomer] == 0 {
				continue
			}
			clear(dots)
			for _, i := range byOwner.Row(newcomer) {
				known.addProducts(dots, others[i], signs[i])
			}
			if nearest, ok := known.nearest(dots); ok {
				copy(s.vectors.Row(newcomer), s.vectors.Row(nearest))
			}
		}
	})
}

// peers is those whom a newcomer is compared with, with their answers.
type peers struct {
	// owners and norms have a value for each peer.
	owners []int32
	norms  []float32
	// byOther lists, for each of the other side, the peers who share an answer with it. signs has each entry's.
	byOther kernel.Lists
	signs   []float32
}

// newPeers takes up to maxPeers of the trained, evenly spread.
func newPeers(isTrained []bool, owners, others []int32, signs, norms []float32) *peers {
	trained, _ := marked(isTrained)
	isPeer := make([]bool, len(isTrained))
	stride := (len(trained) + maxPeers - 1) / maxPeers
	for i := 0; i < len(trained); i += stride {
		isPeer[trained[i]] = true
	}
	chosen, places := marked(isPeer)

	answers, _ := marked(kernel.Pick(isPeer, owners))
	byOther := kernel.Group(kernel.Pick(others, answers), int(slices.Max(others))+1)
	answers = kernel.Pick(answers, byOther.Index)
	byOther.Index = kernel.Pick(places, kernel.Pick(owners, answers))
	return &peers{chosen, kernel.Pick(norms, chosen), byOther, kernel.Pick(signs, answers)}
}

// addProducts adds to each peer's dot product the term of one of a newcomer's answers.
func (p *peers) addProducts(dots []float32, other int32, sign float32) {
	lo, hi := p.byOther.Span(int(other))
	signs := p.signs[lo:hi]
	for k, peer := range p.byOther.Index[lo:hi] {
		dots[peer] += sign * signs[k]
	}
}

// nearest returns the peer with the largest cosine, and false if none is positive.
func (p *peers) nearest(dots []float32) (owner int, ok bool) {
	var best float32
	for peer, dot := range dots {
		if dot > best*p.norms[peer] {
			owner, best = int(p.owners[peer]), dot/p.norms[peer]
		}
	}
	return owner, best > 0
}

func askVectors(students, exercises kernel.Matrix, q question) answer {
	predicted := make([]float32, q.pairs.Len())
	kernel.PairDots(predicted, students, q.pairs.Student, exercises, q.pairs.Exercise)
	kernel.Sigmoid(predicted, predicted)
	expected := q.newMatrix()
	if !expected.Empty() {
		kernel.MulAddTransB(expected, students.TakeRows(q.students), q.conceptMeans(exercises))
		kernel.Sigmoid(expected.Data, expected.Data)
	}
	return answer{predicted, expected, expected}
}
