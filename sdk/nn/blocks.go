package nn

import (
	"sync"

	"cogdiag/internal/hash"
	"cogdiag/internal/kernel"
	"cogdiag/sdk/tensor"
)

// Plan cuts rows into blocks, and deals the blocks to shards in turn. A shard runs on one core and has its own
// copy of each shared gradient, so more shards use more cores and more memory.
// Make it from the size of the data alone: it fixes the order of every sum.
type Plan struct {
	// Bounds holds where each block begins, and then the number of rows.
	Bounds []int
	Shards int
}

// EvenPlan cuts rows into blocks of the given size.
func EvenPlan(rows, size, shards int) Plan {
	plan := Plan{Shards: shards}
	for lo := 0; lo < rows; lo += size {
		plan.Bounds = append(plan.Bounds, lo)
	}
	plan.Bounds = append(plan.Bounds, rows)
	return plan
}

func (p Plan) blocks() int { return len(p.Bounds) - 1 }

// Blocks returns the matrix, cols wide, whose rows lo to hi-1 are those that forward returns for that block.
// Forward runs concurrently, and must compute on the tape that it is given.
func (t *Tape) Blocks(plan Plan, cols int, forward func(block *Tape, lo, hi int) *Var) *Var {
	type record struct {
		out         *Var
		first, last int
	}
	records := make([]record, plan.blocks())
	out := t.NewVar(plan.Bounds[plan.blocks()], cols)
	shards := t.runBlocks(plan, func(shard *Tape, block, lo, hi int) {
		first, values, vars := len(shard.backward), shard.values.position, shard.vars.used
		result := forward(shard, lo, hi)
		out.Value.RowRange(lo, hi).CopyFrom(result.Value)
		if last := len(shard.backward); result.tracked || last > first {
			records[block] = record{result, first, last}
		} else {
			// No backward pass will read the block's values, so the next block uses their memory while it is in cache.
			shard.values.position, shard.vars.used = values, vars
		}
	})
	out.tracked = t.Training()
	t.OnBackward(out, func(grad tensor.Matrix) {
		kernel.Parallel(len(shards), func(i int) {
			shard := shards[i]
			for block := i; block < len(records); block += len(shards) {
				r := records[block]
				if r.out == nil {
					continue
				}
				shard.passGrad(r.out, grad.RowRange(plan.Bounds[block], plan.Bounds[block+1]))
				shard.unwind(r.first, r.last)
				shard.gradients.reset()
			}
		})
		t.collect(shards)
	})
	return out
}

// Total returns the sum of the losses that loss returns for each block. It runs each block's backward pass at once,
// so memory does not grow with the rows. What was computed before it still needs [Tape.Backward].
func (t *Tape) Total(plan Plan, loss func(block *Tape, lo, hi int) float64) float64 {
	losses := make([]float64, plan.blocks())
	t.collect(t.runBlocks(plan, func(shard *Tape, block, lo, hi int) {
		losses[block] = loss(shard, lo, hi)
		shard.Backward()
		shard.Reset(t.mode, 0)
	}))
	var total float64
	for _, part := range losses {
		total += part
	}
	return total
}

func (t *Tape) runBlocks(plan Plan, run func(shard *Tape, block, lo, hi int)) []*Tape {
	count, seed := min(max(plan.Shards, 1), plan.blocks()), t.nextSeed()
	for len(t.shards) < t.usedShards+count {
		t.shards = append(t.shards, &Tape{parent: t})
	}
	shards := t.shards[t.usedShards : t.usedShards+count]
	if t.Training() {
		t.usedShards += count
	}
	kernel.Parallel(count, func(i int) {
		shard := shards[i]
		shard.Reset(t.mode, 0)
		shard.outer = shard.outer[:0]
		shard.outerStore.reset()
		for block := i; block < plan.blocks(); block += count {
			shard.seed, shard.draws = hash.Mix(seed, uint64(block)), 0
			run(shard, block, plan.Bounds[block], plan.Bounds[block+1])
		}
	})
	return shards
}

// parentGrads guards the first use of a parent's gradient, which its shards may reach together.
var parentGrads sync.Mutex

// Rows returns rows lo to hi-1 of x, without copying. Blocks that run together must take different rows.
func (t *Tape) Rows(x *Var, lo, hi int) *Var {
	out := t.vars.take()
	*out = Var{Value: x.Value.RowRange(lo, hi), owner: t, tracked: t.Training() && x.tracked}
	t.OnBackward(out, func(grad tensor.Matrix) {
		holder := t
		if t.parent != nil && x.owner != t {
			holder = t.parent
		}
		parentGrads.Lock()
		whole, _ := holder.Grad(x)
		parentGrads.Unlock()
		rows := whole.RowRange(lo, hi).Data
		kernel.Add(rows, rows, grad.Data)
	})
	return out
}

type outerGradient struct {
	of   *Var
	grad tensor.Matrix
}

func (t *Tape) outerGrad(v *Var) tensor.Matrix {
	for _, known := range t.outer {
		if known.of == v {
			return known.grad
		}
	}
	grad := t.outerStore.zeros(v.Value.Rows, v.Value.Cols)
	t.outer = append(t.outer, outerGradient{v, grad})
	return grad
}

// collect adds the shards' copies of outer gradients to the real ones, in the order of the shards.
func (t *Tape) collect(shards []*Tape) {
	const valuesPerTask = 1 << 16
	for _, shard := range shards {
		for _, part := range shard.outer {
			whole, _ := t.Grad(part.of)
			kernel.ParallelBlocks(len(whole.Data), valuesPerTask, func(lo, hi int) {
				kernel.Add(whole.Data[lo:hi], whole.Data[lo:hi], part.grad.Data[lo:hi])
			})
		}
	}
}
