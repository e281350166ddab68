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
	flags.StringVar(&format.Layout, "layout", "", "the `name` of the answers' layout, where the files leave it open: "+strings.Join(ingest.Layouts, ", "))
	flags.Var((*columnsFlag)(&format.Columns), "column",
		"your own name for one of "+strings.Join(ingest.MappedColumns, ", ")+", as in student=Pupil (repeatable)")
	flags.StringArrayVar(&format.IgnoreColumns, "ignore-column", nil, "a gradebook's column, by `NAME`, that is not an exercise (repeatable)")
	flags.StringVar(&format.QMatrix, "q-matrix", "", "the `file` that says which concepts each exercise tests")
	flags.StringVar(&format.Quizzes, "quizzes", "", "whether columns of one name in several gradebooks are the same exercise: `same|separate`")
	flags.StringVar(&format.Dates, "dates", "", "the `order` of dates such as 01/02/2026: dmy, mdy or ymd")
	flags.StringVar(&format.Encoding, "encoding", "", "the `name` of the files' encoding, such as windows-1252 (default utf-8)")
	return command
}

// readDataset reads a folder or a file as the flags say, and shows the notes.
func (a *app) readDataset(path string, options ingest.Options) (*dataset.Dataset, error) {
	options.Format = a.format
	data, notes, err := ingest.ReadPaths([]string{path}, options)
	if err != nil {
		return nil, err
	}
	tell("note", notes)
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
