package factor

import (
	"sync/atomic"

	"gonum.org/v1/gonum/mat"

	"cogdiag/host/internal/trace"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// foldInSteps is how many Newton steps take a newcomer from the prior to their posterior.
const foldInSteps = 8

// Model is the exercises' factors and their prior. It holds no student. It is safe for concurrent use.
type Model struct {
	// Trace says how students change over time, and has the spread of their offsets.
	Trace *trace.Model
	// learning is false for a model that takes each student's answers as one sitting, whatever their order.
	learning bool

	bank      *sdk.Bank
	exercises posteriors
	// coefficients turn a row of the design into a prior mean, which neighbours corrects.
	coefficients                    kernel.Matrix
	neighbours                      neighbours
	priorCovariance, priorPrecision []float32
	// cache holds what follows from the exercises. A copy whose exercises change needs a new one.
	cache *cache
}

type cache struct {
	samples  atomic.Pointer[samples]
	loadings atomic.Pointer[loadings]
	traced   atomic.Pointer[trace.Exercises]
}

// Rank returns the length of theta.
func (m *Model) Rank() int { return m.exercises.n - 1 }

// Bank returns the model's exercises and concepts.
func (m *Model) Bank() *sdk.Bank { return m.bank }

// Exercises returns a row (a, b) per exercise, without copying.
func (m *Model) Exercises() kernel.Matrix { return m.exercises.mean.ColRange(0, m.exercises.n) }

// Eases returns each exercise's b, the logit of an average student.
func (m *Model) Eases() []float32 { return m.exercises.last() }

// traced returns the exercises as package trace takes them.
func (m *Model) traced() *trace.Exercises {
	if known := m.cache.traced.Load(); known != nil {
		return known
	}
	exercises := &trace.Exercises{Rank: m.Rank(), Mean: m.exercises.mean, Variance: m.exercises.variances()}
	m.cache.traced.Store(exercises)
	return exercises
}

func (m *Model) setPrior(covariance *mat.SymDense) error {
	var factors mat.Cholesky
	var precision mat.SymDense
	if !factors.Factorize(covariance) || factors.InverseTo(&precision) != nil {
		return errDiverged
	}
	m.priorCovariance, m.priorPrecision = pack(covariance), pack(&precision)
	return nil
}

// Extend returns the model with the newcomers in added, each computed from its tags, its text and the cohort's
// answers. The known exercises stay as they are.
func (m *Model) Extend(added *sdk.Bank, cohort *sdk.Cohort) *Model {
	first, n := m.exercises.len(), m.exercises.n
	extended := *m
	extended.bank = m.bank.Extend(added)
	if added.Tags.Len() == 0 {
		return &extended
	}
	priorMean := newDesign(extended.bank, first).times(m.coefficients)
	m.neighbours.correct(priorMean, directionsOf(added.ExerciseText))
	newcomers := newPosteriors(added.Tags.Len(), n)
	newcomers.mean.CopyFrom(priorMean)
	newcomers.setMoments(m.priorCovariance)
	extended.exercises, extended.cache = m.exercises.stack(newcomers), new(cache)

	answers := NewAnswers(trainedOn(cohort.Responses, m.learning), cohort.Students, extended.exercises.len())
	students := standardStudents(cohort.Students, n)
	prior := exercisePrior{mean: priorMean, precision: m.priorPrecision}
	for range foldInSteps {
		updateStudents(students, extended.exercises, answers, 1)
		updateExercises(extended.exercises, students, answers, first, prior)
	}
	return &extended
}
