package main

import (
	"cogdiag/sdk/interval"
	"cogdiag/sdk/tensor"
)

// variance returns that of some values. It centres them in place.
func variance(values []float32) float32 {
	count := float32(len(values))
	tensor.Linear(values, values, 1, -tensor.Sum(values)/count)
	return tensor.Dot(values, values) / count
}

// misfits returns a student's misfit on each skill, given equally likely draws of that student.
func (p population) misfits(own []response) []interval.Misfit {
	misfits, room := make([]interval.Misfit, len(p.difficulty)), make([]float32, p.x.Cols)
	for _, r := range own {
		e := &p.exercises[r.exercise]
		expected := e.success(tensor.Sum(p.eta(r.exercise, room)) / float32(len(room)))
		variance := expected * (1 - expected)
		if p.isGraded(r) {
			variance = min(variance, p.sigma*p.sigma)
		}
		for _, skill := range e.tags {
			misfits[skill].Add(r.score, expected, variance)
		}
	}
	return misfits
}
