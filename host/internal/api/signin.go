package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/auth/openid"
	"cogdiag/host/internal/message"
)

// Session is a person's time signed in.
type Session struct {
	Secret string    `json:"secret" doc:"What to send as the bearer token."`
	Ends   time.Time `json:"ends,omitzero" required:"false" readOnly:"true"`
}

// addSignIn tells the console what it may offer besides keys, and adds the routes of that.
func (s *server) addSignIn(router *echo.Echo, provider *openid.Provider) {
	offer := map[string]string{}
	router.GET("/console/sign-in.json", func(c echo.Context) error { return c.JSON(http.StatusOK, offer) })
	if s.sessions == nil {
		return
	}
	r := s.section("Signing in")
	add(r.answering(http.StatusNoContent), open, "POST /v1/sign-out", "sign-out", "End a session",
		func(ctx context.Context, _ *none, session *Session) (none, error) {
			return none{}, s.sessions.End(ctx, session.Secret)
		})
	if provider == nil {
		return
	}
	offer["provider"] = provider.Name()
	add(r, open, "POST /v1/sign-in", "begin-sign-in", "Begin to sign in with the provider",
		func(ctx context.Context, _, _ *none) (openid.Departure, error) {
			return provider.Begin(ctx)
		})
	add(r.answering(http.StatusCreated), open, "POST /v1/sessions", "finish-sign-in",
		"Exchange the provider's code for a session",
		func(ctx context.Context, _ *none, back *openid.Return) (Session, error) {
			return s.finishSignIn(ctx, provider, *back)
		})
}

func (s *server) finishSignIn(
	ctx context.Context, provider *openid.Provider, back openid.Return,
) (session Session, err error) {
	person, err := provider.Finish(ctx, back)
	if err != nil {
		s.logRefusal(person, err)
		return session, err
	}
	who, err := s.service.Admit(ctx, person)
	if err != nil {
		s.logRefusal(person, err)
		return session, err
	}
	s.logger.Info("signed in", keyField, who.ID)
	if who.IsUnlistedStudent() {
		session.Secret, session.Ends, err = s.sessions.BeginAlone(ctx, who, auth.Origin{VouchedBy: "sign-in"})
	} else {
		session.Secret, session.Ends, err = s.sessions.Begin(ctx, who)
	}
	return session, err
}

// logRefusal tells the administrator why somebody was turned away. It gives the code alone, since the words may name
// them.
func (s *server) logRefusal(person auth.Person, err error) {
	if refusal, ok := errors.AsType[*message.Error](err); ok {
		s.logger.Warn("a sign-in was refused", "code", refusal.Code, "missing_claims", person.MissingClaims)
	}
}
