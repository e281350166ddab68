package metrics

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// Scenario says who is absent from training, and whose answers are tested.
type Scenario string

// The scenarios. Where there are newcomers, only their answers are tested.
const (
	Standard     Scenario = "standard"
	NewStudents  Scenario = "student"
	NewExercises Scenario = "exercise"
	// NewConcepts hides some concepts with every exercise that tests them.
	NewConcepts Scenario = "concept"
	// BothNew tests new students on new exercises.
	BothNew Scenario = "student+exercise"
	// Later tests each student's latest answers, given their earlier ones.
	Later Scenario = "later"
	// Next tests every answer of new students, each given that student's earlier steps.
	Next Scenario = "next"
)

// Scenarios returns them all.
func Scenarios() []Scenario {
	return []Scenario{Standard, NewStudents, NewExercises, NewConcepts, BothNew, Later, Next}
}

// NeedsOrder reports whether the scenario is possible only where some student has more than one sitting.
func (s Scenario) NeedsOrder() bool { return s == Later || s == Next }

// Needs returns the newcomers that a model must be able to take.
func (s Scenario) Needs() sdk.Capabilities {
	return sdk.Capabilities{
		NewStudents:  s == NewStudents || s == BothNew || s == Next,
		NewExercises: s == NewExercises || s == BothNew || s == NewConcepts,
		NewConcepts:  s == NewConcepts,
	}
}

// newShare of the students, exercises or concepts are absent from training.
const newShare = 0.2

type role uint8

const (
	// A response with no role is neither shown nor tested.
	_ role = iota
	// observed responses are trained on, and arriving ones are shown afterwards with no retraining.
	observed
	arriving
	tested
)

// Split gives each of a dataset's responses a role. It never looks at a score. All attempts at one exercise go
// together, and of a tested pair the first is predicted; only the scenarios that need an order differ.
type Split struct {
	// NewStudent and NewExercise mark those that the scenario keeps from training.
	NewStudent, NewExercise []bool

	data  *dataset.Dataset
	seed  uint64
	roles []role
}

// NewSplit tests about testShare of the answers. If data does not allow the scenario, the error says why.
func NewSplit(data *dataset.Dataset, scenario Scenario, seed uint64, testShare float64) (*Split, error) {
	s := &Split{
		NewStudent: make([]bool, len(data.Students)), NewExercise: make([]bool, len(data.Exercises)),
		data: data, seed: seed, roles: make([]role, data.Responses.Len()),
	}
	s.chooseNewcomers(scenario)
	switch {
	case scenario.NeedsOrder() && data.Responses.Order == nil:
		return nil, message.Unsupported("no_order", "the responses have no times or order that set one after another")
	case scenario == Later:
		s.byOrder(testShare)
	case scenario == Next:
		s.byStudent()
	default:
		s.byChance(scenario, testShare)
	}
	switch {
	case !slices.Contains(s.roles, observed):
		return nil, message.Unsupported("split_without_training", "the split leaves no answer to train on")
	case !slices.Contains(s.roles, tested):
		return nil, message.Unsupported("split_without_test", "the split leaves no answer to test")
	}
	return s, nil
}

// draw returns a number in [0, 1): the first eight bytes of the SHA-256 of the seed and the words, joined by bars.
// Any language can repeat that.
func (s *Split) draw(words ...string) float64 {
	key := strconv.AppendUint(make([]byte, 0, 128), s.seed, 10)
	for _, word := range words {
		key = append(append(key, '|'), word...)
	}
	sum := sha256.Sum256(key)
	return float64(binary.BigEndian.Uint64(sum[:])) / (1 << 64)
}

// drawPair is draw for the student and exercise of response i.
func (s *Split) drawPair(purpose string, i int) float64 {
	r := &s.data.Responses
	return s.draw(purpose, s.data.Students[r.Student[i]].ID, s.data.Exercises[r.Exercise[i]].ID)
}

// lowest returns the newShare of candidates that draw lowest, and at least one.
func (s *Split) lowest(kind string, candidates []int32, id func(int32) string) []int32 {
	draws := make(map[int32]float64, len(candidates))
	for _, candidate := range candidates {
		draws[candidate] = s.draw(kind, id(candidate))
	}
	byDraw := func(a, b int32) int { return cmp.Compare(draws[a], draws[b]) }
	sorted := slices.SortedStableFunc(slices.Values(candidates), byDraw)
	count := max(int(math.Round(newShare*float64(len(sorted)))), 1)
	return sorted[:min(count, len(sorted))]
}

