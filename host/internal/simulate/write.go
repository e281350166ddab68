package simulate

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/sdk"
)

// NewcomersFolder is where [Write] puts the students who are not in the training data.
const NewcomersFolder = "new"

const (
	truthFile = "truth.csv"
	// maxTruthTerms bounds the work behind a truth file, which is students x all the tags of the bank
	// and would otherwise dwarf that behind the responses.
	maxTruthTerms = 20_000_000
)

// Write generates a dataset in dir, which must be new or empty, and one of further students in [NewcomersFolder]
// below it. Each has its truth beside it. It returns a line about each for the user.
func Write(dir string, config Config, newStudents int) (summary string, err error) {
	config = config.clamped()
	if err := config.Check(); err != nil {
		return "", err
	}
	if most := min(dataset.MaxStudents, dataset.MaxResponses/config.Answers); newStudents < 0 || newStudents > most {
		return "", sdk.Invalid("new-students", "%d is out of range; give a number from 0 to %d", newStudents, most)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return "", sdk.Invalid(dir, "the folder is not empty; choose another, or remove it")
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
	terms := config.Concepts
	for _, tags := range truth.tags {
		terms += len(tags) * len(tags)
	}
	students := data.Students[:coveredStudents(config, terms)]
	rows := studentRows(students, len(data.Concepts), []string{"concept", "mastery", "expected_score"}, func(s, c int) []string {
		return []string{data.Concepts[c].ID, figure(truth.Mastery(s, c)), figure(truth.ExpectedScore(s, c))}
	})
	return summarise(dir, config, data, len(students)), ingest.WriteTable(filepath.Join(dir, truthFile), rows)
}

// coveredStudents returns how many students' truth is written, when each takes so many terms.
func coveredStudents(config Config, terms int) int {
	return min(config.Students, max(1, maxTruthTerms/terms))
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
func studentRows(students []dataset.Student, items int, header []string, cells func(student, item int) []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if !yield(append([]string{"student"}, header...)) {
			return
		}
		for s, student := range students {
			for item := range items {
				if !yield(append([]string{student.ID}, cells(s, item)...)) {
					return
				}
			}
		}
	}
}

func figure(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }
