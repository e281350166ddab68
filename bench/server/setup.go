package main

import "path/filepath"

// setup is a way to run the server: a program, with its flags and its kind of store.
type setup struct {
	name    string
	program string
	flags   []string
	// env is added to its environment.
	env []string
	// newStore makes an empty store for a server that has a temporary folder. It returns the value of --store, and a
	// function that removes whatever the store keeps outside that folder.
	newStore func(dir string) (location string, remove func())
}

func newFileStore(dir string) (location string, remove func()) {
	return filepath.Join(dir, "store"), func() {}
}

func fileSetup() setup {
	return setup{name: "bbolt", program: *program, flags: *serveFlags, newStore: newFileStore}
}

func databaseSetup() setup {
	return setup{name: "PostgreSQL", program: *program, flags: *serveFlags, newStore: newDatabaseStore}
}

// chosenSetup is the one that the flags ask for, in a measurement that takes a single server.
func chosenSetup() setup {
	if *database != "" {
		return databaseSetup()
	}
	return fileSetup()
}

// comparedSetups are those whose routes are timed side by side.
func comparedSetups() []setup {
	setups := []setup{fileSetup()}
	if *database != "" {
		setups = append(setups, databaseSetup())
	}
	if *otherProgram != "" {
		setups = append(setups, setup{name: *otherProgram, program: *otherProgram, newStore: newFileStore})
	}
	return setups
}
