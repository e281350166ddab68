package factor

import "cogdiag/internal/kernel"

// sparse is a matrix with a value for each entry of its lists.
type sparse struct {
	kernel.Lists
	values []float32
}

func (s sparse) transpose(cols int) sparse {
	lists, origin := s.Transpose(cols)
	return sparse{lists, kernel.Pick(s.values, origin)}
}

func (s sparse) takeRows(rows []int32) sparse {
	lists, origin := s.TakeRows(rows)
	return sparse{lists, kernel.Pick(s.values, origin)}
}

// addProduct adds s x to dst.
func (s sparse) addProduct(dst, x kernel.Matrix) { kernel.EdgeSum(dst, s.values, x, s.Lists) }

// addRow adds scale times a row of s to dst.
func (s sparse) addRow(dst []float32, scale float32, row int32) {
	lo, hi := s.Span(int(row))
	values := s.values[lo:hi]
	for k, col := range s.Index[lo:hi] {
		dst[col] += scale * values[k]
	}
}

// gram returns sᵀ s, given sᵀ.
func (s sparse) gram(transposed sparse) (gram sparse) {
	sums, listed := make([]float32, transposed.Len()), make([]bool, transposed.Len())
	var cols []int32
	for i := range transposed.Len() {
		cols = cols[:0]
		for entry := transposed.Start[i]; entry < transposed.Start[i+1]; entry++ {
			row := transposed.Index[entry]
			s.addRow(sums, transposed.values[entry], row)
			for _, col := range s.Row(int(row)) {
				if !listed[col] {
					cols = append(cols, col)
					listed[col] = true
				}
			}
		}
		gram.Append(cols...)
		for _, col := range cols {
			gram.values = append(gram.values, sums[col])
			sums[col], listed[col] = 0, false
		}
	}
	return gram
}
