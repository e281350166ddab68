package audit

// loading is how much an exercise's scores rise with the students' offsets on one concept, at the same ability.
// An exercise that tests the concept and no other has a loading of about 1.
type loading struct {
	concept            int32
	isTag              bool
	estimate, variance float64
}

// regressionSums has what it takes to add one concept's offset to an exercise's curve.
type regressionSums struct {
	students                               int
	residual, weight, withAbility, squares float64
}

// loadingsOf returns an exercise's loading on each concept that enough of its students have other answers on.
func (a *auditor) loadingsOf(exercise int, isTag []bool) []loading {
	const leastSlope = 0.3
	c, sums := a.abilities.curves[exercise], make([]regressionSums, len(isTag))
	var total, totalAbility, totalSquares, totalResidual, totalPull float64
	for _, answer := range a.byExercise.Row(exercise) {
		ability := float64(a.abilities.others[answer])
		expected := c.at(ability)
		residual, weight := float64(a.data.Responses.Score[answer])-expected, expected*(1-expected)
		total += weight
		totalAbility += weight * ability
		totalSquares += weight * ability * ability
		totalResidual += residual
		totalPull += residual * ability
		a.offsets.each(answer, isTag, onEveryConcept, func(concept int32, offset float32) {
			s, x := &sums[concept], float64(offset)
			s.students++
			s.residual += residual * x
			s.weight += weight * x
			s.withAbility += weight * x * ability
			s.squares += weight * x * x
		})
	}
	determinant := total*totalSquares - totalAbility*totalAbility
	slope := max(c.slope, leastSlope)
	var loadings []loading
	for concept, s := range sums {
		// Only the part of an offset that ability does not explain can add anything to the curve.
		intercept := (totalSquares*s.weight - totalAbility*s.withAbility) / determinant
		byAbility := (total*s.withAbility - totalAbility*s.weight) / determinant
		information := s.squares - intercept*s.weight - byAbility*s.withAbility
		if s.students < leastAnswers || !(information > 0) {
			continue
		}
		pull := s.residual - intercept*totalResidual - byAbility*totalPull
		loadings = append(loadings, loading{
			concept: int32(concept), isTag: isTag[concept],
			estimate: pull / information / slope, variance: 1 / (information * slope * slope),
		})
	}
	return loadings
}
