package xapi

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cogdiag/host/internal/message"
)

// Version is that of the specification which this package follows.
const Version = "1.0.3"

// VersionFor returns the version to answer in, given the one that a request states. A record store that forwards
// statements may state none. Version 2.0 writes all that is read here in the same way.
func VersionFor(stated string) (string, error) {
	switch {
	case stated == "", stated == "1.0", strings.HasPrefix(stated, "1.0."):
		return Version, nil
	case stated == "2.0", strings.HasPrefix(stated, "2.0."):
		return "2.0.0", nil
	default:
		return Version, message.Invalid("", "xapi_version_unknown",
			"version {version:q} of xAPI is not understood; send statements of version {known}", stated, Version)
	}
}

// JSONPart returns the part of a body that has the statements. That is all of it, unless attachments follow them.
func JSONPart(contentType string, body io.Reader) (io.Reader, error) {
	kind, parameters, err := mime.ParseMediaType(contentType)
	if err == nil && kind == "multipart/mixed" {
		return multipart.NewReader(body, parameters["boundary"]).NextPart()
	}
	// Under Node.js, xAPI.js loses the header with the boundary, and other clients leave out its quotes. No JSON starts
	// with two hyphens, so a first line that does is the boundary.
	const longestBoundaryLine = 80
	buffered := bufio.NewReaderSize(body, longestBoundaryLine)
	start, err := buffered.Peek(longestBoundaryLine)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	line, _, _ := strings.Cut(strings.TrimSpace(string(start)), "\n")
	if boundary, isMultipart := strings.CutPrefix(strings.TrimSpace(line), "--"); isMultipart {
		return multipart.NewReader(buffered, boundary).NextPart()
	}
	return buffered, nil
}

// maxFaults bounds the faults that a refusal lists.
const maxFaults = 100

// Decode reads one statement, or a list of them. It refuses them all if any has a fault, and gives each fault a field
// such as [2].actor.mbox. A syntax error is a [jsontext.SyntacticError], and a wrong type a [json.SemanticError].
func Decode(body []byte) ([]Statement, error) {
	in := newDecoder(body)
	if in.PeekKind() != '[' {
		statement, err := decodeOnly(in, "")
		return []Statement{statement}, err
	}
	if _, err := in.ReadToken(); err != nil {
		return nil, err
	}
	var (
		statements = make([]Statement, 0, len(body)/typicalBytes)
		faults     message.Faults
		sent       sentStatement
		sources    = sourceNames{}
		ids        = newIDs{}
		known      = wordings{}
		isSeen     = make(map[string]bool, cap(statements))
	)
	for in.PeekKind() != ']' {
		sent = sentStatement{}
		if err := json.UnmarshalDecode(in, &sent); err != nil {
			return nil, err
		}
		statement, err := sent.read(sources, ids, known)
		if err == nil && isSeen[statement.ID] {
			err = message.Invalid("id", "statement_listed_twice", "{id} is listed twice; send it once", statement.ID)
		}
		if err != nil {
			faults = append(faults, at(len(statements), err))
		}
		if len(faults) == maxFaults {
			return nil, faults
		}
		isSeen[statement.ID] = true
		statements = append(statements, statement)
	}
	if _, err := in.ReadToken(); err != nil {
		return nil, err
	}
	if err := checkEnd(in); err != nil {
		return nil, err
	}
	return statements, faults.Err()
}

// typicalBytes is about the length of a statement that has a definition and a result.
const typicalBytes = 500

// DecodeOne reads a single statement, whose id may come apart from it. If both have one, they must be the same.
func DecodeOne(body []byte, id string) (Statement, error) { return decodeOnly(newDecoder(body), id) }

func decodeOnly(in *jsontext.Decoder, id string) (Statement, error) {
	var sent sentStatement
	if err := json.UnmarshalDecode(in, &sent); err != nil {
		return Statement{}, err
	}
	if err := checkEnd(in); err != nil {
		return Statement{}, err
	}
	if sent.ID == "" {
		sent.ID = id
	}
	if id != "" && !strings.EqualFold(sent.ID, id) {
		return Statement{}, message.Invalid("id", "statement_id_differs",
			"{id:q} is not the id that the statement was sent under, {other}; make them the same", sent.ID, id)
	}
	return sent.read(sourceNames{}, newIDs{}, wordings{})
}

// newDecoder reads body in place. It does not look for repeated names, whose meaning the specification leaves open.
func newDecoder(body []byte) *jsontext.Decoder {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	return jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))
}

// checkEnd refuses anything after the statements, such as more of them on further lines.
func checkEnd(in *jsontext.Decoder) error {
	if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
		return message.Invalid("", "statements_not_one_document",
			"more follows the JSON; put all the statements in one list")
	}
	return nil
}

// at blames the statement at a place in a list for an error about one of its fields.
func at(place int, err error) error {
	return message.Rename(err, func(field string) string { return fmt.Sprintf("[%d].%s", place, field) })
}
