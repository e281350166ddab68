package api

import (
	"bytes"
	"errors"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"cogdiag/host/internal/message"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// byteOrderMark is what some Windows tools put before a JSON file.
var byteOrderMark = []byte("\uFEFF")

// decode reads a JSON body. A misspelt or repeated field is an error, since ignoring it would give a wrong diagnosis.
func decode(body []byte, into any) error {
	if len(bytes.TrimSpace(body)) == 0 {
		return refuse(http.StatusBadRequest, "body", "body_missing", "it is missing; send a JSON object")
	}
	body = bytes.TrimPrefix(body, byteOrderMark)
	err := json.Unmarshal(body, into, json.RejectUnknownMembers(true))
	if _, ok := errors.AsType[*json.SemanticError](err); ok {
		if batch, ok := into.(*Batch); ok && batch.decodeEachField(body) {
			return nil // Its handler refuses it, with all its faults.
		}
	}
	return decodingFault(err)
}

// decodingFault words an error of the JSON decoder for the sender, and returns any other as it is.
func decodingFault(err error) error {
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return &refusal{http.StatusUnprocessableEntity, message.Of(fieldFault(locationAt(wrong.JSONPointer), wrong))}
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return refuse(http.StatusBadRequest, locationAt(malformed.JSONPointer),
			"json_malformed", "the JSON is malformed at byte {offset}: {cause}", malformed.ByteOffset, malformed.Err)
	}
	return err
}

// fieldFault says why a field could not be decoded.
func fieldFault(field string, wrong *json.SemanticError) error {
	if errors.Is(wrong.Err, json.ErrUnknownName) {
		return message.Invalid(field, "field_unknown", "there is no such field")
	}
	return message.Invalid(field, "field_wrong_type", "it must be {type}", describeType(wrong.GoType))
}

// locationAt writes a JSON pointer the way huma writes locations.
func locationAt(pointer jsontext.Pointer) string {
	var location strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			location.WriteString("[" + token + "]")
		} else {
			location.WriteString("." + token)
		}
	}
	return "body" + location.String()
}

func describeType(wanted reflect.Type) string {
	switch {
	case wanted == reflect.TypeFor[Scalar]():
		return "a string or a number"
	case wanted.Kind() == reflect.Bool:
		return "true or false"
	case reflect.Zero(wanted).CanInt() || reflect.Zero(wanted).CanUint():
		return "a whole number, 0 or more"
	case wanted.Kind() == reflect.String:
		return "a string, in quotes"
	case reflect.Zero(wanted).CanFloat():
		return "a number"
	case wanted.Kind() == reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

// Scalar is the text of a JSON string, number or truth value, for what a file or a flag would give as text.
type Scalar string

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (s *Scalar) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if kind := in.PeekKind(); kind == '{' || kind == '[' {
		return errors.New("not a scalar")
	}
	token, err := in.ReadToken()
	if err == nil && token.Kind() != 'n' {
		*s = Scalar(token.String())
	}
	return err
}

// Schema implements [huma.SchemaProvider].
func (Scalar) Schema(huma.Registry) *huma.Schema {
	kinds := []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}
	return &huma.Schema{OneOf: kinds}
}
