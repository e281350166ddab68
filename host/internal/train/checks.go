package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// mostShown is how many of its exercises or concepts a concern's sentence names.
const mostShown = 4

// checker checks a training set, and then the model that was fitted to it. It writes what it finds in the card.
type checker struct {
	card *model.Card
	bank *sdk.Bank
	test *heldTest
	// items describes the first attempts at each exercise.
	items []metrics.Item
}

// checkData runs the checks that need no model.
func checkData(
	ctx context.Context, card *model.Card, request *sdk.FitRequest, holdout factor.Holdout,
) (*checker, error) {
	irt, err := fitIRT(ctx, request, holdout.Held)
	if err != nil {
		return nil, fmt.Errorf("fitting the baselines: %w", err)
	}
	// What is as large as the data is not kept, since the checker lives as long as the fit.
	c := &checker{card: card, bank: &request.Bank, test: newHeldTest(request, holdout, irt)}
	firstAttempts := metrics.FirstAttempts(factor.Unordered(request.Responses))
	c.items = metrics.Items(firstAttempts, request.Students, c.bank.Tags.Len())
	c.checkAmount()
	c.checkKeys()
	c.checkUnanimous()
	c.checkBooklets(firstAttempts)
	c.checkTestedAlone()
	c.checkSeparation(irt)
	return c, nil
}

// raise adds a concern about some ids, or about none.
func (c *checker) raise(kind model.ConcernKind, ids []string, said message.Message) {
	c.card.Concerns = append(c.card.Concerns, model.Concern{Kind: kind, Message: said, IDs: ids})
}

// listWithEvidence returns the ids at some indexes, and a list of the first few with the evidence on each.
func listWithEvidence(all []string, indexes []int32, evidence func(index int32) string) (ids []string, list string) {
	for _, index := range indexes {
		ids = append(ids, all[index])
	}
	return ids, listing.First(len(ids), mostShown, func(i int) string {
		return fmt.Sprintf("%q (%s)", ids[i], evidence(indexes[i]))
	})
}

func (c *checker) checkAmount() {
	// Under minResponses a network loses to the trivial model.
	const minResponses, minStudents, minAnswers = 2000, 50, 10
	if c.card.Responses < minResponses || c.card.Students < minStudents {
		c.raise(model.TooLittleData, nil, message.New("too_little_data", "there is too little data for firm diagnoses "+
			"(responses: {responses}, students: {students}; aim for {enough_responses} and {enough_students}): "+
			"go by the intervals, and train again when there is more",
			c.card.Responses, c.card.Students, minResponses, minStudents))
		return
	}
	answers := make([]int, len(c.items))
	for exercise, item := range c.items {
		answers[exercise] = item.All.Answers
	}
	slices.Sort(answers)
	if median := answers[len(answers)/2]; median < minAnswers {
		c.raise(model.ThinExercises, nil, message.New("thin_exercises",
			"half of the exercises have too few answers ({median} or fewer), "+
				"so their difficulty is mostly guessed from their concepts and text", median))
	}
}

func (c *checker) checkKeys() {
	ids, list := listWithEvidence(c.bank.Exercises, metrics.Reversed(c.items), func(exercise int32) string {
		strong, weak := c.items[exercise].Strong, c.items[exercise].Weak
		return fmt.Sprintf("%d stronger students score %.0f%% and %d weaker ones %.0f%%",
			strong.Answers, 100*strong.Mean(), weak.Answers, 100*weak.Mean())
	})
	if len(ids) > 0 {
		c.raise(model.ReversedKey, ids, message.New("reversed_key",
			"check the key of exercises on which students who are stronger elsewhere do worse: {exercises}", list))
	}
}

func (c *checker) checkUnanimous() {
	if ids, list := c.unanimous(1); len(ids) > 0 {
		c.raise(model.AllRight, ids, message.New("all_right",
			"exercises that everyone got right tell little about anyone: {exercises}", list))
	}
	if ids, list := c.unanimous(0); len(ids) > 0 {
		c.raise(model.AllWrong, ids, message.New("all_wrong",
			"exercises that nobody got right tell little about anyone, and may have a wrong key: {exercises}", list))
	}
}

// unanimous lists the exercises on which every answer has that score, if there are too many answers for luck.
func (c *checker) unanimous(score float64) (ids []string, list string) {
	const enough, enoughOfAWholeClass = 20, 10
	fewest := max(min(enough, c.card.Students), enoughOfAWholeClass)
	var exercises []int32
	for exercise, item := range c.items {
		if item.All.Answers >= fewest && item.All.Mean() == score {
			exercises = append(exercises, int32(exercise))
		}
	}
	answers := func(exercise int32) int { return c.items[exercise].All.Answers }
	slices.SortStableFunc(exercises, func(a, b int32) int { return cmp.Compare(answers(b), answers(a)) })
	return listWithEvidence(c.bank.Exercises, exercises, func(exercise int32) string {
		return fmt.Sprintf("%d answers", answers(exercise))
	})
}

