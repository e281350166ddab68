// Package providertest is a local server with routes of OpenAI's shape, and the providers' quirks as switches.
package providertest

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	json "github.com/go-json-experiment/json/v1"
)

// Width is the length of the server's vectors.
const Width = 80

// Quirks are how the server behaves. The zero value is a faultless one with no limits.
type Quirks struct {
	// Path leads the routes, and is /v1 if empty.
	Path string
	// Key is required if set: in KeyHeader, or else as a bearer token.
	Key, KeyHeader string
	// Weights stands for the model behind the name.
	Weights uint64
	// Jitter changes the last digits of a vector from call to call.
	Jitter bool
	// A request over MaxTexts or MaxBytes, or with a text over MaxTextBytes, gets TooLarge.
	MaxTexts, MaxBytes, MaxTextBytes int
	TooLarge                         Refusal
	// Refusals answer the requests after the first Spared, one each. A status of 0 hangs.
	Refusals []Refusal
	Spared   int
	// Filtered, if set, is a word that a content filter refuses in any text or prompt.
	Filtered string
	// Down answers every request as this does.
	Down *Refusal
	// Thinks is the tokens that a chat model spends before it answers. With no more allowed, its reply is cut short.
	Thinks int
	// Reasons refuses max_tokens and temperature. Without it, max_tokens is required.
	Reasons bool
	// OmitZeroIndex leaves out the first index, and Tamper changes a reply's items.
	OmitZeroIndex bool
	Tamper        func([]Item) []Item
}

// Refusal is a reply other than success.
type Refusal struct {
	Status int
	Body   string
	Header map[string]string
}

// Item is one vector of a reply.
type Item struct {
	Index     *int  `json:"index,omitempty"`
	Embedding []any `json:"embedding"`
}

// Request is what the server was sent.
type Request struct {
	Model    string   `json:"model"`
	Input    []string `json:"input"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"messages"`
	MaxTokens           int      `json:"max_tokens"`
	MaxCompletionTokens int      `json:"max_completion_tokens"`
	Temperature         *float64 `json:"temperature"`
}

// Server is a running provider. It has every model but one named "missing".
type Server struct {
	*httptest.Server

	mu       sync.Mutex
	quirks   Quirks
	requests []Request
}

// Start returns a server that stops when the test ends.
func Start(tb testing.TB, quirks Quirks) *Server {
	s := &Server{quirks: quirks}
	s.Server = httptest.NewServer(s)
	tb.Cleanup(s.Close)
	return s
}

// Reset changes the quirks, and returns and forgets the requests so far.
func (s *Server) Reset(quirks Quirks) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.quirks, s.requests = quirks, nil
	return requests
}

// Vector returns a text's vector under some weights. Its length is not 1.
func Vector(weights uint64, text string) []float64 {
	digest := fnv.New64a()
	_, _ = digest.Write([]byte(text))
	random, vector := rand.New(rand.NewPCG(weights, digest.Sum64())), make([]float64, Width)
	for i := range vector {
		vector[i] = random.NormFloat64()
	}
	return vector
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request Request
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	quirks, turn := s.quirks, len(s.requests)
	s.requests = append(s.requests, request)
	s.mu.Unlock()

	refusal := quirks.refuse(r, &request, turn)
	switch {
	case refusal == nil && request.Messages != nil:
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{quirks.complete(&request, turn)}})
	case refusal == nil:
		_ = json.NewEncoder(w).Encode(map[string]any{"data": quirks.embed(request.Input, turn)})
	case refusal.Status == 0:
		<-r.Context().Done()
	default:
		for name, value := range refusal.Header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(refusal.Status)
		_, _ = w.Write([]byte(refusal.Body))
	}
}

func (q *Quirks) refuse(r *http.Request, request *Request, turn int) *Refusal {
	saying := func(status int, message string) *Refusal {
		return &Refusal{Status: status, Body: fmt.Sprintf(`{"error": {"message": %q}}`, message)}
	}
	over := func(size, limit int) bool { return limit > 0 && size > limit }
	key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	if q.KeyHeader != "" {
		key = r.Header.Get(q.KeyHeader)
	}
	route := "/embeddings"
	if request.Messages != nil {
		route = "/chat/completions"
	}
	switch {
	case q.Down != nil:
		return q.Down
	case turn >= q.Spared && turn-q.Spared < len(q.Refusals):
		return &q.Refusals[turn-q.Spared]
	case r.URL.Path != cmp.Or(q.Path, "/v1")+route:
		return saying(http.StatusNotFound, "no such route")
	case key != q.Key:
		return saying(http.StatusUnauthorized, "Incorrect key provided: "+key)
	case request.Model == "missing":
		return saying(http.StatusNotFound, "model not found, try pulling it first")
	case q.Filtered != "" && strings.Contains(fmt.Sprint(request.Input, request.Messages), q.Filtered):
		return saying(http.StatusBadRequest, "The request was filtered by the content management policy")
	case slices.Contains(request.Input, ""):
		return saying(http.StatusBadRequest, "empty input")
	case request.Messages != nil && (q.Reasons != (request.MaxTokens == 0) || q.Reasons && request.Temperature != nil):
		return saying(http.StatusBadRequest, "unsupported parameter")
	case over(len(request.Input), q.MaxTexts), over(len(strings.Join(request.Input, "")), q.MaxBytes),
		slices.ContainsFunc(request.Input, func(text string) bool { return over(len(text), q.MaxTextBytes) }):
		return &Refusal{Status: cmp.Or(q.TooLarge.Status, http.StatusBadRequest), Body: q.TooLarge.Body}
	default:
		return nil
	}
}

func (q *Quirks) complete(request *Request, turn int) map[string]any {
	answer, finish := fmt.Sprintf("Summary of %d bytes,\n number %d", len(request.Messages[1].Content), turn), "stop"
	if request.MaxTokens+request.MaxCompletionTokens <= q.Thinks {
		answer, finish = "<think>First I", "length"
	} else if q.Thinks > 0 {
		answer = "<think>First I read it.</think>\n" + answer
	}
	return map[string]any{"message": map[string]string{"content": answer}, "finish_reason": finish}
}

func (q *Quirks) embed(texts []string, turn int) []Item {
	items := make([]Item, len(texts))
	for i, text := range texts {
		if i > 0 || !q.OmitZeroIndex {
			items[i].Index = &i
		}
		for _, value := range Vector(q.Weights, text) {
			if q.Jitter {
				value += 1e-3 * float64(1+turn%7)
			}
			items[i].Embedding = append(items[i].Embedding, value)
		}
	}
	if q.Tamper != nil {
		return q.Tamper(items)
	}
	return items
}
