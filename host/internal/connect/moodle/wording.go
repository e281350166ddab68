package moodle

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/markup"
)

// longestText bounds a question's wording, in bytes.
const longestText = 4000

var (
	// varyingTypes are the types of question that give each student other numbers.
	varyingTypes = strings.Fields(`calculated calculatedsimple calculatedmulti formulas stack
		varnumeric varnumericset varnumunit`)
	numbers = regexp.MustCompile(`-?\d+([.,]\d+)*`)
)

// readWording returns a question's text, and a key that is the same wherever it is asked. An attempt does not give
// its questions' ids, so this is all that tells apart those which one slot draws at random.
//
// Neither has anything of the student's answer. Both are empty if Moodle does not show the question.
func readWording(questionType, page string) (key, text string) {
	// Most of the page is scripts, which follow the question.
	if end := strings.Index(page, `<div class="history`); end >= 0 {
		page = page[:end]
	}
	formulations := markup.WithClass(markup.Parse(page), "formulation")
	if len(formulations) == 0 {
		return "", ""
	}
	stem := formulations[0]
	if stems := markup.WithClass(stem, "qtext"); len(stems) > 0 {
		stem = stems[0]
	} else if questionType != "multianswer" {
		return "", "" // Its text cannot be told from the student's.
	}
	text = markup.TextOf(stem)
	parts := append([]string{questionType, text}, mediaOf(stem)...)
	switch {
	case slices.Contains(varyingTypes, questionType):
		parts[1] = numbers.ReplaceAllString(text, "0")
	case questionType == "multichoice", questionType == "match":
		parts = append(parts, optionsOf(formulations[0])...)
	}
	digest := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	text = strings.TrimSpace(connect.Truncate(text, longestText))
	return fmt.Sprintf("%x", digest[:8]), text
}

// optionsOf returns what there is to choose from or to match, sorted, since Moodle shuffles it. Many questions share
// a stem such as "Which is true?".
func optionsOf(formulation *html.Node) (options []string) {
	isOption := func(node *html.Node) bool {
		isLabel := markup.Attribute(node, "data-region") == "answer-label"
		return isLabel || node.Data == "td" && markup.HasClass(node, "text")
	}
	for _, option := range markup.FindAll(formulation, isOption) {
		options = append(options, markup.TextOf(option)+strings.Join(mediaOf(option), " "))
	}
	slices.Sort(options)
	return options
}

// mediaOf names a node's pictures and sounds. The address of a file in a question has the attempt's id and the slot,
// which are left out, and then the id of the question or the option.
func mediaOf(root *html.Node) (names []string) {
	isMedia := func(node *html.Node) bool {
		return (node.Data == "img" || node.Data == "source") && !markup.HasClass(node, "icon")
	}
	for _, node := range markup.FindAll(root, isMedia) {
		address, _, _ := strings.Cut(markup.Attribute(node, "src"), "?")
		if strings.Contains(address, "pluginfile.php") {
			address = path.Join(path.Base(path.Dir(address)), path.Base(address))
		}
		if !strings.Contains(address, "/theme/") {
			names = append(names, address)
		}
	}
	return names
}
