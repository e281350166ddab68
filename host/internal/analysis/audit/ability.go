package audit

import (
	"context"

	"cogdiag/internal/kernel"
)

// abilities is a two-parameter item response model of the answers.
type abilities struct {
	curves []curve
	// own is each student's ability. others has, for each answer, its student's ability from their other answers alone.
	own, others []float32
}

// blockSize is how many students, or exercises, are one task for a core.
const blockSize = 64

// fitAbilities fits students and exercises in turn. Each exercise is fitted to abilities that its own answers had no
// part in, or it would seem to tell students apart by agreeing with itself.
//
// group gives each student a small number, and may be nil. Each group's abilities are drawn toward its own mean: drawn
// toward a common one, an abler group would seem to find every exercise easier than their ability explains.
func fitAbilities(ctx context.Context, a *auditor, group []uint8) (*abilities, error) {
	const rounds, priorSlope, slopeVariance = 8, 1, 1
	scores := a.data.Responses.Score
	fit := &abilities{
		curves: make([]curve, len(a.items)),
		own:    make([]float32, len(a.data.Students)),
		others: make([]float32, len(scores)),
	}
	for exercise := range fit.curves {
		start := curve{slope: priorSlope}
		fit.curves[exercise] = start.refit(a.byExercise.Row(exercise), scores, fit.others, priorSlope, slopeVariance, 2)
	}
	for range rounds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		means := fit.groupMeans(a, group)
		kernel.ParallelBlocks(len(fit.own), blockSize, func(lo, hi int) {
			for student := lo; student < hi; student++ {
				fit.refitStudent(a, student, means[groupOf(group, student)])
			}
		})
		kernel.ParallelBlocks(len(fit.curves), blockSize, func(lo, hi int) {
			for exercise := lo; exercise < hi; exercise++ {
				answers := a.byExercise.Row(exercise)
				last := fit.curves[exercise]
				fit.curves[exercise] = last.refit(answers, scores, fit.others, priorSlope, slopeVariance, 1)
			}
		})
	}
	return fit, nil
}

func groupOf(group []uint8, student int) uint8 {
	if group == nil {
		return 0
	}
	return group[student]
}

// groupMeans returns each group's mean ability, less everyone's.
func (fit *abilities) groupMeans(a *auditor, group []uint8) (means [groupKinds]float64) {
	var counts [groupKinds]float64
	var overall float64
	for student, ability := range fit.own {
		if len(a.byStudent.Row(student)) > 0 {
			means[groupOf(group, student)] += float64(ability)
			counts[groupOf(group, student)]++
			overall += float64(ability) / float64(a.review.Students)
		}
	}
	for kind := range means {
		means[kind] = means[kind]/max(counts[kind], 1) - overall
	}
	return means
}

// refitStudent takes a Newton step under a prior of variance 1, and then the same step without each answer.
func (fit *abilities) refitStudent(a *auditor, student int, priorMean float64) {
	const longestStep = 1.5
	r, ability := &a.data.Responses, float64(fit.own[student])
	lo, hi := a.byStudent.Span(student)
	evidence := func(i int) (pull, precision float64) {
		c := fit.curves[r.Exercise[i]]
		expected := c.at(ability)
		return c.slope * (float64(r.Score[i]) - expected), c.slope * c.slope * expected * (1 - expected)
	}
	stepped := func(pull, precision float64) float32 {
		return float32(ability + max(-longestStep, min(pull/precision, longestStep)))
	}
	pull, precision := priorMean-ability, 1.0
	for i := lo; i < hi; i++ {
		ownPull, ownPrecision := evidence(i)
		pull, precision = pull+ownPull, precision+ownPrecision
	}
	for i := lo; i < hi; i++ {
		ownPull, ownPrecision := evidence(i)
		fit.others[i] = stepped(pull-ownPull, precision-ownPrecision)
	}
	fit.own[student] = stepped(pull, precision)
}
