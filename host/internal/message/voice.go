package message

import (
	"fmt"
	"strings"
)

// Voice is how one front end words messages. Its zero value suits any reader.
type Voice struct {
	// Option names an option as this front end's users would give it.
	Option func(Option) string
	// Texts has sentences, by code, that take the place of a message's own. They may use any of its blanks.
	Texts map[string]string
	// Coded makes a message in a JSON document a [Coded] object, where it would be a sentence.
	Coded bool
}

// Say words a message, after its field if it has one.
func (v Voice) Say(m Message) string {
	text, ok := v.Texts[m.Code]
	if !ok {
		text = m.Text
	}
	words := blank.ReplaceAllStringFunc(text, func(found string) string {
		parts := blank.FindStringSubmatch(found)
		argument, filled := m.Arguments[parts[1]]
		switch {
		case !filled:
			return found
		case parts[2] != "":
			return fmt.Sprintf("%.60q", v.argument(argument))
		default:
			return v.argument(argument)
		}
	})
	words = m.Arguments[before].Text + words + m.Arguments[after].Text
	if m.Field == "" {
		return words
	}
	return m.Field + ": " + words
}

// SayEach words a list of messages.
func (v Voice) SayEach(messages []Message) []string {
	var sentences []string
	for _, m := range messages {
		sentences = append(sentences, v.Say(m))
	}
	return sentences
}

// Arguments words each of a message's arguments, for a program that has sentences of its own.
func (v Voice) Arguments(m Message) map[string]string {
	words := map[string]string{}
	for name, argument := range m.Arguments {
		if name != before && name != after {
			words[name] = v.argument(argument)
		}
	}
	return words
}

func (v Voice) argument(a Argument) string {
	switch {
	case a.Message != nil:
		return v.Say(*a.Message)
	case a.Messages != nil:
		return strings.Join(v.SayEach(a.Messages), "; ")
	case a.Option == nil:
		return a.Text
	case v.Option != nil:
		return v.Option(*a.Option)
	case a.Option.Value == "":
		return "the option " + a.Option.Name
	default:
		return "the option " + a.Option.Name + "=" + a.Option.Value
	}
}
