package audit

import "math"

const (
	// leastVariance is how sure a loading can count as, so that a few exercises with many answers do not decide for
	// the rest.
	leastVariance = 0.05
	leastSpread   = 0.01
	// bankWorth is how many of a concept's own loadings the whole bank's figures count as.
	bankWorth = 2
)

// loadingModel is what a bank's loadings are like: those on an exercise's tags, and those on other concepts.
// Concepts differ in how well they set their exercises apart, so each also has figures of its own.
type loadingModel struct {
	// onTag is for an exercise's only tag. Several share it.
	onTag, onOther float64
	// spread is the variance of true loadings around these.
	spread   float64
	concepts []conceptLoadings
}

// conceptLoadings has the departures of a concept's loadings from the bank's, where it is a tag and where it is not.
type conceptLoadings struct{ asTag, asOther moments }

func (c *conceptLoadings) of(l loading) *moments {
	if l.isTag {
		return &c.asTag
	}
	return &c.asOther
}

// moments adds up weighted values, with the noise that each was measured with.
type moments struct{ weight, sum, squares, noise float64 }

func (m *moments) add(value, variance, weight float64) {
	m.weight += weight
	m.sum += weight * value
	m.squares += weight * value * value
	m.noise += weight * variance
}

// mean draws the values' mean toward 0, by a prior of that weight.
func (m moments) mean(prior float64) float64 { return m.sum / (m.weight + prior) }

// scatter returns the weighted squares around a centre, less what noise explains.
func (m moments) scatter(centre float64) float64 {
	return m.squares - 2*centre*m.sum + centre*centre*m.weight - m.noise
}

// weight is 1 for a loading that is known exactly.
func (l loading) weight() float64 { return leastVariance / (l.variance + leastVariance) }

// fitLoadingModel estimates the model from all the bank's loadings, most of whose tags are right.
func (a *auditor) fitLoadingModel(all [][]loading) *loadingModel {
	const negligible = 1e-9
	var tags, others moments
	a.eachLoading(all, func(l loading, share float64) {
		if l.isTag {
			tags.add(l.estimate/share, 0, l.weight()*share*share)
		} else {
			others.add(l.estimate, 0, l.weight())
		}
	})
	m := &loadingModel{
		onTag:    tags.mean(negligible),
		onOther:  others.mean(negligible),
		concepts: make([]conceptLoadings, len(a.data.Concepts)),
	}
	var bank conceptLoadings
	a.eachLoading(all, func(l loading, share float64) {
		m.concepts[l.concept].of(l).add(m.departure(l, share), l.variance, l.weight())
		bank.of(l).add(m.departure(l, share), l.variance, l.weight()*l.weight())
	})
	spreadOf := func(own moments) float64 { return own.scatter(0) / (own.weight + negligible) }
	m.spread = max((spreadOf(bank.asTag)+spreadOf(bank.asOther))/2, leastSpread)
	return m
}

// eachLoading visits every loading, with the share that one tag has of its exercise.
func (a *auditor) eachLoading(all [][]loading, visit func(l loading, share float64)) {
	for exercise, loadings := range all {
		for _, l := range loadings {
			visit(l, 1/float64(len(a.tags.Row(exercise))))
		}
	}
}

func (m *loadingModel) departure(l loading, share float64) float64 {
	if l.isTag {
		return l.estimate - m.onTag*share
	}
	return l.estimate - m.onOther
}

// support returns the log of how much likelier a loading is if its concept is a tag with that share, than if it is
// none. The loading has no part in the figures that it is judged by.
func (m *loadingModel) support(l loading, share float64) float64 {
	rest := m.concepts[l.concept]
	rest.of(l).add(m.departure(l, share), l.variance, -l.weight())
	tagShift, otherShift := rest.asTag.mean(bankWorth), rest.asOther.mean(bankWorth)
	scatter := rest.asTag.scatter(tagShift) + rest.asOther.scatter(otherShift)
	spread := (math.Max(scatter, 0) + bankWorth*m.spread) / (rest.asTag.weight + rest.asOther.weight + bankWorth)

	onOther := m.onOther + otherShift
	onTag := max(m.onTag*share+tagShift, onOther)
	return (onTag - onOther) * (l.estimate - (onTag+onOther)/2) / (max(spread, leastSpread) + l.variance)
}
