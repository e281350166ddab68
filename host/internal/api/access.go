package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
)

// open is the role of a route that needs no key.
const open auth.Role = ""

// caller is what is known of a request that has been let in.
type caller struct {
	who   auth.Identity
	voice message.Voice
}

type callerInContext struct{}

func callerOf(ctx context.Context) *caller { return ctx.Value(callerInContext{}).(*caller) }

// identityOf returns who is asking, in a request that has been let in.
func identityOf(ctx context.Context) auth.Identity { return callerOf(ctx).who }

// guard makes a route check its key before it reads anything else, and says so in its description.
func (r route) guard(op *huma.Operation, role auth.Role) {
	if role == open {
		return
	}
	needs := fmt.Sprintf("Needs the role %s.", role)
	if r.wholeServer {
		needs = fmt.Sprintf("Needs the role %s, and a key that is not limited to some datasets or models.", role)
	}
	if r.isTagging {
		needs = fmt.Sprintf("Needs the role %s, or can_tag.", role)
	}
	op.Description = strings.TrimSpace(op.Description + " " + needs)
	op.Security = []map[string][]string{{keyScheme: {}}}
	op.Extensions = map[string]any{"x-role": role}
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		c := humaecho.UnwrapV4(ctx)
		c.Response().Header().Set("Cache-Control", "no-store")
		who, err := r.identify(c)
		if err == nil {
			err = r.permit(c, who, role)
		}
		if err != nil {
			r.fail(c, r.problem(c, nil, err))
			return
		}
		next(huma.WithValue(ctx, callerInContext{}, &caller{who: who, voice: wordingOf(c.Request()).voice}))
	}}
}

// identify says who a request comes from, and counts it against their rate.
func (s *server) identify(c echo.Context) (auth.Identity, error) {
	who, ok, err := s.authenticator.Authenticate(c.Request())
	hasExpired := errors.Is(err, auth.ErrExpired)
	if err != nil && !hasExpired {
		return who, err
	}
	if !ok {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
		if hasExpired {
			return who, refuse(http.StatusUnauthorized, "header.Authorization",
				"key_expired", "this key has expired; ask an administrator to extend it")
		}
		return who, refuse(http.StatusUnauthorized, "header.Authorization",
			"key_refused", "the key is missing or wrong")
	}
	c.Set(keyField, who.ID)
	if s.rate > 0 && !s.limiterOf(who).Allow() {
		return who, message.Busy("rate_reached",
			"a key may make {rate} requests a second; slow down, or send larger batches", s.rate)
	}
	return who, nil
}

func (s *server) limiterOf(who auth.Identity) *rate.Limiter {
	holder := who.ID + who.Student // Students may share an id.
	found, ok := s.limiters.Load(holder)
	if !ok {
		found, _ = s.limiters.LoadOrStore(holder, rate.NewLimiter(rate.Limit(s.rate), s.rate))
	}
	return found.(*rate.Limiter)
}

// permit refuses an identity whose role is too low, or that does not reach the dataset or model in the path.
func (r route) permit(c echo.Context, who auth.Identity, role auth.Role) error {
	if err := who.CheckRole(role); err != nil && (!r.isTagging || !who.CanTag) {
		return err
	}
	switch path := c.Path(); {
	case r.wholeServer:
		return who.CheckUnlimited()
	case strings.HasPrefix(path, "/v1/datasets/"):
		return who.CheckDataset(c.Param("dataset"))
	case strings.HasPrefix(path, "/v1/models/"):
		return who.CheckModel(c.Param("name"))
	default:
		return nil
	}
}
