package main

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"cogdiag/sdk"
)

// optimiser is the default fit. It looks for the highest modes of the posterior, with the students integrated out.
// Every climb has its own random stream, so the threads change nothing.
type optimiser struct {
	effort
	request *sdk.FitRequest
	// blank has the exercises and skills, with nothing fitted.
	blank  *parameters
	graded gradedAnswers
	pieces pieces
	// shuffled is the pieces, shuffled into batches.
	shuffled [][]chunk

	mutex      sync.Mutex
	stepsTaken int
}

// The random streams that belong to no climb.
const (
	shufflingStream = ^uint64(0) - iota
	judgingStream
)

func optimise(ctx context.Context, request *sdk.FitRequest, exercises []exercise) (*optimum, error) {
	planned, err := planEffort(len(exercises), request.Responses.Len())
	if err != nil {
		return nil, err
	}
	difficulties := make([]float32, len(request.Bank.Concepts))
	o := &optimiser{
		effort: planned, request: request,
		blank:  &parameters{difficulty: difficulties, exercises: exercises, sigma: startingSigma},
		graded: summariseGraded(request.Responses, exercises),
		pieces: cutHistories(&request.Cohort, exercises, planned.mostSkills),
	}
	o.shuffleIntoBatches()

	scouted, err := o.run(ctx, o.scouts, 0, o.randomStart)
	if err != nil {
		return nil, err
	}
	finalStart := o.randomStart
	if len(scouted) > 0 {
		scouted = promising(scouted, o.finals.climbs/2)
		// Each goes on twice: as it is, and shaken, to find any other peak that stands close by.
		finalStart = func(number int, _ noise) peak {
			start := scouted[number/2]
			if number%2 == 1 {
				start.point = start.shaken(o.blank, number/2)
			}
			return start
		}
	}
	finals, err := o.run(ctx, o.finals, o.scouts.climbs, finalStart)
	if err != nil {
		return nil, err
	}
	return o.describe(ctx, highPeaks(finals))
}

func (o *optimiser) shuffleIntoBatches() {
	batches := make([][]int32, min(o.batches, o.pieces.len()))
	for place, piece := range newNoise(o.request.Seed, shufflingStream).Perm(o.pieces.len()) {
		batch := place % len(batches)
		batches[batch] = append(batches[batch], int32(piece))
	}
	for _, batch := range batches {
		o.shuffled = append(o.shuffled, o.pieces.chunks(batch, len(o.blank.exercises)))
	}
}

// scatter is the spread of the difficulties at a random start. Scouts go far afield, since most of them are dropped.
func (o *optimiser) scatter() float64 {
	if o.scouts.climbs > 0 {
		return 2
	}
	return 1
}

func (o *optimiser) randomStart(_ int, random noise) peak {
	return peak{point: randomPoint(o.blank, o.scatter(), random), sigma: startingSigma}
}

// run makes a stage's climbs, and returns their peaks from the highest down.
func (o *optimiser) run(ctx context.Context, s stage, firstStream int, start func(int, noise) peak) ([]peak, error) {
	peaks := make([]peak, s.climbs)
	err := inParallel(o.request.Threads, s.climbs, func(number int) (err error) {
		random := newNoise(o.request.Seed, uint64(firstStream+number))
		if peaks[number], err = o.climb(ctx, s, start(number, random), random); err == nil {
			o.measureHeight(&peaks[number], s.judgingDraws)
		}
		return err
	})
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
	return peaks, err
}

// climb runs Adam. Each step has another batch and new draws, whose noise averages out as the steps shorten.
func (o *optimiser) climb(ctx context.Context, s stage, start peak, random noise) (peak, error) {
	const (
		firstRate = 0.25
		// The exercises' prior begins so many times too strong, and eases off over this share of the steps. That keeps
		// measures from running to an extreme, where they would stick, before the rest has settled.
		firstStrength, easing = 20, 0.6
	)
	p := o.blank.clone()
	p.sigma = start.sigma
	at, gradient, mean := newPoint(p), newPoint(p), newPoint(p)
	copy(at.all, start.all)
	l := newLikelihood(p, s.draws, random)
	steps := newAdam(len(at.all))
	order := random.Perm(len(o.shuffled))
	averaged := s.steps / 4 // The peak is the mean of so many last steps.
	batches := float64(len(o.shuffled))
	misses := o.graded.count * float64(p.sigma*p.sigma)
	for step := range s.steps {
		if err := ctx.Err(); err != nil {
			return peak{}, err
		}
		done := float64(step) / float64(s.steps)
		p.moveTo(at)
		p.setPriorGradient(gradient, at)
		floats.Scale(math.Pow(firstStrength, max(1-done/easing, 0)), gradient.ofExercises)
		l.redraw(random)
		batch := o.shuffled[order[step%len(order)]]
		latest := l.addGradient(gradient, at, batch, float32(batches)) - o.graded.withinScores
		steps.take(at.all, gradient.all, firstRate*(1-done))

		misses += (latest - misses) / math.Sqrt(batches)
		p.sigma = o.graded.likeliestSigma(misses)
		if step >= s.steps-averaged {
			floats.AddScaled(mean.all, 1/float64(averaged), at.all)
		}
		o.countStep()
	}
	return peak{point: mean, sigma: p.sigma}, nil
}

func (o *optimiser) countStep() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	total := o.scouts.climbs*o.scouts.steps + o.finals.climbs*o.finals.steps
	if o.stepsTaken%(total/100) == 0 || o.stepsTaken == total-1 {
		o.request.Progress(sdk.Progress{Stage: "fitting", Done: o.stepsTaken + 1, Total: total})
	}
	o.stepsTaken++
}

// parametersAt returns the model that a peak stands for.
func (o *optimiser) parametersAt(top peak) *parameters {
	p := o.blank.clone()
	p.moveTo(top.point)
	p.sigma = top.sigma
	return p
}

// measureHeight judges every peak by the same pieces and the same draws, so that the noise in their differences is
// small.
func (o *optimiser) measureHeight(top *peak, draws int) {
	const mostJudged = 24
	p := o.parametersAt(*top)
	random := newNoise(o.request.Seed, judgingStream)
	l := newLikelihood(p, draws, random)
	judged := o.shuffled[:min(len(o.shuffled), mostJudged)]
	for _, batch := range judged {
		l.redraw(random)
		for _, c := range batch {
			_, logLikelihoods := l.weigh(c)
			top.ofPieces = append(top.ofPieces, logLikelihoods...)
		}
	}
	floats.Scale(float64(o.pieces.len())/float64(len(top.ofPieces)), top.ofPieces)
	top.height = floats.Sum(top.ofPieces) + o.graded.logLikelihood(float64(p.sigma)) + p.logPrior(top.point)
}
