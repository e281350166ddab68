package service

import (
	"context"
	"math/rand/v2"
	"slices"

	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/train"
)

const (
	// One new answer in withheldOf is kept from the trial fit, up to mostWithheld.
	withheldOf, mostWithheld = 4, 5000
	// The noise is taken over students, and fewer than these cannot show how large it is.
	fewestTrialStudents = 10
)

// try compares a retraining with the version that it follows, on answers that neither fit has seen.
//
// That version has seen none of the new answers. The retraining is fitted once more without some of them, and both
// predict those from the rest. It returns nil if there are too few to tell.
func (r retraining) try(ctx context.Context, data splitData, spec train.Spec) (*store.Trial, error) {
	withheld := withhold(data)
	if len(withheld.laterStudents()) < fewestTrialStudents {
		return nil, nil
	}
	served, err := r.Model(ctx, theServer, r.name, r.base.Number)
	if err != nil {
		return nil, err
	}
	var byOld []float32
	old, err := served.open(ctx)
	if err == nil {
		_, byOld, err = predictLater(ctx, old, withheld)
	}
	if err != nil { // Any model that works is better than one that does not.
		r.logger.Warn("the version in use takes no part in a trial", "model", r.name, "error", err)
		return nil, ctx.Err()
	}
	spec.Unchecked = true
	fitted, err := r.worker.Train(ctx, withheld.withoutLater().Dataset, spec)
	if err != nil {
		return nil, err
	}
	fresh, err := fitted.Open(ctx, r.rt)
	if err != nil {
		return nil, err
	}
	test, byFresh, err := predictLater(ctx, fresh, withheld)
	if err != nil {
		return nil, err
	}
	return compare(test, byFresh, byOld, r.base.Number), nil
}

// withhold returns the data with only some of its later responses marked: the last ones of many students.
func withhold(data splitData) splitData {
	var total int
	for _, isLater := range data.later {
		if isLater {
			total++
		}
	}
	wanted := min(total/withheldOf, mostWithheld)
	random := rand.New(rand.NewPCG(uint64(total), 0))
	students := data.laterStudents()
	random.Shuffle(len(students), func(i, j int) { students[i], students[j] = students[j], students[i] })

	withheld := make([]bool, len(data.later))
	for _, student := range students {
		if wanted <= 0 {
			break
		}
		own := slices.DeleteFunc(data.History(int(student)), func(position int32) bool { return !data.later[position] })
		// Within a sitting the order is by exercise, and the last exercises must not be withheld from everybody.
		random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
		slices.SortStableFunc(own, func(a, b int32) int {
			return int(data.Responses.Step(int(a)) - data.Responses.Step(int(b)))
		})
		const mostOfAStudent = 20
		count := min((len(own)+withheldOf-1)/withheldOf, mostOfAStudent)
		for _, position := range own[len(own)-count:] {
			withheld[position] = true
		}
		wanted -= count
	}
	return splitData{data.Dataset, withheld}
}

// predictLater returns the students who have later responses, and what a model expected of each of their responses.
// The model takes in its newcomers from the earlier responses alone.
func predictLater(ctx context.Context, trained *model.Snapshot, data splitData) (splitData, []float32, error) {
	extended, err := trained.ExtendByOwnBank(ctx, data.withoutLater().Dataset)
	if err != nil {
		return data, nil, err
	}
	test := data.ofLaterStudents()
	predicted, err := extended.PredictLater(ctx, namingExercises(test.Dataset), test.later)
	test.Dataset = trained.PassMark().CutDataset(test.Dataset)
	return test, predicted, err
}

// compare judges by the responses that both models have predicted.
func compare(test splitData, byFresh, byOld []float32, against int) *store.Trial {
	var fresh, old []float32
	both := test.Where(func(i int) bool {
		if byFresh[i] == model.NotPredicted || byOld[i] == model.NotPredicted {
			return false
		}
		fresh, old = append(fresh, byFresh[i]), append(old, byOld[i])
		return true
	})
	if len(slices.Compact(slices.Clone(both.Responses.Student))) < fewestTrialStudents {
		return nil
	}
	gain := metrics.Compare(both.Responses, fresh, old)
	return &store.Trial{Against: against, Responses: len(fresh), Gain: gain, Worse: gain.Worse()}
}
