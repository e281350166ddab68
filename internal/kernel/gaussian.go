package kernel

import "math"

// MaxGaussian is the largest dimension that GaussianMoments takes.
const MaxGaussian = 33

// GaussianMoments turns Gaussians, one a row, from natural parameters into moments:
// mean = P⁻¹ pull and moment = P⁻¹ + mean meanᵀ, where the precision P is positive definite.
// Symmetric matrices are packed lower triangles, with (i, j) at i(i+1)/2 + j. A row costs about n³/2 multiplications.
func GaussianMoments(mean, moment, precision, pull Matrix) {
	n := mean.Cols
	for row := range mean.Rows {
		var p [MaxGaussian][MaxGaussian]float64
		for i := range n {
			for j := range i + 1 {
				p[i][j] = float64(precision.At(row, i*(i+1)/2+j))
				p[j][i] = p[i][j]
			}
		}
		for k := range n {
			d := 1 / math.Abs(p[k][k])
			p[k][k] = 1
			for j := range n {
				p[k][j] *= d
			}
			for i := range n {
				if f := p[i][k]; i != k {
					p[i][k] = 0
					for j := range n {
						p[i][j] -= f * p[k][j]
					}
				}
			}
		}
		var m [MaxGaussian]float64
		for i := range n {
			for j, h := range pull.Row(row) {
				m[i] += p[i][j] * float64(h)
			}
		}
		for i := range n {
			mean.Row(row)[i] = float32(m[i])
			for j := range i + 1 {
				moment.Row(row)[i*(i+1)/2+j] = float32(p[i][j] + m[i]*m[j])
			}
		}
	}
}
