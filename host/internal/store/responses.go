package store

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// Response is one stored attempt.
type Response struct {
	// ID counts up from 1 in each dataset, in order of arrival.
	ID int64
	// Exercise is a number of the [Bank].
	Exercise int32
	Score    float32
	// Time is in milliseconds since 1970 UTC, or 0 if unknown.
	Time int64
}

const (
	responseSize = 8 + 4 + 4 + 8
	// runSize bounds the responses under one key, so that adding to them rewrites one page.
	runSize = 64
)

func (r Response) appendTo(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, uint64(r.ID))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(r.Exercise))
	dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(r.Score))
	return binary.LittleEndian.AppendUint64(dst, uint64(r.Time))
}

func unpackResponse(packed []byte) Response {
	return Response{
		ID: int64(binary.LittleEndian.Uint64(packed)), Exercise: int32(binary.LittleEndian.Uint32(packed[8:])),
		Score: math.Float32frombits(binary.LittleEndian.Uint32(packed[12:])), Time: int64(binary.LittleEndian.Uint64(packed[16:])),
	}
}

// endOfID follows a student's id in keys and in the journal. No UTF-8 text has this byte.
const endOfID = 0xFF

func studentPrefix(id string) []byte { return append([]byte(id), endOfID) }

// AppendResponses appends a student's responses to dst, in order of id.
func (r *Reader) AppendResponses(dst []Response, student string) []Response {
	prefix, cursor := studentPrefix(student), r.responses.Cursor()
	for key, run := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, run = cursor.Next() {
		dst = slices.Grow(dst, len(run)/responseSize)
		for packed := range slices.Chunk(run, responseSize) {
			dst = append(dst, unpackResponse(packed))
		}
	}
	if r.journal == nil {
		return dst
	}
	return r.journal.appendResponses(dst, student, r.LastResponse)
}

// CountResponses returns how many of a student's responses pass a test.
func (r *Reader) CountResponses(student string, counts func(Response) bool) (count int) {
	r.spare = r.AppendResponses(r.spare[:0], student)
	for _, response := range r.spare {
		if counts(response) {
			count++
		}
	}
	return count
}

// ResponsesOf returns a student's responses, in order of id.
func (e *Editor) ResponsesOf(student string) ([]Response, error) {
	if err := e.settle(); err != nil {
		return nil, err
	}
	return e.AppendResponses(nil, student), nil
}

// SetResponses replaces a student's responses with some that [Editor.ResponsesOf] gave, which may have been corrected.
func (e *Editor) SetResponses(student string, responses []Response) error {
	if err := e.settle(); err != nil {
		return err
	}
	prefix, cursor := studentPrefix(student), e.responses.Cursor()
	for key, run := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, run = cursor.Seek(prefix) {
		e.Responses -= len(run) / responseSize
		if err := cursor.Delete(); err != nil {
			return err
		}
	}
	e.Responses += len(responses)
	return e.file(student, responses)
}

// AddResponses gives ids to many responses of one stored student, and stores them.
func (e *Editor) AddResponses(student string, responses []Response) error {
	if err := e.settle(); err != nil {
		return err
	}
	for i := range responses {
		if err := e.number(&responses[i]); err != nil {
			return err
		}
	}
	return e.file(student, responses)
}

func (e *Editor) number(response *Response) error {
	if e.Responses++; e.Responses > dataset.MaxResponses {
		return sdk.Invalid("responses", "a dataset holds at most %d; start another", dataset.MaxResponses)
	}
	e.LastResponse++
	response.ID = e.LastResponse
	return nil
}

// file puts responses after those that a student has, filling up their last run first.
func (e *Editor) file(student string, responses []Response) error {
	var key, run []byte
	prefix, cursor := studentPrefix(student), e.responses.Cursor()
	for k, r := cursor.Seek(prefix); bytes.HasPrefix(k, prefix); k, r = cursor.Next() {
		key, run = k, r
	}
	key, run = bytes.Clone(key), bytes.Clone(run)
	for len(responses) > 0 {
		if key == nil || len(run) == runSize*responseSize {
			key, run = slices.Concat(prefix, numberKey(int(responses[0].ID))), nil
		}
		taken := min(len(responses), runSize-len(run)/responseSize)
		run = slices.Grow(run, taken*responseSize)
		for _, response := range responses[:taken] {
			run = response.appendTo(run)
		}
		if err := e.responses.Put(key, run); err != nil {
			return err
		}
		responses = responses[taken:]
	}
	return nil
}
