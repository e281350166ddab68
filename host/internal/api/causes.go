package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"syscall"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/auth/openid"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// statuses are for the kinds of error whose own words can be shown, besides bad input.
var statuses = []struct {
	kind   error
	status int
}{
	{message.ErrForbidden, http.StatusForbidden},
	{message.ErrNotFound, http.StatusNotFound},
	{message.ErrConflict, http.StatusConflict},
	{message.ErrBusy, http.StatusTooManyRequests},
}

// explanation is what a client is told about one error.
type explanation struct {
	status int
	// whole can be read alone. part is about the location, which is empty if no part of the request is to blame.
	whole, part message.Message
	location    string
}

func (r *refusal) explanation() explanation {
	return explanation{status: r.status, whole: r.Message, part: r.About(""), location: r.Field}
}

func (s *server) explainError(c echo.Context, op *huma.Operation, err error) explanation {
	if known, ok := errors.AsType[*refusal](err); ok {
		return known.explanation()
	}
	for _, known := range statuses {
		if errors.Is(err, known.kind) {
			told := message.Of(err)
			return explanation{status: known.status, whole: told, part: told}
		}
	}
	if code := sdk.CodeOf(err); code == sdk.CodeInvalid || code == sdk.CodeUnsupported {
		return s.explainBadInput(op, err)
	}
	status, told := s.explainFailure(c, err)
	return explanation{status: status, whole: told, part: told}
}

// explainFailure is for what is not the request's fault. Only the log gets the cause, which may name paths and hosts.
func (s *server) explainFailure(c echo.Context, err error) (int, message.Message) {
	if errors.Is(err, context.Canceled) || c.Request().Context().Err() != nil {
		return statusClientLeft, message.New("request_cancelled", "the request was cancelled")
	}
	s.logger.Error("a request failed", "id", c.Response().Header().Get(echo.HeaderXRequestID), "error", err)
	switch {
	case errors.Is(err, store.ErrOutcomeUnknown):
		return http.StatusServiceUnavailable, message.New("store_outcome_unknown",
			"the database was lost before it confirmed this change, which is there whole or not at all; "+
				"look before you repeat it, unless it has an idempotency key")
	case errors.Is(err, store.ErrUnavailable):
		return http.StatusServiceUnavailable, message.New("store_unavailable",
			"the database is not available; try again shortly, or see the server's log")
	case sdk.CodeOf(err) == sdk.CodeUnavailable:
		return http.StatusServiceUnavailable, message.New("model_unavailable",
			"the model's plugin or text provider is not available; try again, or see the server's log")
	case errors.Is(err, openid.ErrUnavailable):
		return http.StatusServiceUnavailable, message.New("sign_in_unavailable",
			"the sign-in service cannot be used; try again later, or ask your administrator to see the server's log")
	case isDiskFull(err):
		return http.StatusInsufficientStorage, message.New("disk_full",
			"the server's disk is full, and nothing was changed; free some space, and send this again")
	default:
		return http.StatusInternalServerError, message.New("server_failed", "the server failed; its log has the cause")
	}
}

// statusClientLeft is what the log shows for a request that nobody waited for.
const statusClientLeft = 499

// isDiskFull compares words, because bbolt does not wrap every error.
func isDiskFull(err error) bool {
	for _, cause := range []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG} {
		if strings.Contains(err.Error(), cause.Error()) {
			return true
		}
	}
	return false
}

// explainBadInput blames the part of the request that has the error's field, or else the request as a whole.
func (s *server) explainBadInput(op *huma.Operation, err error) explanation {
	var cause message.Message
	if known, ok := errors.AsType[*message.Error](err); ok {
		cause = known.Message
	} else if fromPlugin, ok := errors.AsType[*sdk.Error](err); ok {
		cause = message.Of(fromPlugin)
	}
	if location := s.locate(op, cause.Field); location != "" {
		return (&refusal{http.StatusUnprocessableEntity, cause.About(location)}).explanation()
	}
	location := "request"
	if op != nil && op.RequestBody != nil {
		location = "body"
	}
	whole := message.Of(err)
	return explanation{status: http.StatusUnprocessableEntity, whole: whole, part: whole, location: location}
}

// listOf names the list in a body that has a field which an error names alone.
var listOf = map[string]string{"parent": "concepts", "model": "models", "scenario": "scenarios"}

// locate finds a field among a route's parameters and the fields of its body. It returns "" if it is not there.
func (s *server) locate(op *huma.Operation, field string) string {
	if op == nil {
		return ""
	}
	for _, parameter := range op.Parameters {
		if parameter.Name == field {
			return parameter.In + "." + field
		}
	}
	if op.RequestBody == nil || op.RequestBody.Content[jsonType] == nil {
		return ""
	}
	body := s.api.OpenAPI().Components.Schemas.SchemaFromRef(op.RequestBody.Content[jsonType].Schema.Ref)
	for _, candidate := range []string{field, listOf[field]} {
		outermost := candidate[:strings.IndexAny(candidate+".", ".[")]
		if body != nil && body.Properties[outermost] != nil {
			return "body." + candidate
		}
	}
	return ""
}
