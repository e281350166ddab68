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

// binding is a head, with the newcomers and their vectors that it was bound to.
type binding struct {
	added               sdk.Bank
	exercises, concepts []float32
	bank                *sdk.Bank
	head                Head
}

func (b *binding) matches(added sdk.Bank, exercises, concepts []float32) bool {
	sameVectors := slices.Equal(b.exercises, exercises) && slices.Equal(b.concepts, concepts)
	return sameVectors && reflect.DeepEqual(b.added, added)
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
	exercises := query.Vectors.Exercises.Clone().Data
	concepts := query.Vectors.Concepts.Clone().Data
	if latest := s.latest.Load(); latest != nil && latest.matches(query.Added, exercises, concepts) {
		return latest.bank, latest.head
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

	out := &sdk.Logits{Pairs: make([]float32, query.Pairs.Len())}
	s.fill(ctx, out.Pairs, func(w *workspace, lo, hi int) *nn.Var { return pairLogits(w, query.Pairs.Range(lo, hi)) })
	if head.table != nil && students.Value.Rows >= tableStudents {
		out.Grid = s.wholeTable(ctx, head, s.masteriesFor(ctx, head, bank, students, query.Grid), query.Grid)
	} else {
		out.Grid = s.table(ctx, students.Value.Rows, query.Grid, pairLogits)
	}
	if head.Abilities != nil {
		out.Abilities = s.table(ctx, students.Value.Rows, query.Concepts, func(w *workspace, cells sdk.Pairs) *nn.Var {
			return head.Abilities(w.tape, students, cells.Student, cells.Exercise)
		})
	}
	return out, ctx.Err()
}

func (s *scorer) Explain(
	_ context.Context, exercise int, query *sdk.InteractionQuery, shifts []float32,
) (*sdk.Report, error) {
	_, head := s.bind(query)
	if head.Explain == nil {
		return nil, sdk.Unsupported("model %s cannot explain an exercise", s.Describe().Name)
	}
	return head.Explain(nn.NewTape(), exercise, nn.Constant(query.Vectors.Students), shifts), nil
}

// table computes a value for each student in each of the columns. It goes down the columns, since a run of pairs with
// the same exercise has the same number of tags, and so no branch that the processor would guess wrong.
func (s *scorer) table(
	ctx context.Context, students int, columns []int32, compute func(w *workspace, cells sdk.Pairs) *nn.Var,
) tensor.Matrix {
	const tileCells = 2048
	table := tensor.New(students, len(columns))
	if table.Empty() {
		return table
	}
	kernel.ParallelBlocks(len(columns), 1+tileCells/students, func(first, end int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		w.tile = resize(w.tile, (end-first)*students)
		s.fillBlocks(ctx, w, w.tile, func(lo, hi int) *nn.Var {
			cells := w.cells(students, columns[first:end], lo, hi)
			return compute(w, cells)
		})
		kernel.Transpose(table.ColRange(first, end), tensor.Wrap(end-first, students, w.tile))
	})
	return table
}

// fill computes dst in blocks, on all cores once there is enough to be worth waking them.
func (s *scorer) fill(ctx context.Context, dst []float32, compute func(w *workspace, lo, hi int) *nn.Var) {
	kernel.ParallelBlocks(len(dst), 8*s.blockPairs, func(first, end int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		s.fillBlocks(ctx, w, dst[first:end], func(lo, hi int) *nn.Var { return compute(w, first+lo, first+hi) })
	})
}

func (s *scorer) fillBlocks(ctx context.Context, w *workspace, dst []float32, compute func(lo, hi int) *nn.Var) {
	for lo := 0; lo < len(dst) && ctx.Err() == nil; lo += s.blockPairs {
		hi := min(lo+s.blockPairs, len(dst))
		w.tape.Reset(nn.Scoring, 0)
		tensor.Wrap(hi-lo, 1, dst[lo:hi]).CopyFrom(compute(lo, hi).Value)
	}
}

type workspace struct {
	tape  *nn.Tape
	batch Batch
	pairs sdk.Pairs
	tile  []float32
}

var workspaces = sync.Pool{New: func() any { return &workspace{tape: nn.NewTape()} }}

// cells lists cells lo to hi-1 of a table, column by column.
func (w *workspace) cells(students int, columns []int32, lo, hi int) sdk.Pairs {
	w.pairs = sdk.Pairs{Student: resize(w.pairs.Student, hi-lo), Exercise: resize(w.pairs.Exercise, hi-lo)}
	column, student := lo/students, lo%students
	cellStudents, cellColumns := w.pairs.Student, w.pairs.Exercise[:hi-lo]
	for k := range cellStudents {
		cellStudents[k], cellColumns[k] = int32(student), columns[column]
		student++
		if student == students {
			column, student = column+1, 0
		}
	}
	return w.pairs
}
