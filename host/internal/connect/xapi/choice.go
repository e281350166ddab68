package xapi

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
)

// The delimiters in a statement's response: between its items, and between the two sides of a pair.
const itemDelimiter, pairDelimiter = "[,]", "[.]"

// wordings remembers the plain text of each language map in a request, since every answer repeats its question's.
type wordings map[string]string

func (w wordings) of(encoded jsontext.Value) string {
	text, isKnown := w[string(encoded)]
	if !isKnown {
		text = wordingOf(encoded)
		w[string(encoded)] = text
	}
	return text
}

// options has the text of each thing that can be chosen, by its id.
type options map[string]string

// readOptions gives no two options the same text, or different choices would be counted as one.
func readOptions(encoded jsontext.Value, known wordings) options {
	var components []struct {
		ID          string         `json:"id"`
		Description jsontext.Value `json:"description"`
	}
	if len(encoded) == 0 || json.Unmarshal(encoded, &components) != nil { // An answer is worth having without them.
		return nil
	}
	texts, uses := options{}, map[string]int{}
	for _, component := range components {
		if text := known.of(component.Description); text != "" {
			texts[component.ID] = text
			uses[text]++
		}
	}
	for id, text := range texts {
		if uses[text] > 1 {
			texts[id] = text + " (" + id + ")"
		}
	}
	return texts
}

// say returns an option's text, or its id if it has none.
func (o options) say(id string) string {
	if text, hasText := o[id]; hasText {
		return text
	}
	return id
}

// inWords returns a response with the text of each option in place of its id. Equal choices come out equal, however
// the options were shuffled or clicked. A response that is not made of options comes back as it is.
func (d *definition) inWords(response string, known wordings) string {
	var say func(item string) string
	switch d.InteractionType {
	case "choice", "sequencing":
		say = readOptions(d.Choices, known).say
	case "likert":
		say = readOptions(d.Scale, known).say
	case "matching":
		sources, targets := readOptions(d.Source, known), readOptions(d.Target, known)
		say = func(pair string) string {
			source, target, isPair := strings.Cut(pair, pairDelimiter)
			if !isPair {
				return pair
			}
			return sources.say(source) + " → " + targets.say(target)
		}
	default:
		return response
	}
	var said []string
	for item := range strings.SplitSeq(response, itemDelimiter) {
		if item != "" {
			said = append(said, say(item))
		}
	}
	if d.InteractionType != "sequencing" {
		slices.Sort(said)
	}
	return shortened(strings.Join(said, "; "))
}

// shortened ends a choice that is too long with a hash of the whole, so that those which start alike stay apart.
func shortened(choice string) string {
	if len(choice) <= dataset.MaxChoiceBytes {
		return choice
	}
	sum := sha256.Sum256([]byte(choice))
	ending := fmt.Sprintf("… ~%x", sum[:4])
	return connect.Truncate(choice, dataset.MaxChoiceBytes-len(ending)) + ending
}
