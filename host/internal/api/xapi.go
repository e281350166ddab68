package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/xapi"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
)

const (
	xapiPath          = "/v1/datasets/{dataset}/xapi"
	xapiVersionHeader = "X-Experience-API-Version"
	// maxStatementBytes bounds the JSON of one request. Attachments are not kept, and may make it longer.
	maxStatementBytes = 32 << 20
)

// XAPIAbout is what a client asks for to test its connection.
type XAPIAbout struct {
	Version []string `json:"version" doc:"The versions of xAPI."`
}

type putStatementInput struct {
	DatasetPath
	ID string `query:"statementId" doc:"The statement's id. It may be left out if the statement has one."`
}

// addXAPI adds the routes that take xAPI statements.
func (s *server) addXAPI(router *echo.Echo) {
	router.Pre(dropDoubledSlash)
	router.Use(s.speakXAPI)
	anyJSON := &huma.MediaType{Schema: &huma.Schema{}}
	r := s.section("xAPI")
	statements := r.taking(map[string]*huma.MediaType{jsonType: anyJSON, "multipart/mixed": {Schema: binary()}}).
		noting("This is not a full record store: it keeps marked answers, and counts the rest. " +
			"The key may also be the password of Basic authentication.")
	add(statements, auth.Write, "POST "+xapiPath+"/statements", "post-statements",
		"Take an xAPI statement, or a list of them", s.postStatements)
	add(statements, auth.Write, "PUT "+xapiPath+"/statements", "put-statement",
		"Take an xAPI statement under its id", s.putStatement)
	add(r, open, "GET "+xapiPath+"/about", "about-xapi", "Say which version of xAPI is spoken",
		func(context.Context, *DatasetPath, *none) (XAPIAbout, error) {
			return XAPIAbout{Version: []string{xapi.Version}}, nil
		})
	add(r, auth.Read, "GET "+xapiPath+"/extensions/counts", "count-statements",
		"Count the xAPI statements that have come, by verb and by what became of them",
		func(ctx context.Context, path *DatasetPath, _ *none) (service.StatementCounts, error) {
			return s.service.StatementCounts(ctx, identityOf(ctx), path.Dataset)
		})
}

// speakXAPI follows the protocol's conventions under a dataset's xAPI address, and nowhere else.
func (s *server) speakXAPI(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request, response := c.Request(), c.Response()
		resource, isXAPI := xapiResource(request.URL.RawPath)
		if !isXAPI {
			return next(c)
		}
		version, err := xapi.VersionFor(request.Header.Get(xapiVersionHeader))
		response.Header().Set(xapiVersionHeader, version)
		if err != nil && resource != "about" {
			told := message.Of(err).About("header." + xapiVersionHeader)
			s.fail(c, s.problem(c, nil, &refusal{http.StatusBadRequest, told}))
			return nil
		}
		if resource == "statements" {
			takeBasicAuthentication(c)
		}
		err = next(c)
		if unrouted, ok := errors.AsType[*echo.HTTPError](err); ok {
			s.fail(c, s.problem(c, nil, refuse(unrouted.Code, "", "not_a_record_store",
				"cogdiag is not a full record store: it takes statements, gives none back, and keeps no documents")))
			return nil
		}
		return err
	}
}

// dropDoubledSlash is for clients that put a slash after an endpoint which already ends in one, as others need it to.
func dropDoubledSlash(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		address := c.Request().URL
		if resource, isXAPI := xapiResource(address.RawPath); isXAPI && strings.HasPrefix(resource, "/") {
			address.Path = strings.Replace(address.Path, "/xapi//", "/xapi/", 1)
			address.RawPath = strings.Replace(address.RawPath, "/xapi//", "/xapi/", 1)
		}
		return next(c)
	}
}

// xapiResource returns what follows a dataset's xAPI address in a path.
func xapiResource(path string) (resource string, isXAPI bool) {
	rest, isDataset := strings.CutPrefix(path, "/v1/datasets/")
	_, rest, _ = strings.Cut(rest, "/")
	resource, isXAPI = strings.CutPrefix(rest, "xapi/")
	return resource, isDataset && isXAPI
}

