// Package adamw is the AdamW optimiser (Loshchilov and Hutter, 2019), for the networks that the host trains.
package adamw

import (
	"math"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// Settings are the optimiser's own.
type Settings struct {
	// Rate is the highest learning rate, and Decay the weight decay.
	Rate, Decay float64
	// Clip is the largest norm of the whole gradient, or 0 for no limit.
	Clip float64
	// Beta2 is the share of the running mean of squares that a step keeps.
	Beta2 float64
	// OneCycle has the rate rise and fall over so many Steps. Otherwise it is constant.
	OneCycle bool
	Steps    int
}

// Adam's running mean of squares usually reaches a thousand steps back. In a training of a few hundred it would never
// forget the large gradients of the start, which would damp every later step.
const (
	UsualBeta2 = 0.999
	ShortBeta2 = 0.95
)

// beta1 is the share of the running mean of gradients that a step keeps.
const beta1 = 0.9

// Optimiser moves parameters against their gradients.
type Optimiser struct {
	Settings
	done  int
	slots []slot
}

// slot is a parameter with the running means of its gradient and of that gradient's square.
type slot struct {
	sdk.Param
	first, second []float32
}

// New returns an optimiser that changes the parameters in place.
func New(settings Settings, params []sdk.Param) *Optimiser {
	o := &Optimiser{Settings: settings}
	for _, param := range params {
		size := len(param.Value.Data)
		o.slots = append(o.slots, slot{param, make([]float32, size), make([]float32, size)})
	}
	return o
}

// learningRate rises over the first tenth of the steps and then falls to almost nothing, each along half a cosine.
func (o *Optimiser) learningRate() float64 {
	const start, end = 1.0 / 25, 1.0 / 250000
	if !o.OneCycle {
		return o.Rate
	}
	between := func(from, to, progress float64) float64 {
		return o.Rate * (to + (from-to)*(1+math.Cos(math.Pi*progress))/2)
	}
	peak := o.Steps / 10
	if o.done < peak {
		return between(start, 1, float64(o.done)/float64(peak))
	}
	return between(1, end, float64(o.done-peak)/float64(o.Steps-peak))
}

// Step moves each parameter against its gradient, which it overwrites. It does nothing and returns false
// if a gradient is not finite.
func (o *Optimiser) Step(gradients []kernel.Matrix) bool {
	const valuesPerTask = 1 << 14
	var square float64
	for _, gradient := range gradients {
		square += float64(kernel.Dot(gradient.Data, gradient.Data))
	}
	if math.IsNaN(square) || math.IsInf(square, 0) {
		return false
	}
	shrink := 1.0
	if o.Clip > 0 {
		shrink = min(1, o.Clip/(math.Sqrt(square)+1e-6))
	}
	rate := o.learningRate()
	o.done++
	for i := range o.slots {
		s := &o.slots[i]
		kernel.ParallelBlocks(len(s.first), valuesPerTask, func(lo, hi int) {
			o.average(s.first[lo:hi], s.second[lo:hi], gradients[i].Data[lo:hi], shrink)
			o.move(s, lo, hi, rate, gradients[i].Data[lo:hi])
		})
	}
	return true
}

// average takes shrink times the gradient, which it overwrites, into the running means.
func (o *Optimiser) average(first, second, gradient []float32, shrink float64) {
	// The tiny shift keeps a mean that gets no gradient from decaying into slow subnormal numbers.
	const tiny = 1e-30
	kernel.Linear(first, first, beta1, tiny)
	kernel.AddScaled(first, float32((1-beta1)*shrink), gradient)
	kernel.Mul(gradient, gradient, gradient)
	kernel.Linear(second, second, float32(o.Beta2), tiny)
	kernel.AddScaled(second, float32((1-o.Beta2)*shrink*shrink), gradient)
}

// move changes values lo to hi-1 of a parameter by the running means. It overwrites work.
func (o *Optimiser) move(s *slot, lo, hi int, rate float64, work []float32) {
	const epsilon = 1e-8
	if s.LRScale != 0 {
		rate *= float64(s.LRScale)
	}
	// The means start at zero, so for a while they are too small by these factors.
	firstBias := 1 - math.Pow(beta1, float64(o.done))
	secondBias := 1 - math.Pow(o.Beta2, float64(o.done))

	kernel.Linear(work, s.second[lo:hi], float32(1/secondBias), epsilon*epsilon)
	kernel.Rsqrt(work, work)
	kernel.Mul(work, work, s.first[lo:hi])
	value := s.Value.Data[lo:hi]
	if s.Decay {
		kernel.Linear(value, value, float32(1-rate*o.Decay), 0)
	}
	kernel.AddScaled(value, float32(-rate/firstBias), work)
	if s.Min != s.Max {
		kernel.Clamp(value, value, s.Min, s.Max)
	}
}
