package evaluate

import (
	"gonum.org/v1/gonum/stat"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/sdk"
)

// Comparison is the result of [Run]. It holds nothing about any student.
type Comparison struct {
	TestShare float64           `json:"test_share"`
	Seeds     int               `json:"seeds"`
	SplitSeed *uint64           `json:"split_seed,omitempty"`
	Models    []ComparedModel   `json:"models"`
	Scenarios []ScenarioOutcome `json:"scenarios"`
}

// ComparedModel is a [Variant] with every setting filled in.
type ComparedModel struct {
	Name     string      `json:"name"`
	Model    string      `json:"model"`
	Settings sdk.Options `json:"settings"`
}

// ScenarioOutcome is every candidate's figures in one scenario, or the reason why the data does not allow it.
type ScenarioOutcome struct {
	Scenario metrics.Scenario `json:"scenario"`
	Absent   *message.Message `json:"absent,omitempty"`
	// Tested counts the test answers of each run.
	Tested []int `json:"tested,omitempty"`
	// Sampled means that they are a sample of the new students' answers, as a model cannot predict every step at once.
	Sampled  bool      `json:"sampled,omitempty"`
	Outcomes []Outcome `json:"outcomes,omitempty"`
}

// Outcome is one candidate's figures, or the reason why it cannot take the scenario.
type Outcome struct {
	Name     string           `json:"name"`
	Baseline bool             `json:"baseline"`
	Absent   *message.Message `json:"absent,omitempty"`
	// Figures has each of [Metrics].
	Figures Figures `json:"figures,omitempty"`
	// ColdStart is there in the scenario of new students.
	ColdStart []ColdStartPoint `json:"cold_start,omitempty"`
}

// ColdStartPoint scores the same test answers, given at most that many answers from each new student.
type ColdStartPoint struct {
	Answers int     `json:"answers"`
	Figures Figures `json:"figures"`
}

// Metric names a figure.
type Metric string

// The metrics; see package metrics. A point of the cold-start curve has the first five.
const (
	AUC          Metric = "auc"
	Accuracy     Metric = "accuracy"
	RMSE         Metric = "rmse"
	LogLoss      Metric = "log_loss"
	Calibration  Metric = "calibration"
	DOA          Metric = "doa"
	Profile      Metric = "profile"
	TrainSeconds Metric = "train_seconds"
)

// Metrics returns them all, in the order of a table.
func Metrics() []Metric {
	return []Metric{AUC, Accuracy, RMSE, LogLoss, Calibration, DOA, Profile, TrainSeconds}
}

// Figures gathers each metric over the runs.
type Figures map[Metric]Series

// Series is one statistic over the runs. If any run lacks it, it has the reason alone, since a mean over the other
// runs could not be compared with the rest of the table.
type Series struct {
	Mean *float64 `json:"mean,omitempty"`
	// Spread is the standard deviation, and needs two runs.
	Spread *float64         `json:"spread,omitempty"`
	Values []float64        `json:"values,omitempty"`
	Absent *message.Message `json:"absent,omitempty"`
}

func (f Figures) add(metric Metric, statistic metrics.Statistic) {
	series := f[metric]
	switch {
	case series.Absent != nil:
	case statistic.Value == nil:
		series = Series{Absent: statistic.Absent}
	default:
		series.Values = append(series.Values, *statistic.Value)
		series.Mean = new(stat.Mean(series.Values, nil))
		if len(series.Values) > 1 {
			series.Spread = new(stat.StdDev(series.Values, nil))
		}
	}
	f[metric] = series
}

func (f Figures) addPerformance(p metrics.Performance) {
	f.add(AUC, p.AUC)
	f.add(Accuracy, p.Accuracy)
	f.add(RMSE, metrics.Present(p.RMSE))
	f.add(LogLoss, metrics.Present(p.LogLoss))
	f.add(Calibration, metrics.Present(p.Calibration))
}
