package main

import (
	"os"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/store/stores"
)

func newRestoreCommand() *cobra.Command {
	var into storeFlag
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Make a store from a backup",
		Long: "Checks the backup in FILE and makes a store from it, in a folder or a database.\n" +
			"It never replaces a store.",
		Args: operands("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			backup, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer backup.Close()
			return stores.Restore(command.Context(), into.location(), backup)
		},
	}
	into.addTo(command)
	return command
}
