package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v5"
	"golang.org/x/time/rate"

	"cogdiag/host/internal/auth"
)

// open is the role of a route that needs no key.
const open auth.Role = ""

type keyInContext struct{}

// keyOf returns the key of a request that has been let in.
func keyOf(ctx context.Context) auth.Key { return ctx.Value(keyInContext{}).(auth.Key) }

// guard makes a route check its key before it reads anything else, and says so in its description.
func (r route) guard(op *huma.Operation, role auth.Role) {
	if role == open {
		return
	}
	needs := fmt.Sprintf("Needs the role %s.", role)
	if r.wholeServer {
		needs = fmt.Sprintf("Needs the role %s, and a key that is not limited to some datasets or models.", role)
	}
	op.Description = strings.TrimSpace(op.Description + " " + needs)
	op.Security, op.Extensions = []map[string][]string{{keyScheme: {}}}, map[string]any{"x-role": role}
	op.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		c := echoOf(ctx)
		c.Response().Header().Set("Cache-Control", "no-store")
		key, err := r.identify(c)
		if err == nil {
			err = r.permit(c, key, role)
		}
		if err != nil {
			r.fail(c, r.problem(c, nil, err))
			return
		}
		next(huma.WithValue(ctx, keyInContext{}, key))
	}}
}

func (s *server) identify(c *echo.Context) (auth.Key, error) {
	scheme, secret, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	key, ok := s.keys.Find(strings.TrimSpace(secret))
	if !ok || !strings.EqualFold(scheme, "Bearer") {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
		return key, fieldProblem(http.StatusUnauthorized, "header.Authorization", "the key is missing or wrong; send the header Authorization: Bearer KEY")
	}
	c.Set(keyField, key.ID)
	if s.rate > 0 && !s.limiterOf(key).Allow() {
		c.Response().Header().Set(echo.HeaderRetryAfter, "1")
		return key, huma.Error429TooManyRequests(fmt.Sprintf("a key may make %d requests a second; slow down, or send larger batches", s.rate))
	}
	return key, nil
}

func (s *server) limiterOf(key auth.Key) *rate.Limiter {
	found, ok := s.limiters.Load(key.ID)
	if !ok {
		found, _ = s.limiters.LoadOrStore(key.ID, rate.NewLimiter(rate.Limit(s.rate), s.rate))
	}
	return found.(*rate.Limiter)
}

func (r route) permit(c *echo.Context, key auth.Key, role auth.Role) error {
	if err := key.CheckRole(role); err != nil {
		return err
	}
	switch path := c.Path(); {
	case r.wholeServer:
		return key.CheckUnlimited()
	case strings.HasPrefix(path, "/v1/datasets/"):
		return key.CheckDataset(c.Param("dataset"))
	case strings.HasPrefix(path, "/v1/models/"):
		return key.CheckModel(c.Param("name"))
	default:
		return nil
	}
}
