package api

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/console"
	"cogdiag/host/internal/message"
)

// apiVoice words messages for someone who writes requests.
var apiVoice = message.Voice{Option: asParameter, Texts: routeTexts}

// routeTexts has the sentences that name a route or a header, in order of code. Other codes keep their own sentence.
var routeTexts = map[string]string{
	"compaction_not_queued": "no compaction could be queued, so the data is still in the store's file; " +
		"see the server's log, and POST /v1/compactions",
	"exercise_not_in_dataset": "{exercise:q} is not in the dataset; correct the id, " +
		"or add the exercise with PATCH /v1/datasets/{dataset}",
	"group_not_in_dataset": "no student is in {group:q}; GET /v1/datasets/{dataset} lists the groups",
	"kind_not_installed":   "{model:q} is not installed, or cannot be trained; GET /v1/kinds lists those that can",
	"no_times":             "the responses have no times, so they cannot be cut at a date; leave out since and as_of",
	"no_model":             "model {model:q} was not found; train it, or see GET /v1/models for the names",
	"field_unknown":        "there is no such field; /openapi.json lists the fields",
	"key_refused":          "the key is missing or wrong; send the header Authorization: Bearer KEY",
	"route_unknown":        "there is no such route, or it takes another method; /docs lists the routes",
	"too_many_to_suggest": "{untagged} untagged exercises of {exercises} are too many " +
		"for a server to suggest tags for; export the dataset, and run cogdiag suggest-tags on it",
	"trend_needs_times": "none of the student's responses has a time, which a trend needs; send one with each response",
}

// asParameter writes an option as a request gives it.
func asParameter(option message.Option) string {
	if option.Value == "" {
		return "the parameter " + option.Name
	}
	return option.Name + "=" + option.Value
}

// The headers by which a request says how it wants messages.
const (
	// voiceHeader is "console" for the sentences that a teacher reads.
	voiceHeader = "Cogdiag-Voice"
	// messagesHeader is "coded" for objects with a code, in place of sentences.
	messagesHeader = "Cogdiag-Messages"
)

// wording is a voice, with the options that write an answer in it.
type wording struct {
	voice message.Voice
	json  json.Options
}

type wordingChoice struct{ console, coded bool }

// wordings are made once, since package json caches its work with the options.
var wordings = map[wordingChoice]*wording{
	{console: false, coded: false}: newWording(apiVoice, false),
	{console: false, coded: true}:  newWording(apiVoice, true),
	{console: true, coded: false}:  newWording(console.Voice, false),
	{console: true, coded: true}:   newWording(console.Voice, true),
}

func newWording(voice message.Voice, coded bool) *wording {
	voice.Coded = coded
	options := json.JoinOptions(
		json.Deterministic(true),
		jsontext.AllowInvalidUTF8(true),
		jsonv1.OmitEmptyWithLegacySemantics(true),
		voice.JSONOptions(),
	)
	return &wording{voice, options}
}

func wordingOf(request *http.Request) *wording {
	return wordings[wordingChoice{
		console: request.Header.Get(voiceHeader) == "console",
		coded:   request.Header.Get(messagesHeader) == "coded",
	}]
}

// voiceOf returns the voice of a request that has been let in. Only an answer that writes itself needs it.
func voiceOf(ctx context.Context) message.Voice { return callerOf(ctx).voice }
