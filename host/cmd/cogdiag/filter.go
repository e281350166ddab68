package main

import (
	"github.com/spf13/cobra"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
)

// filterFlags picks the students, concepts and answers that a command diagnoses.
type filterFlags struct {
	filter      model.Filter
	since, asOf string
}

func (f *filterFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.filter.Students, "student", nil, "only the student with this `ID` (repeatable)")
	flags.StringArrayVar(&f.filter.Concepts, "concept", nil, "only the concept with this `ID` (repeatable)")
	flags.StringVar(&f.since, "since", "", "only answers from this `DATE` on, such as 2026-09-01")
	flags.StringVar(&f.asOf, "as-of", "", "only answers up to the end of this `DATE`")
}

func (f *filterFlags) registerWithGroups(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.filter.Groups, "group", nil, "only the students in the group of this `NAME` (repeatable)")
	f.register(command)
}

func (f *filterFlags) parse() (filter model.Filter, err error) {
	filter = f.filter
	filter.Period, err = dataset.ParsePeriod(f.since, f.asOf)
	return filter, err
}
