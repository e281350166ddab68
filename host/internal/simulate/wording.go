package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// topics gives concepts their names, and exercises a question with two numbers in it.
var topics = []struct{ name, question string }{
	{"Adding fractions", "What is 1/%d + 1/%d?"},
	{"Percentages", "What is %d percent of %d?"},
	{"Linear equations", "Solve %dx + 4 = %d."},
	{"Area", "A rectangle is %d cm by %d cm. What is its area?"},
	{"Negative numbers", "Work out -%d - (-%d)."},
	{"Ratio", "Write the ratio %d : %d in its simplest form."},
	{"Probability", "A bag holds %d red and %d blue beads. How likely is a red one?"},
	{"Averages", "Find the mean of %d, 12 and %d."},
	{"Decimals", "Multiply 0.%d by 1.%d."},
	{"Factors and multiples", "Find the highest common factor of %d and %d."},
	{"Sequences", "A sequence starts at %d and rises by %d. Give its tenth term."},
	{"Pythagoras", "A right triangle has legs of %d m and %d m. How long is the hypotenuse?"},
	{"Expanding brackets", "Expand (x + %d)(x - %d)."},
	{"Volume", "A cylinder has radius %d cm and height %d cm. Find its volume."},
	{"Straight-line graphs", "Give the gradient of the line through the origin and (%d, %d)."},
	{"Speed", "A boat covers %d km in %d hours. What is its speed?"},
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
