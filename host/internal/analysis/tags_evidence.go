package analysis

import (
	"context"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/text"
	"cogdiag/internal/kernel"
)

// clues says what is known of an exercise.
type clues uint8

const (
	hasText clues = 1 << iota
	hasAnswers
)

// The columns of evidence for one exercise and one concept. Each of the last three is a kind of likeness to the
// concept's exercises, and takes three columns: the greatest, the mean, and the log of their share of a vote.
const (
	commonColumn = iota
	unusedColumn
	// nameColumn compares the concept's name with the exercise, and neighboursColumn with the names of the concepts on
	// the exercises that read most like it.
	nameColumn
	neighboursColumn
	wordingColumns
	// overlapColumns compare who answered, and residualColumns who did better or worse than their overall level.
	overlapColumns  = wordingColumns + 3
	residualColumns = overlapColumns + 3
	evidenceWidth   = residualColumns + 3
)

// tagBank is a dataset arranged for comparing exercises.
type tagBank struct {
	directions text.Features
	clues      []clues
	// tags lists each exercise's concepts, and tested each concept's exercises.
	tags, tested kernel.Lists
	// The entries of byStudent are the responses, and response finds the one behind each entry of byExercise.
	byStudent, byExercise kernel.Lists
	response              []int32
	// overlap and residuals hold a value for each response, scaled so that their sums of products are cosines.
	overlap, residuals []float32
}

func newTagBank(data *dataset.Dataset, directions text.Features) *tagBank {
	b := &tagBank{directions: directions, clues: make([]clues, len(data.Exercises))}
	responses, _ := data.Counted(dataset.First)
	b.byStudent = kernel.Lists{Start: responses.Starts(len(data.Students)), Index: responses.Exercise}
	b.byExercise, b.response = b.byStudent.Transpose(len(data.Exercises))
	for i, exercise := range data.Exercises {
		concepts := make([]int32, len(exercise.Concepts))
		for j, id := range exercise.Concepts {
			index, _ := data.ConceptIndex(id)
			concepts[j] = int32(index)
		}
		b.tags.Append(concepts...)
		if row := directions.Exercises.Row(i); kernel.Dot(row, row) > 0 {
			b.clues[i] |= hasText
		}
		if len(b.byExercise.Row(i)) > 0 {
			b.clues[i] |= hasAnswers
		}
	}
	b.tested, _ = b.tags.Transpose(len(data.Concepts))
	b.overlap, b.residuals = make([]float32, responses.Len()), slices.Clone(responses.Score)
	b.eachExercise(func(answers []int32) {
		var sum float32
		for _, i := range answers {
			sum += b.residuals[i]
		}
		for _, i := range answers {
			b.overlap[i], b.residuals[i] = 1, b.residuals[i]-sum/float32(len(answers))
		}
	})
	for student := range b.byStudent.Len() {
		if lo, hi := b.byStudent.Span(student); hi > lo {
			own := b.residuals[lo:hi]
			kernel.Linear(own, own, 1, -kernel.Sum(own)/float32(len(own)))
		}
	}
	b.scaleByExercise(b.overlap)
	b.scaleByExercise(b.residuals)
	return b
}

// eachExercise visits the positions of each exercise's responses.
func (b *tagBank) eachExercise(visit func(answers []int32)) {
	for exercise := range b.byExercise.Len() {
		lo, hi := b.byExercise.Span(exercise)
		visit(b.response[lo:hi])
	}
}

// scaleByExercise brings each exercise's values to a length just under 1, the further under the fewer they are.
func (b *tagBank) scaleByExercise(values []float32) {
	b.eachExercise(func(answers []int32) {
		squares := 1.0
		for _, i := range answers {
			squares += float64(values[i] * values[i])
		}
		for _, i := range answers {
			values[i] /= float32(math.Sqrt(squares))
		}
	})
}

// eachEvidence visits, on all cores, the evidence for each of the exercises: a row for each concept, in which
// the exercise's own tags play no part. An exercise costs a product with every other.
func (b *tagBank) eachEvidence(
	ctx context.Context, exercises []int32, visit func(i int, evidence kernel.Matrix),
) error {
	const blockRows = 96
	kernel.ParallelBlocks(len(exercises), blockRows, func(lo, hi int) {
		if ctx.Err() != nil {
			return
		}
		own := b.directions.Exercises.TakeRows(exercises[lo:hi])
		toExercises := cosines(own, b.directions.Exercises)
		neighbours := kernel.New(own.Rows, own.Cols)
		for row, exercise := range exercises[lo:hi] {
			b.addNeighboursNames(neighbours.Row(row), exercise, toExercises.Row(row))
		}
		toNames, neighboursToNames := cosines(own, b.directions.Concepts), cosines(neighbours, b.directions.Concepts)
		for row, exercise := range exercises[lo:hi] {
			visit(lo+row, b.evidenceFor(exercise, toExercises.Row(row), toNames.Row(row), neighboursToNames.Row(row)))
		}
	})
	return ctx.Err()
}

