package trace

import (
	"slices"

	"cogdiag/internal/kernel"
)

const (
	// linkWindow is how many answers back a link reaches.
	linkWindow = 16
	// A link needs minLinkAnswers answers, and is shrunk by linkPrecision.
	minLinkAnswers, linkPrecision = 4, 10
)

// links says, for each exercise, how much of the residual on another that came shortly before carries over to it.
// The parts of one problem are linked in this way, more closely than their concepts can say.
type links struct {
	// sources lists the earlier exercises in ascending order, and weights has a value for each entry.
	sources kernel.Lists
	weights []float32
}

// window returns the first of the answers that a link can reach after some sittings. It takes only whole sittings.
func (h *History) window(sittings int) int {
	known := h.Answers(sittings)
	if known <= linkWindow {
		return 0
	}
	return h.Sittings[h.sitting[known-linkWindow-1]].End
}

// evidence sums the links into an exercise from some answers.
func (l *links) evidence(exercise int32, exercises []int32, residuals []float32) (sum float32) {
	if int(exercise) >= l.sources.Len() {
		return 0
	}
	lo, hi := l.sources.Span(int(exercise))
	for i, source := range exercises {
		if at, found := slices.BinarySearch(l.sources.Index[lo:hi], source); found {
			sum += l.weights[lo+at] * residuals[i]
		}
	}
	return sum
}

// linkSums is a regression of one residual on another.
type linkSums struct {
	answers, products, squares float32
}

func (s linkSums) plus(sign, source, target float32) linkSums {
	return linkSums{s.answers + sign, s.products + sign*source*target, s.squares + sign*source*source}
}

// weight is never negative, so that a right answer never lowers a prediction.
func (s linkSums) weight() float32 {
	if s.answers < minLinkAnswers || s.products < 0 {
		return 0
	}
	return s.products / (s.squares + linkPrecision)
}

// linkExample is a first attempt, with the answers in its window.
type linkExample struct {
	row       int32
	residual  float32
	exercises []int32
	residuals []float32
}

// linkTable holds the sums of the links into one exercise, by source.
type linkTable struct {
	sums []linkSums
	// sources lists those that have sums, which listed marks.
	sources []int32
	listed  []bool
}

func (t *linkTable) add(example *linkExample) {
	for i, source := range example.exercises {
		t.sums[source] = t.sums[source].plus(1, example.residuals[i], example.residual)
		if !t.listed[source] {
			t.sources = append(t.sources, source)
			t.listed[source] = true
		}
	}
}

// evidenceWithout returns an example's evidence, from the links of the others alone.
func (t *linkTable) evidenceWithout(example *linkExample) (sum float32) {
	for i, source := range example.exercises {
		others := t.sums[source].plus(-1, example.residuals[i], example.residual)
		sum += others.weight() * example.residuals[i]
	}
	return sum
}

// moveTo appends the table's strongest links to l as its next exercise's, and empties the table.
func (t *linkTable) moveTo(l *links) {
	// In a large bank that is answered in no fixed order, every two exercises would otherwise get a link.
	const mostLinks = 64
	var (
		kept    []int32
		weights []float32
	)
	for _, source := range t.sources {
		if weight := t.sums[source].weight(); weight > 0 {
			kept = append(kept, source)
			weights = append(weights, weight)
		}
	}
	if len(kept) > mostLinks {
		kept = kernel.Pick(kept, kernel.Largest(weights, mostLinks))
	}
	slices.Sort(kept)
	l.sources.Append(kept...)
	for _, source := range kept {
		l.weights = append(l.weights, t.sums[source].weight())
	}
	for _, source := range t.sources {
		t.sums[source], t.listed[source] = linkSums{}, false
	}
	t.sources = t.sources[:0]
}

// fitLinks estimates the links from examples, which byExercise lists. It also sets the evidence of each example's row
// of features, from links that leave that example out.
func fitLinks(examples []linkExample, byExercise kernel.Lists, f features) links {
	// Each part needs a table as long as the bank, so there are only a few.
	const mostParts = 8
	exercises := byExercise.Len()
	bounds := byExercise.Blocks(exercises, 1+len(examples)/mostParts)
	parts := make([]links, len(bounds)-1)
	kernel.Parallel(len(parts), func(part int) {
		table := linkTable{sums: make([]linkSums, exercises), listed: make([]bool, exercises)}
		for exercise := bounds[part]; exercise < bounds[part+1]; exercise++ {
			for _, index := range byExercise.Row(exercise) {
				table.add(&examples[index])
			}
			for _, index := range byExercise.Row(exercise) {
				example := &examples[index]
				f.evidence.Row(int(example.row))[evidenceLinks] = table.evidenceWithout(example)
			}
			table.moveTo(&parts[part])
		}
	})
	var all links
	for _, part := range parts {
		for exercise := range part.sources.Len() {
			all.sources.Append(part.sources.Row(exercise)...)
		}
		all.weights = append(all.weights, part.weights...)
	}
	return all
}
