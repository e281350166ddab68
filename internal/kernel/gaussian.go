package kernel

// MaxGaussian is the largest dimension that GaussianMoments takes.
const MaxGaussian = 33

// smallGaussian is the largest dimension for which a row of the triangle fits in registers.
const smallGaussian = 13

// GaussianMoments turns Gaussians, one a row, from natural parameters into moments:
// mean = P⁻¹ pull and moment = P⁻¹ + mean meanᵀ, where the precision P is positive definite.
// Symmetric matrices are packed lower triangles, with (i, j) at i(i+1)/2 + j. A row costs about n³/2 multiplications.
// The results may take the place of the inputs.
func GaussianMoments(mean, moment, precision, pull Matrix) {
	rows, n := mean.Rows, mean.Cols
	require(n >= 1 && n <= MaxGaussian, errShape)
	packed := n * (n + 1) / 2
	mean.mustBe(rows, n)
	pull.mustBe(rows, n)
	moment.mustBe(rows, packed)
	precision.mustBe(rows, packed)

	// The assembly solves a system in each lane, so that an element of the triangle is a vector.
	width := 1
	if useAVX2 {
		width = lanes
	}
	s := borrowScratch()
	defer s.release()
	triangle := sized(&s.floats, (packed+n+1)*width)
	spare := sized(&s.panel, (2*(MaxGaussian+1)+1)*width)
	lastRow := triangle[packed*width:]
	for i := 0; i < rows; i += width {
		count := min(width, rows-i)
		if count < width {
			clear(triangle)
		}
		transpose(triangle, width, precision.Data[i*precision.Stride:], precision.Stride, count, packed)
		transpose(lastRow, width, pull.Data[i*pull.Stride:], pull.Stride, count, n)
		clear(lastRow[n*width:])
		moments(triangle, spare, n)
		transpose(moment.Data[i*moment.Stride:], moment.Stride, triangle, width, packed, count)
		transpose(mean.Data[i*mean.Stride:], mean.Stride, lastRow, width, n, count)
	}
}

// moments takes the triangle of P with pull as one more row, and leaves the moment and the mean in their places.
func moments(triangle, spare []float32, n int) {
	switch {
	case !useAVX2:
		sweep(triangle, spare, n)
	case n <= smallGaussian:
		smallMomentsAVX2(triangle, n)
	default:
		sweepAVX2(triangle, spare, n)
	}
}

// sweep pivots on each of the n rows of P (Goodnight, 1979), which gives -P⁻¹ and P⁻¹ pull, and then adds mean meanᵀ.
func sweep(triangle, spare []float32, n int) {
	column := spare[:n+1]
	for k := range n {
		// With the column zeroed and -1 for the pivot, one update serves every element.
		at := k * (k + 1) / 2
		inverse := 1 / triangle[at+k]
		triangle[at+k] = -1
		for j := range column {
			column[j], triangle[at] = triangle[at], 0
			at++
			if j >= k {
				at += j
			}
		}
		addOuter(triangle, -inverse, column)
	}
	packed := triangle[:n*(n+1)/2]
	Linear(packed, packed, -1, 0)
	addOuter(packed, 1, triangle[len(packed):][:n])
}

// addOuter adds scale v vᵀ to a packed triangle.
func addOuter(triangle []float32, scale float32, v []float32) {
	for i, left := range v {
		row, weight := triangle[:i+1], scale*left
		for j, right := range v[:i+1] {
			row[j] += weight * right
		}
		triangle = triangle[i+1:]
	}
}
