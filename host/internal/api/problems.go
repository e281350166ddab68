package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v5"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/service"
	"cogdiag/sdk"
)

const problemType = "application/problem+json"

var errLongAnswer = sdk.Invalid("students", "the answer would have more than %d bytes; ask for fewer students", maxAnswerBytes)

// fieldProblem blames one part of a request, such as body.students[2].id.
func fieldProblem(status int, location, message string) huma.StatusError {
	return huma.NewError(status, location+": "+message, &huma.ErrorDetail{Location: location, Message: message})
}

func invalid(location, message string) huma.StatusError {
	return fieldProblem(http.StatusUnprocessableEntity, location, message)
}

// unreadable explains a failure to read a body.
func unreadable(err error) huma.StatusError {
	if long, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fieldProblem(http.StatusRequestEntityTooLarge, "body", fmt.Sprintf("it has more than %d MiB; send it in parts", long.Limit>>20))
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fieldProblem(http.StatusRequestTimeout, "body", "it came too slowly; send it in parts")
	}
	return fieldProblem(http.StatusBadRequest, "body", fmt.Sprintf("it cannot be read: %v; send it again", err))
}

// statuses are for the errors whose own words can be shown.
var statuses = []struct {
	cause  error
	status int
}{
	{auth.ErrForbidden, http.StatusForbidden},
	{service.ErrNotFound, http.StatusNotFound},
	{auth.ErrNoKey, http.StatusNotFound},
	{jobs.ErrNoJob, http.StatusNotFound},
	{service.ErrConflict, http.StatusConflict},
	{jobs.ErrFull, http.StatusTooManyRequests},
}

// problem returns what a client is told about an error. Only the log gets the cause of a fault. op may be nil.
func (s *server) problem(c *echo.Context, op *huma.Operation, err error) huma.StatusError {
	if known, ok := errors.AsType[huma.StatusError](err); ok {
		return known
	}
	for _, known := range statuses {
		if errors.Is(err, known.cause) {
			return huma.NewError(known.status, strings.TrimPrefix(err.Error(), service.ErrConflict.Error()+": "))
		}
	}
	code := sdk.CodeOf(err)
	if cause, _ := errors.AsType[*sdk.Error](err); code == sdk.CodeInvalid || code == sdk.CodeUnsupported {
		return s.place(op, cause)
	}
	if errors.Is(err, context.Canceled) || c.Request().Context().Err() != nil {
		const clientClosedRequest = 499
		return huma.NewError(clientClosedRequest, "the request was cancelled")
	}
	s.logger.Error("a request failed", "id", c.Response().Header().Get(echo.HeaderXRequestID), "error", err)
	switch {
	case code == sdk.CodeUnavailable:
		return huma.Error503ServiceUnavailable("the model's plugin or text provider is not available; try again, or see the server's log")
	case isDiskFull(err):
		return huma.NewError(http.StatusInsufficientStorage, "the server's disk is full, and nothing was changed; free some space, and send this again")
	default:
		return huma.Error500InternalServerError("the server failed; its log has the cause")
	}
}

// isDiskFull compares words, because bbolt does not wrap every error.
func isDiskFull(err error) bool {
	words := err.Error()
	return strings.Contains(words, syscall.ENOSPC.Error()) || strings.Contains(words, syscall.EDQUOT.Error()) || strings.Contains(words, syscall.EFBIG.Error())
}

// listOf names the list in a body that has a field which an error names alone.
var listOf = map[string]string{"parent": "concepts", "model": "models", "scenario": "scenarios"}

// place finds the field of an error among a route's parameters and the fields of its body.
func (s *server) place(op *huma.Operation, cause *sdk.Error) huma.StatusError {
	if op == nil {
		return invalid("request", cause.Error())
	}
	for _, parameter := range op.Parameters {
		if parameter.Name == cause.Field {
			return invalid(parameter.In+"."+cause.Field, cause.Message)
		}
	}
	if op.RequestBody != nil && op.RequestBody.Content[jsonType] != nil {
		body := s.api.OpenAPI().Components.Schemas.SchemaFromRef(op.RequestBody.Content[jsonType].Schema.Ref)
		for _, field := range []string{cause.Field, listOf[cause.Field]} {
			if top := field[:strings.IndexAny(field+".", ".[")]; body.Properties[top] != nil {
				return invalid("body."+field, cause.Message)
			}
		}
	}
	location := "request"
	if op.RequestBody != nil {
		location = "body"
	}
	return huma.NewError(http.StatusUnprocessableEntity, cause.Error(), &huma.ErrorDetail{Location: location, Message: cause.Error()})
}

// fail sends a problem. If an answer is already on its way, it breaks the connection, so that a part is not taken for the whole.
func (s *server) fail(c *echo.Context, problem huma.StatusError) {
	if responseOf(c).Committed {
		panic(http.ErrAbortHandler)
	}
	c.Response().Header().Del(echo.HeaderContentDisposition)
	c.Response().Header().Set(echo.HeaderContentType, problemType)
	_ = c.JSON(problem.GetStatus(), problem) // It fails only if the client has gone.
}

// handleRouterError answers a request that matched no route, or whose handler panicked.
func (s *server) handleRouterError(c *echo.Context, err error) {
	if status := echo.StatusCode(err); status != 0 {
		err = huma.NewError(status, "there is no such route, or it takes another method; /docs lists the routes")
	}
	s.fail(c, s.problem(c, nil, err))
}
