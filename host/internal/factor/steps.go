package factor

import (
	"slices"

	"cogdiag/host/internal/trace"
	"cogdiag/sdk"
)

// PairScorer returns the probabilities of a query's pairs, whose students are the rows of the cohort.
type PairScorer func(query *sdk.Query, cohort *Cohort) ([]float32, error)

// A batch of steps has about stepBatchAnswers answers. Where each step is computed from a list of all the answers
// before it, those lists have about stepBatchListed in all.
const stepBatchAnswers, stepBatchListed = 1 << 15, 1 << 21

// PredictSteps returns the probability of each of the cohort's responses, from the steps of its history before it.
// The cost is linear in the responses, unless listsAttempts says that score calls [Cohort.Attempts].
func (m *Model) PredictSteps(cohort *sdk.Cohort, listsAttempts bool, score PairScorer) ([]float32, error) {
	responses, starts := cohort.Responses, cohort.Responses.Starts(cohort.Students)
	probabilities := make([]float32, responses.Len())
	var batch stepBatch
	finish := func() error {
		if len(batch.moments) == 0 {
			return nil
		}
		students, query := batch.ask(responses, starts)
		predicted, err := score(query, m.Follow(students, batch.moments))
		for i, probability := range predicted {
			probabilities[batch.positions[i]] = probability
		}
		batch = stepBatch{}
		return err
	}
	for student := range cohort.Students {
		earlier := 0
		for sitting := range responses.Sittings(student) {
			batch.add(int32(student), responses.Step(int(sitting[0])), sitting)
			batch.listed += earlier
			earlier += len(sitting)
			if (listsAttempts || !m.learning) && batch.listed > stepBatchListed {
				if err := finish(); err != nil {
					return nil, err
				}
			}
		}
		if len(batch.positions) > stepBatchAnswers {
			if err := finish(); err != nil {
				return nil, err
			}
		}
	}
	return probabilities, finish()
}

// stepBatch is some steps of some consecutive students.
type stepBatch struct {
	moments []Moment
	// positions has the responses of those steps, and rows the moment before each.
	positions, rows []int32
	listed          int
}

func (b *stepBatch) add(student, step int32, positions []int32) {
	for _, position := range positions {
		b.positions = append(b.positions, position)
		b.rows = append(b.rows, int32(len(b.moments)))
	}
	b.moments = append(b.moments, Moment{Student: student, Before: step})
}

// ask returns the batch's students, whom it numbers from 0, and a pair for each of its responses.
func (b *stepBatch) ask(responses sdk.Responses, starts []int32) (*sdk.Cohort, *sdk.Query) {
	first, end := b.moments[0].Student, b.moments[len(b.moments)-1].Student+1
	own := trace.Span(responses, int(starts[first]), int(starts[end]))
	own.Student = slices.Clone(own.Student)
	for i := range own.Student {
		own.Student[i] -= first
	}
	for i := range b.moments {
		b.moments[i].Student -= first
	}
	asked := responses.Take(b.positions)
	query := &sdk.Query{Pairs: sdk.Pairs{Student: b.rows, Exercise: asked.Exercise}, PairTimes: asked.Time}
	return &sdk.Cohort{Students: int(end - first), Responses: own}, query
}
