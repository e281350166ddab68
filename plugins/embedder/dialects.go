package main

import "net/http"

// dialect is how one provider departs from OpenAI's routes.
type dialect struct {
	// url is the usual address, and empty if each installation has its own.
	url string
	// path is added to an address that has none.
	path     string
	needsKey bool
	// keyHeader carries the bare key, in place of Authorization: Bearer.
	keyHeader string
	// oneModel means that a server has a single model, which a request need not name.
	oneModel bool
	// maxTexts and maxBytes bound a request. A token is at least a byte, so maxBytes keeps a limit on tokens.
	// If it is 0, usualMaxBytes applies.
	maxTexts, maxBytes int
	// alsoRetry is a status that passes, besides 408, 409, 429 and those from 500.
	alsoRetry int
	// reasons means that chat models may think before they answer: they want max_completion_tokens with room for
	// that, and refuse a temperature.
	reasons bool
}

const (
	// smallBatch keeps a server without a graphics card inside the timeout. It is also the limit of TEI.
	smallBatch = 32
	// usualMaxBytes is OpenAI's limit on tokens. Even escaped, that much text is under TEI's 2 MB.
	usualMaxBytes = 300_000
)

var dialects = map[string]dialect{
	"openai": {url: "https://api.openai.com", path: "/v1", needsKey: true, maxTexts: 2048, reasons: true},
	"azure":  {path: "/openai/v1", needsKey: true, keyHeader: "api-key", maxTexts: 2048, reasons: true},
	"gemini": {
		url: "https://generativelanguage.googleapis.com", path: "/v1beta/openai",
		needsKey: true, maxTexts: 100, reasons: true,
	},
	"cohere": {url: "https://api.cohere.ai", path: "/compatibility/v1", needsKey: true, maxTexts: 96},
	"voyage": {url: "https://api.voyageai.com", path: "/v1", needsKey: true, maxTexts: 1000, maxBytes: 120_000},

	"ollama":     {url: "http://127.0.0.1:11434", path: "/v1", maxTexts: smallBatch},
	"llamacpp":   {path: "/v1", oneModel: true, maxTexts: smallBatch},
	"tei":        {path: "/v1", oneModel: true, maxTexts: smallBatch, alsoRetry: http.StatusFailedDependency},
	"compatible": {path: "/v1", maxTexts: smallBatch},
}
