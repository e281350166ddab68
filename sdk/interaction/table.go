package interaction

import (
	"context"

	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
	"cogdiag/sdk/tensor"
)

// tableFunc returns a column with the logit of every student on the first of some exercises, then on the second, and
// so on. It agrees with the Logits of its [Head], and spares the work that those would repeat for each pair.
type tableFunc func(t *nn.Tape, masteries masteries, exercises []int32) *nn.Var

// tableStudents is the number of students from which a tableFunc is quicker than Logits.
const tableStudents = 6

// masteries is the sigmoid of some students' abilities on some concepts.
type masteries struct {
	// values has a row for each of those concepts, and a column for each student.
	values tensor.Matrix
	// rows gives the row of each of the bank's concepts that has one.
	rows []int32
}

func (m masteries) students() int { return m.values.Cols }

func (m masteries) on(concept int32) []float32 { return m.values.Row(int(m.rows[concept])) }

// masteriesFor computes the students' masteries of the concepts that some exercises have.
func (s *scorer) masteriesFor(
	ctx context.Context, head Head, bank *sdk.Bank, students *nn.Var, exercises []int32,
) masteries {
	m := masteries{rows: make([]int32, len(bank.Concepts))}
	isListed := make([]bool, len(bank.Concepts))
	var concepts []int32
	for _, exercise := range exercises {
		for _, concept := range bank.Tags.Row(int(exercise)) {
			if !isListed[concept] {
				isListed[concept], m.rows[concept] = true, int32(len(concepts))
				concepts = append(concepts, concept)
			}
		}
	}
	m.values = tensor.New(len(concepts), students.Value.Rows)
	s.fill(ctx, m.values.Data, func(w *workspace, lo, hi int) *nn.Var {
		cells := w.cells(m.students(), concepts, lo, hi)
		return w.tape.Sigmoid(head.Abilities(w.tape, students, cells.Student, cells.Exercise))
	})
	return m
}

// wholeTable returns the logits of students x exercises, by the head's tableFunc.
func (s *scorer) wholeTable(ctx context.Context, head Head, m masteries, exercises []int32) tensor.Matrix {
	const tileExercises = 32
	students := m.students()
	table := tensor.New(students, len(exercises))
	blockExercises := max(1, s.blockPairs/students)
	kernel.ParallelBlocks(len(exercises), max(tileExercises, blockExercises), func(first, end int) {
		w := workspaces.Get().(*workspace)
		defer workspaces.Put(w)
		w.tile = resize(w.tile, (end-first)*students)
		for lo := first; lo < end && ctx.Err() == nil; lo += blockExercises {
			w.tape.Reset(nn.Scoring, 0)
			logits := head.table(w.tape, m, exercises[lo:min(lo+blockExercises, end)])
			copy(w.tile[(lo-first)*students:], logits.Value.Data)
		}
		kernel.Transpose(table.ColRange(first, end), tensor.Wrap(end-first, students, w.tile))
	})
	return table
}
