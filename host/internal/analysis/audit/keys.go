package audit

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
)

// checkKeys finds the exercises that abler students get right less often than others, or no more often.
func (a *auditor) checkKeys() {
	for _, exercise := range metrics.Reversed(a.items) {
		a.doubted[exercise] = true
		a.find(exercise, ReversedKey, a.byHalves(exercise), a.keyAdvice(exercise))
	}
	for _, s := range likelyFaults(a.flatSuspects()) {
		a.doubted[s.exercise] = true
		a.find(s.exercise, Uninformative, a.byHalves(s.exercise), message.New("uninformative_advice",
			"check its wording and its marking, and leave it out of diagnoses until it is mended"))
	}
	for exercise, item := range a.items {
		mean := item.All.Mean()
		if item.All.Answers >= firmAnswers && (mean == 0 || mean == 1) {
			a.doubted[exercise] = true
			a.find(int32(exercise), Uninformative,
				message.New("unanimous_evidence",
					"all {answers} students scored {score}%", item.All.Answers, percent(mean)),
				message.New("unanimous_advice",
					"check its key; if that is right, it is too easy or too hard to tell students apart"))
		}
	}
}

func (a *auditor) byHalves(exercise int32) message.Message {
	strong, weak := a.items[exercise].Strong, a.items[exercise].Weak
	return message.New("halves_evidence",
		"the {stronger} students who are stronger elsewhere scored {stronger_score}%, "+
			"and the {weaker} weaker ones {weaker_score}%",
		strong.Answers, percent(strong.Earned/max(1, float64(strong.Answers))),
		weak.Answers, percent(weak.Earned/max(1, float64(weak.Answers))))
}

// keyAdvice names the likely key, if the choices are known.
func (a *auditor) keyAdvice(exercise int32) message.Message {
	const leastShare = 0.1
	var best *ChoiceFigures
	for _, choice := range a.choicesOf(int(exercise)) {
		if choice.Share >= leastShare && (best == nil || choice.Ability > best.Ability) {
			best = &choice
		}
	}
	if best == nil || best.MeanScore >= 0.5 {
		return message.New("reversed_key_advice", "check its key, and correct the marks if the key is wrong")
	}
	return message.New("reversed_key_choice_advice",
		"check its key, since the strongest students chose {choice:q}, and correct the marks if that is right",
		best.Choice)
}

// flatSuspects gives each exercise that can be judged the chance that it is sound, given its slope on ability.
// A sound slope is log-normal, as this bank's are. A flat one is near 0, and a reversed one is a sound one's negative.
func (a *auditor) flatSuspects() []suspect {
	const (
		flatShare, reversedShare = 0.04, 0.01
		// flatDeviation lets a slope count as flat, though very many answers show that it is not exactly 0.
		flatDeviation = 0.08
	)
	exercises, curves := a.slopes()
	sound := soundSlopes(curves)
	var suspects []suspect
	for i, c := range curves {
		if a.doubted[exercises[i]] {
			continue
		}
		noise := math.Sqrt(c.slopeVariance)
		ifSound := (1 - flatShare - reversedShare) * chanceOfSlope(sound, c.slope, noise)
		ifReversed := reversedShare * chanceOfSlope(sound, -c.slope, noise)
		ifFlat := flatShare * distuv.Normal{Sigma: math.Hypot(noise, flatDeviation)}.Prob(c.slope)
		// A slope that is many times its noise above 0 has no chance under any of the three.
		if ifFaulty := ifFlat + ifReversed; ifFaulty > 0 && c.slope < sound.Median()/2 {
			suspects = append(suspects, suspect{exercises[i], ifSound / (ifSound + ifFaulty)})
		}
	}
	return suspects
}

// slopes fits each exercise that can be judged to its students' levels, with hardly any prior.
func (a *auditor) slopes() (exercises []int32, curves []curve) {
	const priorVariance, steps = 25, 3
	levels, all := a.offsets.levels(), make([]curve, len(a.items))
	a.eachExercise(func(exercise int, _ []bool) {
		all[exercise] = a.abilities.curves[exercise].refit(
			a.byExercise.Row(exercise), a.data.Responses.Score, levels, 0, priorVariance, steps)
	})
	for exercise, c := range all {
		if a.unjudged(exercise) == nil {
			exercises, curves = append(exercises, int32(exercise)), append(curves, c)
		}
	}
	return exercises, curves
}

// soundSlopes estimates how the slopes of a bank's sound exercises vary. A small bank mostly gets the usual figures.
func soundSlopes(curves []curve) distuv.LogNormal {
	const usualSpread, leastSpread, usualWorth, leastSlope = 0.35, 0.25, 5, 0.05
	if len(curves) == 0 {
		return distuv.LogNormal{Sigma: usualSpread}
	}
	var logs, noises []float64
	for _, c := range curves {
		slope := max(c.slope, leastSlope)
		logs, noises = append(logs, math.Log(slope)), append(noises, c.slopeVariance/(slope*slope))
	}
	centre := median(logs)
	deviation := robustDeviation(logs, centre)
	variance := deviation*deviation - median(noises)
	own := float64(len(curves)) / float64(len(curves)+usualWorth)
	variance = own*max(variance, leastSpread*leastSpread) + (1-own)*usualSpread*usualSpread
	return distuv.LogNormal{Mu: own * centre, Sigma: math.Sqrt(variance)}
}

// chanceOfSlope returns the density of an estimated slope, whose true one is drawn from slopes.
func chanceOfSlope(slopes distuv.LogNormal, estimate, noise float64) float64 {
	const reach, step = 6.0, 0.1 // in standard deviations of the log
	var density float64
	for z := -reach; z <= reach; z += step {
		slope := math.Exp(slopes.Mu + z*slopes.Sigma)
		// No estimate counts as finer than the grid, which would let it fall between two points.
		spread := max(noise, slope*slopes.Sigma*step)
		density += step * distuv.UnitNormal.Prob(z) * distuv.Normal{Mu: slope, Sigma: spread}.Prob(estimate)
	}
	return density
}
