package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
)

// filterFlags picks the students, concepts and answers that a command diagnoses, and the lines that it judges by.
type filterFlags struct {
	filter      model.Filter
	since, asOf string
	settings    dataset.Settings
}

func (f *filterFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.filter.Students, "student", nil, "only the student with this `ID` (repeatable)")
	flags.StringArrayVar(&f.filter.Concepts, "concept", nil, "only the concept with this `ID` or name (repeatable)")
	flags.StringVar(&f.since, "since", "", "only answers from this `DATE` on, such as 2026-09-01")
	flags.StringVar(&f.asOf, "as-of", "", "only answers up to the end of this `DATE`")
	flags.Float64Var(&f.settings.NeedsWorkBelow, "needs-work-below", dataset.DefaultNeedsWorkBelow,
		"the expected `SCORE` under which a concept can need work")
	flags.Float64Var(&f.settings.SecureFrom, "secure-from", dataset.DefaultSecureFrom,
		"the expected `SCORE` from which a concept can be secure")
}

func (f *filterFlags) registerWithGroups(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.filter.Groups, "group", nil,
		"only the students in the group of this `NAME` (repeatable)")
	f.register(command)
}

// openClass checks the flags, and then opens a model file with the students whom they pick.
func (f *filterFlags) openClass(ctx context.Context, app *app, modelPath, dir string) (analysis.Class, error) {
	class := analysis.Class{Filter: f.filter, Settings: f.settings}
	var err error
	if class.Filter.Period, err = dataset.ParsePeriod(f.since, f.asOf); err != nil {
		return class, err
	}
	if err := f.settings.CheckGiven(); err != nil {
		return class, message.Rename(err, func(field string) string { return asFlag(message.Option{Name: field}) })
	}
	if class.Model, class.Data, err = app.openWithData(ctx, modelPath, dir); err != nil {
		return class, err
	}
	class.Filter.Concepts = conceptIDs(class.Model.Concepts(), f.filter.Concepts)
	class.Bank = analysis.BankOf(class.Model, class.Data)
	return class, nil
}

// conceptIDs lets a concept be given by its name, which is what tables print. An id comes first, and a name that
// several concepts share stands for them all.
func conceptIDs(concepts []dataset.Concept, given []string) (ids []string) {
	for _, text := range given {
		var named []string
		for _, concept := range concepts {
			if concept.Name == text {
				named = append(named, concept.ID)
			}
		}
		isID := slices.ContainsFunc(concepts, func(concept dataset.Concept) bool { return concept.ID == text })
		if isID || len(named) == 0 {
			named = []string{text}
		}
		ids = append(ids, named...)
	}
	return ids
}
