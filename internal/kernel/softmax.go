package kernel

// softmaxLimit bounds the scores, so that their exponentials can be summed without finding a row's largest.
const softmaxLimit = 15

// EdgeSoftmax replaces the values of each row of edges by their softmax, after clamping them to [-15, 15].
func EdgeSoftmax(values []float32, edges Lists) {
	values = ofEntries(values, edges)
	Clamp(values, values, -softmaxLimit, softmaxLimit)
	Exp(values, values)
	if useAssembly && len(values) > 0 {
		s := borrowScratch()
		defer s.release()
		sums := sized(&s.floats, len(values))
		spreadSumsAsm(sums, values, edges.Start)
		divAsm(values, values, sums)
		return
	}
	for i := range edges.Len() {
		row := ofRow(values, edges, i)
		sum := Sum(row)
		for e := range row {
			row[e] /= sum
		}
	}
}

// EdgeSoftmaxBackward turns the gradient of EdgeSoftmax's result into that of its clamped input:
// grad = softmax (grad - Σ softmax grad), with the sum over each row.
func EdgeSoftmaxBackward(grad, softmax []float32, edges Lists) {
	grad, softmax = ofEntries(grad, edges), ofEntries(softmax, edges)
	if useAssembly && len(grad) > 0 {
		s := borrowScratch()
		defer s.release()
		means := sized(&s.floats, len(grad))
		spreadDotsAsm(means, grad, softmax, edges.Start)
		mulDifferenceAsm(grad, softmax, means)
		return
	}
	for i := range edges.Len() {
		row, weights := ofRow(grad, edges, i), ofRow(softmax, edges, i)
		mean := Dot(row, weights)
		for e, weight := range weights {
			row[e] = weight * (row[e] - mean)
		}
	}
}

// ofEntries returns the values that go with the entries of edges.
func ofEntries(values []float32, edges Lists) []float32 {
	count := len(edges.Entries())
	require(len(values) >= count, errShape)
	return values[:count]
}
