package factor

import (
	"slices"
	"sync"

	"cogdiag/internal/kernel"
)

// workspace is one goroutine's buffers.
type workspace struct {
	mean, damping, chance, weight, doubled, columns, precision, pull []float32
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) release() { workspaces.Put(w) }

func (w *workspace) values(buffer *[]float32, n int) []float32 {
	*buffer = slices.Grow((*buffer)[:0], n)[:n]
	return *buffer
}

func (w *workspace) matrix(buffer *[]float32, rows, cols int) kernel.Matrix {
	return kernel.Wrap(rows, cols, w.values(buffer, rows*cols))
}

// noEvidence returns a row of zeros for each of the nodes.
func (w *workspace) noEvidence(nodes posteriors) natural {
	none := natural{
		precision: w.matrix(&w.precision, nodes.len(), nodes.moment.Cols),
		pull:      w.matrix(&w.pull, nodes.len(), nodes.mean.Cols),
	}
	clear(none.precision.Data)
	clear(none.pull.Data)
	return none
}
