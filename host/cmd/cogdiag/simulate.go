package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/simulate"
)

func newSimulateCommand() *cobra.Command {
	var (
		config      simulate.Config
		newStudents int
	)
	command := &cobra.Command{
		Use:   "simulate DIR",
		Short: "Make up a dataset whose true masteries are known",
		Long: `Writes a dataset folder, with the true masteries in truth.csv.
DIR/` + simulate.NewcomersFolder + ` is a second such folder, of students who are not in the first.
With --learning or --quizzes, truth-by-week.csv follows them through the term.`,
		Example: `  cogdiag simulate school --school --concepts 12 --max-tags 1
  cogdiag simulate term --school --learning --answers 200
  cogdiag simulate term --quizzes 8 --students 90 --exercises 96 --concepts 8`,
		Args: operands("DIR"),
		RunE: func(command *cobra.Command, args []string) error {
			if config.Measures != "" {
				useSugenoSizes(command)
			}
			summary, err := simulate.Write(args[0], config, newStudents)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(command.ErrOrStderr(), summary)
			return err
		},
	}
	flags := command.Flags()
	flags.IntVar(&config.Students, "students", simulate.Defaults.Students, "make `N` students")
	flags.IntVar(&config.Exercises, "exercises", simulate.Defaults.Exercises, "make `N` exercises")
	flags.IntVar(&config.Concepts, "concepts", simulate.Defaults.Concepts, "make `N` concepts")
	flags.IntVar(&config.Answers, "answers", simulate.Defaults.Answers, "have each student give `N` answers")
	flags.IntVar(&config.MaxTags, "max-tags", simulate.Defaults.MaxTags, "give an exercise at most `N` concepts")
	flags.IntVar(&newStudents, "new-students", 3,
		"put `N` students in DIR/"+simulate.NewcomersFolder+"; 0 makes no such folder")
	flags.BoolVar(&config.School, "school", false, "add classes of 30, a concept tree, and dates over one term")
	flags.BoolVar(&config.Learning, "learning", false, "have students learn, forget and repeat over one term")
	flags.IntVar(&config.Quizzes, "quizzes", 0,
		"have classes of named students sit `N` quizzes over one term, and learn")
	choiceFlag(command, &config.Measures, "measures",
		"draw from the SI-GAM paper's model, by default at its sizes, with concepts that combine by",
		simulate.Interactions, simulate.Strategies, simulate.Mixed)
	flags.Uint64Var(&config.Seed, "seed", 0, "the same `SEED` gives the same files")
	command.MarkFlagsMutuallyExclusive("school", "measures")
	command.MarkFlagsMutuallyExclusive("learning", "measures")
	command.MarkFlagsMutuallyExclusive("quizzes", "measures")
	command.MarkFlagsMutuallyExclusive("quizzes", "answers")
	return command
}

// useSugenoSizes gives each size that was not typed its value in the SI-GAM paper.
func useSugenoSizes(command *cobra.Command) {
	usual := simulate.SugenoDefaults
	sizes := map[string]int{
		"students": usual.Students, "exercises": usual.Exercises, "concepts": usual.Concepts,
		"answers": usual.Answers, "max-tags": usual.MaxTags,
	}
	for name, size := range sizes {
		if flag := command.Flag(name); !flag.Changed {
			_ = flag.Value.Set(strconv.Itoa(size)) // A whole number always parses.
		}
	}
}
