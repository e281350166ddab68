package main

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk/tensor"
)

// blockSize is how many sheets go through the tree together, so that each step is a vector operation.
const blockSize = 64

// parameters has a guess and a slip for each exercise, and each class's share of the students.
type parameters struct {
	guess, slip, shares []float64
}

// likelihood is a lattice with its parameters, in logarithms.
type likelihood struct {
	*lattice
	// unmet is each outcome's log-probability for those who do not meet the rule. The others add evidence.
	unmet, evidence []float64
	logShares       []float64
}

func newLikelihood(l *lattice, p parameters) *likelihood {
	m := &likelihood{l, make([]float64, 2*l.exercises()), make([]float64, 2*l.exercises()), make([]float64, l.classes())}
	for exercise, guess := range p.guess {
		r, w, slip := right(exercise), wrong(exercise), p.slip[exercise]
		m.unmet[r], m.unmet[w] = math.Log(guess), math.Log(1-guess)
		m.evidence[r], m.evidence[w] = math.Log((1-slip)/guess), math.Log(slip/(1-guess))
	}
	for class, share := range p.shares {
		m.logShares[class] = math.Log(share)
	}
	return m
}

// block is the posterior of sheets first to first+size-1. A sheet's figures do not depend on the others.
type block struct {
	first, size int
	// logRatio is each sheet's marginal log-likelihood, less its log-likelihood in class 0.
	logRatio [blockSize]float64
	// byClass and byRule have a row of size values for each class and rule.
	byClass, byRule []float64
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// class returns each sheet's probability of being in a class.
func (b *block) class(class int) []float64 { return b.byClass[class*b.size:][:b.size] }

// rule returns, after [likelihood.sumRules], each sheet's probability of meeting a rule.
func (b *block) rule(rule int32) []float64 { return b.byRule[int(rule)*b.size:][:b.size] }

// visit computes the posteriors of all sheets, in at most parts runs of blocks that depend on their number alone.
// The blocks of a part come in order, and are valid only during the call.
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
	for sheet := range size {
		column := b.byRule[sheet:]
		for _, outcome := range all.Row(b.first + sheet) {
			column[int(ruleOf[outcome>>1])*size] += evidence[outcome]
		}
	}
	clear(b.class(0))
	for class := 1; class < m.classes(); class++ {
		row, sum := b.class(class), b.class(int(m.parent[class]))
		for _, rule := range m.gained.Row(class) {
			sum = floats.AddTo(row, sum, b.rule(rule))
		}
	}
}

// normalise applies Bayes' rule, relative to each sheet's likeliest class so that nothing underflows.
func (m *likelihood) normalise(b *block) {
	var peaks, totals [blockSize]float64
	peak, total := peaks[:b.size], totals[:b.size]
	floats.AddConst(math.Inf(-1), peak)
	for class, logShare := range m.logShares {
		for sheet, value := range b.class(class) {
			if value+logShare > peak[sheet] {
				peak[sheet] = value + logShare
			}
		}
	}
	for class, logShare := range m.logShares {
		row := b.class(class)
		for sheet, value := range row {
			row[sheet] = decay(peak[sheet] - (value + logShare))
		}
		floats.Add(total, row)
	}
	for class := range m.logShares {
		floats.Div(b.class(class), total)
	}
	for sheet := range b.size {
		b.logRatio[sheet] = peak[sheet] + math.Log(total[sheet])
	}
}

// sumRules fills in the rules' rows by walking back up the tree, and uses up the classes' rows.
func (m *likelihood) sumRules(b *block) {
	clear(b.byRule)
	for class := m.classes() - 1; class > 0; class-- {
		row := b.class(class)
		floats.Add(b.class(int(m.parent[class])), row)
		for _, rule := range m.gained.Row(class) {
			floats.Add(b.rule(rule), row)
		}
	}
}
