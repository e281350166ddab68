package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/service"
	"cogdiag/sdk"
)

const problemType = "application/problem+json"

// fieldProblem blames one part of a request, such as body.students[2].id.
func fieldProblem(status int, location, message string) huma.StatusError {
	return huma.NewError(status, location+": "+message, &huma.ErrorDetail{Location: location, Message: message})
}

func invalid(location, message string) huma.StatusError {
	return fieldProblem(http.StatusUnprocessableEntity, location, message)
}

// problem returns what a client is told about an error of the service. Only the log gets the cause of a fault.
func (s *server) problem(err error) huma.StatusError {
	if known, ok := errors.AsType[huma.StatusError](err); ok {
		return known
	}
	if errors.Is(err, service.ErrNotFound) {
		return fieldProblem(http.StatusNotFound, "path.name", err.Error()+"; GET /v1/models lists the names")
	}
	if errors.Is(err, context.Canceled) {
		return huma.Error503ServiceUnavailable("the request was cancelled")
	}
	cause, _ := errors.AsType[*sdk.Error](err)
	switch sdk.CodeOf(err) {
	case sdk.CodeInvalid, sdk.CodeUnsupported:
		return invalid(locationOf(cause.Field), cause.Message)
	case sdk.CodeUnavailable:
		s.logger.Error("a request could not be served", "error", err)
		return huma.Error503ServiceUnavailable("the model's plugin or text provider is not available; try again, or see the server's log")
	default:
		s.logger.Error("a request failed", "error", err)
		return huma.Error500InternalServerError("the server failed; its log has the cause")
	}
}

// locationOf places the field of an [sdk.Error] in a request.
func locationOf(field string) string {
	switch field {
	case "concept":
		return "query.concept"
	case "students", "exercises":
		return "body." + field
	case "parent":
		return "body.concepts"
	default:
		return "body"
	}
}

// handleRouterError answers a request that matched no route, or whose handler panicked.
func (s *server) handleRouterError(err error, c echo.Context) {
	var problem huma.StatusError
	if unrouted, ok := errors.AsType[*echo.HTTPError](err); ok {
		problem = huma.NewError(unrouted.Code, "there is no such route, or it takes another method; /openapi.json lists the routes")
	} else {
		problem = s.problem(err)
	}
	if !c.Response().Committed {
		c.Response().Header().Set(echo.HeaderContentType, problemType)
		_ = c.JSON(problem.GetStatus(), problem) // it fails only if the client has gone
	}
}