func (s *Split) chooseNewcomers(scenario Scenario) {
	data, needs := s.data, scenario.Needs()
	if needs.NewStudents {
		respondents := slices.Compact(slices.Clone(data.Responses.Student))
		for _, student := range s.lowest("student", respondents, func(i int32) string { return data.Students[i].ID }) {
			s.NewStudent[student] = true
		}
	}
	var exercises []int32
	switch {
	case needs.NewConcepts:
		tags := Tags(data)
		exercisesOf, _ := tags.Transpose(len(data.Concepts))
		inUse := slices.Compact(slices.Sorted(slices.Values(tags.Index)))
		for _, concept := range s.lowest("concept", inUse, func(i int32) string { return data.Concepts[i].ID }) {
			exercises = append(exercises, exercisesOf.Row(int(concept))...)
		}
	case needs.NewExercises:
		id := func(i int32) string { return data.Exercises[i].ID }
		exercises = s.lowest("exercise", kernel.Count(len(data.Exercises)), id)
	}
	for _, exercise := range exercises {
		s.NewExercise[exercise] = true
	}
}

func (s *Split) byChance(scenario Scenario, testShare float64) {
	r, needs := s.data.Responses, scenario.Needs()
	kernel.ParallelBlocks(r.Len(), 1<<14, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			newStudent, newExercise := s.NewStudent[r.Student[i]], s.NewExercise[r.Exercise[i]]
			switch shown := s.drawPair("test", i) >= testShare; {
			case shown && (newStudent || newExercise):
				s.roles[i] = arriving
			case shown:
				s.roles[i] = observed
			case newStudent == needs.NewStudents && newExercise == needs.NewExercises && !dataset.IsRepeat(r, i):
				s.roles[i] = tested
			}
		}
	})
}

// byOrder cuts each student's history. A sitting stays together, and of the attempts at one exercise after the cut
// the first is tested.
func (s *Split) byOrder(testShare float64) {
	r := s.data.Responses
	for lo, hi := range runs(r.Student) {
		steps := slices.Sorted(slices.Values(r.Order[lo:hi]))
		earlier := min(int(math.Round((1-testShare)*float64(len(steps)))), len(steps)-1)
		// The cut comes after the first sitting, so that there is something to predict from.
		cut := max(steps[earlier], steps[0]+1)
		for i := lo; i < hi; i++ {
			switch {
			case r.Order[i] < cut:
				s.roles[i] = observed
			case !dataset.IsRepeat(r, i) || r.Order[i-1] < cut:
				s.roles[i] = tested
			}
		}
	}
}

// byStudent tests every answer of the new students.
func (s *Split) byStudent() {
	for i, student := range s.data.Responses.Student {
		s.roles[i] = observed
		if s.NewStudent[student] {
			s.roles[i] = tested
		}
	}
}

// Observed returns the responses to train on.
func (s *Split) Observed() dataset.Responses {
	return s.data.Responses.Where(func(i int) bool { return s.roles[i] == observed })
}

// Known returns the responses to predict from: those trained on, and the newcomers'.
func (s *Split) Known() dataset.Responses {
	return s.data.Responses.Where(func(i int) bool { return s.roles[i] == observed || s.roles[i] == arriving })
}

// Test returns the responses to predict.
func (s *Split) Test() dataset.Responses {
	return s.data.Responses.Where(func(i int) bool { return s.roles[i] == tested })
}

// KnownUpTo is [Split.Known] with at most that many answers from each newcomer. They are first attempts, drawn by
// chance, and a longer history contains every shorter one.
func (s *Split) KnownUpTo(answers int) dataset.Responses {
	type candidate struct {
		position int
		draw     float64
	}
	r := s.data.Responses
	shown := make([]bool, r.Len())
	var candidates []candidate
	for lo, hi := range runs(r.Student) {
		candidates = candidates[:0]
		for i := lo; i < hi; i++ {
			if s.roles[i] == arriving && !dataset.IsRepeat(r, i) {
				candidates = append(candidates, candidate{i, s.drawPair("order", i)})
			}
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.draw, b.draw) })
		for _, candidate := range candidates[:min(answers, len(candidates))] {
			shown[candidate.position] = true
		}
	}
	return r.Where(func(i int) bool { return s.roles[i] == observed || shown[i] })
}
