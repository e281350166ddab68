package main

import (
	"context"
	"math"
	"slices"
	"sync"

	"cogdiag/sdk/tensor"
)

// blockSize is how many patterns go through the tree together, so that each step is a vector operation.
const blockSize = 128

// parameters has each group's chance of a right answer, and each class's share of the students.
type parameters struct {
	chances, shares []float64
}

// likelihood is a lattice with its parameters, in logarithms.
type likelihood struct {
	*lattice
	// unmet is the log-probability of each outcome of an exercise, for those who meet none of its terms.
	unmet []float64
	// evidence is what meeting a term adds to that, for each outcome of the term.
	evidence, logShares []float32
}

func newLikelihood(l *lattice, p parameters) *likelihood {
	m := &likelihood{
		lattice:   l,
		unmet:     make([]float64, 2*l.exercises()),
		evidence:  make([]float32, 2*len(l.ruleOf)),
		logShares: make([]float32, l.classes()),
	}
	var ifRight, ifWrong []float64
	for exercise := range l.exercises() {
		ifRight, ifWrong = ifRight[:0], ifWrong[:0]
		for _, chance := range ofExercise(l, exercise, p.chances) {
			ifRight = append(ifRight, math.Log(chance))
			ifWrong = append(ifWrong, math.Log(1-chance))
		}
		toTerms(ifRight)
		toTerms(ifWrong)
		m.unmet[right(exercise)], m.unmet[wrong(exercise)] = ifRight[0], ifWrong[0]
		for group := 1; group < len(ifRight); group++ {
			term := int(l.firstTerm[exercise]) + group - 1
			m.evidence[right(term)], m.evidence[wrong(term)] = float32(ifRight[group]), float32(ifWrong[group])
		}
	}
	for class, share := range p.shares {
		m.logShares[class] = float32(math.Log(share))
	}
	return m
}

// block is the posterior of patterns first to first+size-1. A pattern's figures do not depend on the others.
type block struct {
	first, size int
	// logRatio is each pattern's marginal log-likelihood, less its log-likelihood in class 0.
	logRatio [blockSize]float64
	// byClass and byRule have a row of size values for each class and rule.
	byClass, byRule []float32
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// class returns each pattern's probability of being in a class.
func (b *block) class(class int) []float32 { return b.byClass[class*b.size:][:b.size] }

// rule returns, after [likelihood.sumRules], each pattern's probability of meeting a rule.
func (b *block) rule(rule int32) []float32 { return b.byRule[int(rule)*b.size:][:b.size] }

// visit computes the posteriors of all patterns, in at most parts runs of blocks that depend on their number alone.
// The patterns are those of [lattice.byTerm]. The blocks of a part come in order, and are valid only during the call.
func (m *likelihood) visit(ctx context.Context, all tensor.Lists, parts int, use func(part int, b *block)) error {
	count := (all.Len() + blockSize - 1) / blockSize
	parts = min(parts, count)
	tensor.Parallel(parts, func(part int) {
		b := blocks.Get().(*block)
		defer blocks.Put(b)
		for i := part * count / parts; i < (part+1)*count/parts && ctx.Err() == nil; i++ {
			b.first, b.size = i*blockSize, min(blockSize, all.Len()-i*blockSize)
			m.weigh(b, all)
			m.normalise(b)
			use(part, b)
		}
	})
	return ctx.Err()
}

// weigh gives each class its log-likelihood, less that of class 0.
func (m *likelihood) weigh(b *block, all tensor.Lists) {
	b.byClass = slices.Grow(b.byClass[:0], m.classes()*b.size)[:m.classes()*b.size]
	b.byRule = slices.Grow(b.byRule[:0], len(m.rules)*b.size)[:len(m.rules)*b.size]
	clear(b.byRule)
	ruleOf, evidence, size := m.ruleOf, m.evidence, b.size
	for pattern := range size {
		column := b.byRule[pattern:]
		for _, outcome := range all.Row(b.first + pattern) {
			column[int(ruleOf[outcome>>1])*size] += evidence[outcome]
		}
	}
	clear(b.class(0))
	for class := 1; class < m.classes(); class++ {
		row, sum := b.class(class), b.class(int(m.parent[class]))
		for _, rule := range m.gained.Row(class) {
			tensor.Add(row, sum, b.rule(rule))
			sum = row
		}
	}
}

// normalise applies Bayes' rule, relative to each pattern's likeliest class so that nothing underflows.
func (m *likelihood) normalise(b *block) {
	// A lower weight changes no sum, and could become denormal, which is slow.
	const leastLogWeight = -40
	var peaks, leads, totals [blockSize]float32
	peak, lead, total := peaks[:b.size], leads[:b.size], totals[:b.size]
	tensor.Linear(peak, peak, 0, m.logShares[0])
	for class, logShare := range m.logShares {
		row := b.class(class)
		tensor.Linear(row, row, 1, logShare)
		tensor.Sub(lead, peak, row)
		tensor.ReplaceWhere(peak, row, lead)
	}
	for class := range m.logShares {
		row := b.class(class)
		tensor.Sub(row, row, peak)
		tensor.Clamp(row, row, leastLogWeight, 0)
		tensor.Exp(row, row)
		tensor.Add(total, total, row)
	}
	for pattern, sum := range total {
		b.logRatio[pattern] = float64(peak[pattern]) + math.Log(float64(sum))
		total[pattern] = 1 / sum
	}
	for class := range m.logShares {
		tensor.Mul(b.class(class), b.class(class), total)
	}
}

// sumRules fills in the rules' rows by walking back up the tree, and uses up the classes' rows.
func (m *likelihood) sumRules(b *block) {
	clear(b.byRule)
	for class := m.classes() - 1; class > 0; class-- {
		row, parent := b.class(class), b.class(int(m.parent[class]))
		tensor.Add(parent, parent, row)
		for _, rule := range m.gained.Row(class) {
			tensor.Add(b.rule(rule), b.rule(rule), row)
		}
	}
}
