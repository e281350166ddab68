package analysis

import (
	"context"
	"slices"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/internal/kernel"
)

// DefaultTarget is the expected score that practice aims at, unless it is given another.
const DefaultTarget = 0.7

// practisedConcepts is how many concepts are practised at once, when none is named.
const practisedConcepts = 3

// NextRequest says which exercises to pick for a student.
type NextRequest struct {
	Student string
	// Concepts keeps only the exercises on or under one of them.
	Concepts []string
	// Among keeps only these exercises, unless it is empty.
	Among []string
	Count int
	// Target is the expected score that practice aims at.
	Target float32
	// Today lets exercises fall due while a student is away, unless the period has an end. No figure depends on it.
	Today time.Time
}

// NextExercise is an exercise for a student to try.
type NextExercise struct {
	ID          string   `json:"id"`
	Concepts    []string `json:"concepts"`
	Text        string   `json:"text,omitempty"`
	For         string   `json:"for,omitempty" doc:"The concept that it practises."`
	Probability float64  `json:"probability" doc:"The student's expected score on it."`
	Again       bool     `json:"again,omitempty" doc:"The student has answered it before, and it is due again."`
	Missed      bool     `json:"missed,omitempty" doc:"In a portrait: the student lost marks on it last time."`
}

// candidate is an exercise that might be picked.
type candidate struct {
	*dataset.Exercise
	lastTry
	// concept is what it would be picked for, if anything.
	concept     string
	probability float32
}

func (c candidate) id() string { return c.ID }

// openExercises is those of the bank that a student may be set.
type openExercises struct {
	class Class
	// tries and isAllowed go by place in the bank.
	tries     []lastTry
	isAllowed func(place int) bool
}

// openTo returns the exercises that a request allows, of those that its student has not answered.
// If withDue, those that are due again are open too.
func (c Class) openTo(request NextRequest, withDue bool) openExercises {
	tries := c.lastTries(request.Student, request.Today)
	among := slices.Sorted(slices.Values(request.Among))
	return openExercises{c, tries, func(place int) bool {
		if try := tries[place]; try.isAnswered && (!withDue || !try.isDue) {
			return false
		}
		_, isListed := slices.BinarySearch(among, c.Bank.Exercises[place].ID)
		return isListed || len(among) == 0
	}}
}

func (o openExercises) has(place int) bool {
	return o.isAllowed(place) && o.class.Model.Knows(o.class.Bank.Exercises[place].ID)
}

// on returns the open exercises that are on or under one of the concepts, or all if there are none.
func (o openExercises) on(concepts []string) []candidate {
	var candidates []candidate
	if len(concepts) == 0 {
		candidates = make([]candidate, 0, len(o.tries))
	}
	isCovered := covering(o.class.Bank, concepts)
	for place := range o.class.Bank.Exercises {
		if exercise := &o.class.Bank.Exercises[place]; isCovered(exercise.Concepts) && o.has(place) {
			candidates = append(candidates, candidate{Exercise: exercise, lastTry: o.tries[place]})
		}
	}
	return candidates
}

// MostInformative returns the exercises whose answers would tell most about the student, best first.
// Each is judged alone, so an adaptive test asks again after every answer.
func MostInformative(ctx context.Context, class Class, request NextRequest) ([]NextExercise, error) {
	class, err := class.atEndOfPeriod(ctx)
	if err != nil {
		return nil, err
	}
	candidates := class.openTo(request, false).on(request.Concepts)
	ids := make([]string, len(candidates))
	for i := range candidates {
		ids[i] = candidates[i].ID
	}
	gains := class.Model.InformationGain(class.Data, request.Student, ids)
	picked := kernel.Pick(candidates, kernel.Largest(gains, request.Count))
	if err := predict(ctx, class, request.Student, picked); err != nil {
		return nil, err
	}
	return nextExercises(picked), nil
}

