package message

import (
	"errors"
	"fmt"
	"regexp"

	"cogdiag/sdk"
)

// Message is one thing to tell a user. It is plain data, so it can be stored and worded later.
type Message struct {
	Code string `json:"code"`
	// Field names the input that the message is about, if any: a setting, a part of a request, or a file's row.
	Field string `json:"field,omitempty"`
	// Text is a sentence with blanks, for any voice that has none of its own.
	Text      string              `json:"text"`
	Arguments map[string]Argument `json:"arguments,omitempty"`
}

// Argument fills one blank. At most one of its fields is set.
type Argument struct {
	Text    string   `json:"text,omitempty"`
	Option  *Option  `json:"option,omitempty"`
	Message *Message `json:"message,omitempty"`
	// Messages are said one after another.
	Messages []Message `json:"messages,omitempty"`
}

// Option is a choice that a user can make in every front end, under the name of its query parameter.
type Option struct {
	Name string `json:"name"`
	// Value is empty if the option needs none, or if it is for the user to say.
	Value string `json:"value,omitempty"`
}

var blank = regexp.MustCompile(`\{([a-z_]+)(:q)?\}`)

// New returns a message. It needs one value for each name among the blanks of text, in order of first appearance.
func New(code, text string, values ...any) Message {
	m := Message{Code: code, Text: text}
	for _, found := range blank.FindAllStringSubmatch(text, -1) {
		name := found[1]
		if _, filled := m.Arguments[name]; filled || len(values) == 0 {
			continue
		}
		if m.Arguments == nil {
			m.Arguments = map[string]Argument{}
		}
		m.Arguments[name] = argumentOf(values[0])
		values = values[1:]
	}
	return m
}

func argumentOf(value any) Argument {
	switch value := value.(type) {
	case Option:
		return Argument{Option: &value}
	case Message:
		return Argument{Message: &value}
	case []Message:
		return Argument{Messages: value}
	case error:
		return Argument{Message: new(Of(value))}
	default:
		return Argument{Text: fmt.Sprint(value)}
	}
}

// About returns the message with its field set.
func (m Message) About(field string) Message {
	m.Field = field
	return m
}

// String words the message for a log, or for any reader who has no front end.
func (m Message) String() string { return Voice{}.Say(m) }

// Quote makes a message of a sentence that comes worded already, as a plugin's warning does.
func Quote(code, sentence string) Message { return New(code, "{text}", sentence) }

// Of returns the message of any error. The words that fmt.Errorf has put around an [Error] are kept.
func Of(err error) Message {
	if faults, ok := errors.AsType[Faults](err); ok {
		return New("several_faults", "{faults}", Each(faults)).within(err.Error(), faults.Error())
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.within(err.Error(), known.Error())
	}
	if fromPlugin, ok := errors.AsType[*sdk.Error](err); ok {
		quoted := Quote(sdkCodes[fromPlugin.Code], fromPlugin.Message).About(fromPlugin.Field)
		return quoted.within(err.Error(), fromPlugin.Error())
	}
	return Quote("failed", err.Error())
}

// sdkCodes are the codes of errors that come worded already, as a plugin's do.
var sdkCodes = map[sdk.Code]string{
	sdk.CodeInternal:    "failed",
	sdk.CodeInvalid:     "invalid",
	sdk.CodeUnsupported: "unsupported",
	sdk.CodeUnavailable: "unavailable",
}

// Each returns the message of each of an error's [Faults], or else its only one.
func Each(err error) []Message {
	var messages []Message
	for _, fault := range Split(err) {
		messages = append(messages, Of(fault))
	}
	return messages
}
