package factor

import (
	"maps"
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// samples is a query's exercises and concepts, laid out so that students can be scored on them all at once.
type samples struct {
	// grid has the query's exercises, and concepts the mean of each concept's sample as one imaginary exercise.
	grid, concepts posteriors
	// These list, for each of the bank's concepts, the weights with which an offset on it enters the logits on the
	// grid, the offsets on the query's concepts, and the variance of their samples' mean logits.
	shifts, offsets, variances sparse
	// breadth is the sum of the weights that variances gives each of the query's concepts.
	breadth []float32
	// loadings is the squared length of each of those concepts' loadings.
	// That is the variance which theta gives it at the prior.
	loadings []float32

	query sdk.Query
}

// samplesOf keeps the last result, since a server asks about the same concepts for every student.
func (m *Model) samplesOf(query *sdk.Query) *samples {
	if s := m.cache.samples.Load(); s != nil && s.serves(query) {
		return s
	}
	s := &samples{
		grid: m.exercises.take(query.Grid), concepts: newPosteriors(len(query.Concepts), m.exercises.n),
		query: sdk.Query{
			Concepts: slices.Clone(query.Concepts), Grid: slices.Clone(query.Grid),
			Samples: kernel.Lists{Start: slices.Clone(query.Samples.Start), Index: slices.Clone(query.Samples.Index)},
		},
	}
	for _, exercise := range query.Grid {
		tags := m.bank.Tags.Row(int(exercise))
		s.shifts.Append(tags...)
		for range tags {
			s.shifts.values = append(s.shifts.values, 1/float32(len(tags)))
		}
	}
	for i, concept := range query.Concepts {
		exercises := kernel.Pick(query.Grid, query.Samples.Row(i))
		m.exercises.average(s.concepts.rows(i, i+1), exercises)
		loadings := s.concepts.mean.Row(i)[:m.Rank()]
		s.loadings = append(s.loadings, kernel.Dot(loadings, loadings))
		s.addSample(m.bank.Tags, concept, exercises)
	}
	for _, weights := range []*sparse{&s.shifts, &s.offsets, &s.variances} {
		*weights = weights.transpose(len(m.bank.Concepts))
	}
	m.cache.samples.Store(s)
	return s
}

func (s *samples) serves(query *sdk.Query) bool {
	return slices.Equal(s.query.Concepts, query.Concepts) &&
		slices.Equal(s.query.Grid, query.Grid) &&
		slices.Equal(s.query.Samples.Start, query.Samples.Start) &&
		slices.Equal(s.query.Samples.Index, query.Samples.Index)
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

// addSample gives a concept its own offset. One whose sample reaches beyond it, as a parent's does, gets the mean of
// its exercises' offsets. Either way, all of those add to the variance.
func (s *samples) addSample(tags kernel.Lists, concept int32, exercises []int32) {
	weights, wider := map[int32]float32{}, false
	for _, exercise := range exercises {
		own := tags.Row(int(exercise))
		wider = wider || !slices.Contains(own, concept)
		for _, tag := range own {
			weights[tag] += 1 / float32(len(own)*len(exercises))
		}
	}
	var breadth float32
	concepts := slices.Sorted(maps.Keys(weights))
	for _, tag := range concepts {
		square := weights[tag] * weights[tag]
		s.variances.values = append(s.variances.values, square)
		breadth += square
	}
	s.variances.Append(concepts...)
	s.breadth = append(s.breadth, breadth)

	if !wider {
		concepts = []int32{concept}
		weights[concept] = 1
	}
	s.offsets.Append(concepts...)
	for _, tag := range concepts {
		s.offsets.values = append(s.offsets.values, weights[tag])
	}
}
