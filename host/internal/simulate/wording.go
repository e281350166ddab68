package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// topics gives concepts their names and parents, and exercises a question with two numbers in it.
var topics = []struct{ strand, name, question string }{
	{"Number", "Adding fractions", "What is 1/%d + 1/%d?"},
	{"Number", "Percentages", "What is %d percent of %d?"},
	{"Algebra", "Linear equations", "Solve %dx + 4 = %d."},
	{"Measures", "Area", "A rectangle is %d cm by %d cm. What is its area?"},
	{"Number", "Negative numbers", "Work out -%d - (-%d)."},
	{"Number", "Ratio", "Write the ratio %d : %d in its simplest form."},
	{"Statistics", "Probability", "A bag holds %d red and %d blue beads. How likely is a red one?"},
	{"Statistics", "Averages", "Find the mean of %d, 12 and %d."},
	{"Number", "Decimals", "Multiply 0.%d by 1.%d."},
	{"Number", "Factors and multiples", "Find the highest common factor of %d and %d."},
	{"Algebra", "Sequences", "A sequence starts at %d and rises by %d. Give its tenth term."},
	{"Measures", "Pythagoras", "A right triangle has legs of %d m and %d m. How long is the hypotenuse?"},
	{"Algebra", "Expanding brackets", "Expand (x + %d)(x - %d)."},
	{"Measures", "Volume", "A cylinder has radius %d cm and height %d cm. Find its volume."},
	{"Algebra", "Straight-line graphs", "Give the gradient of the line through the origin and (%d, %d)."},
	{"Measures", "Speed", "A boat covers %d km in %d hours. What is its speed?"},
}

// conceptName repeats the topics, numbered, when there are more concepts than topics.
func conceptName(concept int) string {
	name := topics[concept%len(topics)].name
	if round := concept / len(topics); round > 0 {
		return fmt.Sprintf("%s %d", name, round+1)
	}
	return name
}

// exerciseText asks a question on each concept. Harder exercises tend to have larger numbers.
func exerciseText(random *rand.Rand, tags []int, ease float64) string {
	largest := int(20*math.Exp(-ease)) + 3
	questions := make([]string, len(tags))
	for i, concept := range tags {
		questions[i] = fmt.Sprintf(topics[concept%len(topics)].question, 2+random.IntN(largest), 2+random.IntN(largest))
	}
	return strings.Join(questions, " ")
}

var firstNames = strings.Fields(`Ada Ben Chloe Dev Elif Femi Grace Hugo Isla Jonah Kira Leo Maya Noah Olive Priya Quinn
	Rosa Sam Tariq Uma Victor Wren Ximena Yusuf Zoe Amir Bea Carlos Dina Emeka`)

// studentName is a first name and an initial. No two in a class share the first.
func studentName(student int) string {
	const letters = 26
	return fmt.Sprintf("%s %c.", firstNames[student%len(firstNames)], 'A'+student*7%letters)
}
