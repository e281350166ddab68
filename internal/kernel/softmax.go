package kernel

// softmaxLimit bounds the scores, so that their exponentials can be summed without finding a row's largest.
const softmaxLimit = 15

// EdgeSoftmax replaces the values of each row of edges by their softmax, after clamping them to [-15, 15].
func EdgeSoftmax(values []float32, edges Lists) {
	values = values[:len(edges.entries())]
	Clamp(values, values, -softmaxLimit, softmaxLimit)
	Exp(values, values)
	for i := range edges.Len() {
		row := values[edges.Start[i]-edges.Start[0] : edges.Start[i+1]-edges.Start[0]]
		Linear(row, row, 1/Sum(row), 0)
	}
}

// EdgeSoftmaxBackward turns the gradient of EdgeSoftmax's result into that of its clamped input:
// grad = softmax (grad - Σ softmax grad), with the sum over each row.
func EdgeSoftmaxBackward(grad, softmax []float32, edges Lists) {
	for i := range edges.Len() {
		lo, hi := edges.Start[i]-edges.Start[0], edges.Start[i+1]-edges.Start[0]
		mean := Dot(grad[lo:hi], softmax[lo:hi])
		for e := lo; e < hi; e++ {
			grad[e] = softmax[e] * (grad[e] - mean)
		}
	}
}
