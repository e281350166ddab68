package xapi

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/markup"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
)

// maxTextBytes bounds an exercise's text, since the bank is held in memory.
const maxTextBytes = 8 << 10

// definition describes an activity. It comes with every answer, so its texts are decoded only when they are needed.
type definition struct {
	Name            jsontext.Value `json:"name"`
	Description     jsontext.Value `json:"description"`
	InteractionType string         `json:"interactionType"`
	// These list the options of a question. Which it has depends on its type.
	Choices jsontext.Value `json:"choices"`
	Scale   jsontext.Value `json:"scale"`
	Source  jsontext.Value `json:"source"`
	Target  jsontext.Value `json:"target"`
}

// isSetOfQuestions reports whether the activity is one of H5P's, whose mark is the sum of its questions' marks. Each of
// those comes in a statement of its own.
func (d *definition) isSetOfQuestions() bool { return d.InteractionType == "compound" }

// exerciseID is the activity's id. One that is too long for a dataset ends in a hash of the whole.
func exerciseID(activity string) (string, error) {
	if len(activity) > dataset.MaxIDBytes {
		sum := sha256.Sum256([]byte(activity))
		ending := fmt.Sprintf("~%x", sum[:16])
		activity = connect.Truncate(activity, dataset.MaxIDBytes-len(ending)) + ending
	}
	return ingest.CleanID("object.id", activity)
}

// Exercise returns the activity of an [Answer], with no tags. Its text is the description, which for a question is what
// was asked, or else the name.
func (s *Statement) Exercise() dataset.Exercise {
	text := cmp.Or(wordingOf(s.definition.Description), wordingOf(s.definition.Name))
	return dataset.Exercise{
		ID:         s.Response.Exercise,
		Text:       ingest.CleanCell(connect.Truncate(text, maxTextBytes)),
		Subjective: s.definition.InteractionType == "long-fill-in",
	}
}

// wordingOf returns the plain text of a language map. H5P and other tools write HTML there.
func wordingOf(encoded jsontext.Value) string {
	return strings.TrimSpace(markup.PlainTextOfAny(inOneLanguage(encoded)))
}

// inOneLanguage picks from a language map: English if it is there, or else the first by its tag.
func inOneLanguage(encoded jsontext.Value) string {
	var texts map[string]string
	if json.Unmarshal(encoded, &texts) != nil { // An answer is worth having without its exercise's text.
		return ""
	}
	maps.DeleteFunc(texts, func(_, text string) bool { return strings.TrimSpace(text) == "" })
	tags := slices.Sorted(maps.Keys(texts))
	if len(tags) == 0 {
		return ""
	}
	isEnglish := func(tag string) bool {
		language, _, _ := strings.Cut(tag, "-")
		return strings.EqualFold(language, "en")
	}
	return texts[tags[max(slices.IndexFunc(tags, isEnglish), 0)]]
}
