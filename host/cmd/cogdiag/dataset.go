package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
)

// takingDataset gives a command the flags that say how its dataset is written.
func (a *app) takingDataset(command *cobra.Command) *cobra.Command {
	flags, format := command.Flags(), &a.format
	flags.StringVar(&format.QMatrix, "q-matrix", "", "the `FILE` that says which concepts each exercise tests")
	flags.StringVar(&format.Key, "key", "", "the `FILE` of right answers, for a sheet of the answers that were chosen")
	flags.Var((*columnsFlag)(&format.Columns), "column",
		"your own NAME for a COLUMN, as in student=Pupil (repeatable): "+strings.Join(ingest.MappedColumns, ", "))
	flags.StringArrayVar(&format.IgnoreColumns, "ignore-column", nil,
		"the `NAME` of a gradebook's column that is not an exercise (repeatable)")
	flags.StringArrayVar(&format.FullMarks, "full-marks", nil,
		"the full `MARKS` where a sheet states none: 4, Q1=4 or highest (repeatable)")
	flags.StringArrayVar(&format.Missing, "missing", nil, "a `CODE` that stands for no answer, such as 99 (repeatable)")
	flags.StringVar(&format.TagSeparator, "tag-separator", "",
		"the `TEXT` that joins an exercise's concepts, besides |")
	flags.StringVar(&format.TimeZone, "time-zone", "",
		"the `ZONE` of times that name none, such as Europe/London (default UTC)")
	flags.StringVar(&format.Encoding, "encoding", "",
		"the `NAME` of the files' encoding, such as windows-1252 (default utf-8)")
	flags.StringArrayVar(&format.Answers, "answer", nil,
		"the answer to a question about a quiz or a student, as `ID=VALUE`; also date=2026-09-14 (repeatable)")
	choiceFlag(command, &format.Layout, "layout", "the answers' layout", ingest.Layouts()...)
	choiceFlag(command, &format.Quizzes, "quizzes",
		"whether columns of one name in several gradebooks are one exercise", ingest.QuizChoices...)
	choiceFlag(command, &format.Dates, "dates", "the order of a date such as 01/02/2026", ingest.DateOrders...)
	choiceFlag(command, &format.Totals, "totals",
		"whether marks must add up to a sheet's totals", ingest.TotalsChoices...)
	choiceFlag(command, &format.HiddenRows, "hidden-rows",
		"what to do with a workbook's hidden rows", ingest.HiddenRowsChoices...)
	choiceFlag(command, &format.Zeros, "zeros", "what 0 means for an essay in Canvas", ingest.ZerosChoices...)
	choiceFlag(command, &format.Blanks, "blanks", "what a blank means in a gradebook", ingest.BlanksChoices...)
	choiceFlag(command, &format.KeyVersions, "key-versions",
		"whether a ZipGrade paper's versions have their questions in one order", ingest.KeyVersionsChoices...)
	inSection(flags, "Flags for reading files, where a message asks for one",
		"q-matrix", "key", "column", "ignore-column", "full-marks", "missing", "tag-separator", "time-zone", "encoding",
		"answer", "layout", "quizzes", "dates", "totals", "hidden-rows", "zeros", "blanks", "key-versions")
	return command
}

// readDataset reads a folder or a file as the flags say, and shows the notes.
func (a *app) readDataset(path string, options ingest.Options) (*dataset.Dataset, error) {
	options.Format = a.format
	data, notes, err := ingest.ReadPaths([]string{path}, options)
	if err != nil {
		return nil, showQuestions(err)
	}
	tell("note", voice.SayEach(notes))
	return data, nil
}

// columnsFlag takes one pair at a time, so that a column's name may have commas and equals signs.
type columnsFlag map[string]string

func (*columnsFlag) String() string { return "" }
func (*columnsFlag) Type() string   { return "COLUMN=NAME" }

func (c *columnsFlag) Set(pair string) error {
	ours, theirs, found := strings.Cut(pair, "=")
	if !found {
		return errors.New("write it as COLUMN=NAME, such as student=Pupil")
	}
	if *c == nil {
		*c = columnsFlag{}
	}
	(*c)[ours] = theirs
	return nil
}
