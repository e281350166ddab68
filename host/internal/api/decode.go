package api

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// byteOrderMark is what some Windows tools put before a JSON file.
var byteOrderMark = []byte("\uFEFF")

// decode reads a JSON body. A misspelt or repeated field is an error, since ignoring it would give a wrong diagnosis.
func decode(body []byte, into any) error {
	err := json.Unmarshal(bytes.TrimPrefix(body, byteOrderMark), into, json.RejectUnknownMembers(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(wrong.Err, json.ErrUnknownName) {
			return invalid(locationAt(wrong.JSONPointer), "there is no such field; /openapi.json lists the fields")
		}
		return invalid(locationAt(wrong.JSONPointer), "it must be "+describeType(wrong.GoType))
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fieldProblem(http.StatusBadRequest, locationAt(malformed.JSONPointer),
			fmt.Sprintf("the JSON is malformed at byte %d: %v", malformed.ByteOffset, malformed.Err))
	}
	return err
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
	case wanted == reflect.TypeFor[time.Time]():
		return "a time with its zone, such as 2026-05-04T09:30:00Z"
	case wanted.Kind() == reflect.String:
		return "a string, in quotes"
	case wanted.Kind() == reflect.Float64:
		return "a number"
	case wanted.Kind() == reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
