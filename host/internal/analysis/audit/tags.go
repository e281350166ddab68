package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"cogdiag/host/internal/message"
)

// wrongTagShare is the share of exercises that are taken to have a wrong tag, before any evidence.
const wrongTagShare = 0.05

// retagging is the likeliest way in which an exercise's tags are wrong: one of them should be another concept.
type retagging struct {
	wrong, better int32
	// byScores and byWording are the logs of the odds that each kind of evidence gives it.
	byScores, byWording float64
	// chanceSound is that of no tag being wrong.
	chanceSound float64
}

// checkTags finds the exercises whose scores, wording and place among the others all fit another concept better.
func (a *auditor) checkTags(ctx context.Context, request Request) error {
	var exercises []int32
	for exercise, described := range a.data.Exercises {
		// Tags that come from strategies are not for one swap to mend.
		if len(described.Concepts) > 0 && described.Strategies == nil && !a.doubted[exercise] {
			exercises = append(exercises, int32(exercise))
		}
	}
	if len(exercises) == 0 {
		return nil
	}
	loadings := make([][]loading, len(a.items))
	a.eachExercise(func(exercise int, isTag []bool) {
		if ctx.Err() == nil && len(a.tags.Row(exercise)) > 0 && !a.doubted[exercise] && a.unjudged(exercise) == nil {
			loadings[exercise] = a.loadingsOf(exercise, isTag)
		}
	})
	usual := a.fitLoadingModel(loadings)
	retaggings := make([]retagging, len(a.items))
	weigh := func(i int, chances []float32) {
		exercise := int(exercises[i])
		retaggings[exercise] = a.bestRetagging(exercise, usual, loadings[exercise], chances)
	}
	if request.TagChances == nil {
		for i := range exercises {
			weigh(i, nil)
		}
	} else if err := request.TagChances(ctx, exercises, weigh); err != nil {
		return err
	}

	var suspects []suspect
	for _, exercise := range exercises {
		suspects = append(suspects, suspect{exercise, retaggings[exercise].chanceSound})
	}
	for _, s := range likelyFaults(suspects) {
		a.findMistagged(s.exercise, retaggings[s.exercise], loadings[s.exercise])
	}
	a.noteLoneConcepts()
	return ctx.Err()
}

// bestRetagging weighs every swap of one tag for another tested concept against the tags as they are.
// chances may be nil.
func (a *auditor) bestRetagging(exercise int, usual *loadingModel, loadings []loading, chances []float32) retagging {
	tags := a.tags.Row(exercise)
	byScores, byWording := make([]float64, a.tested.Len()), make([]float64, a.tested.Len())
	for _, l := range loadings {
		byScores[l.concept] = usual.support(l, 1/float64(len(tags)))
	}
	for concept, chance := range chances {
		// Wording can mislead, so it rules no concept out.
		const misleading = 1e-3
		byWording[concept] = math.Log(float64(chance) + misleading/float64(len(chances)))
	}
	support := func(concept int32) float64 { return byScores[concept] + byWording[concept] }
	var others []int32
	for concept := range int32(a.tested.Len()) {
		if len(a.tested.Row(int(concept))) > 0 && !slices.Contains(tags, concept) {
			others = append(others, concept)
		}
	}
	// A concept's only exercise has nothing to be like, which says nothing against its tag.
	doubtful := slices.DeleteFunc(slices.Clone(tags), a.isLone)
	if len(others) == 0 || len(doubtful) == 0 {
		return retagging{chanceSound: 1}
	}
	bySupport := func(x, y int32) int { return cmp.Compare(support(x), support(y)) }
	best := retagging{wrong: slices.MinFunc(doubtful, bySupport), better: slices.MaxFunc(others, bySupport)}
	best.byScores = byScores[best.better] - byScores[best.wrong]
	best.byWording = byWording[best.better] - byWording[best.wrong]

	// The sum of the odds of all swaps is a product of two sums.
	var ofOthers, ofTags float64
	for _, concept := range others {
		ofOthers += math.Exp(support(concept) - support(best.better))
	}
	for _, concept := range doubtful {
		ofTags += math.Exp(support(best.wrong) - support(concept))
	}
	priorOdds := wrongTagShare / (1 - wrongTagShare) / float64(len(tags)*len(others))
	best.chanceSound = 1 / (1 + priorOdds*ofOthers*ofTags*math.Exp(best.byScores+best.byWording))
	return best
}

func (a *auditor) isLone(concept int32) bool { return len(a.tested.Row(int(concept))) == 1 }

func (a *auditor) noteLoneConcepts() {
	lone := 0
	for concept := range int32(a.tested.Len()) {
		if a.isLone(concept) {
			lone++
		}
	}
	if lone > 0 {
		a.note(message.New("audit_lone_concepts",
			"{count} of the concepts have one exercise, whose tag has nothing to be checked against", lone))
	}
}

func (a *auditor) findMistagged(exercise int32, r retagging, loadings []loading) {
	wrong, better := a.data.Concepts[r.wrong], a.data.Concepts[r.better]
	wrongName, betterName := cmp.Or(wrong.Name, wrong.ID), cmp.Or(better.Name, better.ID)
	finding := a.find(exercise, Mistagged, retaggingEvidence(r, wrongName, betterName, loadings),
		message.New("mistagged_advice",
			"read it, and if you agree tag it {better:q} in place of {wrong:q}", betterName, wrongName))
	for _, id := range a.data.Exercises[exercise].Concepts {
		if id == wrong.ID {
			id = better.ID
		}
		finding.BetterConcepts = append(finding.BetterConcepts, id)
	}
	slices.Sort(finding.BetterConcepts)
}

// retaggingEvidence tells of each kind of evidence that makes the better tag at least twenty times as likely.
func retaggingEvidence(r retagging, wrong, better string, loadings []loading) message.Message {
	const telling = 3
	strength := func(concept int32) string {
		for _, l := range loadings {
			if l.concept == concept {
				return fmt.Sprintf("%.2f", l.estimate)
			}
		}
		return "unknown"
	}
	byScores := message.New("mistagged_by_scores",
		"at the same overall level, those who are strong on {better:q} get it right more "+
			"than those who are strong on {wrong:q} "+
			"(loadings of {better_loading} and {wrong_loading})", better, wrong, strength(r.better), strength(r.wrong))
	byWording := message.New("mistagged_by_wording",
		"by its wording and by who was set it, it belongs with the exercises on {better:q} and not {wrong:q}",
		better, wrong)
	switch {
	case min(r.byScores, r.byWording) >= telling:
		return message.New("mistagged_by_both", "{scores}; and {wording}", byScores, byWording)
	case r.byScores > r.byWording:
		return byScores
	default:
		return byWording
	}
}
