package api

import (
	"context"
	"io"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/memory"
)

const (
	maxBodyBytes = 8 << 20
	maxFileBytes = 256 << 20
	// maxAnswerBytes is reached only by very long names, which an answer repeats for each student.
	maxAnswerBytes = 64 << 20
	// maxPooledBytes keeps the rare large body or answer from holding its memory.
	maxPooledBytes = 4 << 20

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
		// header has any further headers.
		header http.Header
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
	// isTagging lets in a teacher who can tag, whatever role the route needs.
	isTagging bool
	// bulk is for a request that reads a whole dataset or moves a large file.
	bulk     bool
	takes    map[string]*huma.MediaType
	fileType string
}

// section returns the plainest route under a heading of the description. The methods below each return a copy that
// differs in one way.
func (s *server) section(tag string) route { return route{server: s, tag: tag, status: http.StatusOK} }

// unlimited needs a key that is not limited to some datasets or models.
func (r route) unlimited() route {
	r.wholeServer = true
	return r
}

// orTaggers lets in a teacher who can tag too.
func (r route) orTaggers() route {
	r.isTagging = true
	return r
}

// inBulk marks work that may be large, of which only a few requests are served at once.
func (r route) inBulk() route {
	r.bulk = true
	return r
}

// answering sets the status of a success.
func (r route) answering(status int) route {
	r.status = status
	return r
}

// giving sets the type of the [file] that the handler returns.
func (r route) giving(contentType string) route {
	r.fileType = contentType
	return r
}

// taking describes the forms of the [upload] that the handler reads.
func (r route) taking(bodies map[string]*huma.MediaType) route {
	r.takes = bodies
	return r
}

// noting adds sentences to the route's description.
func (r route) noting(description string) route {
	r.description = description
	return r
}

// add declares a route. pattern is a method and a path, and In has the parameters, tagged for huma.
func add[In, Body, Out any](
	r route, role auth.Role, pattern, id, summary string, handle func(context.Context, *In, *Body) (Out, error),
) {
	op := huma.Operation{OperationID: id, Summary: summary, Tags: []string{r.tag}, Description: r.description}
	op.Method, op.Path, _ = strings.Cut(pattern, " ")
	r.guard(&op, role)
	r.describeAnswer(&op, *new(Out))
	var described *huma.Operation // huma's own copy of op, which has the parameters once it is registered
	turns := r.newTurns()

	serve := func(ctx context.Context, c echo.Context, in *In) error {
		if err := checkParameters(c.Request(), described); err != nil {
			return err
		}
		var body Body
		if err := readBody(ctx, c, &body); err != nil {
			return err
		}
		document := newBuffer(ctx, memory.Reserve)
		defer document.release()
		err := turns.take(ctx, func() error {
			out, err := handle(ctx, in, &body)
			if err != nil {
				return err
			}
			return r.write(ctx, c, out, document)
		})
		if err == nil {
			r.sendDocument(ctx, c, document)
		}
		return err
	}
	huma.Register(r.api, op, func(ctx context.Context, in *In) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(h huma.Context) {
			c := humaecho.UnwrapV4(h)
			if err := r.admit(ctx, c, func(ctx context.Context) error { return serve(ctx, c, in) }); err != nil {
				r.fail(c, r.problem(c, described, err))
			}
		}}, nil
	})
	described = operations(r.api.OpenAPI().Paths[op.Path])[op.Method]
	r.describeBody(described, new(Body))
}
