package train

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"cogdiag/host/internal/simulate"
	"cogdiag/sdk"
)

func TestHeldOutPairsAreBoundedAndLeaveEveryExerciseAResponse(t *testing.T) {
	const students, shared = 1000, 450
	request, ids := &sdk.FitRequest{}, make([]string, students)
	for exercise := range shared + students {
		request.Bank.Exercises = append(request.Bank.Exercises, fmt.Sprint(exercise))
	}
	r := &request.Responses
	for student := range int32(students) {
		ids[student] = fmt.Sprint(student)
		for exercise := range int32(shared) {
			r.Student, r.Exercise = append(r.Student, student), append(r.Exercise, exercise)
		}
		r.Student, r.Exercise = append(r.Student, student), append(r.Exercise, shared+student)
	}
	marks := holdOut(request, ids, sdk.Capabilities{}).Held
	held := r.Where(func(i int) bool { return marks[i] })
	if held.Len() > maxHeldOut || held.Len() < maxHeldOut-100 || slices.Max(held.Exercise) >= shared {
		t.Errorf("%d responses are held out, up to exercise %d", held.Len(), slices.Max(held.Exercise))
	}
}

func learningRequest(students int) (*sdk.FitRequest, []string) {
	data, _ := simulate.Generate(simulate.Config{Students: students, Exercises: 3000, Answers: 30, Learning: true})
	request := &sdk.FitRequest{Cohort: sdk.Cohort{Students: students, Responses: data.Responses}}
	for _, exercise := range data.Exercises {
		request.Bank.Exercises = append(request.Bank.Exercises, exercise.ID)
	}
	var ids []string
	for _, student := range data.Students {
		ids = append(ids, student.ID)
	}
	return request, ids
}

// latestStep predicts each answer with the latest step that it was allowed to see.
type latestStep struct{}

func (latestStep) Score(_ context.Context, query *sdk.Query) (*sdk.Scores, error) {
	scores, r := query.NewScores(), query.Responses
	for pair, student := range query.Pairs.Student {
		history := r.History(int(student))
		scores.Pairs[pair] = float32(r.Order[history[len(history)-1]])
	}
	for i := range scores.Responses {
		scores.Responses[i] = float32(r.Order[i] - 1)
	}
	return scores, nil
}

func TestNoLaterAnswerHelpsToPredictAHeldOne(t *testing.T) {
	for _, c := range []struct {
		students  int
		everyStep bool
		// leastStudents is how many must give a held response, and opens whether a history's first is among them.
		leastStudents int
		opens         bool
	}{{1000, true, 50, true}, {1000, false, 200, false}, {200, true, 40, false}} {
		request, ids := learningRequest(c.students)
		r := request.Responses
		holdout := holdOut(request, ids, sdk.Capabilities{EveryStep: c.everyStep})
		held := r.Where(func(i int) bool { return holdout.Held[i] })
		visible := r.Where(func(i int) bool { return !holdout.Held[i] })
		students := len(slices.Compact(slices.Clone(held.Student)))
		share := float64(held.Len()) / float64(r.Len())
		if share < 0.049 || share > 0.06 || students < c.leastStudents {
			t.Errorf("%+v: a share of %.3f is held, from %d students", c, share, students)
		}
		if holdout.Stepwise != c.everyStep || slices.Contains(held.Order, 0) != c.opens {
			t.Errorf("%+v: stepwise is %t, and the first held step is %d", c, holdout.Stepwise, slices.Min(held.Order))
		}
		seen, err := holdout.Predict(t.Context(), latestStep{}, &request.Cohort)
		if err != nil || len(seen) != held.Len() {
			t.Fatalf("%+v: %d predictions for %d responses: %v", c, len(seen), held.Len(), err)
		}
		for i, step := range held.Order {
			if seen[i] >= float32(step) || !slices.Contains(visible.Exercise, held.Exercise[i]) {
				t.Fatalf("%+v: step %d was predicted from step %v, or its exercise has no other answer",
					c, step, seen[i])
			}
		}
	}
}

func TestOneSittingWithAFewRetakesIsJudgedWithinTheLastSitting(t *testing.T) {
	request, ids := learningRequest(400)
	r := request.Responses
	for i, student := range r.Student {
		if student%10 != 0 {
			r.Order[i] = 0
		}
	}
	holdout := holdOut(request, ids, sdk.Capabilities{EveryStep: true})
	held := r.Where(func(i int) bool { return holdout.Held[i] })
	for i, student := range held.Student {
		if student%10 == 0 && held.Order[i] != 29 {
			t.Errorf("step %d of 30 is held", held.Order[i])
		}
	}
	if holdout.Stepwise || held.Len() < 300 {
		t.Errorf("stepwise is %t, with %d responses", holdout.Stepwise, held.Len())
	}
}
