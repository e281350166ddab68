package metrics

import (
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
)

// Performance is how well some answers were predicted.
type Performance struct {
	// AUC and Accuracy leave out subjective exercises.
	AUC      Statistic `json:"auc"`
	Accuracy Statistic `json:"accuracy"`
	RMSE     float64   `json:"rmse"`
	LogLoss  float64   `json:"log_loss"`
	// Calibration is the mean distance between predicted and observed over the [CalibrationBins], by their sizes.
	Calibration float64 `json:"calibration"`
}

// Judge scores a prediction for each of test, which must not be empty. subjective has a mark for each exercise.
func Judge(test dataset.Responses, predicted []float32, subjective []bool) Performance {
	var (
		p       Performance
		ranking ranking
		hits    float64
	)
	for i, score := range test.Score {
		miss := float64(score - predicted[i])
		p.RMSE += miss * miss
		p.LogLoss += logLoss(score, predicted[i])
		if !subjective[test.Exercise[i]] {
			ranking.add(score, predicted[i])
			if isRight(score) == isRight(predicted[i]) {
				hits++
			}
		}
	}
	n := float64(test.Len())
	p.RMSE, p.LogLoss = math.Sqrt(p.RMSE/n), p.LogLoss/n
	for _, bin := range CalibrationBins(test.Score, predicted) {
		p.Calibration += float64(bin.Responses) / n * math.Abs(bin.Predicted-bin.Observed)
	}

	objective := len(ranking.right) + len(ranking.wrong)
	if objective == 0 {
		p.AUC = Absent("all_subjective", "every tested exercise is subjective")
		p.Accuracy = p.AUC
		return p
	}
	p.Accuracy = Present(points * hits / float64(objective))
	p.AUC = Absent("test_answers_alike", "the tested answers are all right or all wrong")
	if agreeing, pairs := ranking.agreement(); pairs > 0 {
		p.AUC = Present(points * agreeing / pairs)
	}
	return p
}

func logLoss(score, predicted float32) float64 {
	switch p, y := offTheEnds(predicted), float64(score); y {
	case 1:
		return -math.Log(p)
	case 0:
		return -math.Log(1 - p)
	default:
		return -y*math.Log(p) - (1-y)*math.Log(1-p)
	}
}

// ranking holds the values that a model gave to right answers and to wrong ones.
type ranking struct{ right, wrong []float32 }

func (r *ranking) add(score, value float32) {
	if isRight(score) {
		r.right = append(r.right, value)
	} else {
		r.wrong = append(r.wrong, value)
	}
}

// agreement counts the pairs of a right and a wrong answer, and those in which the right one has the higher value.
// A tie is one half.
func (r *ranking) agreement() (agreeing, pairs float64) {
	slices.Sort(r.right)
	slices.Sort(r.wrong)
	var below, notAbove int
	for _, value := range r.right {
		for below < len(r.wrong) && r.wrong[below] < value {
			below++
		}
		for notAbove < len(r.wrong) && r.wrong[notAbove] <= value {
			notAbove++
		}
		agreeing += float64(below+notAbove) / 2
	}
	return agreeing, float64(len(r.right)) * float64(len(r.wrong))
}

// CalibrationBin is the answers whose predictions lie between From and To, with their mean prediction and score.
type CalibrationBin struct {
	From      float64 `json:"from"`
	To        float64 `json:"to"`
	Responses int     `json:"responses"`
	Predicted float64 `json:"predicted"`
	Observed  float64 `json:"observed"`
}

// CalibrationBins groups answers by tenths of their prediction, and leaves out the empty tenths.
func CalibrationBins(scores, predicted []float32) []CalibrationBin {
	const count = 10
	var tenths [count]CalibrationBin
	for i, p := range predicted {
		bin := &tenths[min(int(p*count), count-1)]
		bin.Responses++
		bin.Predicted += float64(p)
		bin.Observed += float64(scores[i])
	}
	var bins []CalibrationBin
	for i, bin := range tenths {
		if n := float64(bin.Responses); n > 0 {
			bins = append(bins, CalibrationBin{
				From:      float64(i) / count,
				To:        float64(i+1) / count,
				Responses: bin.Responses,
				Predicted: bin.Predicted / n,
				Observed:  bin.Observed / n,
			})
		}
	}
	return bins
}

// Gain is how much lower a model's log loss is than a rival's on the same answers.
type Gain struct {
	Mean float64 `json:"mean"`
	// Noise is two standard errors of the mean.
	Noise float64 `json:"noise"`
}

// Better reports whether the model beats its rival by more than the noise.
func (g Gain) Better() bool { return g.Mean > g.Noise }

// Worse reports whether the model loses to its rival by more than the noise.
func (g Gain) Worse() bool { return g.Mean < -g.Noise }

// Compare pairs two models' losses answer by answer. test must not be empty. One student's answers are not independent,
// so the noise is taken over students.
func Compare(test dataset.Responses, model, rival []float32) Gain {
	var byStudent moments // of a student's summed gain and their number of answers
	for lo, hi := range runs(test.Student) {
		var sum float64
		for i := lo; i < hi; i++ {
			sum += logLoss(test.Score[i], rival[i]) - logLoss(test.Score[i], model[i])
		}
		byStudent.add(sum, float64(hi-lo))
	}
	mean, noise := byStudent.ratio()
	return Gain{mean, noise}
}
