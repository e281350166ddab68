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

// firstParameters says where each exercise's free parameters begin among all, and then how many there are.
func (e *em) firstParameters() []int {
	first := make([]int, e.exercises()+1)
	for exercise, isHeld := range e.isHeld {
		count := e.groupsIn(exercise)
		if isHeld {
			count = 0
		} else if e.isAdditive {
			count = 1 + conditionsOf(count)
		}
		first[exercise+1] = first[exercise] + count
	}
	return first
}

// entersChance reports whether one of an exercise's free parameters is among those that sum to a group's chance.
func (l *lattice) entersChance(parameter, group int) bool {
	if l.isAdditive {
		return effects{}.helps(parameter, group)
	}
	return parameter == group
}

// standardErrors returns that of each group's chance, or 0 where it is known or the data do not determine it.
//
// The information matrix is the sum over students of the outer product of their gradients. If joint, it has every
// chance and share. Otherwise each exercise has a matrix of its own, which takes all other parameters as known.
func (e *em) standardErrors(ctx context.Context, at step) (errors []float64, joint bool, err error) {
	var free []int
	for class, students := range at.counts.classes {
		if students >= minOccupancy && class != floats.MaxIdx(at.counts.classes) {
			free = append(free, class)
		}
	}
	ofExercises := e.firstParameters()[e.exercises()]
	if ofExercises == 0 {
		return make([]float64, e.groups()), true, nil
	}
	size := ofExercises + len(free)
	if size > maxJoint {
		errors, err = e.separateErrors(ctx, at.from)
		return errors, false, err
	}
	if rounds := math.Ceil(float64(studentsPerParameter*size) / floats.Sum(e.patterns.copies)); rounds > 1 {
		redrawn := newEM(e.lattice, e.redraw(at.from, rounds))
		redrawn.isHeld = e.isHeld
		e = redrawn
	}
	errors, err = e.jointErrors(ctx, at.from, free)
	return errors, true, err
}

