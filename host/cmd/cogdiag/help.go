package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpWidth is what flags are wrapped to. The commands' descriptions keep to it by hand.
const helpWidth = 80

// section is the annotation of a flag that help shows under a heading of its own.
const section = "section"

// addGroup adds commands that help lists together, in this order.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// cobraFlagSections matches the part of cobra's template that lists a command's own flags and then the inherited ones.
var cobraFlagSections = regexp.MustCompile(`(?s){{if .HasAvailableLocalFlags}}.*?{{end}}.*?{{end}}`)

// arrangeHelp has help keep the order in which commands and flags were added, which puts first what is needed first.
func arrangeHelp(root *cobra.Command) {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagSections", flagSections)
	root.SetUsageTemplate(cobraFlagSections.ReplaceAllLiteralString(root.UsageTemplate(), "{{flagSections .}}"))
}

func flagSections(command *cobra.Command) string {
	var titles []string
	sections := map[string]*pflag.FlagSet{}
	command.Flags().SortFlags = false
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		title := cmp.Or(strings.Join(flag.Annotations[section], ""), "Flags")
		if flag.Name == "help" {
			return
		}
		if sections[title] == nil {
			titles = append(titles, title)
			sections[title] = &pflag.FlagSet{}
		}
		sections[title].AddFlag(flag)
	})
	var text strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&text, "\n\n%s:\n%s", title, strings.TrimRight(sections[title].FlagUsagesWrapped(helpWidth), "\n"))
	}
	return text.String()
}

// inSection puts flags under a heading.
func inSection(flags *pflag.FlagSet, title string, names ...string) {
	for _, name := range names {
		_ = flags.SetAnnotation(name, section, []string{title}) // It fails only if there is no such flag.
	}
}
