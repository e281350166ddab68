package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// maxJoint is the most parameters whose information matrix is inverted whole, at a cost of their square a student.
	maxJoint = 400
	// studentsPerParameter is how many it takes to estimate that matrix well. With fewer, its inverse runs high.
	studentsPerParameter = 40
	// minOccupancy is the expected students below which a class's share counts as fixed at 0.
	minOccupancy = 0.5
	// ridge makes the matrix invertible where the data leave a parameter open. Its error then comes out above maxError.
	ridge = 1e-6
	// maxError is the largest standard deviation that anything between 0 and 1 can have.
	maxError = 0.5
)

// standardErrors returns those of guess and slip for each exercise, or nil where the data do not determine them.
//
// The information matrix is the sum over students of the outer product of their gradients. If joint, it has every
// guess, slip and share. Otherwise each exercise has a matrix of its own, which takes all other parameters as known.
func (e *em) standardErrors(ctx context.Context, at step) (errors [][]float64, joint bool, err error) {
	var free []int
	for class, students := range at.counts.classes {
		if students >= minOccupancy && class != floats.MaxIdx(at.counts.classes) {
			free = append(free, class)
		}
	}
	size := 2*e.exercises() + len(free)
	if size > maxJoint {
		errors, err = e.separateErrors(ctx, at.from)
		return errors, false, err
	}
	if rounds := math.Ceil(float64(studentsPerParameter*size) / floats.Sum(e.sheets.copies)); rounds > 1 {
		e = newEM(e.lattice, e.redraw(at.from, rounds))
	}
	errors, err = e.jointErrors(ctx, at.from, free)
	return errors, true, err
}

// redraw has the model answer each student's exercises several times over, with the same weight in all.
// The information in the result is close to the expected information.
func (e *em) redraw(p parameters, rounds float64) *sheets {
	var (
		drawn      sheets
		outcomes   []int32
		random     = rand.New(rand.NewPCG(0, 0))
		cumulative = floats.CumSum(make([]float64, e.classes()), p.shares)
	)
	for sheet, copies := range e.sheets.copies {
		for range int(copies * rounds) {
			class, _ := slices.BinarySearch(cumulative, random.Float64()*cumulative[e.classes()-1])
			outcomes = outcomes[:0]
			for _, asked := range e.sheets.Row(sheet) {
				exercise := int(asked / 2)
				chance, outcome := p.guess[exercise], wrong(exercise)
				if e.rules[e.ruleOf[exercise]].metBy(e.example[class]) {
					chance = 1 - p.slip[exercise]
				}
				if random.Float64() < chance {
					outcome = right(exercise)
				}
				outcomes = append(outcomes, int32(outcome))
			}
			drawn.Append(outcomes...)
			drawn.copies = append(drawn.copies, 1/rounds)
		}
	}
	return &drawn
}

// jointErrors treats the shares of the free classes as parameters too.
func (e *em) jointErrors(ctx context.Context, p parameters, free []int) ([][]float64, error) {
	m, rates := newLikelihood(e.lattice, p), 2*e.exercises()
	parts := make([]*mat.SymDense, sumParts)
	for i := range parts {
		parts[i] = mat.NewSymDense(rates+len(free), nil)
	}
	err := m.visit(ctx, e.sheets.Lists, len(parts), func(part int, b *block) {
		gradients := mat.NewDense(b.size, rates+len(free), nil)
		for i, class := range free {
			for sheet, probability := range b.class(class) {
				gradients.Set(sheet, rates+i, float64(probability)/p.shares[class]-1)
			}
		}
		m.sumRules(b)
		for sheet := range b.size {
			row := gradients.RawRowView(sheet)
			e.gradients(p, b, sheet, func(exercise int, guess, slip float64) { row[2*exercise], row[2*exercise+1] = guess, slip })
			floats.Scale(math.Sqrt(e.sheets.copies[b.first+sheet]), row)
		}
		parts[part].SymRankK(parts[part], 1, gradients.T())
	})
	for _, part := range parts[1:] {
		parts[0].AddSym(parts[0], part)
	}
	return invert(parts[0], e.exercises()), err
}

func (e *em) separateErrors(ctx context.Context, p parameters) ([][]float64, error) {
	m, matrices := newLikelihood(e.lattice, p), make([][4]float64, e.exercises())
	err := m.visit(ctx, e.sheets.Lists, 1, func(_ int, b *block) {
		m.sumRules(b)
		for sheet, copies := range e.sheets.copies[b.first:][:b.size] {
			e.gradients(p, b, sheet, func(exercise int, guess, slip float64) {
				floats.AddScaled(matrices[exercise][:], copies, []float64{guess * guess, guess * slip, guess * slip, slip * slip})
			})
		}
	})
	errors := make([][]float64, len(matrices))
	for exercise := range matrices {
		errors[exercise] = invert(mat.NewSymDense(2, matrices[exercise][:]), 1)[0]
	}
	return errors, err
}

// gradients gives the derivatives of a sheet's log-likelihood in the guess and slip of each exercise on it.
func (e *em) gradients(p parameters, b *block, sheet int, use func(exercise int, guess, slip float64)) {
	var guess, slip float64
	outcomes := e.sheets.Row(b.first + sheet)
	for i, outcome := range outcomes {
		exercise := int(outcome / 2)
		if met := min(float64(b.rule(e.ruleOf[exercise])[sheet]), 1); int(outcome) == right(exercise) {
			guess, slip = guess+(1-met)/p.guess[exercise], slip-met/(1-p.slip[exercise])
		} else {
			guess, slip = guess-(1-met)/(1-p.guess[exercise]), slip+met/p.slip[exercise]
		}
		if i+1 == len(outcomes) || outcomes[i+1]/2 != outcome/2 {
			use(exercise, guess, slip)
			guess, slip = 0, 0
		}
	}
}

// invert returns the standard errors of the leading pairs of parameters. It changes information.
func invert(information *mat.SymDense, pairs int) [][]float64 {
	for i := range information.SymmetricDim() {
		information.SetSym(i, i, information.At(i, i)+ridge)
	}
	var (
		factor     mat.Cholesky
		covariance mat.SymDense
		errors     = make([][]float64, pairs)
	)
	if !factor.Factorize(information) || factor.InverseTo(&covariance) != nil {
		return errors
	}
	for i := range errors {
		guess, slip := math.Sqrt(covariance.At(2*i, 2*i)), math.Sqrt(covariance.At(2*i+1, 2*i+1))
		if max(guess, slip) <= maxError {
			errors[i] = []float64{guess, slip}
		}
	}
	return errors
}
