package main

import (
	"os"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/store"
)

func newRestoreCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a store from a backup",
		Long:  "Checks the backup in FILE and makes a store from it.\nIt never replaces a store.",
		Args:  operands("FILE"),
		RunE: func(_ *cobra.Command, args []string) error {
			backup, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer backup.Close()
			return store.Restore(dir, backup)
		},
	}
	storeFlag(command, &dir)
	return command
}
