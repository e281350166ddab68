package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
)

// ComparisonJSON writes a comparison as it is, with every run's figures.
func ComparisonJSON(out io.Writer, c *evaluate.Comparison, voice message.Voice) error {
	return writeDocument(out, c, voice.JSONOptions())
}

// ComparisonCSV writes one row per scenario, contender and metric. The rows of the cold-start curve have answers set.
// Whatever is absent has a row with the reason.
func ComparisonCSV(out io.Writer, c *evaluate.Comparison, voice message.Voice) error {
	text := []byte("scenario,model,baseline,answers,metric,mean,spread,runs,absent\n")
	for _, scenario := range c.Scenarios {
		name := string(scenario.Scenario)
		if scenario.Absent != nil {
			text = appendSeries(text, []string{name, "", "", "", ""}, evaluate.Series{Absent: scenario.Absent}, voice)
		}
		for _, outcome := range scenario.Outcomes {
			text = appendOutcome(text, name, outcome, voice)
		}
	}
	_, err := out.Write(text)
	return err
}

func appendOutcome(dst []byte, scenario string, outcome evaluate.Outcome, voice message.Voice) []byte {
	labels := func(answers string, metric evaluate.Metric) []string {
		return []string{scenario, outcome.Name, strconv.FormatBool(outcome.Baseline), answers, string(metric)}
	}
	appendFigures := func(answers string, figures evaluate.Figures) {
		for _, metric := range evaluate.Metrics() {
			if series, ok := figures[metric]; ok {
				dst = appendSeries(dst, labels(answers, metric), series, voice)
			}
		}
	}
	if outcome.Absent != nil {
		dst = appendSeries(dst, labels("", ""), evaluate.Series{Absent: outcome.Absent}, voice)
	}
	appendFigures("", outcome.Figures)
	for _, point := range outcome.ColdStart {
		appendFigures(strconv.Itoa(point.Answers), point.Figures)
	}
	return dst
}

func appendSeries(dst []byte, labels []string, series evaluate.Series, voice message.Voice) []byte {
	dst = appendCells(dst, labels...)
	for _, value := range []*float64{series.Mean, series.Spread} {
		if value != nil {
			dst = strconv.AppendFloat(dst, *value, 'g', significantDigits, 64)
		}
		dst = append(dst, ',')
	}
	return appendRow(dst, strconv.Itoa(len(series.Values)), reason(series.Absent, voice))
}

var scenarioTitles = map[metrics.Scenario]string{
	metrics.Standard:     "Known students and exercises",
	metrics.NewStudents:  "New students",
	metrics.NewExercises: "New exercises",
	metrics.NewConcepts:  "New concepts",
	metrics.BothNew:      "New students on new exercises",
	metrics.Later:        "Later answers from earlier ones",
	metrics.Next:         "Each next answer of new students",
}

var metricColumns = map[evaluate.Metric]struct {
	heading  string
	decimals int
}{
	evaluate.AUC:          {"AUC", 2},
	evaluate.Accuracy:     {"accuracy", 2},
	evaluate.RMSE:         {"RMSE", 4},
	evaluate.LogLoss:      {"log loss", 4},
	evaluate.Calibration:  {"calibration", 3},
	evaluate.DOA:          {"DOA", 2},
	evaluate.Profile:      {"profile", 1},
	evaluate.TrainSeconds: {"train s", 1},
}

// ComparisonText writes a table for each scenario and for the cold-start curve, and then the reasons for what is
// absent.
func ComparisonText(out io.Writer, c *evaluate.Comparison, voice message.Voice) error {
	var p page
	notes := reasons{voice: voice}
	runs := "One run"
	if c.Seeds > 1 {
		runs = fmt.Sprintf("Mean ±standard deviation of %d runs", c.Seeds)
	}
	p.add(fmt.Sprintf("%s, with %.6g%% of the answers tested. Lower is better for RMSE, log loss and calibration.",
		runs, 100*c.TestShare))
	for _, scenario := range c.Scenarios {
		title := fmt.Sprintf("%s (%s)", scenarioTitles[scenario.Scenario], scenario.Scenario)
		if scenario.Absent != nil {
			p.add(title + ": not possible, as " + voice.Say(*scenario.Absent) + ".")
			continue
		}
		fewest, most := slices.Min(scenario.Tested), slices.Max(scenario.Tested)
		tested := slices.Compact([]string{strconv.Itoa(fewest), strconv.Itoa(most)})
		title = fmt.Sprintf("%s, %s test answers", title, strings.Join(tested, " to "))
		if scenario.Sampled {
			title += " " + notes.mark("a sample, the same for every row, as a model cannot predict every step at once")
		}
		p.addTable(title, scenarioRows(scenario.Outcomes, &notes))
		for _, metric := range []evaluate.Metric{evaluate.Accuracy, evaluate.AUC} {
			if rows := coldStartRows(scenario.Outcomes, metric, &notes); rows != nil {
				heading := metricColumns[metric].heading
				p.addTable("Cold start: "+heading+" after at most so many answers from a new student", rows)
			}
		}
	}
	p.add(notes.lines()...)
	return p.write(out)
}

func scenarioRows(outcomes []evaluate.Outcome, notes *reasons) [][]string {
	rows := [][]string{{""}}
	for _, metric := range evaluate.Metrics() {
		rows[0] = append(rows[0], metricColumns[metric].heading)
	}
	for _, outcome := range outcomes {
		row := []string{outcome.Name}
		if outcome.Absent != nil {
			rows = append(rows, append(row, notes.cell(outcome.Absent)))
			continue
		}
		for _, metric := range evaluate.Metrics() {
			row = append(row, seriesCell(outcome.Figures, metric, notes))
		}
		rows = append(rows, row)
	}
	return rows
}

func coldStartRows(outcomes []evaluate.Outcome, metric evaluate.Metric, notes *reasons) (rows [][]string) {
	for _, outcome := range outcomes {
		if outcome.ColdStart == nil {
			continue
		}
		heading, row := []string{""}, []string{outcome.Name}
		for _, point := range outcome.ColdStart {
			heading = append(heading, strconv.Itoa(point.Answers))
			row = append(row, seriesCell(point.Figures, metric, notes))
		}
		if rows == nil {
			rows = append(rows, heading)
		}
		rows = append(rows, row)
	}
	return rows
}

func seriesCell(figures evaluate.Figures, metric evaluate.Metric, notes *reasons) string {
	switch series, decimals := figures[metric], metricColumns[metric].decimals; {
	case series.Mean == nil:
		return notes.cell(series.Absent)
	case series.Spread == nil || metric == evaluate.TrainSeconds:
		return fmt.Sprintf("%.*f", decimals, *series.Mean)
	default:
		return fmt.Sprintf("%.*f ±%.*f", decimals, *series.Mean, decimals, *series.Spread)
	}
}
