package model

import (
	"context"
	"maps"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// This file has the one rule for newcomers that a model cannot take. Just those are left out, with a warning.
// A student who has answered such an exercise is diagnosed from their other answers. Only a question that names
// such an exercise, concept or student is refused.

// leftOut is the exercises and concepts that a snapshot has met and could not take, each with the reason.
type leftOut struct {
	exercises map[string]leftOutExercise
	concepts  map[string]message.Message
}

type leftOutExercise struct {
	dataset.Exercise
	// cause is the code of the reason without its remedy. Exercises with one cause share a warning.
	cause  string
	reason message.Message
}

// maxTries bounds the calls that are spent on finding out which newcomers a plugin refuses.
const maxTries = 64

// takeWhatFits returns the fitted snapshot with those of the exercises that the model can take, and a list of the rest.
func (e *extension) takeWhatFits(ctx context.Context, exercises []dataset.Exercise) (*Snapshot, error) {
	usage := usageOf(e.data)
	allowed, refused := e.checkDeclared(ctx, exercises, usage)

	// A plugin may refuse more than it declares, as DINA does partial credit. Halving the list finds what.
	next := new(*e.fitted)
	var taken []dataset.Exercise
	var groups [][]dataset.Exercise
	if len(allowed) > 0 {
		groups = append(groups, allowed)
	}
	for try := 0; try < len(groups); try++ {
		group := groups[try]
		extended, err := e.take(ctx, slices.Concat(taken, group))
		switch {
		case err == nil:
			next, taken = extended, append(taken, group...)
		case sdk.CodeOf(err) != sdk.CodeUnsupported:
			return nil, err
		case len(group) > 1 && len(groups) < maxTries:
			groups = append(groups, usage.split(group)...)
		default:
			reason := message.Of(err)
			for _, exercise := range group {
				refused = append(refused, leftOutExercise{exercise, reason.Code, reason})
			}
		}
	}
	next.setLeftOut(refused)
	next.metPartial = usage.partial
	return next, nil
}

// checkDeclared divides exercises by what the model says that it takes.
// Where there is room for only some new concepts, those of answered exercises get it.
func (e *extension) checkDeclared(
	ctx context.Context, exercises []dataset.Exercise, usage usage,
) (allowed []dataset.Exercise, refused []leftOutExercise) {
	answered, unanswered := partition(exercises, usage.answered)
	concepts := maps.Clone(e.fitted.ids.concepts)
	for _, exercise := range slices.Concat(answered, unanswered) {
		added := newCatalog([]dataset.Exercise{exercise}, concepts, e.describe)
		own := requirements{concepts: len(concepts) + len(added.Concepts), widest: exercise, added: added}
		if usage.partial[exercise.ID] {
			own.partialCredit = exercise.ID
		}
		if reason, unmet := own.unmet(e.fitted.description); unmet {
			refused = append(refused, leftOutExercise{exercise, reason.Code, reason})
			continue
		}
		allowed = append(allowed, exercise)
		for _, concept := range added.Concepts {
			concepts[concept.ID] = int32(len(concepts))
		}
	}
	if len(refused) == 0 {
		return allowed, nil
	}
	all := requirements{added: e.catalogOf(exercises)}
	all.addBank(e.fitted.catalog.join(all.added))
	all.addScores(e.data, e.data.Responses.Exercise, e.data.Responses.Score)
	remedy := all.remedy(ctx, e.fitted.rt)
	for i := range refused {
		refused[i].reason = message.Of(unsuited(refused[i].reason, remedy))
	}
	return allowed, refused
}

// usage marks the exercises that have an answer, and those that have one with partial credit.
type usage struct {
	answered, partial map[string]bool
}

func usageOf(data *dataset.Dataset) usage {
	u := usage{answered: map[string]bool{}, partial: map[string]bool{}}
	partial := make([]bool, len(data.Exercises))
	for i, score := range data.Responses.Score {
		if isPartial(score) {
			partial[data.Responses.Exercise[i]] = true
		}
	}
	for exercise, answered := range data.Answered() {
		if answered {
			id := data.Exercises[exercise].ID
			u.answered[id], u.partial[id] = true, partial[exercise]
		}
	}
	return u
}

// split cuts a group in two: by partial credit if it can, since that is what is most often refused.
func (u usage) split(group []dataset.Exercise) [][]dataset.Exercise {
	if partial, whole := partition(group, u.partial); len(partial) > 0 && len(whole) > 0 {
		return [][]dataset.Exercise{whole, partial}
	}
	return [][]dataset.Exercise{group[:len(group)/2], group[len(group)/2:]}
}

func partition(exercises []dataset.Exercise, marks map[string]bool) (marked, rest []dataset.Exercise) {
	for _, exercise := range exercises {
		if marks[exercise.ID] {
			marked = append(marked, exercise)
		} else {
			rest = append(rest, exercise)
		}
	}
	return marked, rest
}

// setLeftOut records exercises, and with them the concepts that the snapshot has no other exercise on.
func (s *Snapshot) setLeftOut(exercises []leftOutExercise) {
	s.leftOut = leftOut{exercises: map[string]leftOutExercise{}, concepts: map[string]message.Message{}}
	for _, exercise := range exercises {
		s.leftOut.exercises[exercise.ID] = exercise
		for _, id := range exercise.Concepts {
			if _, tested := s.ids.concepts[id]; !tested {
				s.leftOut.concepts[id] = exercise.reason
			}
		}
	}
}

// warnings speaks of the exercises that data has: once for each kind of reason, and once for their concepts.
func (l leftOut) warnings(data *dataset.Dataset) []message.Message {
	byCause := map[string][]string{}
	concepts := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(l.exercises)) {
		if _, ok := data.ExerciseIndex(id); !ok {
			continue
		}
		exercise := l.exercises[id]
		byCause[exercise.cause] = append(byCause[exercise.cause], id)
		for _, concept := range exercise.Concepts {
			if _, ok := l.concepts[concept]; ok {
				concepts[concept] = true
			}
		}
	}
	var warnings []message.Message
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		ids := byCause[cause]
		warnings = append(warnings, message.New("exercises_left_out",
			"exercises that the model cannot take are left out, and answers to them do not count: "+
				"{exercises} ({reason})",
			listing.Quoted(ids), l.exercises[ids[0]].reason))
	}
	if len(concepts) > 0 {
		warnings = append(warnings, message.New("concepts_left_out",
			"concepts that only those exercises test are left out too: {concepts}",
			listing.Quoted(slices.Sorted(maps.Keys(concepts)))))
	}
	return warnings
}

// CheckExercise refuses an exercise that was left out. It has nothing against one that the snapshot has never met.
func (s *Snapshot) CheckExercise(id string) error {
	exercise, ok := s.leftOut.exercises[id]
	if !ok {
		return nil
	}
	return message.Unsupported("exercise_left_out", "exercise {exercise:q} is left out: {reason}", id, exercise.reason)
}

// CheckConcept refuses a concept that was left out. It has nothing against one that the snapshot has never met.
func (s *Snapshot) CheckConcept(id string) error {
	reason, ok := s.leftOut.concepts[id]
	if !ok {
		return nil
	}
	return message.Unsupported("concept_left_out", "concept {concept:q} is left out: {reason}", id, reason)
}
