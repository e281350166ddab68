package xapi

import (
	"cmp"
	"strings"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

// Kind is what a statement is to a dataset.
type Kind uint8

// The kinds.
const (
	// Other has a verb that tells of no answer.
	Other Kind = iota
	// Answer is one student's marked answer to an activity.
	Answer
	// Unmarked is an answer with no mark, or an unfinished one.
	Unmarked
	// Unattributable is an answer by a group, or to something that is not one question.
	Unattributable
	// Voiding takes back another statement.
	Voiding
)

// Statement is what a dataset can use of one.
type Statement struct {
	// ID is a UUID in lower case.
	ID, Verb string
	Kind     Kind
	// Voids is the id of the statement that a [Voiding] takes back.
	Voids string

	// The rest is for an [Answer]. Its response has the statement's id as its event, and no student yet.
	Actor      Actor
	Response   dataset.Response
	definition definition
}

// sentStatement is a statement as it is written.
type sentStatement struct {
	ID    string    `json:"id"`
	Actor sentActor `json:"actor"`
	Verb  struct {
		ID string `json:"id"`
	} `json:"verb"`
	Object struct {
		Type       string     `json:"objectType"`
		ID         string     `json:"id"`
		Definition definition `json:"definition"`
	} `json:"object"`
	Result    result `json:"result"`
	Timestamp string `json:"timestamp"`
	// Stored is when a record store that forwards the statement got it.
	Stored string `json:"stored"`
}

// The verbs that are not only counted. Tools write their addresses with either scheme.
const (
	answered = "adlnet.gov/expapi/verbs/answered"
	voided   = "adlnet.gov/expapi/verbs/voided"
)

func (s *sentStatement) read(sources sourceNames, ids newIDs, known wordings) (statement Statement, err error) {
	if s.ID != "" {
		if statement.ID, err = ReadID("id", s.ID); err != nil {
			return statement, err
		}
	}
	if statement.Verb, err = ingest.CleanID("verb.id", s.Verb.ID); err != nil {
		return statement, err
	}
	if err := s.Actor.check(); err != nil {
		return statement, err
	}
	if s.Object.ID == "" && s.Object.Type == "" {
		return statement, message.Invalid("object", "statement_object_missing",
			"it is missing or has no id; say what the statement is about")
	}
	switch _, verb, _ := strings.Cut(statement.Verb, "://"); verb {
	case answered:
		err = s.readAnswer(&statement, sources)
	case voided:
		err = s.readVoiding(&statement)
	}
	if statement.ID == "" {
		statement.ID = ids.next(&statement, s.Result.Response)
	}
	statement.Response.Event = statement.ID
	if statement.Kind == Answer {
		statement.Response.Choice, _ = ingest.AsChoice(statement.definition.inWords(s.Result.Response, known))
	}
	return statement, err
}

func (s *sentStatement) readVoiding(into *Statement) (err error) {
	if s.Object.Type != "StatementRef" {
		return message.Invalid("object.objectType", "voiding_needs_reference",
			"a statement that voids another must have StatementRef here, and the other's id")
	}
	into.Kind = Voiding
	into.Voids, err = ReadID("object.id", s.Object.ID)
	return err
}

func (s *sentStatement) readAnswer(into *Statement, sources sourceNames) error {
	isActivity := s.Object.Type == "" || s.Object.Type == "Activity"
	if s.Actor.isGroup() || !isActivity || s.Object.Definition.isSetOfQuestions() {
		into.Kind = Unattributable
		return nil
	}
	response := &into.Response
	isMarked, err := s.Result.readInto(response)
	if err != nil || !isMarked {
		into.Kind = Unmarked
		return err
	}
	into.Kind, into.definition = Answer, s.Object.Definition
	if response.Exercise, err = exerciseID(s.Object.ID); err != nil {
		return err
	}
	if into.Actor, err = s.Actor.read(sources); err != nil {
		return err
	}
	return s.readTime(response)
}

// readTime leaves a response undated if its statement is, since the time of arrival may be days after the answer.
func (s *sentStatement) readTime(into *dataset.Response) (err error) {
	written := cmp.Or(s.Timestamp, s.Stored)
	if written == "" {
		return nil
	}
	if into.Time, into.DateOnly, err = ingest.ParseTime(written); err != nil {
		return message.Invalid("timestamp", "timestamp_unreadable",
			"{timestamp:q} is not an ISO 8601 time; write it as 2026-09-14T08:30:00Z", written)
	}
	if dataset.CheckTime(into.Time) != nil { // The device's clock was never set.
		into.Time = 0
	}
	// A device cannot be told of a clock that is far ahead.
	if dataset.IsFarAhead(into.Time, time.Now()) {
		into.Time, into.DateOnly = 0, false
	}
	return nil
}
