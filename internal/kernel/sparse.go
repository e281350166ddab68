package kernel

// pairBatch is the number of pairs handled at once, with these tables standing in for nil rows and weights.
const pairBatch = 1024

var counting, ones = func() (counting [pairBatch]int32, ones [pairBatch]float32) {
	for i := range pairBatch {
		counting[i], ones[i] = int32(i), 1
	}
	return counting, ones
}()

// EdgeDots sets dots[e] = a[i] · x[Index[e]] for each entry e of each row i of edges.
// In all the edge functions, edges may be a RowRange view, and e counts from the view's first entry.
func EdgeDots(dots []float32, a, x Matrix, edges Lists) {
	entries := checkEdges(&a, dots, &x, edges)
	if len(entries) == 0 {
		return
	}
	// As pairs, the edges of short rows cost no more than those of long ones.
	s := borrowScratch()
	defer s.release()
	pairDots(dots[:len(entries)], &a, s.rowsOfEntries(edges, len(entries)), &x, entries)
}

// EdgeScatter adds weights[e] a[i] to dst[Index[e]] for each entry e of each row i of edges, in order.
// It is EdgeSum along the transposed edges.
func EdgeScatter(dst Matrix, weights []float32, a Matrix, edges Lists) {
	entries := checkEdges(&a, weights, &dst, edges)
	if len(entries) == 0 || dst.Empty() {
		return
	}
	s := borrowScratch()
	defer s.release()
	rows := s.rowsOfEntries(edges, len(entries))
	sumBatch(dst.Data, dst.Stride, entries, weights[:len(entries)], a.Data, a.Stride, rows, a.Cols)
}

// rowsOfEntries returns the row that holds each of the count entries of edges.
func (s *scratch) rowsOfEntries(edges Lists, count int) []int32 {
	rows := sized(&s.rows, count)
	if useAssembly {
		spreadRowsAsm(rows, edges.Start)
		return rows
	}
	for i := range edges.Len() {
		fill(ofRow(rows, edges, i), int32(i))
	}
	return rows
}

// EdgeSum adds weights[e] x[Index[e]] to dst[i] for each entry e of each row i of edges, in order.
func EdgeSum(dst Matrix, weights []float32, x Matrix, edges Lists) {
	if len(checkEdges(&dst, weights, &x, edges)) == 0 || dst.Empty() {
		return
	}
	if useAssembly {
		edgeSumAsm(dst.Data, dst.Stride, weights, x.Data, x.Stride, edges.Start, edges.Index, x.Cols)
		return
	}
	for i := range edges.Len() {
		addRows(dst.Row(i), ofRow(weights, edges, i), x.Data, x.Stride, edges.Row(i))
	}
}

// PairDots sets dots[k] = a[aRows[k]] · b[bRows[k]]. Nil rows mean 0, 1, 2 and so on.
func PairDots(dots []float32, a Matrix, aRows []int32, b Matrix, bRows []int32) {
	checkRows(&a, aRows, len(dots), b.Cols)
	checkRows(&b, bRows, len(dots), a.Cols)
	pairDots(dots, &a, aRows, &b, bRows)
}

func pairDots(dots []float32, a *Matrix, aRows []int32, b *Matrix, bRows []int32) {
	if a.Cols == 0 {
		clear(dots)
		return
	}
	for lo := 0; lo < len(dots); lo += pairBatch {
		batch := dots[lo:min(lo+pairBatch, len(dots))]
		aData, aBatch := batchOf(a, aRows, lo, len(batch))
		bData, bBatch := batchOf(b, bRows, lo, len(batch))
		dotBatch(batch, aData, a.Stride, aBatch, bData, b.Stride, bBatch, a.Cols)
	}
}

func dotBatch(dots, a []float32, aStride int, aRows []int32, b []float32, bStride int, bRows []int32, cols int) {
	switch {
	case cols == 1:
		for k := range dots {
			dots[k] = a[int(aRows[k])*aStride] * b[int(bRows[k])*bStride]
		}
	case useAssembly:
		whole := len(dots) &^ 3
		pairDotsAsm(dots[:whole], a, aStride, aRows, b, bStride, bRows, cols)
		if whole < len(dots) {
			// The last pairs are made up to four with row 0.
			var last [4]float32
			var aLast, bLast [4]int32
			copy(aLast[:], aRows[whole:])
			copy(bLast[:], bRows[whole:])
			pairDotsAsm(last[:], a, aStride, aLast[:], b, bStride, bLast[:], cols)
			copy(dots[whole:], last[:])
		}
	default:
		left := func(k int) []float32 { return a[int(aRows[k])*aStride:][:cols] }
		right := func(k int) []float32 { return b[int(bRows[k])*bStride:][:cols] }
		for k := 0; k < len(dots); {
			if r := aRows[k:]; len(r) >= 4 && r[0] == r[1] && r[0] == r[2] && r[0] == r[3] {
				dotFour((*[4]float32)(dots[k:]), left(k), right(k), right(k+1), right(k+2), right(k+3))
				k += 4
				continue
			}
			next := min(k+1, len(dots)-1)
			dots[k], dots[next] = dotTwo(left(k), right(k), left(next), right(next))
			k += 2
		}
	}
}

// PairSum adds weights[k] x[xRows[k]] to dst[dstRows[k]], in order of k; rows may repeat.
// Nil rows mean 0, 1, 2 and so on, and nil weights mean ones. If all three are nil there are no pairs.
func PairSum(dst Matrix, dstRows []int32, weights []float32, x Matrix, xRows []int32) {
	count := max(len(dstRows), len(weights), len(xRows))
	require(weights == nil || len(weights) == count, errShape)
	checkRows(&dst, dstRows, count, x.Cols)
	checkRows(&x, xRows, count, dst.Cols)
	for lo := 0; lo < count && x.Cols > 0; lo += pairBatch {
		batch := ones[:min(pairBatch, count-lo)]
		if weights != nil {
			batch = weights[lo:][:len(batch)]
		}
		dstData, dstBatch := batchOf(&dst, dstRows, lo, len(batch))
		xData, xBatch := batchOf(&x, xRows, lo, len(batch))
		sumBatch(dstData, dst.Stride, dstBatch, batch, xData, x.Stride, xBatch, x.Cols)
	}
}

func sumBatch(
	dst []float32, dstStride int, dstRows []int32, weights, x []float32, xStride int, xRows []int32, cols int,
) {
	switch {
	case cols == 1:
		for k, weight := range weights {
			dst[int(dstRows[k])*dstStride] += weight * x[int(xRows[k])*xStride]
		}
	case useAssembly:
		pairSumAsm(dst, dstStride, dstRows, weights, x, xStride, xRows, cols)
	default:
		for k, weight := range weights {
			addScaled(dst[int(dstRows[k])*dstStride:][:cols], weight, x[int(xRows[k])*xStride:][:cols])
		}
	}
}

// batchOf returns the data of m and the rows in it of count pairs from lo on.
func batchOf(m *Matrix, rows []int32, lo, count int) ([]float32, []int32) {
	if rows == nil {
		return m.Data[lo*m.Stride:], counting[:count]
	}
	return m.Data, rows[lo : lo+count]
}

// ofRow returns the values that go with row i of edges.
func ofRow[T any](values []T, edges Lists, i int) []T {
	return values[edges.Start[i]-edges.Start[0] : edges.Start[i+1]-edges.Start[0]]
}
