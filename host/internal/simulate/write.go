package simulate

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

// NewcomersFolder is where [Write] puts the students who are not in the training data.
const NewcomersFolder = "new"

const (
	truthFile = "truth.csv"
	// weeklyFile has the truth of students who learn, on the eve of the term and at the end of each of its weeks.
	weeklyFile = "truth-by-week.csv"
	// These bound the rows of the truth, and the work behind them, which is students x all the tags of the bank.
	// Either would otherwise dwarf the responses.
	maxTruthRows, maxTruthTerms = 1_000_000, 20_000_000
)

// Write generates a dataset in dir, which must be new or empty, and one of further students in [NewcomersFolder]
// below it. Each has its truth beside it. It returns a line about each for the user.
func Write(dir string, config Config, newStudents int) (summary string, err error) {
	config = config.clamped()
	if err := config.Check(); err != nil {
		return "", err
	}
	if most := min(dataset.MaxStudents, dataset.MaxResponses/config.Answers); newStudents < 0 || newStudents > most {
		return "", outOfRange("new-students", newStudents, 0, most)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", message.Invalid(dir, "folder_not_empty", "the folder is not empty; choose another, or remove it")
	}
	summary, err = writeFolder(dir, config)
	if err != nil || newStudents == 0 {
		return summary, err
	}
	config.FirstStudent, config.Students = config.FirstStudent+config.Students, newStudents
	second, err := writeFolder(filepath.Join(dir, NewcomersFolder), config)
	return summary + second, err
}

func writeFolder(dir string, config Config) (summary string, err error) {
	if config.Measures != "" {
		return writeSugeno(dir, config)
	}
	data, truth := Generate(config)
	written := data
	if config.School {
		written = asSchool(data, config)
	}
	if err := ingest.WriteFolder(dir, written); err != nil {
		return "", err
	}
	moments := 1
	if config.Learning {
		moments = termWeeks + 1
	}
	covered := coveredStudents(config, moments*config.Concepts, moments*config.Exercises*config.MaxTags)
	students := data.Students[:covered]
	if config.Learning {
		weekly := weeklyRows(students, data.Concepts, truth)
		if err := ingest.WriteTable(filepath.Join(dir, weeklyFile), weekly); err != nil {
			return "", err
		}
	}
	var mastery, expected []float64
	header := []string{"concept", "mastery", "expected_score"}
	rows := studentRows(students, len(data.Concepts), header, func(s, c int) []string {
		if c == 0 {
			mastery, expected = truth.Diagnosis(s)
		}
		return []string{data.Concepts[c].ID, figure(mastery[c]), figure(expected[c])}
	})
	return summarise(dir, config, data, len(students)), ingest.WriteTable(filepath.Join(dir, truthFile), rows)
}

// weeklyRows gives the truth at the end of each Sunday in UTC, which is where a diagnosis as of that date stands.
func weeklyRows(students []dataset.Student, concepts []dataset.Concept, truth *Truth) iter.Seq[[]string] {
	var (
		history           []practice
		date              string
		mastery, expected []float64
	)
	header := []string{"date", "concept", "mastery", "expected_score"}
	return studentRows(students, (termWeeks+1)*len(concepts), header, func(student, item int) []string {
		weeks, concept := item/len(concepts), item%len(concepts)
		if item == 0 {
			history = truth.history(student)
		}
		if concept == 0 {
			when := termStart.Truncate(day).Add(time.Duration(weeks)*week - time.Millisecond)
			date = when.Format(time.DateOnly)
			mastery, expected = truth.diagnosisAfter(student, history, when)
		}
		return []string{date, concepts[concept].ID, figure(mastery[concept]), figure(expected[concept])}
	})
}

// coveredStudents returns how many students' truth is written, when each takes so many rows and terms.
func coveredStudents(config Config, rows, terms int) int {
	return max(1, min(config.Students, maxTruthRows/rows, maxTruthTerms/terms))
}

func summarise(dir string, config Config, data *dataset.Dataset, covered int) string {
	summary := fmt.Sprintf("%s: %d answers by %d students to %d exercises on %d concepts",
		dir, data.Responses.Len(), config.Students, config.Exercises, config.Concepts)
	if covered < config.Students {
		summary += fmt.Sprintf("; %s has the first %d students", truthFile, covered)
	}
	return summary + "\n"
}

// studentRows is a table with a row for each student and each of some items. Its first column is the student.
// cells is called in the order of the rows.
func studentRows(
	students []dataset.Student, items int, header []string, cells func(student, item int) []string,
) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		row := append([]string{"student"}, header...)
		if !yield(row) {
			return
		}
		for s, student := range students {
			for item := range items {
				row = append(row[:0], student.ID)
				row = append(row, cells(s, item)...)
				if !yield(row) {
					return
				}
			}
		}
	}
}

func figure(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }
