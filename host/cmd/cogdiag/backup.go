package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/stores"
)

func newBackupCommand() *cobra.Command {
	var from storeFlag
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Back up a database, or a folder that no server is using",
		Long:  "Writes a store to FILE, which must not exist.\nA running server gives the same at GET /v1/backup.",
		Args:  operands("FILE"),
		RunE: func(command *cobra.Command, args []string) error {
			return backUp(command.Context(), from.location(), args[0])
		},
	}
	from.addTo(command)
	return command
}

func openToBackUp(ctx context.Context, location string) (store.BackupSource, error) {
	switch exists, err := stores.Exists(ctx, location); {
	case err != nil:
		return nil, err
	case !exists && stores.IsFolder(location):
		return nil, fmt.Errorf("%s holds no store; name one with --store", location)
	case !exists:
		return nil, errors.New("the database holds no store; check the URL, and any search_path in it")
	}
	kept, err := stores.OpenToBackUp(ctx, location)
	if err != nil && stores.IsFolder(location) {
		return nil, fmt.Errorf("%w; a running server is backed up at GET /v1/backup", err)
	}
	return kept, err
}

func backUp(ctx context.Context, location, path string) error {
	kept, err := openToBackUp(ctx, location)
	if err != nil {
		return err
	}
	defer kept.Close()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("%w; choose another file", err)
	}
	if err := errors.Join(store.BackUp(ctx, kept, auth.Operator.ID, file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
