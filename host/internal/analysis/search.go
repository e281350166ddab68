package analysis

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// plainLetters spells the letters that have no accent to take off as people type them. The console's words.js does
// the same for the lists that it searches itself.
var plainLetters = strings.NewReplacer(
	"ø", "o", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "ı", "i",
	"ß", "ss", "æ", "ae", "œ", "oe", "þ", "th", "ς", "σ",
)

const apostrophes = "'`‘’ʻʼ´"

// plain returns a text in lower case, without accents or apostrophes.
func plain(text string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || strings.ContainsRune(apostrophes, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	return plainLetters.Replace(bare)
}

// matcher returns a test for texts that between them have each word of a search, in any order.
func matcher(search string) func(texts ...string) bool {
	words := strings.Fields(plain(search))
	return func(texts ...string) bool {
		if len(words) == 0 {
			return true
		}
		all := plain(strings.Join(texts, " "))
		for _, word := range words {
			if !strings.Contains(all, word) {
				return false
			}
		}
		return true
	}
}
