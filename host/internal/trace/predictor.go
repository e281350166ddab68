package trace

import (
	"sync"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// Predictor predicts next answers with a model that has a head, for one student after another. It is one goroutine's.
type Predictor struct {
	model     *Model
	exercises Exercises
	filter    filter
	traces    traces
	*queue
}

// queue is the questions that wait to go through the head together.
type queue struct {
	block        features
	destinations []*float32
	tape         *nn.Tape
}

var queues = sync.Pool{New: func() any { return &queue{block: newFeatures(headBlock), tape: nn.NewTape()} }}

// NewPredictor returns one for the exercises of a bank. It must be closed.
func (m *Model) NewPredictor(bank *sdk.Bank, exercises Exercises) *Predictor {
	return &Predictor{
		model: m, exercises: exercises, filter: newFilter(exercises),
		traces: newTraces(bank.Tags, len(bank.Concepts)),
		queue:  queues.Get().(*queue),
	}
}

// Advance moves to the place after some sittings of a history, given its [Student.Residuals]. The caller then sets
// [Predictor.Theta]. Moving on within one history costs only the answers in between.
func (p *Predictor) Advance(history *History, residuals []float32, sittings int) {
	if history != p.traces.history || sittings < p.traces.sittings {
		p.traces.reset(history, residuals)
	}
	p.traces.advance(sittings)
}

// Theta returns where the student's mean and covariance go.
func (p *Predictor) Theta() (mean []float32, covariance kernel.Matrix) { return p.filter.theta() }

// Question is an exercise that the student is about to answer.
type Question struct {
	Exercise int32
	// Time may be 0.
	Time int64
	// Theta and Offsets are the two parts of the lasting level's logit.
	Theta, Offsets float32

	logit logit
}

// Ask has the logit of the next answer written to dst, by the time that [Predictor.Close] returns.
func (p *Predictor) Ask(dst *float32, q Question) {
	t, row := &p.traces, len(p.destinations)
	h, known := t.history, t.history.Answers(t.sittings)
	lastTry := h.lastTry(q.Exercise, known)
	if h.mayContinue(t.sittings, q.Time, lastTry) {
		*dst = q.Theta + q.Offsets
		return
	}
	q.logit = p.filter.look(&p.exercises, q.Exercise)
	t.describe(p.block, row, &q, lastTry, p.model.usualSeconds)
	first := h.window(t.sittings)
	linked := p.model.links.evidence(q.Exercise, h.Exercise[first:known], t.residuals[first:known])
	p.block.evidence.Row(row)[evidenceLinks] = linked
	p.destinations = append(p.destinations, dst)
	if len(p.destinations) == headBlock {
		p.flush()
	}
}

// mayContinue reports whether an answer at a time, which may be 0, could be a further exercise of the last of some
// sittings, as on a day whose answers have no time of day. Training cannot see such an answer from the part of its
// sitting that came before, so the head knows nothing of it.
func (h *History) mayContinue(sittings int, time int64, lastTry int32) bool {
	if sittings == 0 {
		return false
	}
	last := &h.Sittings[sittings-1]
	opening := &h.Sittings[h.sitting[last.stepStart]]
	isLater := last.Dated && time > last.Time
	isRetry := lastTry >= last.stepStart
	return opening.End-opening.Start > 1 && !isLater && !isRetry
}

// Close answers the questions that are waiting, and ends the predictor's life.
func (p *Predictor) Close() {
	p.flush()
	queues.Put(p.queue)
}

func (p *Predictor) flush() {
	var logits [headBlock]float32
	f := p.block.rows(0, len(p.destinations))
	f.takeLogarithms()
	p.model.head.standardise(f.context)
	p.model.head.predict(p.tape, logits[:len(p.destinations)], f, p.traces.tags)
	for row, dst := range p.destinations {
		*dst = logits[row]
		clear(f.evidence.Row(row))
		clear(f.context.Row(row))
	}
	clear(p.destinations)
	p.destinations = p.destinations[:0]
}
