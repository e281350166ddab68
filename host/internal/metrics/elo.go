package metrics

import (
	"cogdiag/host/internal/dataset"
	"cogdiag/sdk/tensor"
)

// A rating moves by about eloGain / (1 + eloSettling * its answers so far) times an answer's surprise, as in
// Pelánek, "Applications of the Elo rating system in adaptive educational systems" (2016). A student has two ratings
// that add up, so each takes half of that.
const eloGain, eloSettling = 1.0, 0.05

// Elo rates each exercise, and each student overall and on each concept. The logit of a right answer is
//
//	the exercise's ease + the student's overall rating + the mean of their ratings on its concepts
type Elo struct {
	tags     tensor.Lists
	concepts int
	ease     []rating
}

// rating is a value in logits, with what the sitting in hand has to say about it.
type rating struct {
	value, answers        float64
	surprise, information float64
	pending               int
}

func (r *rating) observe(surprise, information float64) {
	r.surprise += surprise
	r.information += information
	r.pending++
}

// settle applies what was observed. The information damps the move, or a long sitting would overshoot.
func (r *rating) settle(gain float64) {
	step := r.surprise / ((1+eloSettling*r.answers)/gain + r.information)
	*r = rating{value: r.value + step, answers: r.answers + float64(r.pending)}
}

// FitElo rates the exercises in one pass over the histories.
func FitElo(r dataset.Responses, tags tensor.Lists, concepts int) *Elo {
	elo := &Elo{tags: tags, concepts: concepts, ease: make([]rating, tags.Len())}
	var earned float64
	for _, score := range r.Score {
		earned += float64(score)
	}
	usual := tensor.Logit(offTheEnds(float32((earned + 1) / float64(r.Len()+2))))
	for exercise := range elo.ease {
		elo.ease[exercise].value = usual
	}
	elo.run(r, true)
	return elo
}

// PredictSteps implements [StepPredictor]. The exercises' ratings stay as they are.
func (e *Elo) PredictSteps(r dataset.Responses) []float32 { return e.run(r, false) }

func (e *Elo) run(r dataset.Responses, ratesExercises bool) []float32 {
	f := &eloFollower{Elo: e, r: r, ratesExercises: ratesExercises, predicted: make([]float32, r.Len())}
	f.concepts = make([]rating, e.concepts)
	follow(r, f)
	return f.predicted
}

type eloFollower struct {
	*Elo
	r              dataset.Responses
	ratesExercises bool
	predicted      []float32

	overall  rating
	concepts []rating
	// rated lists the concepts that this student has a rating on.
	rated []int32
}

func (f *eloFollower) forget() {
	for _, concept := range f.rated {
		f.concepts[concept] = rating{}
	}
	f.overall, f.rated = rating{}, f.rated[:0]
}

func (f *eloFollower) predict(i int32) {
	exercise := f.r.Exercise[i]
	concepts := f.tags.Row(int(exercise))
	sum := f.ease[exercise].value + f.overall.value
	for _, concept := range concepts {
		sum += f.concepts[concept].value / float64(len(concepts))
	}
	f.predicted[i] = float32(tensor.Logistic(sum))
}

func (f *eloFollower) learn(sitting []int32) {
	for _, i := range sitting {
		exercise, p := f.r.Exercise[i], float64(f.predicted[i])
		surprise, information := float64(f.r.Score[i])-p, p*(1-p)
		f.overall.observe(surprise, information)
		for _, concept := range f.tags.Row(int(exercise)) {
			f.rated = append(f.rated, concept)
			f.concepts[concept].observe(surprise, information)
		}
		if f.ratesExercises {
			f.ease[exercise].observe(surprise, information)
			f.ease[exercise].settle(eloGain)
		}
	}
	f.overall.settle(eloGain / 2)
	for _, i := range sitting {
		for _, concept := range f.tags.Row(int(f.r.Exercise[i])) {
			f.concepts[concept].settle(eloGain / 2)
		}
	}
}
