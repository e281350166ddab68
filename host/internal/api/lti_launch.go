package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/console"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// maxLaunchBytes is far more than any platform's token.
const maxLaunchBytes = 256 << 10

// addLaunches adds the addresses that platforms send browsers to. They answer with pages, and need no key.
func (s *server) addLaunches(router *echo.Echo) {
	if s.tool == nil {
		return
	}
	either := []string{http.MethodGet, http.MethodPost}
	router.Match(either, lti.LoginPath, s.withForm(s.beginLaunch))
	router.Match(either, lti.LaunchPath, s.withForm(s.finishLaunch))
	router.GET(lti.RegisterPath, s.registerPlatform)
	router.GET(lti.KeysPath, func(c echo.Context) error {
		keys, err := s.tool.KeySet(c.Request().Context())
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, keys)
	})
}

// withForm reads a request's form for a handler, and turns the handler's error into a page.
func (s *server) withForm(handle echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		request.Body = http.MaxBytesReader(c.Response(), request.Body, maxLaunchBytes)
		err := request.ParseForm()
		if err != nil {
			err = message.Invalid("", "lti_form_unreadable",
				"what the platform sent cannot be read; open the link in your course again, or tell your administrator")
		} else {
			err = handle(c)
		}
		if err == nil || c.Response().Committed {
			return err
		}
		return s.showRefusal(c, "This page cannot be opened", err, nil)
	}
}

func (s *server) beginLaunch(c echo.Context) error {
	address, cookie, err := s.tool.Login(c.Request().Context(), c.Request().Form)
	if err != nil {
		return err
	}
	c.SetCookie(cookie)
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.Redirect(http.StatusFound, address)
}

func (s *server) finishLaunch(c echo.Context) error {
	arrival, err := s.tool.Launch(c.Request())
	if err != nil {
		return err
	}
	c.SetCookie(arrival.SpentCookie)
	launch := console.Launch{
		Secret: arrival.Secret, Person: auth.HolderOf(arrival.Secret),
		Group: arrival.Group, Notes: console.Voice.SayEach(arrival.Notes),
	}
	return console.ServeLaunch(c.Response(), launch, arrival.FrameOrigins)
}

func (s *server) registerPlatform(c echo.Context) error {
	platform, invited, err := s.tool.Register(c.Request().Context(), c.QueryParams())
	if err != nil {
		return s.showRefusal(c, "The platform was not registered", err, invited)
	}
	notice := console.Notice{
		Title:            platform.Name + " is registered",
		Text:             "Activate the tool on the platform, and add it to a course.",
		EndsRegistration: true,
	}
	if len(platform.Deployments) == 0 {
		notice.Text = "Deploy the tool on the platform. Then edit the platform in cogdiag, and add the deployment’s id."
	}
	return console.ServeNotice(c.Response(), http.StatusOK, notice, invited)
}

// showRefusal tells a person what went wrong, and the log why. Registered platforms may frame it, and so may invited.
func (s *server) showRefusal(c echo.Context, title string, err error, invited []string) error {
	var status int
	var told message.Message
	if known, ok := errors.AsType[*message.Error](err); ok {
		status, told = refusalStatus(known), known.About("")
		s.logger.Warn("a platform's request was refused", "code", told.Code, "error", err)
	} else {
		status, told = s.explainFailure(c, err)
	}
	notice := console.Notice{Title: title, Text: asSentence(console.Voice.Say(told)), Code: told.Code}
	origins := slices.Concat(s.frameOrigins(c.Request().Context()), invited)
	return console.ServeNotice(c.Response(), status, notice, origins)
}

func refusalStatus(err error) int {
	for _, known := range statuses {
		if errors.Is(err, known.kind) {
			return known.status
		}
	}
	if sdk.CodeOf(err) == sdk.CodeUnavailable {
		return http.StatusBadGateway
	}
	return http.StatusBadRequest
}

func asSentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:] + "."
}

// frameOrigins returns the origins that may frame the console. If they cannot be read, none may.
func (s *server) frameOrigins(ctx context.Context) []string {
	if s.tool == nil {
		return nil
	}
	origins, err := s.tool.FrameOrigins(ctx)
	if err != nil {
		s.logger.Error("the registered platforms could not be read", "error", err)
		return nil
	}
	return origins
}
