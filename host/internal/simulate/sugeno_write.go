package simulate

import (
	"errors"
	"iter"
	"path/filepath"
	"strconv"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
)

// writeSugeno writes a dataset with its truth: the masteries in truth.csv, the measures in measures.csv, which
// is a measure file that the SI-GAM models read, and each student's eta and P on each exercise in eta.csv.
func writeSugeno(dir string, config Config) (summary string, err error) {
	data, model := generateSugeno(config)
	if err := ingest.WriteFolder(dir, data); err != nil {
		return "", err
	}
	covered := coveredStudents(config, config.Concepts+config.Exercises, config.Exercises*config.MaxTags)
	students := data.Students[:covered]
	masteries := studentRows(students, len(data.Concepts), []string{"concept", "mastery"},
		func(s, c int) []string { return []string{data.Concepts[c].ID, figure(model.mastery(s, c))} })
	etas := studentRows(students, len(data.Exercises), []string{"exercise", "eta", "probability"},
		func(s, e int) []string {
			return []string{data.Exercises[e].ID, figure(model.eta(s, e)), figure(model.probability(s, e))}
		})
	return summarise(dir, config, data, covered), errors.Join(
		ingest.WriteTable(filepath.Join(dir, "measures.csv"), model.measureRows(data)),
		ingest.WriteTable(filepath.Join(dir, truthFile), masteries),
		ingest.WriteTable(filepath.Join(dir, "eta.csv"), etas),
	)
}

func (m *sugenoModel) measureRows(data *dataset.Dataset) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if !yield([]string{"exercise", "concepts", "value"}) {
			return
		}
		for i, e := range m.exercises {
			for t, set := range e.measure.Sets() {
				value := strconv.FormatFloat(float64(e.measure.Values[t]), 'g', -1, 32)
				if !yield([]string{data.Exercises[i].ID, strings.Join(m.conceptIDs(i, set), "|"), value}) {
					return
				}
			}
		}
	}
}
