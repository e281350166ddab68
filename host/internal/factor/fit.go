package factor

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

const (
	// The first warmUpSweeps of a fit keep the exercises' first prior.
	warmUpSweeps = 3
	// firstLoadingVariance and firstEaseVariance are the prior on v before any is learned.
	// It keeps the weight of firstPriorWeight exercises.
	firstLoadingVariance, firstEaseVariance, firstPriorWeight = 0.1, 1, 2
)

// sweepsFor returns the length of a fit. A longer one gains a little on some data, and loses as much on other data.
func sweepsFor(answers *Answers, rank int) int {
	const wideBank, fewAnswers = 5000, 20
	switch {
	case rank == 1:
		// One factor settles sooner than several, which must first grow apart.
		return 12
	case answers.exercises > wideBank && answers.Len() < fewAnswers*answers.exercises:
		// Here a sweep costs the most, and there is the least to learn of each exercise.
		return 16
	default:
		return 24
	}
}

var errDiverged = errors.New("the factorisation of the responses diverged")

// Fit is a [Model] together with the students that it was fitted to.
type Fit struct {
	*Cohort
	priorMean kernel.Matrix
	// outside is the evidence of the other students, in a part of a fit.
	outside natural
}

// NewFit factorises answers at the given rank. It calls swept after each sweep.
func NewFit(
	ctx context.Context, bank *sdk.Bank, answers *Answers, rank int, seed uint64, swept func(),
) (*Fit, error) {
	n := rank + 1
	regression := newRidge(newDesign(bank, 0))
	model := &Model{
		Trace: trace.Starting(DefaultSpread), bank: bank, cache: new(cache),
		exercises: newPosteriors(bank.Tags.Len(), n), coefficients: kernel.New(regression.features(), padded(n)),
	}
	f := &Fit{
		Cohort:    &Cohort{Model: model, Answers: answers, students: standardStudents(answers.ByStudent.Len(), n)},
		priorMean: kernel.New(bank.Tags.Len(), padded(n)),
	}
	f.start(rand.New(rand.NewPCG(seed, 0)))
	if err := f.setPrior(firstCovariance(n)); err != nil {
		return nil, err
	}
	freedom := regression.freedom()
	for sweep := range sweepsFor(answers, rank) {
		updateStudents(f.students, f.exercises, answers, 1)
		err := f.standardise()
		f.updateExercises()
		if sweep >= warmUpSweeps && err == nil {
			err = f.updatePrior(regression, freedom)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		swept()
	}
	f.trustText(regression.design)
	return f, nil
}

// start makes the first factor general ability, and breaks the symmetry of the others.
func (f *Fit) start(random *rand.Rand) {
	for exercise := range f.exercises.len() {
		f.priorMean.Row(exercise)[0] = 1
		v := f.exercises.mean.Row(exercise)
		v[0] = 1
		for i := 1; i < f.Rank(); i++ {
			v[i] = 0.2 * float32(random.NormFloat64())
		}
	}
	f.exercises.setMoments(nil)
}

func firstCovariance(n int) *mat.SymDense {
	covariance := mat.NewSymDense(n, nil)
	for i := range n - 1 {
		covariance.SetSym(i, i, firstLoadingVariance)
	}
	covariance.SetSym(n-1, n-1, firstEaseVariance)
	return covariance
}

func (f *Fit) updateExercises() {
	updateExercises(f.exercises, f.students, f.Answers, 0, exercisePrior{f.priorMean, f.priorPrecision, f.outside})
}

// standardise moves the students to mean 0 and covariance I. The exercises absorb the change, so no logit moves.
func (f *Fit) standardise() error {
	var answering []int32
	for student, answers := range f.Answers.ByStudent.Lengths() {
		if answers > 0 {
			answering = append(answering, int32(student))
		}
	}
	if len(answering) == 0 {
		return nil
	}
	whiten, ok := whitening(f.students.pooledTheta(answering))
	var undo mat.Dense
	if !ok || undo.Inverse(whiten) != nil {
		return errDiverged
	}
	f.students.transform(whiten)
	f.exercises.transform(undo.T())
	multiplyRows(f.priorMean, toFloat32(&undo))
	return nil
}

// pooledTheta returns the mean and the covariance of the theta of one who is drawn from some students.
func (p posteriors) pooledTheta(students []int32) (mean []float32, covariance *mat.SymDense) {
	rank := p.n - 1
	moment := kernel.New(1, p.moment.Cols)
	shares := slices.Repeat([]float32{1 / float32(len(students))}, len(students))
	kernel.EdgeSum(moment, shares, p.moment, kernel.Lists{Start: []int32{0, int32(len(students))}, Index: students})
	// The last coordinate is 1, so the moment's last row is the mean.
	mean = moment.Data[triangle(rank):][:rank]
	addOuter(moment.Data, -1, mean)
	return mean, unpack(moment.Data, rank)
}

// whitening returns the matrix that takes (theta, 1) to (covariance^-1/2 (theta - mean), 1).
// It reports false unless the covariance is positive definite.
func whitening(mean []float32, covariance *mat.SymDense) (*mat.Dense, bool) {
	var eigen mat.EigenSym
	if !eigen.Factorize(covariance, true) || !(eigen.RawValues()[0] > 0) {
		return nil, false
	}
	rank, vectors := len(mean), eigen.RawQ()
	whiten := mat.NewDense(rank+1, rank+1, nil)
	for i := range rank {
		var shift float64
		for j := range rank {
			var sum float64
			for k, value := range eigen.RawValues() {
				sum += vectors.At(i, k) * vectors.At(j, k) / math.Sqrt(value)
			}
			whiten.Set(i, j, sum)
			shift -= sum * float64(mean[j])
		}
		whiten.Set(i, rank, shift)
	}
	whiten.Set(rank, rank, 1)
	return whiten, true
}

// updatePrior regresses the exercises on their concepts and text, and sets the prior covariance to what is left.
func (f *Fit) updatePrior(regression *ridge, freedom float64) error {
	regression.fit(f.coefficients, f.exercises.mean)
	regression.predict(f.priorMean, f.coefficients)

	// With m the mean and p its prior, E[(v - p)(v - p)ᵀ] is the symmetric part of moment + p (p - 2m)ᵀ.
	n, width := f.exercises.n, f.priorMean.Cols
	moment := make([]float32, f.exercises.moment.Cols)
	kernel.ColumnSums(moment, f.exercises.moment)
	cross := kernel.New(width, width)
	kernel.MulAddTransA(cross, f.priorMean, f.exercises.mean)
	kernel.Linear(cross.Data, cross.Data, -2, 0)
	kernel.MulAddTransA(cross, f.priorMean, f.priorMean)

	covariance, first := unpack(moment, n), firstCovariance(n)
	count := float64(f.exercises.len()) - freedom/2 + firstPriorWeight
	for i := range n {
		for j := range i + 1 {
			sum := covariance.At(i, j) + float64(cross.At(i, j)+cross.At(j, i))/2 + firstPriorWeight*first.At(i, j)
			covariance.SetSym(i, j, sum/count)
		}
	}
	return f.setPrior(covariance)
}
