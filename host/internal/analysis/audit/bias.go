package audit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

// What a student is to a comparison. One who is in both groups counts as in neither.
const (
	inNeither uint8 = iota
	inFirst
	inSecond
	groupKinds
)

// comparison is two groups of students.
type comparison struct {
	first, second string
	// group has an entry for each student.
	group []uint8
}

// compared checks the groups to compare, and returns nil if there are none.
func (a *auditor) compared(names []string) (*comparison, error) {
	if names == nil {
		return nil, nil
	}
	names, err := twoGroups(names, a.data.Groups())
	if err != nil {
		return nil, err
	}
	c := &comparison{first: names[0], second: names[1], group: make([]uint8, len(a.data.Students))}
	var sizes [groupKinds]int
	for i, student := range a.data.Students {
		first, second := slices.Contains(student.Groups, c.first), slices.Contains(student.Groups, c.second)
		switch {
		case len(a.byStudent.Row(i)) == 0 || first == second:
		case first:
			c.group[i] = inFirst
		default:
			c.group[i] = inSecond
		}
		sizes[c.group[i]]++
	}
	for i, name := range names {
		if size := sizes[inFirst+uint8(i)]; size < leastAnswers {
			a.note(message.New("compare_group_tiny",
				"bias was not checked: {group:q} has {students} students who have answered "+
					"and are not in the other group, "+
					"and {least} are needed", name, size, leastAnswers))
			return nil, nil
		}
	}
	return c, nil
}

// twoGroups returns the groups that a user wrote, who may have put a space after the comma.
func twoGroups(written, known []string) ([]string, error) {
	names := slices.Clone(written)
	for i, name := range names {
		if !slices.Contains(known, name) {
			names[i] = strings.TrimSpace(name)
		}
	}
	if len(names) != 2 || names[0] == names[1] || slices.Contains(names, "") {
		return nil, message.Invalid("compare", "compare_needs_two",
			"name two different groups, with a comma between them")
	}
	if len(known) == 0 {
		return nil, message.Invalid("compare", "compare_without_groups",
			"no student is in any group; give the students their groups, or compare none")
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, message.Invalid("compare", "compare_no_group",
				"no student is in {group:q}; the groups are: {groups}", name, listing.Quoted(alikeFirst(known, name)))
		}
	}
	return names, nil
}

// alikeFirst puts first the groups that begin like a name, since a message lists only a few.
func alikeFirst(groups []string, name string) []string {
	name = strings.ToLower(name)
	shared := make(map[string]int, len(groups))
	for _, group := range groups {
		lower, length := strings.ToLower(group), 0
		for length < min(len(lower), len(name)) && lower[length] == name[length] {
			length++
		}
		shared[group] = length
	}
	return slices.SortedStableFunc(slices.Values(groups), func(a, b string) int { return shared[b] - shared[a] })
}

// shift is how much easier an exercise is for the second group than for the first at the same ability, in logits.
type shift struct {
	exercise           int32
	estimate, variance float64
	// curve is the first group's, and ability the mean of both groups' students.
	curve   curve
	ability float64
}

// checkBias looks for uniform differential item functioning, by logistic regression on ability and group.
func (a *auditor) checkBias(ctx context.Context, c *comparison) error {
	// This is where ETS's scale, on which it is 1, begins to call a difference more than negligible.
	const leastEffect = 1 / 2.35
	fit, err := fitAbilities(ctx, a, c.group)
	if err != nil {
		return err
	}
	shifts := a.shifts(c, fit)
	// An exercise is biased only beside others, most of which must be fair.
	const leastExercises = 5
	if len(shifts) < leastExercises {
		a.note(message.New("compare_nothing_in_common",
			"bias was not checked: the groups have {count} exercises in common with {least} answers from each, "+
				"and {needed} are needed",
			len(shifts), leastAnswers, leastExercises))
		return nil
	}
	if left := len(a.items) - len(shifts); left > 0 {
		a.note(message.New("compare_some_left_out",
			"{count} exercises were not checked for bias: "+
				"each needs {least} answers from each group, and no other fault",
			left, leastAnswers))
	}
	a.removeCommonShifts(shifts)
	suspects, byExercise := make([]suspect, len(shifts)), map[int32]shift{}
	for i, s := range shifts {
		suspects[i] = suspect{s.exercise, 2 * distuv.UnitNormal.CDF(-math.Abs(s.estimate)/math.Sqrt(s.variance))}
		byExercise[s.exercise] = s
	}
	for _, suspected := range significant(suspects) {
		if s := byExercise[suspected.exercise]; math.Abs(s.estimate) >= leastEffect {
			a.findBiased(c, s)
		}
	}
	return nil
}

// shifts fits every sound exercise that both groups have answered often enough.
func (a *auditor) shifts(c *comparison, fit *abilities) []shift {
	all := make([]*shift, len(a.items))
	a.eachExercise(func(exercise int, _ []bool) {
		var answers [groupKinds][]int32
		for _, answer := range a.byExercise.Row(exercise) {
			group := c.group[a.data.Responses.Student[answer]]
			answers[group] = append(answers[group], answer)
		}
		enough := min(len(answers[inFirst]), len(answers[inSecond])) >= leastAnswers
		if enough && !a.doubted[exercise] && a.unjudged(exercise) == nil {
			all[exercise] = a.fitShift(int32(exercise), fit, answers[inFirst], answers[inSecond])
		}
	})
	var shifts []shift
	for _, s := range all {
		if s != nil {
			shifts = append(shifts, *s)
		}
	}
	return shifts
}

