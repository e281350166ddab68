package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
)

const (
	maxBodyBytes = 8 << 20
	// maxAnswerBytes is reached only by very long names, which an answer repeats for each student.
	maxAnswerBytes = 64 << 20
	// maxPooledBytes keeps the rare large answer from holding its memory.
	maxPooledBytes = 4 << 20
	jsonType       = "application/json"
)

var answers = sync.Pool{New: func() any { return new(answer) }}

// answer holds a response until it is whole.
type answer struct {
	buffer bytes.Buffer
}

func (a *answer) Write(part []byte) (int, error) {
	if a.buffer.Len()+len(part) > maxAnswerBytes {
		return 0, invalid("body.students", fmt.Sprintf("the answer would have more than %d bytes; send fewer students", maxAnswerBytes))
	}
	return a.buffer.Write(part)
}

type diagnoseInput struct {
	ModelPath
	Concepts []string `query:"concept,explode" doc:"Diagnose only these concepts."`
	RawBody  []byte   `contentType:"application/json"`
}

type predictInput struct {
	ModelPath
	RawBody []byte `contentType:"application/json"`
}

func (s *server) registerScoring(api huma.API) {
	registerLean[Cohort, report.DiagnosisDocument](s, api, huma.Operation{
		OperationID: "diagnose", Path: "/models/{name}/diagnose", Summary: "Diagnose students from their answers",
	}, s.diagnose)
	registerLean[PredictRequest, report.PredictionDocument](s, api, huma.Operation{
		OperationID: "predict", Path: "/models/{name}/predict", Summary: "Predict students' scores on exercises",
	}, s.predict)
}

// registerLean adds a POST route that decodes its own Request and writes its own Response. The answer is sent only
// once it is whole, so that a late failure is still a problem with a status.
func registerLean[Request, Response, Input any](s *server, api huma.API, op huma.Operation, handle func(context.Context, io.Writer, *Input) error) {
	schemas := api.OpenAPI().Components.Schemas
	content := func(of reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{jsonType: {Schema: schemas.Schema(of, true, "")}}
	}
	op.Method, op.SkipValidateBody, op.MaxBodyBytes, op.BodyReadTimeout = http.MethodPost, true, maxBodyBytes, bodyTimeout
	op.Description = fmt.Sprintf("Stores nothing. The body may have up to %d bytes.", maxBodyBytes)
	op.RequestBody = &huma.RequestBody{}
	op.Responses = map[string]*huma.Response{
		"200":     {Content: content(reflect.TypeFor[Response]())},
		"default": {Description: "Error", Content: map[string]*huma.MediaType{problemType: content(reflect.TypeFor[huma.ErrorModel]())[jsonType]}},
	}
	huma.Register(api, op, func(ctx context.Context, input *Input) (*huma.StreamResponse, error) {
		answer := answers.Get().(*answer)
		answer.buffer.Reset()
		if err := handle(ctx, answer, input); err != nil {
			return nil, s.problem(err)
		}
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			ctx.SetHeader("Content-Type", jsonType)
			ctx.SetHeader("Content-Length", strconv.Itoa(answer.buffer.Len()))
			_, _ = ctx.BodyWriter().Write(answer.buffer.Bytes()) // it fails only if the client has gone
			if answer.buffer.Cap() <= maxPooledBytes {
				answers.Put(answer)
			}
		}}, nil
	})
	op.RequestBody.Content = content(reflect.TypeFor[Request]()) // huma has described the raw body as bytes
}

func (s *server) diagnose(ctx context.Context, out io.Writer, input *diagnoseInput) error {
	served, err := s.service.Model(input.Name)
	if err != nil {
		return err
	}
	var cohort Cohort
	if err := decode(input.RawBody, &cohort); err != nil {
		return err
	}
	data, err := cohort.dataset()
	if err != nil {
		return err
	}
	filter := model.Filter{Students: make([]string, len(cohort.Students)), Concepts: input.Concepts}
	for i, student := range cohort.Students {
		filter.Students[i] = student.ID
	}
	return cohort.locate(served.Diagnose(ctx, out, data, filter), nil)
}

func (s *server) predict(ctx context.Context, out io.Writer, input *predictInput) error {
	served, err := s.service.Model(input.Name)
	if err != nil {
		return err
	}
	var request PredictRequest
	if err := decode(input.RawBody, &request); err != nil {
		return err
	}
	data, err := request.dataset()
	if err != nil {
		return err
	}
	pairs, err := request.pairs()
	if err != nil {
		return err
	}
	return request.locate(served.Predict(ctx, out, data, pairs), pairs)
}

// locate points an unknown exercise out in the request, and returns any other error as it is.
func (c *Cohort) locate(err error, pairs []model.Pair) error {
	unknown, ok := errors.AsType[*model.UnknownExerciseError](err)
	if !ok {
		return err
	}
	for i, student := range c.Students {
		if j := slices.IndexFunc(student.Responses, func(r Response) bool { return r.Exercise == unknown.ID }); j >= 0 {
			return invalid(responseLocation(i, j)+".exercise", unknown.Error())
		}
	}
	i := slices.IndexFunc(pairs, func(pair model.Pair) bool { return pair.Exercise == unknown.ID })
	return invalid(fmt.Sprintf("body.pairs[%d].exercise", i), unknown.Error())
}
