package factor

import (
	"maps"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// samples is the exercises that stand for each of a query's concepts, as one imaginary exercise each.
type samples struct {
	posteriors
	// offsets weighs the concepts whose offsets move each sample's mean logit.
	offsets sparse
	// wider marks a sample that reaches beyond its concept, as a parent's does.
	wider []bool

	// These are what the samples were made from.
	concepts, grid []int32
	positions      kernel.Lists
}

// samplesOf keeps the last result, since a server asks about the same concepts for every student.
func (m *Model) samplesOf(query *sdk.Query) *samples {
	if s := m.cache.samples.Load(); s != nil && slices.Equal(s.concepts, query.Concepts) && slices.Equal(s.grid, query.Grid) &&
		slices.Equal(s.positions.Start, query.Samples.Start) && slices.Equal(s.positions.Index, query.Samples.Index) {
		return s
	}
	s := &samples{
		posteriors: newPosteriors(len(query.Concepts), m.exercises.n), concepts: slices.Clone(query.Concepts), grid: slices.Clone(query.Grid),
		positions: kernel.Lists{Start: slices.Clone(query.Samples.Start), Index: slices.Clone(query.Samples.Index)},
	}
	for i, concept := range query.Concepts {
		exercises := kernel.Pick(query.Grid, query.Samples.Row(i))
		m.exercises.average(s.rows(i, i+1), exercises)
		s.addOffsets(m.bank.Tags, concept, exercises)
	}
	m.cache.samples.Store(s)
	return s
}

// average sets one, which is zero, to the posterior of the mean of some nodes.
// They are independent, so its covariance is the sum of theirs over the count squared.
func (p posteriors) average(one posteriors, nodes []int32) {
	share := 1 / float32(len(nodes))
	for _, node := range nodes {
		mean := p.mean.Row(int(node))
		kernel.AddScaled(one.mean.Data, share, mean)
		kernel.AddScaled(one.moment.Data, share*share, p.moment.Row(int(node)))
		addOuter(one.moment.Data, -share*share, mean[:p.n])
	}
	addOuter(one.moment.Data, 1, one.mean.Data[:p.n])
}

func (s *samples) addOffsets(tags kernel.Lists, concept int32, exercises []int32) {
	weights, wider := map[int32]float32{}, false
	for _, exercise := range exercises {
		own := tags.Row(int(exercise))
		wider = wider || !slices.Contains(own, concept)
		for _, tag := range own {
			weights[tag] += 1 / float32(len(own)*len(exercises))
		}
	}
	s.wider = append(s.wider, wider)
	concepts := slices.Sorted(maps.Keys(weights))
	s.offsets.Append(concepts...)
	for _, concept := range concepts {
		s.offsets.values = append(s.offsets.values, weights[concept])
	}
}

// offset returns the open student's offset on a sample's concept, or for a wider sample the mean of its exercises'.
// The variance is what all their offsets add to the sample's mean logit.
func (s *samples) offset(l *ledger, sample int) (mean, variance float32) {
	for entry := s.offsets.Start[sample]; entry < s.offsets.Start[sample+1]; entry++ {
		weight := s.offsets.values[entry]
		partMean, partVariance := l.concepts[s.offsets.Index[entry]].Offset(l.cohort.Spread)
		mean, variance = mean+weight*partMean, variance+weight*weight*partVariance
	}
	if !s.wider[sample] {
		mean, _ = l.concepts[s.concepts[sample]].Offset(l.cohort.Spread)
	}
	return mean, variance
}
