package metrics

import (
	"cmp"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// DOA looks at the ten concepts with the most tested answers, and Profile at fifty.
const doaConcepts, profileConcepts = 10, 50

// Panel is the students and concepts whose diagnoses are judged, with the tested answers that judge them.
type Panel struct {
	// Students ascend. They are those with a known answer: in a scenario with new students, only the new ones.
	Students []int32
	// Concepts come busiest first.
	Concepts []int32

	// test has the panel's students only, numbered by their place in it, and tags has places in Concepts.
	test dataset.Responses
	tags tensor.Lists
	// surprises is each tested score less what one ability per student predicts.
	surprises []float64
}

// NewPanel prepares the judging of diagnoses that were made from the known responses.
func NewPanel(split *Split, known dataset.Responses) *Panel {
	data := split.data
	p := &Panel{Students: slices.Compact(slices.Clone(known.Student))}
	if slices.Contains(split.NewStudent, true) {
		p.Students = slices.DeleteFunc(p.Students, func(student int32) bool { return !split.NewStudent[student] })
	}
	p.test = split.Test().OfStudents(p.Students)

	tags, answers := Tags(data), make([]int, len(data.Concepts))
	for _, exercise := range p.test.Exercise {
		for _, concept := range tags.Row(int(exercise)) {
			answers[concept]++
		}
	}
	isUntested := func(concept int32) bool { return answers[concept] == 0 }
	p.Concepts = slices.DeleteFunc(kernel.Count(len(answers)), isUntested)
	slices.SortStableFunc(p.Concepts, func(a, b int32) int { return cmp.Compare(answers[b], answers[a]) })
	p.Concepts = p.Concepts[:min(len(p.Concepts), profileConcepts)]
	for exercise := range tags.Len() {
		var places []int32
		for _, concept := range tags.Row(exercise) {
			if place := slices.Index(p.Concepts, concept); place >= 0 {
				places = append(places, int32(place))
			}
		}
		p.tags.Append(places...)
	}

	ability, ease := rasch(known, len(data.Students), len(data.Exercises))
	p.surprises = make([]float64, p.test.Len())
	for i, score := range p.test.Score {
		student, exercise := p.Students[p.test.Student[i]], p.test.Exercise[i]
		p.surprises[i] = float64(score) - tensor.Logistic(ability[student]+ease[exercise])
	}
	return p
}

// rasch fits one ability per student and one ease per exercise, under standard normal priors.
func rasch(r dataset.Responses, students, exercises int) (ability, ease []float64) {
	const sweeps = 6
	ability, ease = make([]float64, students), make([]float64, exercises)
	odds := func(logits []float64) []float64 {
		result := make([]float64, len(logits))
		for i, x := range logits {
			result[i] = math.Exp(x)
		}
		return result
	}
	newtonStep := func(values []float64, owners []int32) {
		pull, information := make([]float64, len(values)), make([]float64, len(values))
		studentOdds, exerciseOdds := odds(ability), odds(ease)
		for i, owner := range owners {
			p := 1 - 1/(1+studentOdds[r.Student[i]]*exerciseOdds[r.Exercise[i]])
			pull[owner] += float64(r.Score[i]) - p
			information[owner] += p * (1 - p)
		}
		for i := range values {
			values[i] += (pull[i] - values[i]) / (information[i] + 1)
		}
	}
	for range sweeps {
		newtonStep(ease, r.Exercise)
		newtonStep(ability, r.Student)
	}
	return ability, ease
}

// DOA is the degree of agreement: of two students who differ on an exercise, how often the one who got it right has
// the higher mastery of its concept, averaged over concepts. Chance is 50. mastery is students x concepts.
func (p *Panel) DOA(mastery tensor.Matrix) Statistic {
	var agreeing, pairs [doaConcepts]float64
	byExercise := kernel.Group(p.test.Exercise, p.tags.Len())
	for exercise := range byExercise.Len() {
		for _, concept := range p.tags.Row(exercise) {
			if concept >= doaConcepts {
				continue
			}
			var ranking ranking
			for _, i := range byExercise.Row(exercise) {
				ranking.add(p.test.Score[i], mastery.At(int(p.test.Student[i]), int(concept)))
			}
			a, n := ranking.agreement()
			agreeing[concept] += a
			pairs[concept] += n
		}
	}
	var sum, concepts float64
	for concept, n := range pairs {
		if n > 0 {
			sum += agreeing[concept] / n
			concepts++
		}
	}
	if concepts == 0 {
		return Absent("no_students_differ", "no two tested students differ on an exercise of the busiest concepts")
	}
	return Present(points * sum / concepts)
}

// Profile is the correlation, within a student, between how far a concept is said to stand from their overall level
// and how far their tested answers on it stand from a one-ability model. Chance is 0, and a model of one ability stays
// near it, however high its DOA. expected is students x concepts.
func (p *Panel) Profile(expected tensor.Matrix) Statistic {
	standing := standings(expected)
	var pooled moments
	for lo, hi := range runs(p.test.Student) {
		var own moments
		for i := lo; i < hi; i++ {
			concepts := p.tags.Row(int(p.test.Exercise[i]))
			if len(concepts) == 0 {
				continue
			}
			var said float64
			for _, concept := range concepts {
				said += float64(standing.At(int(p.test.Student[i]), int(concept)))
			}
			own.add(said/float64(len(concepts)), p.surprises[i])
		}
		own = own.centred()
		pooled.n += own.n
		pooled.xx += own.xx
		pooled.xy += own.xy
		pooled.yy += own.yy
	}
	if r, ok := pooled.correlation(); ok {
		return Present(points * r)
	}
	return Absent("no_diagnosis_differs",
		"no student's diagnosis differs between the concepts that they were tested on")
}

// standings returns the logits of expected, less each concept's regression on the students' mean logits.
func standings(expected tensor.Matrix) tensor.Matrix {
	logits := tensor.New(expected.Rows, expected.Cols)
	overall, fits := make([]float64, expected.Rows), make([]moments, expected.Cols)
	for student := range expected.Rows {
		row := logits.Row(student)
		for concept, p := range expected.Row(student) {
			row[concept] = float32(tensor.Logit(offTheEnds(p)))
			overall[student] += float64(row[concept]) / float64(len(row))
		}
		for concept, x := range row {
			fits[concept].add(overall[student], float64(x))
		}
	}
	for concept, fit := range fits {
		var slope float64
		if c := fit.centred(); varies(c.xx, c.n) {
			slope = c.xy / c.xx
		}
		for student, level := range overall {
			logits.Row(student)[concept] -= float32(fit.y/fit.n + slope*(level-fit.x/fit.n))
		}
	}
	return logits
}
