package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
)

func newInspectCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "inspect MODEL",
		Short: "Show a model's card: its data, how well it predicts, and any warnings",
		Args:  operands("MODEL"),
		RunE: func(_ *cobra.Command, args []string) error {
			write := report.CardText
			switch format {
			case "table":
			case "json":
				write = report.CardJSON
			default:
				return fmt.Errorf("--format: %q is not one of: table, json", format)
			}
			trained, err := model.Load(args[0])
			if err != nil {
				return err
			}
			return write(results(), trained)
		},
	}
	formatFlag(command, &format, "table", "json")
	return command
}
