// Package simulate makes datasets of any size from a known model, for the demo, tests and benchmarks.
//
// A student has a general ability, and on each concept a strength that is added to it to give their level.
// An exercise has a slope, an ease and some concepts, and is answered correctly with probability
//
//	sigmoid(slope * mean level over its concepts + ease)
//
// With [Config.Learning] those levels are where students start: see learning.go and quizzes.go.
// With [Config.Measures], [Write] draws from the SI-GAM paper's model instead.
//
// The bank depends only on the seed and on the numbers of exercises, concepts and tags. A student depends only
// on the seed and on their number, so [Config.FirstStudent] gives further students for the same bank.
package simulate

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/internal/hash"
)

// Config sizes a simulation.
type Config struct {
	Students, Exercises, Concepts int
	// Answers is how many different exercises each student answers. More than there are means all.
	// With Learning it counts every try.
	Answers int
	// MaxTags is the most concepts that an exercise has.
	MaxTags int
	// FirstStudent is how many students to pass over.
	FirstStudent int
	Seed         uint64
	// Measures, if not empty, says how the exercises of a Sugeno model combine their concepts.
	// Only [Write] reads it.
	Measures string
	// School has [Write] add classes, a concept tree and dates.
	School bool
	// Learning has students practise through a term, in which they learn, forget and repeat exercises.
	Learning bool
	// Quizzes, if not 0, shares the exercises out among so many quizzes, which the students of a school sit through a
	// term as they learn. It takes the place of Answers, School and Learning.
	Quizzes int
}

// Defaults is the size of a school's year group.
var Defaults = Config{Students: 500, Exercises: 240, Concepts: 8, Answers: 80, MaxTags: 2}

// The standard deviations of the model's draws, all normal around zero.
const (
	abilitySpread  = 1.0
	strengthSpread = 0.8
	logSlopeSpread = 0.25
	easeSpread     = 0.9
)

// meanEase makes right answers a little more common than wrong ones, as they are in schools.
const meanEase = 0.3

func (c Config) withDefaults() Config {
	c.Students = cmp.Or(c.Students, Defaults.Students)
	c.Exercises = cmp.Or(c.Exercises, Defaults.Exercises)
	c.Concepts = cmp.Or(c.Concepts, Defaults.Concepts)
	c.Answers = cmp.Or(c.Answers, Defaults.Answers)
	c.MaxTags = cmp.Or(c.MaxTags, Defaults.MaxTags)
	return c
}

// clamped asks for no more answers and tags than there are exercises and concepts.
func (c Config) clamped() Config {
	c.MaxTags = min(c.MaxTags, c.Concepts)
	if c.Quizzes != 0 {
		c.Answers, c.School, c.Learning = c.Exercises, true, true
	}
	if !c.Learning {
		c.Answers = min(c.Answers, c.Exercises)
	}
	return c
}

// Check refuses a size that no dataset can have.
func (c Config) Check() error {
	const maxTags = 100
	c = c.clamped()
	for _, count := range []struct {
		name         string
		value, limit int
	}{
		{"students", c.Students, dataset.MaxStudents},
		{"exercises", c.Exercises, dataset.MaxExercises},
		{"concepts", c.Concepts, dataset.MaxConcepts},
		{"answers", c.Answers, dataset.MaxResponses / max(c.Students, 1)},
		{"max-tags", c.MaxTags, maxTags},
	} {
		if count.value < 1 || count.value > count.limit {
			return outOfRange(count.name, count.value, 1, count.limit)
		}
	}
	if most := min(termWeeks, c.Exercises); c.Quizzes < 0 || c.Quizzes > most {
		return outOfRange("quizzes", c.Quizzes, 0, most)
	}
	return c.checkMeasures()
}

func outOfRange(field string, value, least, most int) error {
	return message.Invalid(field, "count_out_of_range", "{value} is out of range; give a number from {least} to {most}",
		value, least, most)
}

