package api

import (
	"errors"
	"net/http"
	"os"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
)

const problemType = "application/problem+json"

// ErrorModel is an RFC 9457 problem.
type ErrorModel struct {
	Title     string            `json:"title" doc:"The name of the status."`
	Status    int               `json:"status"`
	Detail    string            `json:"detail" doc:"The cause and the remedy."`
	Code      string            `json:"code" doc:"Says what kind of problem this is, and stays when its sentence is reworded."`
	Arguments map[string]string `json:"arguments,omitempty" doc:"The values that the sentence was made with, by name."`
	Errors    []ErrorDetail     `json:"errors,omitempty" doc:"Each fault in the request."`
	Questions []change.Question `json:"questions,omitempty" doc:"What must be answered before an upload can be stored."`
}

// ErrorDetail is one fault in a request.
type ErrorDetail struct {
	Message   string            `json:"message"`
	Location  string            `json:"location,omitempty" doc:"The part of the request, such as body.students[2].id or query.group."`
	Value     any               `json:"value,omitempty" doc:"What a parameter was given."`
	Code      string            `json:"code"`
	Arguments map[string]string `json:"arguments,omitempty"`
}

func (p *ErrorModel) Error() string { return p.Detail }

// GetStatus implements [huma.StatusError].
func (p *ErrorModel) GetStatus() int { return p.Status }

// ContentType implements [huma.ContentTypeFilter].
func (p *ErrorModel) ContentType(string) string { return problemType }

func init() { huma.NewError = parameterProblem }

// parameterProblem is how huma refuses the parameters of a request.
func parameterProblem(status int, detail string, faults ...error) huma.StatusError {
	const code = "parameter_invalid"
	problem := &ErrorModel{Title: http.StatusText(status), Status: status, Detail: detail, Code: code}
	for _, fault := range faults {
		if part, ok := errors.AsType[*huma.ErrorDetail](fault); ok {
			entry := ErrorDetail{Message: part.Message, Location: part.Location, Value: part.Value, Code: code}
			problem.Errors = append(problem.Errors, entry)
		}
	}
	if len(problem.Errors) > 0 { // huma's own detail names nothing.
		problem.Detail = problem.Errors[0].Location + ": " + problem.Errors[0].Message
	}
	return problem
}

// refusal is an error that knows its status. Its field is the part of the request to blame, or empty.
type refusal struct {
	status int
	message.Message
}

func (r *refusal) Error() string { return r.String() }

// refuse returns an error with a status. location is a part of the request, such as body.students[2].id, or empty.
func refuse(status int, location, code, text string, values ...any) error {
	return &refusal{status, message.New(code, text, values...).About(location)}
}

// invalidAt blames one part of a request for a value that cannot be taken.
func invalidAt(location, code, text string, values ...any) error {
	return &refusal{http.StatusUnprocessableEntity, message.New(code, text, values...).About(location)}
}

// unreadable explains a failure to read a body.
func unreadable(err error) error {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known
	}
	if known, ok := errors.AsType[*message.Error](err); ok {
		return known
	}
	if long, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "body",
			"body_too_long", "it has more than {mebibytes} MiB; send it in parts", long.Limit>>20)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return refuse(http.StatusRequestTimeout, "body", "body_too_slow", "it came too slowly; send it in parts")
	}
	return refuse(http.StatusBadRequest, "body", "body_unreadable", "it cannot be read: {cause}; send it again", err)
}

// problem returns the document for an error, which has the status of its first fault. op may be nil.
func (s *server) problem(c echo.Context, op *huma.Operation, err error) *ErrorModel {
	voice := wordingOf(c.Request()).voice
	var faults []explanation
	for _, fault := range message.Split(err) {
		faults = append(faults, s.explainError(c, op, fault))
	}
	status, whole := faults[0].status, faults[0].whole
	if len(faults) > 1 {
		whole = message.New("request_has_faults",
			"{count} things are wrong, and the first is {first}", len(faults), whole)
	}
	problem := &ErrorModel{
		Title:     http.StatusText(status),
		Status:    status,
		Detail:    voice.Say(whole),
		Code:      whole.Code,
		Arguments: voice.Arguments(whole),
		Questions: service.QuestionsOf(err),
	}
	for _, fault := range faults {
		if fault.location != "" || len(faults) > 1 {
			problem.Errors = append(problem.Errors, ErrorDetail{
				Message:   voice.Say(fault.part),
				Location:  fault.location,
				Code:      fault.part.Code,
				Arguments: voice.Arguments(fault.part),
			})
		}
	}
	return problem
}

// fail sends a problem. If an answer is already on its way, it has [server.observe] break the connection, so that a
// part is not taken for the whole.
func (s *server) fail(c echo.Context, problem *ErrorModel) {
	if c.Response().Committed {
		c.Set(brokenOffField, problem.Status)
		return
	}
	header := c.Response().Header()
	header.Del(echo.HeaderContentDisposition)
	header.Set(echo.HeaderContentType, problemType)
	if problem.Status == http.StatusTooManyRequests {
		header.Set(echo.HeaderRetryAfter, "1")
	}
	c.Response().WriteHeader(problem.Status)
	_ = json.MarshalWrite(c.Response(), problem, wordingOf(c.Request()).json) // It fails only if the client has gone.
}

// handleRouterError answers a request that matched no route, or whose handler panicked.
func (s *server) handleRouterError(err error, c echo.Context) {
	if unrouted, ok := errors.AsType[*echo.HTTPError](err); ok {
		err = refuse(unrouted.Code, "",
			"route_unknown", "the server has nothing at this address for this kind of request")
	}
	s.fail(c, s.problem(c, nil, err))
}

// refuseAt places an error in the request, and keeps its code.
func refuseAt(location string, err error) error {
	return &refusal{http.StatusUnprocessableEntity, message.Of(err).About(location)}
}
