package interaction

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

type scorer struct {
	adapter
	model *sdk.InteractionModel
	// bank and head serve every query that brings no new exercise or concept.
	bank *sdk.Bank
	head Head
	// latest serves the queries that bring the same newcomers as the last, as a server's do until its next refresh.
	latest atomic.Pointer[binding]
}

type binding struct {
	added               sdk.Bank
	exercises, concepts []float32
	bank                *sdk.Bank
	head                Head
}

func (a adapter) Load(_ context.Context, model *sdk.InteractionModel) (sdk.InteractionScorer, error) {
	s := &scorer{adapter: a, model: model}
	s.bank, s.head = s.bind(&sdk.InteractionQuery{})
	return s, nil
}

func (s *scorer) bind(query *sdk.InteractionQuery) (*sdk.Bank, Head) {
	if s.bank != nil && query.Added.Empty() {
		return s.bank, s.head
	}
	exercises, concepts := query.Vectors.Exercises.Clone().Data, query.Vectors.Concepts.Clone().Data
	if b := s.latest.Load(); b != nil && slices.Equal(b.exercises, exercises) && slices.Equal(b.concepts, concepts) && reflect.DeepEqual(b.added, query.Added) {
		return b.bank, b.head
	}
	bank := s.model.Bank.Extend(&query.Added)
	head := s.function.Bind(nn.NewTape(), &Model{
		Options: s.model.Options, Bank: bank, Progress: 1,
		Exercises: nn.Constant(tensor.Stack(s.model.Exercises, query.Vectors.Exercises)),
		Concepts:  nn.Constant(tensor.Stack(s.model.Concepts, query.Vectors.Concepts)),
		params:    wrapParams(s.model.Params, bank, nn.Constant),
	})
	s.latest.Store(&binding{query.Added, exercises, concepts, bank, head})
	return bank, head
}

func (s *scorer) Score(ctx context.Context, query *sdk.InteractionQuery) (*sdk.Logits, error) {
	bank, head := s.bind(query)
	students := nn.Constant(query.Vectors.Students)
	pairLogits := func(w *workspace, pairs sdk.Pairs) *nn.Var {
		w.batch.fill(students, pairs, bank.Tags)
		logits, _ := head.Logits(w.tape, &w.batch)
		return logits
	}

	out := &sdk.Logits{Pairs: make([]float32, query.Pairs.Len()), Grid: tensor.New(students.Value.Rows, len(query.Grid))}
	s.fill(ctx, out.Pairs, func(w *workspace, lo, hi int) *nn.Var { return pairLogits(w, query.Pairs.Range(lo, hi)) })
	s.fill(ctx, out.Grid.Data, func(w *workspace, lo, hi int) *nn.Var { return pairLogits(w, w.cells(query.Grid, lo, hi)) })
	if head.Abilities != nil {
		out.Abilities = tensor.New(students.Value.Rows, len(query.Concepts))
		s.fill(ctx, out.Abilities.Data, func(w *workspace, lo, hi int) *nn.Var {
			cells := w.cells(query.Concepts, lo, hi)
			return head.Abilities(w.tape, students, cells.Student, cells.Exercise)
		})
	}
	return out, ctx.Err()
}

func (s *scorer) Explain(_ context.Context, exercise int, query *sdk.InteractionQuery, shifts []float32) (*sdk.Report, error) {
	_, head := s.bind(query)
	if head.Explain == nil {
		return nil, sdk.Unsupported("model %s cannot explain an exercise", s.Describe().Name)
	}
	return head.Explain(nn.NewTape(), exercise, nn.Constant(query.Vectors.Students), shifts), nil
}

// fill computes dst in blocks, on all cores once there is enough to be worth waking them.
func (s *scorer) fill(ctx context.Context, dst []float32, compute func(w *workspace, lo, hi int) *nn.Var) {
	size := s.blockPairs()
	kernel.ParallelBlocks(len(dst), 8*size, func(first, end int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		for lo := first; lo < end && ctx.Err() == nil; lo += size {
			hi := min(lo+size, end)
			w.tape.Reset(nn.Scoring, 0)
			tensor.Wrap(hi-lo, 1, dst[lo:hi]).CopyFrom(compute(w, lo, hi).Value)
		}
	})
}

type workspace struct {
	tape  *nn.Tape
	batch Batch
	pairs sdk.Pairs
}

var workspaces = sync.Pool{New: func() any { return &workspace{tape: nn.NewTape()} }}

// cells lists cells lo to hi-1 of the table with a row per student and the given columns.
func (w *workspace) cells(columns []int32, lo, hi int) sdk.Pairs {
	w.pairs = sdk.Pairs{Student: resize(w.pairs.Student, hi-lo), Exercise: resize(w.pairs.Exercise, hi-lo)}
	student, column := lo/len(columns), lo%len(columns)
	for k := range w.pairs.Student {
		w.pairs.Student[k], w.pairs.Exercise[k] = int32(student), columns[column]
		if column++; column == len(columns) {
			student, column = student+1, 0
		}
	}
	return w.pairs
}