// fitShift gives each group its own intercept under one slope, by Newton's method.
func (a *auditor) fitShift(exercise int32, fit *abilities, first, second []int32) *shift {
	// The priors only keep the figures finite where a whole group is right.
	const steps, priorVariance, longestStep = 6, 16, 2.0
	start := fit.curves[exercise]
	curves, s := [2]curve{start, start}, &shift{exercise: exercise}
	for range steps {
		var pull, weight, mean [2]float64
		slopePull, slopeWeight := (start.slope-curves[0].slope)/priorVariance, 1.0/priorVariance
		for g, answers := range [][]int32{first, second} {
			pull[g], weight[g] = (start.intercept-curves[g].intercept)/priorVariance, 1.0/priorVariance
			for _, answer := range answers {
				ability := float64(fit.others[answer])
				expected := curves[g].at(ability)
				residual, w := float64(a.data.Responses.Score[answer])-expected, expected*(1-expected)
				pull[g] += residual
				weight[g] += w
				mean[g] += w * ability
				slopePull += residual * ability
				slopeWeight += w * ability * ability
			}
			// What is left of the slope's evidence is that within the groups.
			mean[g] /= weight[g]
			slopePull -= mean[g] * pull[g]
			slopeWeight -= mean[g] * mean[g] * weight[g]
		}
		slopeStep := max(-longestStep, min(slopePull/slopeWeight, longestStep))
		for g := range curves {
			curves[g].slope += slopeStep
			curves[g].slopeVariance = 1 / slopeWeight
			curves[g].intercept += max(-longestStep, min(pull[g]/weight[g]-mean[g]*slopeStep, longestStep))
		}
		apart := mean[1] - mean[0]
		s.variance = 1/weight[0] + 1/weight[1] + apart*apart/slopeWeight
	}
	s.curve, s.estimate = curves[0], curves[1].intercept-curves[0].intercept
	for _, answer := range slices.Concat(first, second) {
		s.ability += float64(fit.others[answer]) / float64(len(first)+len(second))
	}
	return s
}

// removeCommonShifts takes out of each shift what a difference in level explains: in the whole bank, or on its
// concepts. A class that was taught fractions better finds all of them easier, and none is unfair for that.
func (a *auditor) removeCommonShifts(shifts []shift) {
	overall, _ := commonLead(shifts)
	byConcept := make([][]shift, len(a.data.Concepts))
	for _, s := range shifts {
		for _, concept := range a.tags.Row(int(s.exercise)) {
			byConcept[concept] = append(byConcept[concept], s)
		}
	}
	leads := make([]float64, len(byConcept))
	for concept, own := range byConcept {
		leads[concept] = overall
		// With fewer exercises than this, one that is biased could carry the median.
		const leastExercises = 4
		if len(own) < leastExercises {
			continue
		}
		if lead, noise := commonLead(own); math.Abs(lead-overall) > 2*noise {
			leads[concept] = lead
		}
	}
	for i := range shifts {
		s, lead := &shifts[i], overall
		tags := a.tags.Row(int(s.exercise))
		for _, concept := range tags {
			lead += (leads[concept] - overall) / float64(len(tags))
		}
		s.estimate -= lead * s.curve.slope
		s.variance += lead * lead * s.curve.slopeVariance
	}
}

// commonLead returns how much abler the second group would have to be to explain the median shift, and its noise.
func commonLead(shifts []shift) (lead, noise float64) {
	const leastSlope = 0.3
	leads, variances := make([]float64, len(shifts)), make([]float64, len(shifts))
	for i, s := range shifts {
		slope := max(s.curve.slope, leastSlope)
		leads[i], variances[i] = s.estimate/slope, s.variance/(slope*slope)
	}
	// A median's variance is pi/2 times a mean's.
	return median(leads), math.Sqrt(math.Pi / 2 * median(variances) / float64(len(shifts)))
}

func (a *auditor) findBiased(c *comparison, s shift) {
	shifted := s.curve
	shifted.intercept += s.estimate
	against, favoured, low, high := c.second, c.first, shifted.at(s.ability), s.curve.at(s.ability)
	if s.estimate > 0 {
		against, favoured, low, high = favoured, against, high, low
	}
	effect := math.Abs(s.estimate)
	finding := a.find(s.exercise, Biased,
		message.New("biased_evidence",
			"at the same ability, a student of {against:q} would score {low}% and one of {favoured:q} {high}% "+
				"({effect} logits, give or take {margin})",
			against, percent(low), favoured, percent(high),
			fmt.Sprintf("%.2f", effect), fmt.Sprintf("%.2f", 2*math.Sqrt(s.variance))),
		message.New("biased_advice",
			"look in it for wording or knowledge that only one group has, or ask whether both were taught it"))
	finding.Effect, finding.Against = rounded(effect), against
}
