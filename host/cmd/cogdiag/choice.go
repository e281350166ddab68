package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

// choiceFlag adds a flag whose help, check and completions come from one list. *value is its default.
func choiceFlag(command *cobra.Command, value *string, name, help string, words ...string) {
	command.Flags().Var(choice{value, words}, name, help+": "+strings.Join(words, ", "))
	_ = command.RegisterFlagCompletionFunc(name, oneOf(words...)) // It fails only if there is no such flag.
}

// formatFlag adds --format. The first is the default.
func formatFlag(command *cobra.Command, format *string, formats ...string) {
	*format = formats[0]
	choiceFlag(command, format, "format", "how to write the result", formats...)
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "WORD" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("it is not one of: %s", strings.Join(c.words, ", "))
	}
	*c.value = word
	return nil
}
