package kernel

// These two are one step of a Kalman filter on a small Gaussian. Its mean has a whole number of vectors. Its covariance
// has rows of that length, end to end, and may leave out rows at the bottom that would be zero.

// Project looks at a Gaussian x along v, whose values are themselves uncertain, each with its own variance.
// It sets pull = covariance v, and returns the mean of x · v and the parts of its variance from x and from v.
func Project(pull, mean, covariance, v, variance []float32) (centre, fromX, fromV float32) {
	width := len(mean)
	rows := kalmanRows(mean, covariance)
	require(len(pull) == width && len(v) == width && len(variance) == width, errShape)
	if useAssembly {
		return projectAsm(pull, mean, covariance, v, variance, rows)
	}
	clear(pull)
	for i := range rows {
		row := covariance[i*width:][:width]
		AddScaled(pull, v[i], row)
		fromV += variance[i] * row[i]
	}
	for j, x := range mean {
		centre += x * v[j]
		fromX += pull[j] * v[j]
		fromV += variance[j] * x * x
	}
	return centre, fromX, fromV
}

// RankOne adds step pull to mean, and scale pull pullᵀ to covariance.
func RankOne(mean, covariance, pull []float32, step, scale float32) {
	width := len(mean)
	rows := kalmanRows(mean, covariance)
	require(len(pull) == width, errShape)
	if useAssembly {
		rankOneAsm(mean, covariance, pull, step, scale, rows)
		return
	}
	AddScaled(mean, step, pull)
	for i := range rows {
		AddScaled(covariance[i*width:][:width], scale*pull[i], pull)
	}
}

func kalmanRows(mean, covariance []float32) int {
	width := len(mean)
	require(width > 0 && width%lanes == 0, errShape)
	rows := int(uint32(len(covariance)) / uint32(width))
	require(rows*width == len(covariance) && rows <= width, errShape)
	return rows
}

// Logistic is [Sigmoid] for one value, as a filter needs between two steps.
func Logistic(x float32) float32 {
	switch {
	case x > -expLow:
		return 1
	case x < expLow:
		return 0
	default:
		return 1 / (1 + joinExp(splitExp(-x)))
	}
}
