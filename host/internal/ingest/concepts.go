package ingest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/dataset"
)

const listRemedy = "give each exercise one row, with a concepts cell that names its concepts joined by |, as in fractions|ratio"

// conceptLists splits the concepts cells of one file, and finds lists that are written in another way.
// Those would pass for single concepts with odd ids.
type conceptLists struct {
	// named holds the concepts that are beyond doubt.
	named map[string]dataset.Concept
	// inBrackets lets a list be written as Python does: [33, 34].
	inBrackets bool
	// firstLine holds the line on which each concept first came.
	firstLine map[string]int
	// flagsLine is the first line with a list such as 0|1|0.
	flagsLine int
}

func (c *conceptLists) split(cell string, line int) []string {
	// R and pandas write these for an exercise with no tags.
	if isMissing(cell) && !c.isNamed(cell) {
		return nil
	}
	if c.inBrackets && strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]") && !c.isNamed(cell) {
		cell = joinPythonList(cell)
	}
	concepts := splitList(cell)
	if c.firstLine == nil {
		c.firstLine = map[string]int{}
	}
	for _, concept := range concepts {
		if c.firstLine[concept] == 0 {
			c.firstLine[concept] = line
		}
	}
	if c.flagsLine == 0 && areFlags(concepts) {
		c.flagsLine = line
	}
	return concepts
}

var pythonEntry = regexp.MustCompile(`'([^']*)'|"([^"]*)"|([^\s,\[\]]+)`)

func joinPythonList(list string) string {
	var entries []string
	for _, parts := range pythonEntry.FindAllStringSubmatch(list, -1) {
		entries = append(entries, parts[1]+parts[2]+parts[3])
	}
	return strings.Join(entries, listSeparator)
}

func (c *conceptLists) isNamed(id string) bool {
	_, named := c.named[id]
	return named
}

// unnamed returns the concepts that were met and are not in named, in order of appearance.
func (c *conceptLists) unnamed() []string {
	unnamed := slices.DeleteFunc(slices.Sorted(maps.Keys(c.firstLine)), c.isNamed)
	slices.SortStableFunc(unnamed, func(a, b string) int { return c.firstLine[a] - c.firstLine[b] })
	return unnamed
}

func (c *conceptLists) check(path string) error {
	if c.flagsLine > 0 && len(c.firstLine) <= 2 {
		return atRow(path, c.flagsLine, fmt.Errorf("concepts: this is a row of a 0/1 Q-matrix; %s", listRemedy))
	}
	for _, concept := range c.unnamed() {
		if c.isList(concept) {
			return atRow(path, c.firstLine[concept], fmt.Errorf(
				"concepts: %.60q looks like a list; join the ids with | and nothing else, or name it in %s if it is one concept", concept, conceptsFile))
		}
	}
	return nil
}

// isList reports whether an id is numbers or other concepts, in brackets or joined by commas or semicolons.
func (c *conceptLists) isList(id string) bool {
	if areFlags(strings.Fields(id)) {
		return true
	}
	inner := strings.TrimSuffix(strings.TrimPrefix(id, "["), "]")
	if len(inner) == len(id)-2 {
		return true
	}
	parts := strings.FieldsFunc(id, func(r rune) bool { return r == ',' || r == ';' })
	return len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool {
		part = strings.TrimSpace(part)
		_, err := strconv.Atoi(part)
		return err != nil && !c.isNamed(part) && c.firstLine[part] == 0
	})
}

// areFlags reports whether entries are zeros and ones, too many to be the ids 0 and 1.
func areFlags(entries []string) bool {
	return len(entries) > 2 && !slices.ContainsFunc(entries, func(entry string) bool { return entry != "0" && entry != "1" })
}