// Practice returns the exercises on which the student's expected score is nearest the target, from each concept in
// turn. If the request names no concept, they are those of the student's greatest need, and never one that is secure.
// If there is no such concept, the exercises come from the whole bank. One that was answered comes back once it is due.
func Practice(ctx context.Context, class Class, request NextRequest) ([]NextExercise, error) {
	class, err := class.atEndOfPeriod(ctx)
	if err != nil {
		return nil, err
	}
	open, concepts := class.openTo(request, true), request.Concepts
	if len(concepts) == 0 {
		diagnosis, err := diagnoseOne(ctx, class, request.Student)
		if err != nil {
			return nil, err
		}
		concepts = conceptsToPractise(diagnosis, open)
	}
	candidates := open.on(concepts)
	if err := predict(ctx, class, request.Student, candidates); err != nil {
		return nil, err
	}
	if len(concepts) == 0 {
		return nextExercises(nearest(candidates, request.Target, request.Count)), nil
	}

	members := make([][]int32, len(concepts))
	above := class.Bank.Above(concepts)
	for i := range candidates {
		for _, concept := range above(candidates[i].Concepts) {
			members[concept] = append(members[concept], int32(i))
		}
	}
	lists := make([][]candidate, len(concepts))
	for i, concept := range concepts {
		best := nearest(kernel.Pick(candidates, members[i]), request.Target, request.Count)
		lists[i] = practising(concept, best)
	}
	return nextExercises(inTurn(lists, request.Count, candidate.id)), nil
}

// practising marks candidates as being for a concept, and returns them.
func practising(concept string, candidates []candidate) []candidate {
	for i := range candidates {
		candidates[i].concept = concept
	}
	return candidates
}

// conceptsToPractise returns a lone student's few greatest needs, of those that tag an open exercise.
func conceptsToPractise(diagnosis *Diagnoses, open openExercises) []string {
	var needs []string
	isExhausted := map[string]bool{}
	for _, concept := range diagnosis.Ranked(0) {
		if id := diagnosis.Concepts[concept].ID; diagnosis.Verdict(0, concept) != Secure {
			needs = append(needs, id)
			isExhausted[id] = true
		}
	}
	for place := range open.class.Bank.Exercises {
		for _, tag := range open.class.Bank.Exercises[place].Concepts {
			if isExhausted[tag] && open.has(place) {
				isExhausted[tag] = false
			}
		}
	}
	needs = slices.DeleteFunc(needs, func(id string) bool { return isExhausted[id] })
	return needs[:min(len(needs), practisedConcepts)]
}

// predict gives each candidate of each list its probability.
func predict(ctx context.Context, class Class, student string, lists ...[]candidate) error {
	var at int64
	if asOf := class.Filter.Period.AsOf; !asOf.IsZero() {
		at = asOf.UnixMilli()
	}
	var pairs []model.Pair
	for _, list := range lists {
		pairs = slices.Grow(pairs, len(list))
		for i := range list {
			pairs = append(pairs, model.Pair{Student: student, Exercise: list[i].ID, Time: at})
		}
	}
	probabilities, err := class.Model.Predict(ctx, class.Data, pairs)
	if err != nil {
		return err
	}
	for _, list := range lists {
		for i := range list {
			list[i].probability = probabilities[i]
		}
		probabilities = probabilities[len(list):]
	}
	return nil
}

// nearest returns up to count candidates, nearest the target first.
func nearest(candidates []candidate, target float32, count int) []candidate {
	closeness := make([]float32, len(candidates))
	for i := range candidates {
		miss := candidates[i].probability - target
		closeness[i] = min(miss, -miss)
	}
	return kernel.Pick(candidates, kernel.Largest(closeness, count))
}

// inTurn takes up to count exercises, the first of each list in turn, and no exercise twice.
func inTurn[T any](lists [][]T, count int, idOf func(T) string) []T {
	var picked []T
	taken := map[string]bool{}
	for len(lists) > 0 && len(picked) < count {
		list := lists[0]
		for len(list) > 0 && taken[idOf(list[0])] {
			list = list[1:]
		}
		lists = lists[1:]
		if len(list) > 0 {
			picked = append(picked, list[0])
			taken[idOf(list[0])] = true
			lists = append(lists, list[1:]) // It has its next turn after all the others.
		}
	}
	return picked
}

func nextExercises(picked []candidate) []NextExercise {
	next := make([]NextExercise, len(picked))
	for i, c := range picked {
		next[i] = NextExercise{
			ID: c.ID, Concepts: c.Concepts, Text: c.Text,
			For: c.concept, Probability: Rounded(c.probability), Again: c.isAnswered,
		}
	}
	return next
}
