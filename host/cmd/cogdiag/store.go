package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/store/stores"
)

const defaultStore = "cogdiag-store"

// storeFlag is the value of --store.
type storeFlag string

// addTo leaves the flag without a default of its own, since the help would show a password from the environment.
func (f *storeFlag) addTo(command *cobra.Command) {
	command.Flags().StringVar((*string)(f), "store", "", "the `FOLDER`, or the postgres:// URL, that keeps datasets, "+
		"models and keys (default $"+stores.Variable+", or "+defaultStore+")")
}

// location returns the folder or the URL of the store.
func (f storeFlag) location() string {
	return cmp.Or(string(f), strings.TrimSpace(os.Getenv(stores.Variable)), defaultStore)
}
