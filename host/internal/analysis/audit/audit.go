package audit

import (
	"context"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/internal/kernel"
)

// Request says what to check besides the answers themselves.
type Request struct {
	// Compare names two groups, to look for bias between them, or none.
	Compare []string
	// TagChances gives, for each of some exercises, a chance for each concept from evidence other than scores, such as
	// its wording. It calls visit from several goroutines. It may be nil.
	TagChances func(ctx context.Context, exercises []int32, visit func(i int, chances []float32)) error
}

const (
	// leastAnswers is the fewest first attempts on which an exercise is judged.
	leastAnswers = 20
	// firmAnswers is about where a fault is more likely to be found than missed.
	firmAnswers = 100
)

// auditor holds what the checks share.
type auditor struct {
	// data has first attempts only. byStudent and byExercise list their positions.
	data                  *dataset.Dataset
	byStudent, byExercise kernel.Lists
	// tags lists each exercise's concepts, and tested each concept's exercises.
	tags, tested kernel.Lists
	items        []metrics.Item
	abilities    *abilities
	offsets      *offsets
	// doubted marks the exercises whose scores mean nothing, or the opposite, so that no further check is made of them.
	doubted []bool
	review  Review
}

// Run audits a dataset. Its cost grows with the answers times the concepts that each student has met.
func Run(ctx context.Context, data *dataset.Dataset, request Request) (*Review, error) {
	if data.Responses.Len() == 0 {
		return nil, message.Invalid("", "nothing_to_audit", "there are no answers to check the questions against")
	}
	a := newAuditor(data)
	groups, err := a.compared(request.Compare)
	if err != nil {
		return nil, err
	}
	if a.abilities, err = fitAbilities(ctx, a, nil); err != nil {
		return nil, err
	}
	a.offsets = fitOffsets(a)
	a.checkKeys()
	if err := a.checkTags(ctx, request); err != nil {
		return nil, err
	}
	if groups != nil {
		if err := a.checkBias(ctx, groups); err != nil {
			return nil, err
		}
	}
	a.listUntagged()
	a.describeExercises()
	a.describeConcepts()
	return &a.review, nil
}

func newAuditor(all *dataset.Dataset) *auditor {
	data := all.Where(func(i int) bool { return !dataset.IsRepeat(all.Responses, i) })
	r := data.Responses
	a := &auditor{
		data:       data,
		byStudent:  kernel.Lists{Start: r.Starts(len(data.Students)), Index: kernel.Count(r.Len())},
		byExercise: kernel.Group(r.Exercise, len(data.Exercises)),
		items:      metrics.Items(r, len(data.Students), len(data.Exercises)),
		doubted:    make([]bool, len(data.Exercises)),
	}
	for _, exercise := range data.Exercises {
		concepts := make([]int32, len(exercise.Concepts))
		for i, id := range exercise.Concepts {
			index, _ := data.ConceptIndex(id)
			concepts[i] = int32(index)
		}
		a.tags.Append(concepts...)
	}
	a.tested, _ = a.tags.Transpose(len(data.Concepts))
	for student := range data.Students {
		if len(a.byStudent.Row(student)) > 0 {
			a.review.Students++
		}
	}
	return a
}

// find adds a finding about an exercise, and returns it for any further field to be set.
func (a *auditor) find(exercise int32, kind FindingKind, evidence, advice message.Message) *Finding {
	described := a.data.Exercises[exercise]
	a.review.Findings = append(a.review.Findings, Finding{
		Exercise: described.ID, Text: described.Text, Kind: kind, Answers: a.items[exercise].All.Answers,
		Evidence: evidence, Advice: advice,
	})
	return &a.review.Findings[len(a.review.Findings)-1]
}

func (a *auditor) note(note message.Message) { a.review.Notes = append(a.review.Notes, note) }

func (a *auditor) listUntagged() {
	if len(a.tags.Index) == 0 {
		a.note(message.New("audit_no_tags", "no exercise has a concept, so no tag was checked"))
		return
	}
	for exercise := range int32(a.tags.Len()) {
		// Taking its tags off is how a faulty exercise is left out of diagnoses, so that is not advised against.
		if len(a.tags.Row(int(exercise))) == 0 && !a.doubted[exercise] {
			a.find(exercise, Untagged,
				message.New("untagged_evidence", "it has no concept, so it tells only of a student's overall level"),
				message.New("untagged_advice", "tag it with the concepts that it tests"))
		}
	}
}

// unjudged says why an exercise's answers cannot show how it goes with ability. It returns nil if they can.
func (a *auditor) unjudged(exercise int) *message.Message {
	// With fewer marks on the rarer side than this, one student decides the result.
	const leastEachWay = 2
	item := a.items[exercise]
	compared := item.Strong.Answers + item.Weak.Answers
	switch {
	case compared < leastAnswers:
		return new(message.New("too_few_answers_to_judge",
			"it has {answers} answers from students who have answered anything else, and {least} are needed",
			compared, leastAnswers))
	case min(item.All.Earned, float64(item.All.Answers)-item.All.Earned) < leastEachWay:
		return new(message.New("too_alike_to_judge", "nearly everyone has the same mark"))
	default:
		return nil
	}
}

func (a *auditor) describeExercises() {
	var unjudged, thin int
	for exercise, item := range a.items {
		figures := ExerciseFigures{
			Exercise: a.data.Exercises[exercise].ID, Answers: item.All.Answers,
			Absent: a.unjudged(exercise), Choices: a.choicesOf(exercise),
		}
		if item.All.Answers > 0 {
			figures.Facility = new(rounded(item.All.Mean()))
		}
		if figures.Absent != nil {
			unjudged++
		} else {
			figures.Discrimination = new(rounded(item.Correlation))
			if item.All.Answers < firmAnswers {
				thin++
			}
		}
		a.review.Exercises = append(a.review.Exercises, figures)
	}
	var notes []message.Message
	if unjudged > 0 {
		notes = append(notes, message.New("audit_too_little_data",
			"there is too little data to judge {count} of the {exercises} exercises: "+
				"each needs {least} answers, not all alike",
			unjudged, len(a.items), leastAnswers))
	}
	if thin > 0 {
		notes = append(notes, message.New("audit_little_data",
			"{count} of the {exercises} exercises have under {firm} answers, "+
				"so only a plain fault in them would be found",
			thin, len(a.items), firmAnswers))
	}
	a.review.Notes = slices.Concat(notes, a.review.Notes)
}

// rounded keeps three decimals, which is more than any of these figures is good for.
func rounded(value float64) float64 { return math.Round(value*1000)/1000 + 0 }

func percent(share float64) int { return int(math.Round(100 * share)) }

// BytesNeeded estimates the memory that an audit takes beside its dataset.
func BytesNeeded(data *dataset.Dataset) int {
	const perResponse, perLoading = 120, 24
	// An exercise has a loading on a concept only where enough of its answers show one.
	judged := min(len(data.Exercises), data.Responses.Len()/leastAnswers)
	return perResponse*data.Responses.Len() + perLoading*judged*len(data.Concepts)
}