// cosines returns the dot product of each of a few directions with each of many. It turns the few on their side, since
// doing that to the many would cost nearly half as much as the product.
func cosines(few, many kernel.Matrix) kernel.Matrix {
	columns, turned := kernel.New(few.Cols, few.Rows), kernel.New(many.Rows, few.Rows)
	kernel.Transpose(columns, few)
	kernel.MulAdd(turned, many, columns)
	products := kernel.New(few.Rows, many.Rows)
	kernel.Transpose(products, turned)
	return products
}

// evidenceFor takes how like an exercise's wording each exercise and each concept's name is, and how like the names on
// its neighbours each concept's name is.
func (b *tagBank) evidenceFor(exercise int32, toExercises, toNames, neighboursToNames []float32) kernel.Matrix {
	evidence := kernel.New(b.tested.Len(), evidenceWidth)
	for concept := range evidence.Rows {
		others := len(b.tested.Row(concept))
		if slices.Contains(b.tags.Row(int(exercise)), int32(concept)) {
			others--
		}
		cells := evidence.Row(concept)
		cells[commonColumn] = float32(math.Log1p(float64(others)))
		cells[nameColumn] = toNames[concept]
		cells[neighboursColumn] = neighboursToNames[concept]
		if others == 0 {
			cells[unusedColumn] = 1
		}
	}
	b.summarise(evidence, wordingColumns, exercise, toExercises)
	if b.clues[exercise]&hasAnswers == 0 {
		return evidence
	}
	b.summarise(evidence, overlapColumns, exercise, b.likeness(exercise, b.overlap))
	if b.residuals != nil {
		b.summarise(evidence, residualColumns, exercise, b.likeness(exercise, b.residuals))
	}
	return evidence
}

// addNeighboursNames adds to dst the mean direction of the concepts' names on the tagged exercises that read most like
// this one. It speaks for a rare concept whose name is like theirs.
func (b *tagBank) addNeighboursNames(dst []float32, exercise int32, wording []float32) {
	const neighbours = 10
	candidates := slices.Clone(wording)
	for other := range candidates {
		if other == int(exercise) || len(b.tags.Row(other)) == 0 {
			candidates[other] = -1
		}
	}
	for _, other := range kernel.Largest(candidates, neighbours) {
		if tags := b.tags.Row(int(other)); candidates[other] > 0 {
			for _, concept := range tags {
				kernel.AddScaled(dst, 1/float32(neighbours*len(tags)), b.directions.Concepts.Row(int(concept)))
			}
		}
	}
}

// likeness returns, for every exercise, the sum over students of their value on it times their value on this one.
func (b *tagBank) likeness(exercise int32, values []float32) []float32 {
	sums := make([]float32, b.tags.Len())
	first, _ := b.byExercise.Span(int(exercise))
	for i, student := range b.byExercise.Row(int(exercise)) {
		own := values[b.response[first+i]]
		lo, hi := b.byStudent.Span(int(student))
		for answer := lo; answer < hi; answer++ {
			sums[b.byStudent.Index[answer]] += own * values[answer]
		}
	}
	return sums
}

// summarise fills three columns from the exercise's likeness to each of the others.
func (b *tagBank) summarise(evidence kernel.Matrix, column int, exercise int32, likeness []float32) {
	// A vote grows e-fold with each 1/sharpness of likeness. No share counts as less than leastShare.
	const sharpness, leastShare = 15, 1e-4
	votes := make([]float32, len(likeness))
	kernel.Linear(votes, likeness, sharpness, 0)
	kernel.Exp(votes, votes)
	total := float32(math.SmallestNonzeroFloat32)
	for concept := range evidence.Rows {
		var greatest, sum, vote, count float32
		for _, other := range b.tested.Row(concept) {
			if other != exercise {
				greatest = max(greatest, likeness[other])
				sum += likeness[other]
				vote += votes[other]
				count++
			}
		}
		copy(evidence.Row(concept)[column:], []float32{greatest, sum / max(count, 1), vote})
		total += vote
	}
	for concept := range evidence.Rows {
		vote := &evidence.Row(concept)[column+2]
		*vote = float32(math.Log(float64(*vote/total) + leastShare))
	}
}
