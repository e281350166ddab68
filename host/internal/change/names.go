package change

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// apostrophes are the characters that people and their keyboards use for one.
const apostrophes = "'’‘`´ʼʻ′"

// words returns the words of a text in lower case, without apostrophes or other punctuation.
func words(text string) []string {
	if isASCII(text) {
		text = strings.ToLower(text)
	} else {
		text = cases.Fold().String(norm.NFKC.String(strings.ReplaceAll(text, "´", "")))
	}
	if strings.ContainsAny(text, apostrophes) {
		text = strings.Map(func(r rune) rune {
			if strings.ContainsRune(apostrophes, r) {
				return -1
			}
			return r
		}, text)
	}
	return strings.FieldsFunc(
		text,
		func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.P, unicode.Cf) },
	)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), " ")
}

// nameWords returns the words of a person's name. "Lee, Ann" gives those of "Ann Lee".
func nameWords(name string) []string {
	if last, first, found := strings.Cut(name, ","); found && !strings.Contains(first, ",") {
		if suffix := strings.Join(words(first), ""); suffix != "jr" && suffix != "sr" {
			name = first + " " + last
		}
	}
	return words(name)
}

// nameKey is equal for names that differ only in case, spacing, apostrophes and other punctuation.
func nameKey(name string) string {
	parts := nameWords(name)
	if hasDigit(name) {
		return strings.Join(parts, " ") // Pupil 1.11 is not pupil 11.1.
	}
	return strings.Join(parts, "")
}

// plainName is a name without its accents, taken apart once so that it is quick to compare with many.
type plainName struct {
	words   []string
	letters []rune
	digits  string
}

func plainNameOf(name string) plainName {
	if !isASCII(name) {
		name = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Mn, r) {
				return -1
			}
			return r
		}, norm.NFD.String(name))
	}
	parts := nameWords(name)
	joined := strings.Join(parts, "")
	return plainName{words: parts, letters: []rune(joined), digits: digitsOf(joined)}
}

// areNear reports whether two names could be one person's: with a slip of the keyboard, in another order, shortened,
// or with a name more.
func areNear(a, b plainName) bool {
	if len(a.words) == 0 || len(b.words) == 0 || a.digits != b.digits {
		return false
	}
	if isWithinSlips(a.letters, b.letters, slipsAllowed(max(len(a.letters), len(b.letters)))) {
		return true
	}
	if len(a.words) > len(b.words) {
		a, b = b, a
	}
	// Each word of the shorter name must be in the longer. One may be shortened, if another is whole.
	shortened := ""
	for _, word := range a.words {
		if !slices.Contains(b.words, word) {
			if shortened != "" || len(a.words) == 1 {
				return false
			}
			shortened = word
		}
	}
	return shortened == "" || slices.ContainsFunc(b.words, func(word string) bool {
		startsAlike := strings.HasPrefix(word, shortened) || strings.HasPrefix(shortened, word)
		return startsAlike && !slices.Contains(a.words, word)
	})
}

func slipsAllowed(letters int) int {
	switch {
	case letters >= 12:
		return 2
	case letters >= 4:
		return 1
	default:
		return 0
	}
}

// isWithinSlips reports whether that many letters added, dropped, mistyped or swapped turn a into b.
func isWithinSlips(a, b []rune, slips int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 {
		return len(a)+len(b) <= slips
	}
	if slips == 0 || max(len(a)-len(b), len(b)-len(a)) > slips {
		return false
	}
	slips--
	isSwap := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return isWithinSlips(a[1:], b[1:], slips) ||
		isWithinSlips(a[1:], b, slips) ||
		isWithinSlips(a, b[1:], slips) ||
		isSwap && isWithinSlips(a[2:], b[2:], slips)
}

// groupKey is equal for spellings of one class, such as 7B and 7 b.
func groupKey(group string) string { return strings.ToLower(strings.Join(strings.Fields(group), "")) }

func groupKeys(groups []string) map[string]bool {
	keys := make(map[string]bool, len(groups))
	for _, group := range groups {
		keys[groupKey(group)] = true
	}
	return keys
}

// shareGroup reports whether two lists have a class in common.
func shareGroup(a, b []string) bool {
	keys := groupKeys(b)
	return slices.ContainsFunc(a, func(group string) bool { return keys[groupKey(group)] })
}

// hasOtherGroup reports whether a has a class that b lacks.
func hasOtherGroup(a, b []string) bool {
	keys := groupKeys(b)
	return slices.ContainsFunc(a, func(group string) bool { return !keys[groupKey(group)] })
}

// inOtherGroups reports whether both lists name classes, and none is in both.
func inOtherGroups(a, b []string) bool { return len(a) > 0 && len(b) > 0 && !shareGroup(a, b) }
