package ingest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// dataShopSeparator joins tags in DataShop and in the datasets that came from it. No name has it.
const dataShopSeparator = "~~"

// conceptLists splits the concepts cells of one file, and finds lists that are written in another way.
// Those would pass for single concepts with odd ids.
type conceptLists struct {
	// named holds the concepts that are beyond doubt.
	named map[string]dataset.Concept
	// inBrackets lets a list be written as Python does: [33, 34].
	inBrackets bool
	accents    accents
	// separator is the user's, if any. areSkillIDs is set for a column in which _ joins numbers, as in ASSISTments.
	separator   string
	areSkillIDs bool
	// hasPlainNumber is set once a concept has been a whole number.
	hasPlainNumber bool
	// firstLine holds the line on which each concept first came.
	firstLine map[string]int
	// flagsLine is the first line with a list such as 0|1|0.
	flagsLine int
}

// newConceptLists is for a column with this heading, which may be blank.
func (r *reader) newConceptLists(heading string) conceptLists {
	return conceptLists{
		named: r.concepts, accents: r.accents, separator: r.TagSeparator,
		areSkillIDs: strings.HasPrefix(bare(heading), "skillid"),
	}
}

// withBars returns a list with | for whatever else joins it.
func (c *conceptLists) withBars(cell string) string {
	switch {
	case c.inBrackets && isBracketed(cell):
		return joinPythonList(cell)
	case c.separator != "":
		return strings.ReplaceAll(cell, c.separator, listSeparator)
	case c.areSkillIDs && isWhole(strings.ReplaceAll(cell, "_", "")):
		return strings.ReplaceAll(cell, "_", listSeparator)
	default:
		return strings.ReplaceAll(cell, dataShopSeparator, listSeparator)
	}
}

func (c *conceptLists) split(cell string, line int) []string {
	// R and pandas write these for an exercise with no tags.
	if isMissing(cell) && !c.isNamed(cell) {
		return nil
	}
	// A list with a | is in our own form, in which the ids may have any other character.
	if !c.isNamed(cell) && (c.separator != "" || isBracketed(cell) || !strings.Contains(cell, listSeparator)) {
		cell = c.withBars(cell)
	}
	concepts := splitList(cell)
	if c.firstLine == nil {
		c.firstLine = map[string]int{}
	}
	for i := range concepts {
		concept := c.accents.of(concepts[i])
		concepts[i] = concept
		if c.firstLine[concept] == 0 {
			c.firstLine[concept] = line
			c.hasPlainNumber = c.hasPlainNumber || isWhole(concept)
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
		return atRow(path, c.flagsLine, message.Invalid("concepts", "tags_are_flags",
			"this is a row of a 0/1 Q-matrix; give each exercise one row, "+
				"with a concepts cell that names its concepts joined by |, as in fractions|ratio"))
	}
	// The user has said what joins them.
	if c.separator != "" {
		return nil
	}
	unnamed := c.unnamed()
	// lists counts the ids that each piece is part of.
	lists := map[string]int{}
	for _, concept := range unnamed {
		for _, piece := range sortedSet(piecesOf(concept, ",;")) {
			lists[piece]++
		}
	}
	for _, concept := range unnamed {
		if isBracketed(concept) || areFlags(strings.Fields(concept)) {
			return atRow(path, c.firstLine[concept], message.Invalid("concepts", "tags_in_brackets",
				"{concept:q} looks like a list; join the ids with | and nothing else, "+
					"or name it in {file} if it is one concept", concept, conceptsFile))
		}
		if separator := c.separatorIn(concept, lists); separator != "" {
			return atRow(path, c.firstLine[concept], errListOfTags(concept, separator))
		}
	}
	return nil
}

func errListOfTags(concept, separator string) error {
	split, keep := option("tag_separator", separator), option("tag_separator", listSeparator)
	return doubt(
		message.Invalid("concepts", "tags_may_be_list",
			"{concept:q} looks like a list; join the ids with | or read them with {split}, "+
				"or name it in {file} if it is one concept", concept, split, conceptsFile),
		choose(split, "choice_split_tags", "It is several concepts"),
		choose(keep, "choice_one_tag", "It is one concept"))
}

func isBracketed(id string) bool { return strings.HasPrefix(id, "[") && strings.HasSuffix(id, "]") }

func piecesOf(id, separators string) []string {
	pieces := strings.FieldsFunc(id, func(r rune) bool { return strings.ContainsRune(separators, r) })
	for i, piece := range pieces {
		pieces[i] = strings.TrimSpace(piece)
	}
	return pieces
}

func isWhole(text string) bool {
	_, length := leadingDigits(text)
	return length == len(text)
}

// separatorIn returns what seems to join several concepts in an id, or "". The evidence is that its pieces are numbers,
// or that one of them is found elsewhere too.
func (c *conceptLists) separatorIn(id string, lists map[string]int) string {
	standsAlone := func(piece string) bool { return c.isNamed(piece) || c.firstLine[piece] > 0 }
	areNumbers := func(pieces []string) bool {
		return len(pieces) > 1 && !slices.ContainsFunc(pieces, func(piece string) bool { return !isWhole(piece) })
	}
	isElsewhere := func(piece string) bool { return standsAlone(piece) || lists[piece] > 1 }
	pieces := piecesOf(id, ",;")
	if areNumbers(pieces) || len(pieces) > 1 && slices.ContainsFunc(pieces, isElsewhere) {
		first := strings.IndexAny(id, ",;")
		return id[first : first+1]
	}
	// 1_2 may be a syllabus's code, but not where other concepts are plain numbers.
	if areNumbers(piecesOf(id, "_")) && c.hasPlainNumber {
		return "_"
	}
	return ""
}

// areFlags reports whether entries are zeros and ones, too many to be the ids 0 and 1.
func areFlags(entries []string) bool {
	return len(entries) > 2 && !slices.ContainsFunc(entries, func(entry string) bool {
		return entry != "0" && entry != "1"
	})
}
