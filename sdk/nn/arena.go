package nn

import "cogdiag/sdk/tensor"

const (
	firstChunk   = 1 << 12
	largestChunk = 1 << 20
)

// arena hands out memory that is all returned at once, so that a repeated pass allocates nothing.
type arena struct {
	chunks [][]float32
	position
}

// position is where an arena's free memory begins.
type position struct{ chunk, used int }

func (a *arena) reset() { a.position = position{} }

// take returns n values of unspecified content.
func (a *arena) take(n int) []float32 {
	for ; a.chunk < len(a.chunks); a.chunk, a.used = a.chunk+1, 0 {
		if free := a.chunks[a.chunk][a.used:]; n <= len(free) {
			a.used += wholeLines(n)
			return free[:n:n]
		}
	}
	size := min(firstChunk<<min(len(a.chunks), 16), largestChunk)
	a.chunks = append(a.chunks, make([]float32, max(size, wholeLines(n))))
	return a.take(n)
}

// varPool is to Vars what an arena is to their values.
type varPool struct {
	vars []*Var
	used int
}

func (p *varPool) reset() { p.used = 0 }

// take returns a zero Var.
func (p *varPool) take() *Var {
	if p.used == len(p.vars) {
		p.vars = append(p.vars, new(Var))
	}
	v := p.vars[p.used]
	*v = Var{}
	p.used++
	return v
}

// wholeLines rounds up to 64 bytes, so that no vector load straddles two cache lines.
func wholeLines(n int) int { return (n + 15) &^ 15 }

func (a *arena) matrix(rows, cols int) tensor.Matrix {
	return tensor.Wrap(rows, cols, a.take(rows*cols))
}

func (a *arena) zeros(rows, cols int) tensor.Matrix {
	m := a.matrix(rows, cols)
	clear(m.Data)
	return m
}
