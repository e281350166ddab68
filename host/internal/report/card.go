package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// CardJSON writes a model's card, with its digest and its warnings as sentences.
func CardJSON(out io.Writer, m *model.Model, voice message.Voice) error {
	document := struct {
		Digest   string            `json:"digest"`
		Card     model.Card        `json:"card"`
		Warnings []message.Message `json:"warnings"`
	}{m.Digest(), m.Card, m.Card.Warnings()}
	return writeDocument(out, document, voice.JSONOptions())
}

// CardText writes a model's card for a reader.
// Of the estimator's own report it leaves out the tables, which can be long.
func CardText(out io.Writer, m *model.Model, voice message.Voice) error {
	card := &m.Card
	holds := "no"
	if card.HoldsStudents {
		holds = "yes: keep the file as you would their answers"
	}
	spread := "unknown: " + reason(card.ConceptSpread.Absent, voice)
	if value := card.ConceptSpread.Value; value != nil {
		spread = fmt.Sprintf("%.2f logits around a student's overall level", *value)
	}
	var p page
	p.add(
		"Model           "+card.Model+": "+card.Summary,
		"Digest          "+m.Digest(),
		"Plugin SHA-256  "+cmp.Or(card.PluginSHA256, "none: the model is built in"),
		"Text            "+cmp.Or(card.Embedder, "none"),
		fmt.Sprintf("Data            responses: %d, students: %d, exercises: %d, concepts: %d",
			card.Responses, card.Students, card.Exercises, card.Concepts),
		"Concept spread  "+spread,
		"Holds students  "+holds,
		fmt.Sprintf("Seed            %d", card.Seed),
	)
	p = AppendReport(p, sdk.Report{Warnings: voice.SayEach(card.Warnings())})
	if card.HeldOut != nil {
		p.addHeldOut(card.Model, card.HeldOut, voice)
	}
	p = AppendReport(p, sdk.Report{Findings: card.Report.Findings, Figures: card.Report.Figures})
	p.addSettings(card.Settings)
	return p.write(out)
}

func (p *page) addHeldOut(name string, held *model.HeldOut, voice message.Voice) {
	notes := reasons{voice: voice}
	row := func(name string, performance metrics.Performance) []string {
		auc := notes.cell(performance.AUC.Absent)
		if value := performance.AUC.Value; value != nil {
			auc = fmt.Sprintf("%.2f", *value)
		}
		cells := []string{name, auc}
		for _, figure := range []float64{performance.LogLoss, performance.RMSE, performance.Calibration} {
			cells = append(cells, readable(figure, false))
		}
		return cells
	}
	rows := [][]string{
		{"", "AUC", "log loss", "RMSE", "calibration", "model's gain", "the model is"},
		row(name, held.Performance),
	}
	for _, baseline := range held.Baselines {
		outcome := "within noise"
		if baseline.Gain.Better() {
			outcome = "better"
		} else if baseline.Gain.Worse() {
			outcome = "worse"
		}
		gain := fmt.Sprintf("%+.4f ±%.4f", baseline.Gain.Mean, baseline.Gain.Noise)
		rows = append(rows, append(row(baseline.Name, baseline.Performance), gain, outcome))
	}
	title := fmt.Sprintf("On %d held-out responses", held.Responses)
	if held.Stepwise {
		title += ", each from the student's earlier ones"
	}
	p.addTable(title, rows)
	p.add(notes.lines()...)

	rows = [][]string{{"prediction", "responses", "mean prediction", "mean score"}}
	for _, bin := range held.Bins {
		rows = append(rows, []string{
			fmt.Sprintf("%.1f to %.1f", bin.From, bin.To), strconv.Itoa(bin.Responses),
			fmt.Sprintf("%.2f", bin.Predicted), fmt.Sprintf("%.2f", bin.Observed),
		})
	}
	p.addTable("Calibration", rows)
}

func (p *page) addSettings(settings sdk.Options) {
	// A setting that was given as a file holds all of its text.
	const valueWidth, lineWidth = 40, 110
	lines := []string{"Settings:", " "}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		setting := " " + name + "=" + runewidth.Truncate(strings.TrimSpace(settings[name]), valueWidth, "...")
		if len(lines[len(lines)-1])+len(setting) > lineWidth {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += setting
	}
	p.add(lines...)
}
