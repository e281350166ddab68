package train

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/factor"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

const (
	// One response in heldOutOf is set aside for the card, up to maxHeldOut of them.
	heldOutOf  = 20
	maxHeldOut = 20_000
	// Whole histories are held only if that takes in enoughStudents. Otherwise it is the latest answers of more
	// students, but no less than leastShare of a history. No student gives more than maxPerStudent.
	enoughStudents = 50
	leastShare     = 0.2
	maxPerStudent  = 1000
)

// holdOut chooses the responses that are set aside for the card, so that no later answer of a student helps to predict
// an earlier one. The draws are hashes of the seed and ids, so the order of rows does not matter.
// Every exercise keeps a response.
func holdOut(request *sdk.FitRequest, studentIDs []string, can sdk.Capabilities) factor.Holdout {
	draws := make([]uint64, len(studentIDs))
	for i, id := range studentIDs {
		draws[i] = hashID(request.Seed, id)
	}
	if !isMostlyHistories(request.Responses, request.Students) {
		return factor.Holdout{Held: holdPairs(request, draws)}
	}
	stepwise := can.EveryStep && !can.HoldsStudents
	return factor.Holdout{Held: holdLatest(request, draws, stepwise), Stepwise: stepwise}
}

// isMostlyHistories reports whether enough responses have an earlier step to be predicted from.
// One test with a few retakes has an order, but judging by it would leave the model nothing to go on.
func isMostlyHistories(r sdk.Responses, students int) bool {
	const leastLater = 0.25
	if r.Order == nil {
		return false
	}
	first, later := slices.Repeat([]int32{math.MaxInt32}, students), 0
	for i, student := range r.Student {
		first[student] = min(first[student], r.Order[i])
	}
	for i, student := range r.Student {
		if r.Order[i] > first[student] {
			later++
		}
	}
	return float64(later) >= leastLater*float64(r.Len())
}

// holdLatest marks the ends of some students' histories, in whole sittings.
func holdLatest(request *sdk.FitRequest, draws []uint64, stepwise bool) []bool {
	r := request.Responses
	share := leastShare
	if stepwise {
		share = min(max(float64(request.Students)/(heldOutOf*enoughStudents), leastShare), 1)
	}
	chosen := holder{r: r, stepwise: stepwise, held: make([]bool, r.Len())}
	chosen.left = make([]int, len(request.Bank.Exercises))
	for _, exercise := range r.Exercise {
		chosen.left[exercise]++
	}
	students := kernel.Count(request.Students)
	slices.SortStableFunc(students, func(a, b int32) int { return cmp.Compare(draws[a], draws[b]) })
	for _, student := range students {
		if chosen.count >= min(r.Len()/heldOutOf, maxHeldOut) {
			break
		}
		chosen.holdEnd(int(student), share)
	}
	return chosen.held
}

// holder marks responses, and counts what is left of each exercise's.
type holder struct {
	r        sdk.Responses
	stepwise bool
	held     []bool
	left     []int
	count    int
}

// holdEnd marks about a share of a student's history, from its last sitting back.
func (h *holder) holdEnd(student int, share float64) {
	sittings, answers := slices.Collect(h.r.Sittings(student)), 0
	for _, sitting := range sittings {
		answers += len(sitting)
	}
	if share < 1 {
		sittings = sittings[min(1, len(sittings)):]
	}
	enough := h.count + min(int(math.Ceil(share*float64(answers))), maxPerStudent)
	for _, sitting := range slices.Backward(sittings) {
		if h.count >= enough {
			return
		}
		// What is not held counts as earlier, unless each step is predicted apart.
		whole := h.hold(sitting)
		if !whole && !h.stepwise {
			return
		}
	}
}

// hold marks a sitting's responses, apart from any that is the last of its exercise, and reports whether it took all.
func (h *holder) hold(sitting []int32) (whole bool) {
	whole = true
	for _, i := range slices.Backward(sitting) {
		exercise := h.r.Exercise[i]
		if h.left[exercise] == 1 {
			whole = false
			continue
		}
		h.held[i] = true
		h.left[exercise]--
		h.count++
	}
	return whole
}

// holdPairs marks student-exercise pairs at random, each with all its tries, from the students' last sittings.
func holdPairs(request *sdk.FitRequest, students []uint64) []bool {
	exercises := make([]uint64, len(request.Bank.Exercises))
	for i, id := range request.Bank.Exercises {
		exercises[i] = hashID(^request.Seed, id)
	}
	r := request.Responses
	lastStep := make([]int32, len(students))
	for i, step := range r.Order {
		lastStep[r.Student[i]] = max(lastStep[r.Student[i]], step)
	}
	draw := func(i int) uint64 {
		if r.Step(i) < lastStep[r.Student[i]] {
			return math.MaxUint64
		}
		var generator rand.PCG
		generator.Seed(students[r.Student[i]], exercises[r.Exercise[i]])
		return generator.Uint64()
	}

	limit := uint64(math.MaxUint64 / heldOutOf)
	var drawn []uint64
	for i := range r.Len() {
		if value := draw(i); value < limit {
			drawn = append(drawn, value)
		}
	}
	slices.Sort(drawn)
	drawn = slices.Compact(drawn)
	if len(drawn) > maxHeldOut {
		limit = drawn[maxHeldOut]
	}

	held, kept := make([]bool, r.Len()), make([]bool, len(exercises))
	for i, exercise := range r.Exercise {
		held[i] = draw(i) < limit
		kept[exercise] = kept[exercise] || !held[i]
	}
	for i, exercise := range r.Exercise {
		held[i] = held[i] && kept[exercise]
	}
	return held
}

func hashID(seed uint64, id string) uint64 {
	sum := sha256.Sum256(append(binary.LittleEndian.AppendUint64(nil, seed), id...))
	return binary.LittleEndian.Uint64(sum[:])
}