func (c *checker) checkBooklets(firstAttempts sdk.Responses) {
	// A stray student or two with exercises of their own are no booklet.
	const minStudents = 3
	booklets := metrics.Booklets(firstAttempts, len(c.items))
	booklets = slices.DeleteFunc(booklets, func(b metrics.Booklet) bool { return b.Students < minStudents })
	if len(booklets) < 2 {
		return
	}
	ids := make([]string, len(booklets))
	for i, booklet := range booklets {
		ids[i] = c.bank.Exercises[booklet.First]
	}
	list := listing.First(len(booklets), mostShown, func(i int) string {
		return fmt.Sprintf("the one with %q (students: %d, exercises: %d)",
			ids[i], booklets[i].Students, booklets[i].Exercises)
	})
	c.raise(model.DisconnectedBooklets, ids, message.New("disconnected_booklets",
		"the answers form {count} booklets with no exercise in common, "+
			"so students can be compared within one only; have them share a few exercises: {booklets}",
		len(booklets), list))
}

func (c *checker) checkTestedAlone() {
	tags := c.bank.Tags
	hasOneTag := func(exercise int32) bool { return len(tags.Row(int(exercise))) == 1 }
	exercisesOf, _ := tags.Transpose(len(c.bank.Concepts))
	var concepts []int32
	for concept := range exercisesOf.Len() {
		if !slices.ContainsFunc(exercisesOf.Row(concept), hasOneTag) {
			concepts = append(concepts, int32(concept))
		}
	}
	ids, list := listWithEvidence(c.bank.Concepts, concepts, func(concept int32) string {
		exercises := exercisesOf.Row(int(concept))
		shared := make([]int, len(c.bank.Concepts))
		for _, exercise := range exercises {
			for _, other := range tags.Row(int(exercise)) {
				shared[other]++
			}
		}
		shared[concept] = 0
		most := slices.Max(shared)
		closest := c.bank.Concepts[slices.Index(shared, most)]
		return fmt.Sprintf("with %q in %d of %d exercises", closest, most, len(exercises))
	})
	if len(ids) > 0 {
		c.raise(model.NeverAlone, ids, message.New("never_alone",
			"concepts that are never tested alone are hard to tell from their companions, "+
				"so add an exercise on each: {concepts}", list))
	}
}

func (c *checker) checkSeparation(irt *factor.Session) {
	// With less than minSpread, in logits, a typical concept is within four points of the student's overall level.
	const minSpread = 0.15
	raise := func(reason any) {
		c.raise(model.ConceptsNotSeparated, nil, message.New("concepts_not_separated",
			"the data does not separate the concepts, so read a diagnosis as one overall level: {reason}", reason))
	}
	// The card's count includes parents, which have no exercises to tell apart.
	named := len(c.bank.Concepts)
	if slices.Contains(c.bank.Concepts, model.HiddenConcept) {
		named--
	}
	if named == 1 {
		c.card.ConceptSpread = metrics.Absent("one_concept", "there is one concept")
		return
	}
	variance, noise := metrics.Separation(irt.Answers.Responses, irt.Residuals(), c.bank.Tags, len(c.bank.Concepts))
	if variance.Value == nil {
		c.card.ConceptSpread = variance
		raise(*variance.Absent)
		return
	}
	root := func(variance float64) float64 { return math.Sqrt(max(variance, 0)) }
	spread, low, high := root(*variance.Value), root(*variance.Value-noise), root(*variance.Value+noise)
	c.card.ConceptSpread = metrics.Present(spread)
	if low == 0 || spread < minSpread {
		reason := message.New("small_spread", "a student's answers on one concept are hardly more alike than on "+
			"different ones, as far as these can show (a spread of {spread} logits, between {low} and {high})",
			fmt.Sprintf("%.2f", spread), fmt.Sprintf("%.2f", low), fmt.Sprintf("%.2f", high))
		raise(reason)
	}
}

// checkPredictions sets the model's predictions for the held responses against the baselines'.
// It lets a model tie with the factors, which every model on the fusion core builds on.
func (c *checker) checkPredictions(predicted factor.HeldOut) {
	heldOut := c.test.judge(c.bank, predicted)
	c.card.HeldOut = heldOut
	if heldOut == nil {
		c.raise(model.BaselineNotBeaten, nil, message.New("nothing_held_out",
			"no response could be held out, so the model has not been checked against the baselines"))
		return
	}
	var worse, level []string
	for _, baseline := range heldOut.Baselines {
		evidence := fmt.Sprintf("%s (%.4f)", baseline.Name, baseline.LogLoss)
		switch {
		case baseline.Gain.Worse():
			worse = append(worse, evidence)
		case !baseline.Gain.Better() && baseline.Name != metrics.FactorsName:
			level = append(level, evidence)
		}
	}
	var comparisons []string
	if worse != nil {
		comparisons = append(comparisons, "worse than that of "+strings.Join(worse, ", "))
	}
	if level != nil {
		comparisons = append(comparisons, "within noise of "+strings.Join(level, ", "))
	}
	if comparisons != nil {
		c.raise(model.BaselineNotBeaten, nil, message.New("baseline_not_beaten",
			"the model does not beat the baselines: its log loss on {responses} held-out responses "+
				"({log_loss}) is {comparison}",
			heldOut.Responses, fmt.Sprintf("%.4f", heldOut.LogLoss), strings.Join(comparisons, ", and ")))
	}
}
