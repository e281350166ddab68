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
		Long: "Writes a dataset folder, with the true masteries in truth.csv. " +
			"DIR/" + simulate.NewcomersFolder + " is a second such folder, of students who are not in the first.",
		Args: operands("DIR"),
		RunE: func(command *cobra.Command, args []string) error {
			if config.Measures != "" {
				usual := simulate.SugenoDefaults
				for name, size := range map[string]int{
					"students": usual.Students, "exercises": usual.Exercises, "concepts": usual.Concepts,
					"answers": usual.Answers, "max-tags": usual.MaxTags,
				} {
					if flag := command.Flag(name); !flag.Changed {
						_ = flag.Value.Set(strconv.Itoa(size)) // A whole number always parses.
					}
				}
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
	flags.IntVar(&config.Students, "students", simulate.Defaults.Students, "students")
	flags.IntVar(&config.Exercises, "exercises", simulate.Defaults.Exercises, "exercises")
	flags.IntVar(&config.Concepts, "concepts", simulate.Defaults.Concepts, "concepts")
	flags.IntVar(&config.Answers, "answers", simulate.Defaults.Answers, "exercises that each student answers")
	flags.IntVar(&config.MaxTags, "max-tags", simulate.Defaults.MaxTags, "most concepts of one exercise")
	flags.StringVar(&config.Measures, "measures", "",
		"draw from FuzzyCDF with Sugeno measures, at the SI-GAM paper's sizes by default: interactions (its D1), strategies (its D2) or mixed")
	flags.IntVar(&newStudents, "new-students", 3, "students in DIR/"+simulate.NewcomersFolder+"; 0 for no such folder")
	flags.Uint64Var(&config.Seed, "seed", 0, "the same seed gives the same files")
	flags.BoolVar(&config.School, "school", false, "add classes of 30, a concept tree, and dates over one term")
	command.MarkFlagsMutuallyExclusive("school", "measures")
	return command
}
