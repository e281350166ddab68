package analysis

import (
	"context"
	"slices"
	"time"
)

// homeworkExercises is how many exercises a portrait suggests.
const homeworkExercises = 4

// A pool is the candidates of one kind. Homework takes from one pool until that runs out, and then from the next.
type pool int

const (
	// freshPool has the exercises that are new to the student.
	freshPool pool = iota
	// missedPool has those on which they lost marks at their last try.
	missedPool
	// duePool has those that they got right, and that are due again.
	duePool
)

func poolOf(c candidate) pool {
	switch {
	case c.isMissed:
		return missedPool
	case c.isAnswered:
		return duePool
	default:
		return freshPool
	}
}

// homework picks what the student of a portrait should practise. It follows their need and not what is left in the
// bank, so where a concept has nothing new it offers what they got wrong. class has that student alone.
func homework(ctx context.Context, class Class, portrait *Portrait, focus string) ([]NextExercise, error) {
	student := class.Data.Students[0].ID
	tries, isWanted := class.lastTries(student, time.Time{}), class.isOnConcepts()
	open := openExercises{class, tries, func(place int) bool {
		try := tries[place]
		return (!try.isAnswered || try.isMissed || try.isDue) && isWanted(class.Bank.Exercises[place].Concepts)
	}}

	lists := homeworkByConcept(open, portrait, focus)
	order := []pool{freshPool, missedPool, duePool}
	switch {
	case len(lists) == 0:
		// Until there are verdicts, a mistake is the best sign of a need.
		lists = [][]candidate{withoutStrengths(class, open.on(nil), portrait.Secure)}
		order = []pool{missedPool, freshPool}
	case !class.scope.IsWhole():
		// A teacher who looks at one quiz, or at some dates, is going over that work.
		order = []pool{missedPool, freshPool, duePool}
	}

	// The model goes through the student's history for each call, so all that may be picked is predicted in one.
	pools := make([][][]candidate, len(lists))
	for i, list := range lists {
		pools[i] = poolsNeeded(list, order)
	}
	if err := predict(ctx, class, student, slices.Concat(pools...)...); err != nil {
		return nil, err
	}
	for i := range lists {
		lists[i] = pickFromPools(pools[i])
		// A strength is here only because it was asked for, so it leaves the other places to the needs.
		if len(lists) > 1 && slices.Contains(portrait.Secure, lists[i][0].concept) {
			lists[i] = lists[i][:1]
		}
	}
	picked := inTurn(lists, homeworkExercises, candidate.id)
	next := nextExercises(picked)
	for i := range next {
		next[i].Missed = picked[i].isMissed
	}
	return next, nil
}

// homeworkByConcept returns the candidates on the focus, and then on each of the concepts that need work or, if none
// does, that are developing. It passes over any concept that has no candidate.
func homeworkByConcept(open openExercises, portrait *Portrait, focus string) [][]candidate {
	var lists [][]candidate
	add := func(concepts ...string) {
		for _, concept := range concepts {
			isListed := slices.ContainsFunc(lists, func(list []candidate) bool { return list[0].concept == concept })
			if isListed || len(lists) == practisedConcepts {
				continue
			}
			if candidates := open.on([]string{concept}); len(candidates) > 0 {
				lists = append(lists, practising(concept, candidates))
			}
		}
	}
	if focus != "" {
		add(focus)
	}
	add(portrait.NeedsWork...)
	if len(portrait.NeedsWork) == 0 || len(lists) == 0 {
		add(portrait.Developing...)
	}
	return lists
}

// withoutStrengths drops the new exercises whose concepts are all secure.
func withoutStrengths(class Class, candidates []candidate, secure []string) []candidate {
	covers := class.Bank.Covering(secure...)
	isInsecure := func(concept string) bool { return !covers([]string{concept}) }
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		return !c.isAnswered && len(c.Concepts) > 0 && !slices.ContainsFunc(c.Concepts, isInsecure)
	})
}

// poolsNeeded divides candidates into pools, in an order, and stops once those hold enough.
func poolsNeeded(candidates []candidate, order []pool) [][]candidate {
	var pools [][]candidate
	count := 0
	for _, kind := range order {
		if count >= homeworkExercises {
			break
		}
		members := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return poolOf(c) != kind })
		pools = append(pools, members)
		count += len(members)
	}
	return pools
}

// pickFromPools takes the candidates nearest the target from each pool in turn, until it has enough.
func pickFromPools(pools [][]candidate) []candidate {
	var picked []candidate
	for _, members := range pools {
		picked = append(picked, nearest(members, DefaultTarget, homeworkExercises-len(picked))...)
	}
	return picked
}
