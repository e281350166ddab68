package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/metrics"
	"cogdiag/sdk"
)

// Concern is a doubt about the data or the model. Training changes nothing on its account.
type Concern struct {
	Kind ConcernKind `json:"kind"`
	// Message gives the evidence and the remedy, with the first few ids.
	Message string `json:"message"`
	// IDs lists all the exercises or concepts in question.
	IDs []string `json:"ids,omitempty"`
}

// ConcernKind names a check.
type ConcernKind string

// The kinds of concern.
const (
	TooLittleData        ConcernKind = "too_little_data"
	ThinExercises        ConcernKind = "thin_exercises"
	ReversedKey          ConcernKind = "reversed_key"
	AllRight             ConcernKind = "all_right"
	AllWrong             ConcernKind = "all_wrong"
	DisconnectedBooklets ConcernKind = "disconnected_booklets"
	NeverAlone           ConcernKind = "never_alone"
	ConceptsNotSeparated ConcernKind = "concepts_not_separated"
	BaselineNotBeaten    ConcernKind = "baseline_not_beaten"
)

// examiner checks a training set, and then the model that was fitted to it. It writes what it finds in the card.
type examiner struct {
	card *Card
	bank *sdk.Bank
	irt  *factor.Session
	// first has the first attempts, which items describes.
	first sdk.Responses
	items []metrics.Item
}

// examineData runs the checks that need no model.
func examineData(ctx context.Context, card *Card, request *sdk.FitRequest, held []bool) (*examiner, error) {
	irt, err := fitIRT(ctx, request, held)
	if err != nil {
		return nil, fmt.Errorf("fitting the baselines: %w", err)
	}
	x := &examiner{card: card, bank: &request.Bank, irt: irt, first: metrics.FirstAttempts(request.Responses)}
	x.items = metrics.Items(x.first, request.Students, x.bank.Tags.Len())
	x.amount()
	x.keys()
	x.unanimous(AllRight, 1, "exercises that everyone got right tell little about anyone")
	x.unanimous(AllWrong, 0, "exercises that nobody got right tell little about anyone, and may have a wrong key")
	x.booklets()
	x.neverAlone()
	x.separation()
	return x, nil
}

func (x *examiner) raise(kind ConcernKind, ids []string, format string, args ...any) {
	x.card.Concerns = append(x.card.Concerns, Concern{kind, fmt.Sprintf(format, args...), ids})
}

// raiseList raises a concern about some of names, if there are any, with the evidence on the first few.
func (x *examiner) raiseList(kind ConcernKind, message string, names []string, which []int32, evidence func(int32) string) {
	if len(which) == 0 {
		return
	}
	ids := make([]string, len(which))
	for i, index := range which {
		ids[i] = names[index]
	}
	const most = 4
	x.raise(kind, ids, "%s: %s", message, listing.First(len(ids), most, func(i int) string { return fmt.Sprintf("%q (%s)", ids[i], evidence(which[i])) }))
}

func (x *examiner) amount() {
	// Under minResponses a network loses to the trivial model.
	const minResponses, minStudents, minAnswers = 2000, 50, 10
	answers := make([]int, len(x.items))
	for exercise, item := range x.items {
		answers[exercise] = item.All.Answers
	}
	slices.Sort(answers)
	switch median := answers[len(answers)/2]; {
	case x.card.Responses < minResponses || x.card.Students < minStudents:
		x.raise(TooLittleData, nil, "there is too little data for firm diagnoses (responses: %d, students: %d; aim for %d and %d): "+
			"go by the intervals, and train again when there is more", x.card.Responses, x.card.Students, minResponses, minStudents)
	case median < minAnswers:
		x.raise(ThinExercises, nil, "half of the exercises have too few answers (%d or fewer), so their difficulty is mostly guessed "+
			"from their concepts and text", median)
	}
}

func (x *examiner) keys() {
	x.raiseList(ReversedKey, "check the key of exercises on which students who are stronger elsewhere do worse", x.bank.Exercises,
		metrics.Reversed(x.items), func(exercise int32) string {
			strong, weak := x.items[exercise].Strong, x.items[exercise].Weak
			return fmt.Sprintf("%d stronger students score %.0f%% and %d weaker ones %.0f%%", strong.Answers, 100*strong.Mean(), weak.Answers, 100*weak.Mean())
		})
}

// unanimous lists the exercises on which every answer has that score, if there are too many answers for luck.
func (x *examiner) unanimous(kind ConcernKind, score float64, message string) {
	const enough, enoughOfAWholeClass = 20, 10
	var exercises []int32
	for exercise, item := range x.items {
		if item.All.Answers >= max(min(enough, x.card.Students), enoughOfAWholeClass) && item.All.Mean() == score {
			exercises = append(exercises, int32(exercise))
		}
	}
	slices.SortStableFunc(exercises, func(a, b int32) int { return cmp.Compare(x.items[b].All.Answers, x.items[a].All.Answers) })
	x.raiseList(kind, message, x.bank.Exercises, exercises, func(exercise int32) string { return fmt.Sprintf("%d answers", x.items[exercise].All.Answers) })
}

