package model

import (
	"context"
	"fmt"
	"iter"
	"math"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	// batchCells bounds the figures and responses in one call to a scorer, and with them the memory in use.
	batchCells = 1 << 19
	// studentCells is what a student counts for by being there: the model's own state for them.
	studentCells = 128
	// vectorStudents are scored at once, and fewer cost as much. A batch of more is filled up to a multiple of them.
	vectorStudents = 16
	// overheadRatio is how many times a scorer's overhead a batch grows by, so that little is spent on that.
	overheadRatio = 16
)

func (s *Snapshot) answers(data *dataset.Dataset) *answers {
	return newAnswers(data, s.model.contents, s.ids, s.bank.KnownExercises)
}

// answersDuring is answers for those that were given in a period.
func (s *Snapshot) answersDuring(data *dataset.Dataset, period dataset.Period) (*answers, error) {
	data, err := data.During(period)
	if err != nil {
		return nil, err
	}
	a := s.answers(data)
	a.period = period
	return a, nil
}

// batches cuts students into ranges of bounded size, given the figures that are asked for each.
func (s *Snapshot) batches(histories []history, figures func(student int) int) iter.Seq2[int, int] {
	limit := batchCells + overheadRatio*s.scorer.Overhead()
	return func(yield func(lo, hi int) bool) {
		lo, cells := 0, 0
		for i, h := range histories {
			cells += studentCells + int(h.hi-h.lo) + figures(i)
			size := i + 1 - lo
			isFull := cells >= limit && (size < vectorStudents || size%vectorStudents == 0)
			if !isFull && i < len(histories)-1 {
				continue
			}
			if !yield(lo, i+1) {
				return
			}
			lo, cells = i+1, 0
		}
	}
}

// query returns a question about some students. asked has what is asked, and no cohort.
func (a *answers) query(histories []history, asked sdk.Query) *query {
	asked.Cohort = a.cohort(histories)
	if !a.period.AsOf.IsZero() {
		asked.AsOf = a.period.AsOf.UnixMilli()
	}
	return &query{Query: asked, students: histories, period: a.period}
}

// score calls the scorer, and checks what it returns.
func (s *Snapshot) score(ctx context.Context, q *query) (*sdk.Scores, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	scores, err := s.scorer.Score(ctx, q)
	if err == nil {
		err = checkScores(&q.Query, scores)
	}
	if err != nil {
		return nil, fmt.Errorf("scoring with %s: %w", s.description.Name, err)
	}
	return scores, nil
}

// checkScores returns an error unless scores has what query asks for, all between 0 and 1.
func checkScores(query *sdk.Query, scores *sdk.Scores) error {
	steps := tensor.Wrap(1, len(scores.Responses), scores.Responses)
	for _, part := range []struct {
		name       string
		figures    tensor.Matrix
		rows, cols int
		optional   bool
	}{
		{"probabilities", tensor.Wrap(1, len(scores.Pairs), scores.Pairs), 1, query.Pairs.Len(), false},
		{"probabilities", steps, 1, query.Responses.Len(), !query.EveryStep},
		{"probabilities", scores.Grid, query.Students, len(query.Grid), false},
		{"masteries", scores.Mastery, query.Students, len(query.Concepts), true},
		{"lower bounds", scores.Low, query.Students, len(query.Concepts), scores.High.Empty()},
		{"upper bounds", scores.High, query.Students, len(query.Concepts), scores.Low.Empty()},
	} {
		if part.figures.Empty() && (part.optional || part.rows*part.cols == 0) {
			continue
		}
		if err := checkFigures(part.name, part.figures, part.rows, part.cols); err != nil {
			return err
		}
	}
	return nil
}

func checkFigures(name string, figures tensor.Matrix, rows, cols int) error {
	if figures.Rows != rows || figures.Cols != cols {
		return fmt.Errorf("it gave %d x %d %s where %d x %d were asked for",
			figures.Rows, figures.Cols, name, rows, cols)
	}
	for row := range rows {
		for _, figure := range figures.Row(row) {
			// The bits of the numbers from 0 to 1 are in order, so one comparison passes nearly all.
			if math.Float32bits(figure) > math.Float32bits(1) && figure != 0 {
				return fmt.Errorf("it gave %v among its %s, which must lie between 0 and 1", figure, name)
			}
		}
	}
	return nil
}
