package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"cogdiag/internal/plugintest"
)

const repository = "../../.."

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	commandLine = regexp.MustCompile(`(?m)^(?:\$ )?(?:bin/)?cogdiag ([^#|>\n]*)`)
	flagName    = regexp.MustCompile(`--([a-z-]+)`)
	localLink   = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func readPage(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return string(page)
}

func eachPage(t *testing.T, check func(path, page string)) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	for _, path := range append(paths, filepath.Join(repository, "README.md")) {
		check(path, readPage(t, path))
	}
}

func TestTheTutorialRuns(t *testing.T) {
	var script string
	tutorial := readPage(t, filepath.Join(repository, "docs", "tutorial.md"))
	for _, block := range fencedBlock.FindAllStringSubmatch(tutorial, -1) {
		if block[1] == "sh" {
			script += block[2]
		}
	}
	shell := exec.CommandContext(t.Context(), "sh", "-ec", script)
	bin := filepath.Dir(plugintest.Host(t, "simplecd", "mirt", "embedder"))
	shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := shell.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "Student s91 (Carlos G.)") {
		t.Fatalf("%v:\n%.3000s", err, output[max(len(output)-3000, 0):])
	}
}

// The other pages' commands need the reader's own data or servers.
func TestTheDocsShowOnlyCommandsAndFlagsThatExist(t *testing.T) {
	root := newRootCommand(&app{})
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	eachPage(t, func(path, page string) {
		for _, block := range fencedBlock.FindAllString(page, -1) {
			checkCommands(t, root, path, block)
		}
	})
}

func checkCommands(t *testing.T, root *cobra.Command, place, text string) {
	for _, line := range commandLine.FindAllStringSubmatch(text, -1) {
		command, _, err := root.Find(strings.Fields(line[1]))
		if err != nil {
			t.Errorf("%s: %v", place, err)
			continue
		}
		for _, flag := range flagName.FindAllStringSubmatch(line[1], -1) {
			if command.Flag(flag[1]) == nil {
				t.Errorf("%s: %s has no flag %s", place, command.CommandPath(), flag[0])
			}
		}
	}
}

func TestTheDocsLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(path, page string) {
		for _, link := range localLink.FindAllStringSubmatch(page, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			_, err := os.Stat(target)
			found := err == nil && link[2] == ""
			if err == nil && !found {
				for _, title := range heading.FindAllStringSubmatch(readPage(t, target), -1) {
					words := punctuation.ReplaceAllString(strings.ToLower(title[1]), "")
					anchor := strings.ReplaceAll(words, " ", "-")
					found = found || anchor == link[2]
				}
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", path, link[0])
			}
		}
	})
}

func TestHelpFitsATerminalAndItsExamplesExist(t *testing.T) {
	root := newRootCommand(&app{})
	waiting := []*cobra.Command{root}
	for len(waiting) > 0 {
		command := waiting[0]
		waiting = append(waiting[1:], command.Commands()...)
		var help strings.Builder
		command.SetOut(&help)
		if err := command.Help(); err != nil || strings.Count(help.String(), "--threads N") != 1 {
			t.Errorf("%s: %v\n%s", command.Name(), err, &help)
		}
		for line := range strings.Lines(help.String()) {
			if len(strings.TrimSuffix(line, "\n")) > helpWidth {
				t.Errorf("%s: too long: %s", command.Name(), line)
			}
		}
		checkCommands(t, root, command.Name(), strings.ReplaceAll(command.Example, "  cogdiag", "cogdiag"))
	}
}
