package model

import (
	"context"
	"fmt"
	"math"

	"cogdiag/internal/hash"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// This file has the probes: made-up questions whose answers show how a plugin scores a stored model. They go straight
// to the plugin, so that a change in the host's own scoring does not show in them.
//
// Model files hold the answers alone. So the questions must never change, or every trained model would be refused.

const (
	probeStudents, probeExercises, probeConcepts = 4, 12, 8
	// probeTolerance allows for another processor's arithmetic, as a share of a figure or of 1, whichever is larger.
	probeTolerance = 1e-3
	// notANumber stands for NaN, which a model file cannot hold.
	notANumber = -math.MaxFloat32
)

// probeResults has a row of figures for each kind, by the name that a refusal gives it.
type probeResults map[string]tensor.Matrix

func (p probeResults) add(kind string, figures ...[]float32) {
	var row []float32
	for _, part := range figures {
		for _, figure := range part {
			if isNaN(figure) {
				figure = notANumber
			}
			row = append(row, figure)
		}
	}
	if len(row) > 0 {
		p[kind] = tensor.Wrap(1, len(row), row)
	}
}

// The kinds of figure, in the order in which they are compared.
const probabilityKind, logitKind, masteryKind, boundKind = "probability", "logit", "mastery", "interval bound"

// difference describes the figure that has moved furthest in the first kind that differs. It is empty if none does.
func (p probeResults) difference(now probeResults) string {
	for _, kind := range []string{probabilityKind, logitKind, masteryKind, boundKind} {
		before, after := p[kind].Data, now[kind].Data
		if len(before) != len(after) {
			return fmt.Sprintf("%d figures for %s became %d", len(before), kind, len(after))
		}
		furthest, most := -1, probeTolerance
		for i := range before {
			size := max(1, min(math.Abs(float64(before[i])), math.Abs(float64(after[i]))))
			moved := math.Abs(float64(after[i])-float64(before[i])) / size
			if before[i] != after[i] && !(moved <= most) {
				furthest, most = i, moved
			}
		}
		if furthest >= 0 {
			return fmt.Sprintf("%s %.3g became %.3g", kind, before[furthest], after[furthest])
		}
	}
	return ""
}

// spaced returns at most limit indexes, evenly spaced over [0, count).
func spaced(count, limit int) []int32 {
	indexes := make([]int32, min(count, limit))
	for i := range indexes {
		indexes[i] = int32(i * count / len(indexes))
	}
	return indexes
}

// probePairs pairs each of the students with each exercise.
func probePairs(students int, exercises []int32) sdk.Pairs {
	var pairs sdk.Pairs
	for student := range int32(students) {
		for _, exercise := range exercises {
			pairs.Student = append(pairs.Student, student)
			pairs.Exercise = append(pairs.Exercise, exercise)
		}
	}
	return pairs
}

// probeEstimator asks about students who range from all wrong to all right. heldKeys is the students that the model
// holds, if any: a model that takes no new students can be asked about nobody else.
func probeEstimator(ctx context.Context, scorer sdk.Scorer, bank *sdk.Bank, heldKeys []string) (probeResults, error) {
	const firstTime, day = 1_700_000_000_000, 86_400_000
	query := sdk.Query{Grid: spaced(bank.Tags.Len(), probeExercises)}
	query.Students = probeStudents
	if len(heldKeys) > 0 {
		query.Students = min(probeStudents, len(heldKeys))
		query.StudentKeys = heldKeys[:query.Students]
	}
	query.Pairs = probePairs(query.Students, query.Grid)
	answers := &query.Responses
	for student := range query.Students {
		for step, exercise := range query.Grid[:(len(query.Grid)+1)/2] {
			var score float32
			if step%(probeStudents-1) < student {
				score = 1
			}
			answers.Student = append(answers.Student, int32(student))
			answers.Exercise = append(answers.Exercise, exercise)
			answers.Score = append(answers.Score, score)
			answers.Time = append(answers.Time, firstTime+day*int64(step))
			answers.Order = append(answers.Order, int32(step))
		}
	}
	// Each exercise stands for its first concept, unless an earlier one does.
	isAsked := map[int32]bool{}
	for position, exercise := range query.Grid {
		if concept := bank.Tags.Row(int(exercise))[0]; !isAsked[concept] {
			isAsked[concept] = true
			query.Concepts = append(query.Concepts, concept)
			query.Samples.Append(int32(position))
		}
	}

	scores, err := scorer.Score(ctx, &query)
	if err != nil {
		return nil, err
	}
	results := probeResults{}
	results.add(probabilityKind, scores.Pairs, scores.Grid.Data)
	results.add(masteryKind, scores.Mastery.Data)
	results.add(boundKind, scores.Low.Data, scores.High.Data)
	return results, nil
}

// probeInteraction asks about students whose vectors are made up.
func probeInteraction(
	ctx context.Context, scorer sdk.InteractionScorer, stored *sdk.InteractionModel,
) (probeResults, error) {
	const levels = 2001
	students := tensor.New(probeStudents, stored.Exercises.Cols)
	for i := range students.Data {
		students.Data[i] = float32(hash.Mix(0, uint64(i))%levels)/(levels-1) - 0.5
	}
	query := sdk.InteractionQuery{
		Vectors:  sdk.Vectors{Students: students},
		Grid:     spaced(stored.Bank.Tags.Len(), probeExercises),
		Concepts: spaced(len(stored.Bank.Concepts), probeConcepts),
	}
	query.Pairs = probePairs(probeStudents, query.Grid)

	logits, err := scorer.Score(ctx, &query)
	if err != nil {
		return nil, err
	}
	results := probeResults{}
	results.add(logitKind, logits.Pairs, logits.Grid.Data)
	results.add(masteryKind, logits.Abilities.Data)
	return results, nil
}
