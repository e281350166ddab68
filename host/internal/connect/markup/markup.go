// Package markup reads the HTML in which learning platforms write their questions and names.
package markup

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"
)

// Parse never fails, since HTML's rules make a page of any text. One that is nested too deeply comes out empty.
func Parse(page string) *html.Node {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		return &html.Node{}
	}
	return root
}

// Attribute returns the value of an element's attribute, or "".
func Attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// HasClass reports whether an element has any of some classes.
func HasClass(node *html.Node, classes ...string) bool {
	for class := range strings.FieldsSeq(Attribute(node, "class")) {
		if slices.Contains(classes, class) {
			return true
		}
	}
	return false
}

// FindAll returns the elements under a node that pass a test.
func FindAll(root *html.Node, passes func(*html.Node) bool) (found []*html.Node) {
	for node := range root.Descendants() {
		if node.Type == html.ElementNode && passes(node) {
			found = append(found, node)
		}
	}
	return found
}

// WithClass returns the elements under a node that have a class.
func WithClass(root *html.Node, class string) []*html.Node {
	return FindAll(root, func(node *html.Node) bool { return HasClass(node, class) })
}

// PlainText returns what some HTML shows.
func PlainText(page string) string { return TextOf(Parse(page)) }

var (
	// sureTag matches a tag that no formula looks like. x<y and y>z has none.
	sureTag = regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<br ?/?>|<img [^<>]*src=`)
	entity  = regexp.MustCompile(`&#?\w+;`)
)

// PlainTextOfAny is [PlainText] for a text that may or may not be HTML.
func PlainTextOfAny(text string) string {
	if sureTag.MatchString(text) {
		return PlainText(text)
	}
	return entity.ReplaceAllStringFunc(text, html.UnescapeString)
}

// TextOf returns what a node shows to every student alike, on one line. A place for an answer becomes a gap.
func TextOf(node *html.Node) string {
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
	case tag == "script", tag == "style", Attribute(node, "type") == "hidden", HasClass(node, unsharedClasses...):
		return
	case slices.Contains(gapTags, tag), HasClass(node, "subquestion", "drop"):
		text.WriteString(" ___ ")
		return
	case tag == "img" && !HasClass(node, "icon"):
		text.WriteString(" " + Attribute(node, "alt") + " ")
	case tag == "sup":
		text.WriteString("^")
	case tag == "sub":
		text.WriteString("_")
	case slices.Contains(blockTags, tag):
		text.WriteString(" ")
		defer text.WriteString(" ")
	}
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
}
