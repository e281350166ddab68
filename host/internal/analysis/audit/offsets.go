package audit

import "cogdiag/internal/kernel"

// offsetVariance is how much a student's strength on a concept is taken to vary around their ability. The check of
// tags measures for itself what an offset is worth in a bank, so this need only be of the right size.
const offsetVariance = 0.5

// offsets has each student's evidence of doing better or worse on each concept than their ability explains.
type offsets struct {
	*auditor
	// met lists the concepts that each student has answers on, and sums runs beside its entries.
	met  kernel.Lists
	sums []conceptSums
}

// conceptSums adds up some answers on one concept. An answer with several tags is shared among them.
type conceptSums struct {
	// pull is the evidence for an offset, and precision its weight.
	pull, precision float32
	// byAbility is how much pull falls when the student's ability rises.
	byAbility float32
}

func (s *conceptSums) add(other conceptSums, sign float32) {
	s.pull += sign * other.pull
	s.precision += sign * other.precision
	s.byAbility += sign * other.byAbility
}

// offset returns the strength that the sums show, for an ability that is lower by drop than the one they were made at.
func (s conceptSums) offset(drop float32) float32 {
	return (s.pull + s.byAbility*drop) / (s.precision + 1/offsetVariance)
}

// share returns what one answer adds to each of its concepts.
func (o *offsets) share(answer int32) conceptSums {
	r := &o.data.Responses
	c := o.abilities.curves[r.Exercise[answer]]
	expected := c.at(float64(o.abilities.own[r.Student[answer]]))
	weight := expected * (1 - expected)
	loading := c.slope / float64(max(1, len(o.tags.Row(int(r.Exercise[answer])))))
	return conceptSums{
		pull:      float32(loading * (float64(r.Score[answer]) - expected)),
		precision: float32(loading * loading * weight),
		byAbility: float32(loading * c.slope * weight),
	}
}

func fitOffsets(a *auditor) *offsets {
	o := &offsets{auditor: a}
	// places holds each concept's place in sums, plus one. One that lies before a student's first is an earlier
	// student's.
	places := make([]int, len(a.data.Concepts))
	var met []int32
	for student := range a.data.Students {
		first := len(o.sums)
		met = met[:0]
		for _, answer := range a.byStudent.Row(student) {
			share := o.share(answer)
			for _, concept := range a.tags.Row(int(a.data.Responses.Exercise[answer])) {
				if places[concept] <= first {
					met, o.sums = append(met, concept), append(o.sums, conceptSums{})
					places[concept] = len(o.sums)
				}
				o.sums[places[concept]-1].add(share, 1)
			}
		}
		o.met.Append(met...)
	}
	return o
}

// reach says which of a student's concepts to visit.
type reach bool

const onTags, onEveryConcept reach = false, true

// each visits the offset on the concepts that an answer's student has other answers on, as it would be without this
// answer. isTag marks the concepts of its exercise.
func (o *offsets) each(answer int32, isTag []bool, which reach, visit func(concept int32, offset float32)) {
	const none = 1e-6
	student := int(o.data.Responses.Student[answer])
	share, drop := o.share(answer), o.abilities.own[student]-o.abilities.others[answer]
	lo, hi := o.met.Span(student)
	for i := lo; i < hi; i++ {
		concept := o.met.Index[i]
		if which == onTags && !isTag[concept] {
			continue
		}
		sums := o.sums[i]
		if isTag[concept] {
			sums.add(share, -1)
		}
		if sums.precision > none {
			visit(concept, sums.offset(drop))
		}
	}
}

// eachExercise visits the exercises on all cores, each with a mark on its tags.
func (a *auditor) eachExercise(visit func(exercise int, isTag []bool)) {
	kernel.ParallelBlocks(len(a.items), blockSize, func(lo, hi int) {
		isTag := make([]bool, len(a.data.Concepts))
		for exercise := lo; exercise < hi; exercise++ {
			for _, concept := range a.tags.Row(exercise) {
				isTag[concept] = true
			}
			visit(exercise, isTag)
			for _, concept := range a.tags.Row(exercise) {
				isTag[concept] = false
			}
		}
	})
}

// levels returns, for each answer, what the student's other answers say of their level on its exercise's concepts.
func (o *offsets) levels() []float32 {
	levels := make([]float32, o.data.Responses.Len())
	o.eachExercise(func(exercise int, isTag []bool) {
		tags := float32(len(o.tags.Row(exercise)))
		for _, answer := range o.byExercise.Row(exercise) {
			levels[answer] = o.abilities.others[answer]
			o.each(answer, isTag, onTags, func(_ int32, offset float32) { levels[answer] += offset / tags })
		}
	})
	return levels
}
