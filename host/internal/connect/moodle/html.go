package moodle

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"
)

// parse never fails, since HTML's rules make a page of any text. One that is nested too deeply comes out empty.
func parse(page string) *html.Node {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return &html.Node{}
	}
	return root
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// hasClass reports whether an element has any of some classes.
func hasClass(node *html.Node, classes ...string) bool {
	for class := range strings.FieldsSeq(attribute(node, "class")) {
		if slices.Contains(classes, class) {
			return true
		}
	}
	return false
}

// findAll returns the elements under a node that pass a test.
func findAll(root *html.Node, passes func(*html.Node) bool) (found []*html.Node) {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && passes(node) {
			found = append(found, node)
		}
	}
	return found
}

func withClass(root *html.Node, class string) []*html.Node {
	return findAll(root, func(node *html.Node) bool { return hasClass(node, class) })
}

// plainText returns a name, which Moodle writes as HTML, as text.
func plainText(name string) string { return textOf(parse(name)) }

// textOf returns what a node shows to every student alike, on one line. A place for an answer becomes a gap.
func textOf(node *html.Node) string {
	var text strings.Builder
	writeText(&text, node)
	return norm.NFC.String(strings.Join(strings.Fields(text.String()), " "))
}

var (
	gapTags   = []string{"input", "select", "textarea"}
	blockTags = strings.Fields("p div br li tr td th h1 h2 h3 h4 h5 h6 pre blockquote")
	// unsharedClasses mark what is for screen readers, or depends on the student's answer.
	unsharedClasses = strings.Fields(`accesshide visually-hidden sr-only answernumber answer ablock outcome
		feedback feedbackspan specificfeedback validationerror draghome im-controls`)
)

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(node.Data)
		return
	}
	switch tag := node.Data; {
	case tag == "script", tag == "style", attribute(node, "type") == "hidden", hasClass(node, unsharedClasses...):
		return
	case slices.Contains(gapTags, tag), hasClass(node, "subquestion", "drop"):
		text.WriteString(" ___ ")
		return
	case tag == "img" && !hasClass(node, "icon"):
		text.WriteString(" " + attribute(node, "alt") + " ")
	case tag == "sup":
		text.WriteString("^")
	case slices.Contains(blockTags, tag):
		text.WriteString(" ")
		defer text.WriteString(" ")
	}
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
}
