package metrics

import (
	"math"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk/tensor"
)

// Separation estimates the variance, in logits, of a student's level on a concept around their overall level,
// and returns it with two standard errors. residuals are the scores less a one-ability model's predictions.
//
// If concepts differ within a student, two answers on one concept miss that model in the same direction. With v the
// variance of an answer and o the cosine of two exercises' tags,
//
//	E[r_i r_j] = v_i v_j (variance * o_ij + k)
//
// where k is the student's own, and takes up the error in their ability. The sums over pairs cost one pass.
// Taking o for o² in the denominator makes the estimate somewhat low where exercises have several tags.
func Separation(
	r dataset.Responses, residuals []float32, tags tensor.Lists, concepts int,
) (variance Statistic, noise float64) {
	var (
		byStudent moments // of a student's score for the variance, and its information
		onConcept = make([]pairSums, concepts)
		touched   []int32
	)
	for lo, hi := range runs(r.Student) {
		var all pairSums
		for i := lo; i < hi; i++ {
			if dataset.IsRepeat(r, i) {
				continue
			}
			residual, p := float64(residuals[i]), float64(r.Score[i]-residuals[i])
			row := tags.Row(int(r.Exercise[i]))
			all.add(residual, p*(1-p))
			share := 1 / math.Sqrt(float64(len(row)))
			for _, concept := range row {
				onConcept[concept].add(share*residual, share*p*(1-p))
			}
			touched = append(touched, row...)
		}
		var within pairSums
		for _, concept := range touched {
			within.products += onConcept[concept].products
			within.weights += onConcept[concept].weights
			onConcept[concept] = pairSums{}
		}
		touched = touched[:0]
		if overlap := within.weights / all.weights; overlap > 0 && overlap < 1-1e-6 {
			byStudent.add(within.products-overlap*all.products, within.weights*(1-overlap))
		}
	}
	if byStudent.n < 2 {
		return Absent("concepts_not_compared",
			"students did not answer both two exercises on one concept and one on another"), 0
	}
	estimate, noise := byStudent.ratio()
	return Present(estimate), noise
}

// pairSums keeps the sums over all pairs of answers of the products of their residuals, and of their variances.
type pairSums struct{ residuals, variances, products, weights float64 }

func (s *pairSums) add(residual, variance float64) {
	s.products += s.residuals * residual
	s.weights += s.variances * variance
	s.residuals += residual
	s.variances += variance
}