// Generate returns a dataset and the model behind it. A count of zero takes its value from [Defaults].
// It panics if [Config.Check] would then fail.
func Generate(config Config) (*dataset.Dataset, *Truth) {
	config = config.withDefaults().clamped()
	must(config.Check())
	var builder dataset.Builder
	truth := addBank(&builder, config)
	if config.Learning {
		truth.practised, truth.quizzes = config.Answers, config.Quizzes
		if config.Quizzes > 0 {
			addQuizzes(&builder, truth)
		}
		addStudentsWhoLearn(&builder, config, truth)
	} else {
		addStudents(&builder, config, func(random *rand.Rand, student, exercise int) float32 {
			return rightOrWrong(random, truth.Probability(student, exercise))
		})
	}
	data, err := builder.Build()
	must(err)
	return data, truth
}

// addBank draws the concepts and exercises. Exercises take turns over their first concept, so that all are covered.
func addBank(builder *dataset.Builder, config Config) *Truth {
	truth := &Truth{seed: config.Seed, firstStudent: config.FirstStudent, exercisesOf: make([]int, config.Concepts)}
	addConcepts(builder, config)
	random := rand.New(rand.NewPCG(config.Seed, hash.Pair(config.Seed, -1, -1)))
	for exercise := range config.Exercises {
		tags := drawTags(random, exercise%config.Concepts, 1+random.IntN(config.MaxTags), config.Concepts)
		ease := meanEase + easeSpread*random.NormFloat64()
		truth.tags = append(truth.tags, tags)
		truth.Ease = append(truth.Ease, ease)
		truth.Slope = append(truth.Slope, math.Exp(logSlopeSpread*random.NormFloat64()))

		described := dataset.Exercise{ID: id("e", exercise, config.Exercises), Text: exerciseText(random, tags, ease)}
		for _, concept := range tags {
			described.Concepts = append(described.Concepts, id("c", concept, config.Concepts))
			truth.exercisesOf[concept]++
		}
		must(builder.AddExercise(described))
	}
	return truth
}

func addConcepts(builder *dataset.Builder, config Config) {
	for concept := range config.Concepts {
		must(builder.AddConcept(dataset.Concept{ID: id("c", concept, config.Concepts), Name: conceptName(concept)}))
	}
}

// drawTags returns count different concepts, beginning with first.
func drawTags(random *rand.Rand, first, count, concepts int) []int {
	tags := []int{first}
	for len(tags) < count {
		if concept := random.IntN(concepts); !slices.Contains(tags, concept) {
			tags = append(tags, concept)
		}
	}
	return tags
}

func rightOrWrong(random *rand.Rand, probability float64) float32 {
	if random.Float64() < probability {
		return 1
	}
	return 0
}

// scorer draws what a student scores on an exercise.
type scorer func(random *rand.Rand, student, exercise int) float32

func addStudents(builder *dataset.Builder, config Config, score scorer) {
	builder.Grow(config.Students * config.Answers)
	// answeredBy holds, for each exercise, the last student who answered it, counting from 1.
	answeredBy := make([]int, config.Exercises)
	for student := range config.Students {
		number := config.FirstStudent + student
		ref := addStudent(builder, config, student)
		random := rand.New(rand.NewPCG(config.Seed, hash.Pair(config.Seed, int32(number), -1)))
		// Floyd's algorithm draws a subset in as many steps as it has members.
		for last := config.Exercises - config.Answers; last < config.Exercises; last++ {
			exercise := random.IntN(last + 1)
			if answeredBy[exercise] == student+1 {
				exercise = last
			}
			answeredBy[exercise] = student + 1
			response := dataset.Response{Score: score(random, student, exercise)}
			must(builder.Add(ref, dataset.ExerciseRef(exercise), &response))
		}
	}
}

func addStudent(builder *dataset.Builder, config Config, student int) dataset.StudentRef {
	ref, err := builder.Student(id("s", config.FirstStudent+student, config.FirstStudent+config.Students))
	must(err)
	return ref
}

// id pads numbers to one width, so that sorting by id keeps their order.
func id(prefix string, index, count int) string {
	return fmt.Sprintf("%s%0*d", prefix, len(strconv.Itoa(count)), index+1)
}

func must(err error) {
	if err != nil {
		panic("simulate: " + err.Error())
	}
}
