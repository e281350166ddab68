package advise

import (
	"cmp"
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/internal/kernel"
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
		covers := a.Bank.Covering(wish.Concepts...)
		open = slices.DeleteFunc(open, func(p Pick) bool { return !covers(p.Concepts) })
	}
	ids := make([]string, len(open))
	for i := range open {
		ids[i] = open[i].ID
	}
	picks := kernel.Pick(open, kernel.Largest(a.Snapshot.InformationGain(a.Answers, wish.Student, ids), wish.Count))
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
	// The concepts' candidates lie end to end, so that the student is computed once for them all.
	var candidates []Pick
	var ends []int
	for _, concept := range concepts {
		covers := a.Bank.Covering(concept)
		for i := range open {
			if covers(open[i].Concepts) {
				candidates = append(candidates, Pick{Exercise: open[i].Exercise, For: concept})
			}
		}
		ends = append(ends, len(candidates))
	}
	if len(concepts) == 0 {
		candidates, ends = open, []int{len(open)}
	}
	if err := a.predict(ctx, wish.Student, candidates); err != nil {
		return nil, err
	}
	lists, start := make([][]Pick, len(ends)), 0
	for i, end := range ends {
		lists[i], start = nearest(candidates[start:end], wish), end
	}
	return inTurn(lists, wish.Count), nil
}

// nearest returns as many of the candidates as are wished for, nearest the target first.
func nearest(candidates []Pick, wish Wish) []Pick {
	closeness := make([]float32, len(candidates))
	for i := range candidates {
		miss := candidates[i].Probability - wish.Target
		closeness[i] = min(miss, -miss)
	}
	return kernel.Pick(candidates, kernel.Largest(closeness, wish.Count))
}

// inTurn takes up to count picks, the first of each list in turn, and no exercise twice.
func inTurn(lists [][]Pick, count int) (picks []Pick) {
	for turn := 0; len(picks) < count && slices.ContainsFunc(lists, func(list []Pick) bool { return len(list) > 0 }); turn++ {
		if list := lists[turn%len(lists)]; len(list) > 0 {
			best := list[0]
			picks = append(picks, best)
			for i := range lists {
				lists[i] = slices.DeleteFunc(lists[i], func(p Pick) bool { return p.ID == best.ID })
			}
		}
	}
	return picks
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
