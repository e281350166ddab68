package simulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/internal/hash"
	"cogdiag/sdk/fuzzy"
	"cogdiag/sdk/tensor"
)

// The values of [Config.Measures].
const (
	// Interactions gives each exercise a random measure with synergy and redundancy, like the SI-GAM paper's D1.
	Interactions = "interactions"
	// Strategies gives each exercise two strategies, like its D2.
	Strategies = "strategies"
	// Mixed makes the exercises conjunctive, disjunctive and like D1 in turn.
	Mixed = "mixed"
)

// SugenoDefaults is about the size of the paper's sets.
var SugenoDefaults = Config{Students: 6000, Exercises: 10, Concepts: 4, Answers: dataset.MaxExercises, MaxTags: 4}

const (
	// A random measure has a value for every set of an exercise's concepts.
	maxSugenoTags = 8
	// gradedSpread is the standard deviation of a subjective score, and skillSpread that of a concept's difficulty.
	gradedSpread, skillSpread = 0.15, 0.3
)

func (c Config) checkMeasures() error {
	switch {
	case c.Measures == "":
	case !slices.Contains([]string{Interactions, Strategies, Mixed}, c.Measures):
		return message.Invalid("measures", "unknown_measures", "{measures:q} is not one of: {choices}",
			c.Measures, Interactions+", "+Strategies+", "+Mixed)
	case c.MaxTags < 2 || c.MaxTags > maxSugenoTags:
		return message.Invalid("max-tags", "measures_need_tags",
			"measures need exercises of 2 to {most} concepts; give {tags} and {concepts} that allow it",
			maxSugenoTags, message.Option{Name: "max_tags"}, message.Option{Name: "concepts"})
	}
	return nil
}

// sugenoModel is FuzzyCDF with a Sugeno integral, as in the SI-GAM paper.
type sugenoModel struct {
	// draws supplies each student's standard normal values.
	draws      Truth
	difficulty []float64
	exercises  []sugenoExercise
}

type sugenoExercise struct {
	tags        []int
	measure     fuzzy.Focal
	slip, guess float64
	subjective  bool
}

// newSugenoModel draws the bank. As in the paper, the last two fifths of the exercises are subjective.
func newSugenoModel(config Config) *sugenoModel {
	random := rand.New(rand.NewPCG(config.Seed, hash.Pair(config.Seed, -1, -1)))
	model := &sugenoModel{draws: Truth{seed: config.Seed, firstStudent: config.FirstStudent}}
	for range config.Concepts {
		model.difficulty = append(model.difficulty, skillSpread*random.NormFloat64())
	}
	for i := range config.Exercises {
		tags := drawTags(random, i%config.Concepts, 2+random.IntN(config.MaxTags-1), config.Concepts)
		slices.Sort(tags)
		e := sugenoExercise{
			tags:       tags,
			slip:       0.05 + 0.15*random.Float64(),
			guess:      0.05 + 0.15*random.Float64(),
			subjective: 5*i >= 3*config.Exercises,
		}
		switch skills := len(tags); {
		case config.Measures == Strategies:
			e.measure = twoStrategies(random, skills)
		case config.Measures == Mixed && i%3 == 0:
			e.measure = fuzzy.Conjunctive(skills)
		case config.Measures == Mixed && i%3 == 1:
			e.measure = fuzzy.Disjunctive(skills)
		default:
			e.measure = randomMeasure(random, skills)
		}
		model.exercises = append(model.exercises, e)
	}
	return model
}

// twoStrategies returns two that together use every skill, and of which neither contains the other.
func twoStrategies(random *rand.Rand, skills int) fuzzy.Focal {
	full := fuzzy.Full(skills)
	for {
		first, second := fuzzy.Set(random.Uint32())&full, fuzzy.Set(random.Uint32())&full
		if first|second == full && first != full && second != full {
			return fuzzy.AnyOf(skills, first, second)
		}
	}
}

// randomMeasure makes each set redundant (worth its best subset), independent (worth that and one skill's share)
// or synergistic (worth that and two shares).
func randomMeasure(random *rand.Rand, skills int) fuzzy.Focal {
	var sets []fuzzy.Set
	for set := range fuzzy.Full(skills) {
		sets = append(sets, set+1)
	}
	measure := fuzzy.AnyOf(skills, sets...)
	clear(measure.Values[:len(sets)-1])
	for i, set := range sets[:len(sets)-1] {
		worth := float64(measure.Of(set)) + float64(random.IntN(3))*0.8/float64(skills)
		measure.Values[i] = float32(min(math.Round(100*worth)/100, 1))
	}
	return measure
}

// mastery is sigmoid(1.7 a (theta - b)), with a and b the student's own for the concept.
func (m *sugenoModel) mastery(student, concept int) float64 {
	a := math.Exp(m.draws.normal(student, 1+2*concept))
	b := m.difficulty[concept] + m.draws.normal(student, 2+2*concept)
	return tensor.Logistic(1.7 * a * (m.draws.normal(student, 0) - b))
}

func (m *sugenoModel) eta(student, exercise int) float64 {
	e := &m.exercises[exercise]
	x := make([]float32, len(e.tags))
	for i, concept := range e.tags {
		x[i] = float32(m.mastery(student, concept))
	}
	return float64(fuzzy.Integral(e.measure, x))
}

func (m *sugenoModel) probability(student, exercise int) float64 {
	e, eta := &m.exercises[exercise], m.eta(student, exercise)
	return (1-e.slip)*eta + e.guess*(1-eta)
}

// score is right or wrong, or for a subjective exercise a percentage.
func (m *sugenoModel) score(random *rand.Rand, student, exercise int) float32 {
	p := m.probability(student, exercise)
	if m.exercises[exercise].subjective {
		return float32(min(max(math.Round(100*(p+gradedSpread*random.NormFloat64()))/100, 0), 1))
	}
	return rightOrWrong(random, p)
}

// conceptIDs names a set of an exercise's skills.
func (m *sugenoModel) conceptIDs(exercise int, set fuzzy.Set) []string {
	var ids []string
	for _, skill := range set.Members() {
		ids = append(ids, id("c", m.exercises[exercise].tags[skill], len(m.difficulty)))
	}
	return ids
}

func generateSugeno(config Config) (*dataset.Dataset, *sugenoModel) {
	model := newSugenoModel(config)
	var builder dataset.Builder
	addConcepts(&builder, config)
	for i, e := range model.exercises {
		described := dataset.Exercise{
			ID:         id("e", i, config.Exercises),
			Concepts:   model.conceptIDs(i, fuzzy.Full(len(e.tags))),
			Subjective: e.subjective,
		}
		if config.Measures == Strategies {
			for number, set := range e.measure.Sets() {
				strategy := dataset.Strategy{Name: string(rune('A' + number)), Concepts: model.conceptIDs(i, set)}
				described.Strategies = append(described.Strategies, strategy)
			}
		}
		must(builder.AddExercise(described))
	}
	addStudents(&builder, config, model.score)
	data, err := builder.Build()
	must(err)
	return data, model
}