// redraw has the model answer each student's exercises several times over, with the same weight in all.
// The information in the result is close to the expected information.
func (e *em) redraw(p parameters, rounds float64) *patterns {
	var (
		drawn      patterns
		outcomes   []int32
		random     = rand.New(rand.NewPCG(0, 0))
		cumulative = floats.CumSum(make([]float64, e.classes()), p.shares)
	)
	for pattern, copies := range e.patterns.copies {
		for range int(copies * rounds) {
			class, _ := slices.BinarySearch(cumulative, random.Float64()*cumulative[e.classes()-1])
			outcomes = outcomes[:0]
			for _, asked := range e.patterns.Row(pattern) {
				exercise := int(asked / 2)
				group := e.firstGroup(exercise) + e.groupOf(exercise, e.example[class])
				chance, outcome := p.chances[group], wrong(exercise)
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
func (e *em) jointErrors(ctx context.Context, p parameters, free []int) ([]float64, error) {
	m, first := newLikelihood(e.lattice, p), e.firstParameters()
	firstShare := first[e.exercises()]
	parts := make([]*mat.SymDense, sumParts)
	for i := range parts {
		parts[i] = mat.NewSymDense(firstShare+len(free), nil)
	}
	err := m.visit(ctx, e.terms, len(parts), func(part int, b *block) {
		gradients := mat.NewDense(b.size, firstShare+len(free), nil)
		for i, class := range free {
			for pattern, probability := range b.class(class) {
				gradients.Set(pattern, firstShare+i, float64(probability)/p.shares[class]-1)
			}
		}
		m.sumRules(b)
		for pattern := range b.size {
			row := gradients.RawRowView(pattern)
			e.gradients(p, first, b, pattern, func(exercise int, gradient []float64) {
				copy(row[first[exercise]:], gradient)
			})
			floats.Scale(math.Sqrt(e.patterns.copies[b.first+pattern]), row)
		}
		parts[part].SymRankK(parts[part], 1, gradients.T())
	})
	for _, part := range parts[1:] {
		parts[0].AddSym(parts[0], part)
	}
	errors := make([]float64, e.groups())
	if covariance := invert(parts[0]); covariance != nil {
		for exercise := range e.exercises() {
			e.readErrors(ofExercise(e.lattice, exercise, errors), covariance, first[exercise], first[exercise+1])
		}
	}
	return errors, err
}

func (e *em) separateErrors(ctx context.Context, p parameters) ([]float64, error) {
	m, first := newLikelihood(e.lattice, p), e.firstParameters()
	matrices := make([][]float64, e.exercises())
	for exercise := range matrices {
		size := first[exercise+1] - first[exercise]
		matrices[exercise] = make([]float64, size*size)
	}
	err := m.visit(ctx, e.terms, 1, func(_ int, b *block) {
		m.sumRules(b)
		for pattern, copies := range e.patterns.copies[b.first:][:b.size] {
			e.gradients(p, first, b, pattern, func(exercise int, gradient []float64) {
				for i, slope := range gradient {
					floats.AddScaled(matrices[exercise][i*len(gradient):][:len(gradient)], copies*slope, gradient)
				}
			})
		}
	})
	errors := make([]float64, e.groups())
	for exercise, matrix := range matrices {
		if e.isHeld[exercise] {
			continue
		}
		size := first[exercise+1] - first[exercise]
		if covariance := invert(mat.NewSymDense(size, matrix)); covariance != nil {
			e.readErrors(ofExercise(e.lattice, exercise, errors), covariance, 0, size)
		}
	}
	return errors, err
}

// gradients gives the derivatives of a pattern's log-likelihood in the free parameters of each exercise on it.
func (e *em) gradients(p parameters, first []int, b *block, pattern int, use func(exercise int, gradient []float64)) {
	var room [1 << maxTags]float64
	slopes, gradient := make([]float64, len(room)), make([]float64, len(room))
	outcomes := e.patterns.Row(b.first + pattern)
	for i, outcome := range outcomes {
		exercise := int(outcome / 2)
		posterior := append(room[:0], 1)
		for _, rule := range e.rulesOf(exercise) {
			posterior = append(posterior, float64(b.rule(rule)[pattern]))
		}
		keepExactly(posterior)
		for group, chance := range ofExercise(e.lattice, exercise, p.chances) {
			slopes[group] += posterior[group] / (chance - float64(1-outcome%2))
		}
		if i+1 < len(outcomes) && outcomes[i+1]/2 == outcome/2 {
			continue
		}
		gradient = gradient[:first[exercise+1]-first[exercise]]
		e.sumSlopes(gradient, slopes[:len(posterior)])
		use(exercise, gradient)
		clear(slopes[:len(posterior)])
	}
}

// sumSlopes turns the derivatives in an exercise's chances into those in its free parameters.
func (l *lattice) sumSlopes(gradient, slopes []float64) {
	if !l.isAdditive {
		copy(gradient, slopes)
		return
	}
	clear(gradient)
	for parameter := range gradient {
		for group, slope := range slopes {
			if l.entersChance(parameter, group) {
				gradient[parameter] += slope
			}
		}
	}
}

// invert returns the covariance of the parameters, or nil if there is none. It changes information.
func invert(information *mat.SymDense) *mat.SymDense {
	for i := range information.SymmetricDim() {
		information.SetSym(i, i, information.At(i, i)+ridge)
	}
	var (
		factor     mat.Cholesky
		covariance mat.SymDense
	)
	if !factor.Factorize(information) || factor.InverseTo(&covariance) != nil {
		return nil
	}
	return &covariance
}

// readErrors sets those of an exercise's chances, whose parameters are lo to hi-1 of the covariance.
func (l *lattice) readErrors(errors []float64, covariance *mat.SymDense, lo, hi int) {
	for group := range errors {
		var variance float64
		for i := lo; i < hi; i++ {
			if !l.entersChance(i-lo, group) {
				continue
			}
			for j := lo; j < hi; j++ {
				if l.entersChance(j-lo, group) {
					variance += covariance.At(i, j)
				}
			}
		}
		if standardError := math.Sqrt(variance); standardError <= maxError {
			errors[group] = standardError
		}
	}
}
