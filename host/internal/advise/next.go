package advise

import (
	"cmp"
	"context"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
)

// Wish says which exercises to pick for a student.
type Wish struct {
	Student string
	// Concepts keeps only the exercises on or under one of them. With none, practice is on the student's weakest.
	Concepts []string
	// Among keeps only these exercises, unless it is empty.
	Among []string
	Count int
	// Target is the expected score that practice aims at.
	Target float32
}

// Pick is an exercise for a student to try.
type Pick struct {
	dataset.Exercise
	// For is the concept that it was picked for, if there is one.
	For         string
	Probability float32
}

// Adviser picks from a bank, and never an exercise that the student has answered.
type Adviser struct {
	Snapshot *model.Snapshot
	// Bank has the exercises that can be set, and the concept tree. Answers has the student's responses.
	Bank, Answers *dataset.Dataset
}

// MostInformative returns the exercises whose answers would tell most about the student, best first.
// Each is judged alone, so an adaptive test asks again after every answer.
func (a Adviser) MostInformative(ctx context.Context, wish Wish) ([]Pick, error) {
	open := a.open(wish)
	if len(wish.Concepts) > 0 {
		open = slices.DeleteFunc(open, func(p Pick) bool {
			return !slices.ContainsFunc(wish.Concepts, func(concept string) bool { return a.Bank.Covers(concept, p.Concepts) })
		})
	}
	ids, order := make([]string, len(open)), make([]int, len(open))
	for i, pick := range open {
		ids[i], order[i] = pick.ID, i
	}
	gains := a.Snapshot.InformationGain(a.Answers, wish.Student, ids)
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(gains[j], gains[i]) })
	picks := make([]Pick, min(wish.Count, len(order)))
	for i := range picks {
		picks[i] = open[order[i]]
	}
	return picks, a.predict(ctx, wish.Student, picks)
}

// Practice returns the exercises on which the student's expected score is nearest the target, from each concept in turn.
// If no concept is given and none has enough answers to be ranked, they come from the whole bank.
func (a Adviser) Practice(ctx context.Context, wish Wish) (picks []Pick, err error) {
	open, concepts := a.open(wish), wish.Concepts
	if len(concepts) == 0 {
		if concepts, err = a.weakest(ctx, wish.Student, open); err != nil {
			return nil, err
		}
	}
	// Each candidate is listed once for each of the concepts that it tests.
	var candidates []Pick
	for _, concept := range concepts {
		for _, pick := range open {
			if pick.For = concept; a.Bank.Covers(concept, pick.Concepts) {
				candidates = append(candidates, pick)
			}
		}
	}
	if len(concepts) == 0 {
		candidates, concepts = open, []string{""}
	}
	if err := a.predict(ctx, wish.Student, candidates); err != nil {
		return nil, err
	}
	miss := func(p Pick) float64 { return math.Abs(float64(p.Probability - wish.Target)) }
	slices.SortStableFunc(candidates, func(p, q Pick) int { return cmp.Compare(miss(p), miss(q)) })
	for turn := 0; len(picks) < wish.Count && len(candidates) > 0; turn++ {
		if i := slices.IndexFunc(candidates, func(p Pick) bool { return p.For == concepts[turn%len(concepts)] }); i >= 0 {
			best := candidates[i]
			picks, candidates = append(picks, best), slices.DeleteFunc(candidates, func(p Pick) bool { return p.ID == best.ID })
		}
	}
	return picks, nil
}

// weakest returns the few concepts that stand lowest against the student's own level, of those that have a standing
// and tag an open exercise.
func (a Adviser) weakest(ctx context.Context, student string, open []Pick) (concepts []string, err error) {
	const few = 3
	tagged := map[string]bool{}
	for _, pick := range open {
		for _, concept := range pick.Concepts {
			tagged[concept] = true
		}
	}
	err = a.Snapshot.Diagnose(ctx, a.Answers, model.Filter{Students: []string{student}, StandingsOnly: true}, func(d *model.Diagnoses) error {
		var ranked []int
		for i, concept := range d.Concepts {
			if tagged[concept.ID] && d.Standing(0, i) != model.Unknown {
				ranked = append(ranked, i)
			}
		}
		slices.SortStableFunc(ranked, func(i, j int) int { return cmp.Compare(d.Departure.At(0, i), d.Departure.At(0, j)) })
		for _, i := range ranked[:min(few, len(ranked))] {
			concepts = append(concepts, d.Concepts[i].ID)
		}
		return nil
	})
	return concepts, err
}

// open returns the exercises that the student has not answered, of those that the wish allows.
func (a Adviser) open(wish Wish) []Pick {
	answered := map[string]bool{}
	if index, ok := a.Answers.StudentIndex(wish.Student); ok {
		for _, exercise := range a.Answers.Responses.OfStudents([]int32{int32(index)}).Exercise {
			answered[a.Answers.Exercises[exercise].ID] = true
		}
	}
	among := slices.Sorted(slices.Values(wish.Among))
	open := make([]Pick, 0, len(a.Bank.Exercises))
	for _, exercise := range a.Bank.Exercises {
		_, listed := slices.BinarySearch(among, exercise.ID)
		if (listed || len(among) == 0) && !answered[exercise.ID] && a.Snapshot.Knows(exercise.ID) {
			open = append(open, Pick{Exercise: exercise})
		}
	}
	return open
}

func (a Adviser) predict(ctx context.Context, student string, picks []Pick) error {
	pairs := make([]model.Pair, len(picks))
	for i, pick := range picks {
		pairs[i] = model.Pair{Student: student, Exercise: pick.ID}
	}
	probabilities, err := a.Snapshot.Predict(ctx, a.Answers, pairs)
	for i, probability := range probabilities {
		picks[i].Probability = probability
	}
	return err
}
