package api

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/labstack/echo/v5"

	"cogdiag/host/internal/auth"
)

const (
	maxBodyBytes = 8 << 20
	maxFileBytes = 256 << 20
	// maxAnswerBytes is reached only by very long names, which an answer repeats for each student.
	maxAnswerBytes = 64 << 20
	// maxPooledBytes keeps the rare large body or answer from holding its memory.
	maxPooledBytes = 4 << 20
	// maxBulk bounds the bulk requests of each kind that are served at once.
	maxBulk = 3

	jsonType   = "application/json"
	binaryType = "application/octet-stream"
)

// A handler's types say what its route takes and gives. Any other type is a JSON document.
type (
	// none is no parameters, no body, or no answer.
	none struct{}
	// upload is a body that the handler reads itself, up to [maxFileBytes].
	upload struct{ *http.Request }
	// written is an answer that writes itself, as JSON in the shape of T.
	written[T any] func(io.Writer) error
	// file is an answer of any size, which is sent as it is written. With a name it is a download.
	file struct {
		name  string
		write func(io.Writer) error
	}
)

type selfWriter interface {
	shape() reflect.Type
	writeTo(io.Writer) error
}

func (written[T]) shape() reflect.Type           { return reflect.TypeFor[T]() }
func (w written[T]) writeTo(out io.Writer) error { return w(out) }

// route is what can be said of a route besides its role and types.
type route struct {
	*server
	tag, description string
	status           int
	wholeServer      bool
	// bulk is for a request that holds a whole dataset or file in memory.
	bulk     bool
	takes    map[string]*huma.MediaType
	fileType string
}

func (s *server) section(tag string) route { return route{server: s, tag: tag, status: http.StatusOK} }

func (r route) unlimited() route                               { r.wholeServer = true; return r }
func (r route) inBulk() route                                  { r.bulk = true; return r }
func (r route) answering(status int) route                     { r.status = status; return r }
func (r route) giving(contentType string) route                { r.fileType = contentType; return r }
func (r route) taking(bodies map[string]*huma.MediaType) route { r.takes = bodies; return r }
func (r route) noting(description string) route                { r.description = description; return r }

// add declares a route. pattern is a method and a path, and In has the parameters, tagged for huma.
func add[In, Body, Out any](r route, role auth.Role, pattern, id, summary string, handle func(context.Context, *In, *Body) (Out, error)) {
	op := huma.Operation{OperationID: id, Summary: summary, Tags: []string{r.tag}, Description: r.description}
	op.Method, op.Path, _ = strings.Cut(pattern, " ")
	r.guard(&op, role)
	r.describeAnswer(&op, *new(Out))
	var described *huma.Operation
	huma.Register(r.api, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(h huma.Context) {
			c := echoOf(h)
			var body Body
			err := readBody(c, &body) // An upload is only checked here, so one that is too long does not wait to be refused.
			if err == nil {
				err = r.admit(c, func() error {
					out, err := handle(ctx, in, &body)
					if err != nil {
						return err
					}
					return r.send(c, out)
				})
			}
			if err != nil {
				r.fail(c, r.problem(c, described, err))
			}
		}}, nil
	})
	described = operations(r.api.OpenAPI().Paths[op.Path])[op.Method]
	r.describeBody(described, new(Body))
}

func (r route) admit(c *echo.Context, work func() error) error {
	if !r.bulk {
		return work()
	}
	turns := r.computations
	if r.fileType != "" || r.takes != nil {
		turns = r.transfers
		allowFileTime(c) // The usual deadlines could pass during the wait, and HTTP/2 extends none that has.
	}
	if err := turns.Acquire(c.Request().Context(), 1); err != nil {
		return err
	}
	defer turns.Release(1)
	return work()
}

func (r route) content(contentType string, of reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{contentType: {Schema: r.api.OpenAPI().Components.Schemas.Schema(of, true, "")}}
}

func binary() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

func (r route) describeBody(op *huma.Operation, body any) {
	switch body.(type) {
	case *none:
	case *upload:
		op.RequestBody = &huma.RequestBody{Required: true, Content: r.takes, Description: fmt.Sprintf("Up to %d MiB.", maxFileBytes>>20)}
	default:
		op.RequestBody = &huma.RequestBody{
			Required: true, Content: r.content(jsonType, reflect.TypeOf(body).Elem()), Description: fmt.Sprintf("Up to %d MiB.", maxBodyBytes>>20),
		}
	}
}

func (r route) describeAnswer(op *huma.Operation, out any) {
	answer := &huma.Response{}
	switch op.DefaultStatus = r.status; out := out.(type) {
	case none:
		op.DefaultStatus = http.StatusNoContent
	case file:
		answer.Content = map[string]*huma.MediaType{r.fileType: {Schema: binary()}}
	case selfWriter:
		answer.Content = r.content(jsonType, out.shape())
	default:
		answer.Content = r.content(jsonType, reflect.TypeOf(out))
	}
	op.Responses = map[string]*huma.Response{
		strconv.Itoa(op.DefaultStatus): answer,
		"default":                      {Description: "Error", Content: r.content(problemType, reflect.TypeFor[huma.ErrorModel]())},
	}
}

// buffer holds a body or an answer until it is whole.
type buffer struct{ bytes.Buffer }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func (b *buffer) release() {
	if b.Reset(); b.Cap() <= maxPooledBytes {
		buffers.Put(b)
	}
}

func (b *buffer) Write(part []byte) (int, error) {
	if b.Len()+len(part) > maxAnswerBytes {
		return 0, errLongAnswer
	}
	return b.Buffer.Write(part)
}

func readBody(c *echo.Context, into any) error {
	switch into := into.(type) {
	case *none:
		return nil
	case *upload:
		into.Request = c.Request()
		return limitBody(c, maxFileBytes)
	}
	if err := limitBody(c, maxBodyBytes); err != nil {
		return err
	}
	body := buffers.Get().(*buffer)
	defer body.release()
	if _, err := body.ReadFrom(c.Request().Body); err != nil {
		return unreadable(err)
	}
	return decode(body.Bytes(), into)
}

// limitBody refuses a body that says it is too long before any of it is read, and cuts off one that does not say.
func limitBody(c *echo.Context, limit int64) error {
	request := c.Request()
	if request.ContentLength > limit {
		return unreadable(&http.MaxBytesError{Limit: limit})
	}
	request.Body = http.MaxBytesReader(responseOf(c).ResponseWriter, request.Body, limit)
	return nil
}

func allowFileTime(c *echo.Context) {
	// Only a connection that has no deadlines refuses one.
	control, deadline := http.NewResponseController(c.Response()), time.Now().Add(fileTimeout)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)
}

// send writes an answer. A document is sent only once it is whole, so that a late failure is still a problem.
func (r route) send(c *echo.Context, out any) (err error) {
	answer := buffers.Get().(*buffer)
	defer answer.release()
	switch out := out.(type) {
	case none:
		return c.NoContent(http.StatusNoContent)
	case file:
		allowFileTime(c)
		c.Response().Header().Set(echo.HeaderContentType, r.fileType)
		if out.name != "" {
			c.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": out.name}))
		}
		return out.write(c.Response())
	case selfWriter:
		err = out.writeTo(answer)
	default:
		err = json.MarshalWrite(answer, out, json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	}
	if err == nil {
		c.Response().Header().Set(echo.HeaderContentLength, strconv.Itoa(answer.Len()))
		_ = c.Blob(r.status, jsonType, answer.Bytes()) // It fails only if the client has gone.
	}
	return err
}
