package report

import (
	"io"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Printable returns text as one line that a terminal only shows: it can neither move the cursor nor reorder the line.
func Printable(text string) string { return strings.Map(printable, text) }

// ForTerminal returns a writer that does what [Printable] does, but keeps line ends.
func ForTerminal(out io.Writer) io.Writer {
	return transform.NewWriter(out, runes.Map(func(r rune) rune {
		if r == '\n' {
			return r
		}
		return printable(r)
	}))
}

func printable(r rune) rune {
	switch {
	case unicode.IsControl(r) && unicode.IsSpace(r):
		return ' '
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
		return unicode.ReplacementChar
	default:
		return r
	}
}