func (x *examiner) booklets() {
	// A stray student or two with exercises of their own are no booklet.
	const minStudents, most = 3, 4
	booklets := slices.DeleteFunc(metrics.Booklets(x.first, len(x.items)), func(b metrics.Booklet) bool { return b.Students < minStudents })
	if len(booklets) < 2 {
		return
	}
	ids := make([]string, len(booklets))
	for i, booklet := range booklets {
		ids[i] = x.bank.Exercises[booklet.First]
	}
	x.raise(DisconnectedBooklets, ids, "the answers form %d booklets with no exercise in common, so students can be compared within one only; "+
		"have them share a few exercises: %s", len(booklets), listing.First(len(booklets), most, func(i int) string {
		return fmt.Sprintf("the one with %q (students: %d, exercises: %d)", ids[i], booklets[i].Students, booklets[i].Exercises)
	}))
}

func (x *examiner) neverAlone() {
	tags := x.bank.Tags
	exercisesOf, _ := tags.Transpose(len(x.bank.Concepts))
	var concepts []int32
	for concept := range exercisesOf.Len() {
		if !slices.ContainsFunc(exercisesOf.Row(concept), func(exercise int32) bool { return len(tags.Row(int(exercise))) == 1 }) {
			concepts = append(concepts, int32(concept))
		}
	}
	x.raiseList(NeverAlone, "concepts that are never tested alone are hard to tell from their companions, so add an exercise on each",
		x.bank.Concepts, concepts, func(concept int32) string {
			exercises, together := exercisesOf.Row(int(concept)), make([]int, len(x.bank.Concepts))
			for _, exercise := range exercises {
				for _, other := range tags.Row(int(exercise)) {
					together[other]++
				}
			}
			together[concept] = 0
			most := slices.Max(together)
			return fmt.Sprintf("with %q in %d of %d exercises", x.bank.Concepts[slices.Index(together, most)], most, len(exercises))
		})
}

func (x *examiner) separation() {
	// With less than minSpread, in logits, a typical concept is within four points of the student's overall level.
	const minSpread = 0.15
	const message = "the data does not separate the concepts, so read a diagnosis as one overall level: "
	// The card's count includes parents, which have no exercises to tell apart.
	if named := slices.DeleteFunc(slices.Clone(x.bank.Concepts), func(id string) bool { return id == hiddenConcept }); len(named) == 1 {
		x.card.ConceptSpread = metrics.Absent("there is one concept")
		return
	}
	variance, noise := metrics.Separation(x.irt.Visible.Responses, x.irt.Residuals(), x.bank.Tags, len(x.bank.Concepts))
	if x.card.ConceptSpread = variance; variance.Value == nil {
		x.raise(ConceptsNotSeparated, nil, message+"%s", variance.Absent)
		return
	}
	root := func(variance float64) float64 { return math.Sqrt(max(variance, 0)) }
	spread, low, high := root(*variance.Value), root(*variance.Value-noise), root(*variance.Value+noise)
	if x.card.ConceptSpread = metrics.Present(spread); low == 0 || spread < minSpread {
		x.raise(ConceptsNotSeparated, nil, message+"a student's answers on one concept are hardly more alike than on different ones, "+
			"as far as these can show (a spread of %.2f logits, between %.2f and %.2f)", spread, low, high)
	}
}

// examineModel sets the model's predictions for the held responses against the baselines'.
// It lets a model tie with the factors, which every model on the fusion core builds on.
func (x *examiner) examineModel(predicted factor.HeldOut) {
	h := judgeHeld(x.bank, x.irt, predicted)
	if x.card.HeldOut = h; h == nil {
		x.raise(BaselineNotBeaten, nil, "no response could be held out, so the model has not been checked against the baselines")
		return
	}
	var worse, level []string
	for _, b := range h.Baselines {
		switch evidence := fmt.Sprintf("%s (%.4f)", b.Name, b.LogLoss); {
		case b.Gain.Worse():
			worse = append(worse, evidence)
		case !b.Gain.Better() && b.Name != metrics.FactorsName:
			level = append(level, evidence)
		}
	}
	var verdicts []string
	if worse != nil {
		verdicts = append(verdicts, "worse than that of "+strings.Join(worse, ", "))
	}
	if level != nil {
		verdicts = append(verdicts, "within noise of "+strings.Join(level, ", "))
	}
	if verdicts != nil {
		x.raise(BaselineNotBeaten, nil, "the model does not beat the baselines: its log loss on %d held-out responses (%.4f) is %s; "+
			"cogdiag evaluate compares them on more", h.Responses, h.LogLoss, strings.Join(verdicts, ", and "))
	}
}
