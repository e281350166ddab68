package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/report"
)

func newImportCommand(app *app) *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:   "import PATH... --out DIR",
		Short: "Turn gradebooks and other tools' files into a dataset",
		Long: `Reads each PATH, a folder or a CSV, TSV or xlsx file, and writes them as one
dataset folder. It says what it read, dropped and assumed. If nothing tells
which concepts the exercises test, fill them in in the exercises.csv it writes.

Each gradebook is a new quiz, another sitting of one, or a correction. Where the
marks do not make that plain, or a student could be another, it asks and writes
nothing. Run it again with the --answer that it shows.`,
		Example: `  cogdiag import week1.csv week2.xlsx --out term
  cogdiag import term week3.csv --answer date=2026-09-28 --out term2`,
		RunE: func(command *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return operands("PATH")(command, paths)
			}
			return importDataset(paths, app.format, out)
		},
	}
	command.Flags().StringVar(&out, "out", "", "the `FOLDER` to write, which must not hold a dataset")
	return command
}

func importDataset(paths []string, format ingest.Format, out string) error {
	if out == "" {
		return errors.New("--out is missing; name the folder to write")
	}
	debug.SetGCPercent(25) // Nearly all the memory is marks, which stay to the end.
	imported, err := ingest.Import(paths, format, out)
	if err != nil {
		return showQuestions(err)
	}
	data := imported.Data
	lines := voice.SayEach(imported.Notes)
	lines = append(lines, fmt.Sprintf("Wrote %s with %d responses: %d students, %d exercises, %d concepts.",
		out, imported.Responses, len(data.Students), len(data.Exercises), len(data.Concepts)))
	untagged := 0
	for _, exercise := range data.Exercises {
		if len(exercise.Concepts) == 0 {
			untagged++
		}
	}
	if untagged > 0 {
		const advice = "is the tagging sheet: fill in its concepts column, as in fractions|ratio."
		sheet := filepath.Join(out, "exercises.csv")
		lines = append(lines, fmt.Sprintf("Exercises with no concepts: %d. %s %s", untagged, sheet, advice))
	}
	for _, line := range lines {
		if _, err := fmt.Println(report.Printable(line)); err != nil {
			return err
		}
	}
	return nil
}

// showQuestions prints the questions that an error leaves open, each with the flags that answer it. It returns the
// error to end with.
func showQuestions(err error) error {
	unanswered, ok := errors.AsType[*change.Unanswered](err)
	if !ok {
		return err
	}
	open := unanswered.Statement.Open()
	for _, question := range open {
		tell("question", []string{voice.Say(question.Text)})
		for _, choice := range question.Choices {
			flag := "--answer " + forShell(question.ID+"="+choice.Value)
			label := voice.Say(choice.Label)
			fmt.Fprintf(os.Stderr, "  %s\n      %s\n", report.Printable(label), report.Printable(flag))
		}
	}
	// A choice may name a quiz or a student after a colon, which an answer to all of a kind leaves out.
	firstChoice, _, _ := strings.Cut(open[0].Choices[0].Value, ":")
	example := message.Option{Name: "answer", Value: open[0].Kind + "=" + firstChoice}
	return message.Invalid("", "questions_shown",
		"questions are open ({count}); give an answer to each, or answer all of a kind at once, as in {option}",
		len(open), example)
}

// forShell quotes a word, unless a shell takes it as it is.
func forShell(word string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:=@/", r)
	}
	if !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
