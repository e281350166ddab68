package kernel

// EdgeDots sets dots[e] = a[i] · x[Index[e]] for each entry e of each row i of edges.
// Here and below, edges may be a RowRange view, and e counts from the view's first entry.
func EdgeDots(dots []float32, a, x Matrix, edges Lists) {
	e := 0
	for i := range edges.Len() {
		for _, j := range edges.Row(i) {
			dots[e] = Dot(a.Row(i), x.Row(int(j)))
			e++
		}
	}
}

// EdgeSum adds weights[e] x[Index[e]] to dst[i] for each entry e of each row i of edges.
func EdgeSum(dst Matrix, weights []float32, x Matrix, edges Lists) {
	e := 0
	for i := range edges.Len() {
		for _, j := range edges.Row(i) {
			AddScaled(dst.Row(i), weightAt(weights, e), x.Row(int(j)))
			e++
		}
	}
}

// PairDots sets dots[k] = a[aRows[k]] · b[bRows[k]]. Nil rows mean 0, 1, 2 and so on.
func PairDots(dots []float32, a Matrix, aRows []int32, b Matrix, bRows []int32) {
	for k := range dots {
		dots[k] = Dot(a.Row(rowAt(aRows, k)), b.Row(rowAt(bRows, k)))
	}
}

// PairSum adds weights[k] x[xRows[k]] to dst[dstRows[k]], in order of k; rows may repeat.
// Nil rows mean 0, 1, 2 and so on, and nil weights mean ones. If all three are nil, it adds x to dst.
func PairSum(dst Matrix, dstRows []int32, weights []float32, x Matrix, xRows []int32) {
	count := max(len(dstRows), len(weights), len(xRows))
	if dstRows == nil && weights == nil && xRows == nil {
		count = x.Rows
	}
	for k := range count {
		AddScaled(dst.Row(rowAt(dstRows, k)), weightAt(weights, k), x.Row(rowAt(xRows, k)))
	}
}

// Take sets dst[k] = src[positions[k]].
func Take(dst, src []float32, positions []int32) {
	require(len(dst) == len(positions), errShape)
	for k, position := range positions {
		dst[k] = src[position]
	}
}

func rowAt(rows []int32, k int) int {
	if rows == nil {
		return k
	}
	return int(rows[k])
}

func weightAt(weights []float32, k int) float32 {
	if weights == nil {
		return 1
	}
	return weights[k]
}
