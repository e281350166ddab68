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

	// A system is solved in each lane, so that an element of the triangle is a vector.
	s := borrowScratch()
	defer s.release()
	triangle := sized(&s.floats, (packed+n+1)*lanes)
	spare := sized(&s.panel, (2*(MaxGaussian+1)+1)*lanes)
	lastRow := triangle[packed*lanes:]
	for i := 0; i < rows; i += lanes {
		count := min(lanes, rows-i)
		if count < lanes {
			clear(triangle)
		}
		transpose(triangle, lanes, precision.Data[i*precision.Stride:], precision.Stride, count, packed)
		transpose(lastRow, lanes, pull.Data[i*pull.Stride:], pull.Stride, count, n)
		clear(lastRow[n*lanes:])
		moments(triangle, spare, n)
		transpose(moment.Data[i*moment.Stride:], moment.Stride, triangle, lanes, packed, count)
		transpose(mean.Data[i*mean.Stride:], mean.Stride, lastRow, lanes, n, count)
	}
}

// moments takes the triangle of P with pull as one more row, and leaves the moment and the mean in their places.
func moments(triangle, spare []float32, n int) {
	switch {
	case !useAssembly:
		sweep(octets(triangle), octets(spare), n)
	case n <= smallGaussian:
		smallMomentsAsm(triangle, n)
	default:
		sweepAsm(triangle, spare, n)
	}
}

// sweep pivots on each of the n rows of P (Goodnight, 1979), which gives -P⁻¹ and P⁻¹ pull, and then adds mean meanᵀ.
func sweep(triangle, spare []octet, n int) {
	column, ratios := spare[:n+1], spare[n+1:][:n+1]
	for k := range n {
		// With the column zeroed and -1 for the pivot, one update serves every element.
		at := k * (k + 1) / 2
		var scale octet
		for lane, pivot := range &triangle[at+k] {
			scale[lane], triangle[at+k][lane] = -1/pivot, -1
		}
		for j := range column {
			column[j], triangle[at], ratios[j] = triangle[at], octet{}, octet{}
			at++
			if j >= k {
				at += j
			}
		}
		addTimes(ratios, &scale, column)
		addOuter(triangle, ratios, column)
	}
	packed := triangle[:n*(n+1)/2]
	for i := range packed {
		for lane, v := range &packed[i] {
			packed[i][lane] = -v
		}
	}
	mean := triangle[len(packed):][:n]
	addOuter(packed, mean, mean)
}

// addOuter adds left rightᵀ, which is symmetric, to a packed triangle.
func addOuter(triangle, left, right []octet) {
	for i := range left {
		addTimes(triangle[:i+1], &left[i], right)
		triangle = triangle[i+1:]
	}
}
