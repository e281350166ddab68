package message

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Coded is a message as a program gets it.
type Coded struct {
	Code      string            `json:"code" doc:"Says what kind of message this is. Rewording does not change it."`
	Arguments map[string]string `json:"arguments,omitempty" doc:"The values that the sentence was made with, by name."`
	Message   string            `json:"message" doc:"The sentence."`
}

// Code words a message, and keeps its code and arguments beside the sentence.
func (v Voice) Code(m Message) Coded {
	return Coded{Code: m.Code, Arguments: v.Arguments(m), Message: v.Say(m)}
}

// JSONOptions make package json word every message in a value, where it would write one as it is stored. That includes
// those in a [jsontext.Value], such as the stored result of a job.
func (v Voice) JSONOptions() json.Options {
	return json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(v.encode),
		json.MarshalToFunc(func(out *jsontext.Encoder, stored jsontext.Value) error {
			if len(stored) == 0 {
				return out.WriteToken(jsontext.Null)
			}
			return v.encodeStored(out, jsontext.NewDecoder(bytes.NewBuffer(stored)))
		}),
	))
}

func (v Voice) encode(out *jsontext.Encoder, m Message) error {
	if v.Coded {
		return json.MarshalEncode(out, v.Code(m), json.Deterministic(true))
	}
	return out.WriteToken(jsontext.String(v.Say(m)))
}

// encodeStored copies one JSON value, and words the objects in it that are stored messages.
func (v Voice) encodeStored(out *jsontext.Encoder, in *jsontext.Decoder) error {
	kind := in.PeekKind()
	value, err := in.ReadValue()
	if err != nil {
		return err
	}
	if kind != '{' && kind != '[' || !bytes.Contains(value, []byte(`"code"`)) {
		return out.WriteValue(value)
	}
	var m storedMessage
	if json.Unmarshal(value, &m, json.RejectUnknownMembers(true)) == nil && m.Code != "" && m.Text != "" {
		return v.encode(out, Message(m))
	}
	members := jsontext.NewDecoder(bytes.NewBuffer(value))
	if err := copyToken(out, members); err != nil {
		return err
	}
	for next := members.PeekKind(); next != '}' && next != ']'; next = members.PeekKind() {
		if err := v.encodeStored(out, members); err != nil {
			return err
		}
	}
	return copyToken(out, members)
}

func copyToken(out *jsontext.Encoder, in *jsontext.Decoder) error {
	token, err := in.ReadToken()
	if err != nil {
		return err
	}
	return out.WriteToken(token)
}

// storedMessage is a [Message] without its methods.
type storedMessage Message

// UnmarshalJSON reads a stored message. It also takes a plain sentence, which is what files of format 1 hold.
func (m *Message) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return jsonv1.Unmarshal(data, (*storedMessage)(m))
	}
	var sentence string
	if err := jsonv1.Unmarshal(data, &sentence); err != nil {
		return err
	}
	*m = Message{}
	if sentence != "" {
		*m = Quote("worded", sentence)
	}
	return nil
}
