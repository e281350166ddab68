package fusion

import (
	"slices"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// narrow drops the exercises that the lesson does not need, so that a step's cost does not grow with the bank.
// Those that it predicts come first. Concepts then hear from a sample of their exercises.
func (l *lesson) narrow(a *architecture) {
	place := slices.Repeat([]int32{-1}, l.bank.Tags.Len())
	var kept []int32
	keep := func(exercises []int32) {
		for _, exercise := range exercises {
			if place[exercise] < 0 {
				place[exercise], kept = int32(len(kept)), append(kept, exercise)
			}
		}
	}
	keep(l.pairs.Exercise)
	wanted := len(kept)
	if a.layers > 0 && a.sends(exercise, student) {
		keep(l.graph[student].from[exercise].Index)
	}
	for pair, exercise := range l.pairs.Exercise {
		l.pairs.Exercise[pair] = place[exercise]
	}
	l.narrowBank(kept[:wanted])

	n := &l.graph[exercise]
	n.count, n.wanted, n.factors = len(kept), wanted, n.factors.TakeRows(kept)
	if !n.text.Empty() {
		n.text = n.text.TakeRows(kept)
	}
	for _, k := range neighbours[exercise] {
		n.from[k].keepRows(kept)
		l.graph[k].from[exercise].renumber(place)
	}
}

func (l *lesson) narrowBank(kept []int32) {
	whole := l.bank
	tags, entries := whole.Tags.TakeRows(kept)
	l.bank.Tags, l.bank.KnownExercises = tags, len(kept)
	l.bank.Subjective, l.bank.Strategies = kernel.Pick(whole.Subjective, kept), kernel.Pick(whole.Strategies, kept)
	l.rows = map[sdk.Axis][]int32{sdk.AxisExercise: kept, sdk.AxisTag: entries}
}

// keepRows keeps the edges into the given nodes.
func (e *edges) keepRows(nodes []int32) {
	var entries []int32
	e.Lists, entries = e.TakeRows(nodes)
	e.surprise, e.gate = kernel.Pick(e.surprise, entries), kernel.Pick(e.gate, nodes)
	if e.row.Len() > 0 {
		e.row, entries = e.row.TakeRows(nodes)
		e.signs = kernel.Pick(e.signs, entries)
	}
}

// renumber gives each edge's source its new place, and drops the edge if that is negative.
func (e *edges) renumber(place []int32) {
	moved := kernel.Lists{Start: make([]int32, e.Len()+1)}
	var entries []int32
	for node := range e.Len() {
		for entry := e.Start[node]; entry < e.Start[node+1]; entry++ {
			if source := place[e.Index[entry]]; source >= 0 {
				moved.Index, entries = append(moved.Index, source), append(entries, entry)
			}
		}
		moved.Start[node+1] = int32(len(entries))
	}
	e.Lists, e.surprise = moved, kernel.Pick(e.surprise, entries)
}
