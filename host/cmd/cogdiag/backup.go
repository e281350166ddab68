package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/store"
)

func newBackupCommand() *cobra.Command {
	var dir string
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Back up a store that no server is using",
		Long:  "Writes a store to FILE, which must not exist.\nA running server gives the same at GET /v1/backup.",
		Args:  operands("FILE"),
		RunE:  func(_ *cobra.Command, args []string) error { return backUp(dir, args[0]) },
	}
	storeFlag(command, &dir)
	return command
}

func backUp(dir, path string) error {
	if !store.Exists(dir) {
		return fmt.Errorf("%s holds no store; name one with --store", dir)
	}
	kept, err := store.Open(dir)
	if err != nil {
		return fmt.Errorf("%w; a running server is backed up at GET /v1/backup", err)
	}
	defer kept.Close()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w; choose another file", err)
	}
	if err := errors.Join(kept.Backup(store.Operator, file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