// takeBasicAuthentication lets the key be the password or, if there is none, the user's name.
func takeBasicAuthentication(c echo.Context) {
	request, response := c.Request(), c.Response()
	if user, password, ok := request.BasicAuth(); ok {
		request.Header.Set(echo.HeaderAuthorization, "Bearer "+cmp.Or(password, user))
	}
	response.Before(func() { // Some clients send their password only when they are asked for it.
		if response.Status == http.StatusUnauthorized {
			response.Header().Add(echo.HeaderWWWAuthenticate, `Basic realm="cogdiag"`)
		}
	})
}

func (s *server) postStatements(ctx context.Context, path *DatasetPath, body *upload) ([]string, error) {
	statements, err := readStatements(ctx, body.Request, xapi.Decode)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(statements))
	for i := range statements {
		ids[i] = statements[i].ID
	}
	return ids, s.takeStatements(ctx, path.Dataset, statements)
}

func (s *server) putStatement(ctx context.Context, in *putStatementInput, body *upload) (none, error) {
	if in.ID != "" {
		if _, err := xapi.ReadID("query.statementId", in.ID); err != nil {
			return none{}, &refusal{http.StatusBadRequest, message.Of(err)}
		}
	}
	statement, err := readStatements(ctx, body.Request, func(body []byte) (xapi.Statement, error) {
		return xapi.DecodeOne(body, in.ID)
	})
	if err != nil {
		return none{}, err
	}
	return none{}, s.takeStatements(ctx, in.Dataset, []xapi.Statement{statement})
}

func (s *server) takeStatements(ctx context.Context, dataset string, statements []xapi.Statement) error {
	added, err := s.service.TakeStatements(ctx, identityOf(ctx), dataset, statements)
	if err == nil {
		s.meters.responses.Add(float64(added))
	}
	return err
}

// readStatements reads a whole body, and decodes the part that has the statements.
func readStatements[T any](
	ctx context.Context, request *http.Request, decode func([]byte) (T, error),
) (statements T, err error) {
	if err := checkStatementType(request.Header); err != nil {
		return statements, err
	}
	part, err := xapi.JSONPart(request.Header.Get(echo.HeaderContentType), request.Body)
	if err != nil {
		return statements, unreadable(err)
	}
	body := newBuffer(ctx, memory.Reserve)
	defer body.release()
	if err := body.readAll(http.MaxBytesReader(nil, io.NopCloser(part), maxStatementBytes)); err != nil {
		return statements, unreadable(err)
	}
	if _, err := io.Copy(io.Discard, request.Body); err != nil {
		return statements, unreadable(err)
	}
	const decodedPerByte = 4
	if err := memory.Reserve(ctx, decodedPerByte*body.content.Len()); err != nil {
		return statements, err
	}
	statements, err = decode(body.content.Bytes())
	if err != nil {
		return statements, statementFaults(err)
	}
	return statements, nil
}

// checkStatementType refuses what a page of another site could have a browser send, with a password that it remembers.
func checkStatementType(header http.Header) error {
	kind := strings.ToLower(header.Get(echo.HeaderContentType))
	if strings.HasPrefix(kind, jsonType) || strings.HasPrefix(kind, "multipart/mixed") ||
		header.Get(xapiVersionHeader) != "" {
		return nil
	}
	return refuse(http.StatusBadRequest, "header.Content-Type",
		"statement_type_unknown", "it must be application/json, or multipart/mixed with attachments")
}

// statementFaults gives each fault the status 400, which is the only one that xAPI has for a bad statement.
func statementFaults(err error) error {
	if errors.Is(err, io.EOF) {
		return refuse(http.StatusBadRequest, "body", "statements_missing", "it is missing; send a statement as JSON")
	}
	if undecodable, ok := errors.AsType[*refusal](decodingFault(err)); ok {
		return &refusal{http.StatusBadRequest, undecodable.Message}
	}
	var faults message.Faults
	for _, fault := range message.Split(err) {
		told := message.Of(fault)
		location := strings.TrimSuffix(strings.Replace("body."+told.Field, ".[", "[", 1), ".")
		faults = append(faults, &refusal{http.StatusBadRequest, told.About(location)})
	}
	return faults.Err()
}
