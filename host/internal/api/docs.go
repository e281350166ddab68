package api

import (
	_ "embed" // for the page's template
	"html/template"
	"path"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"
)

//go:embed docs.html
var docsSource string

var (
	docsFunctions = template.FuncMap{"base": path.Base, "has": slices.Contains[[]string]}
	docsPage      = template.Must(template.New("docs").Funcs(docsFunctions).Parse(docsSource))
)

// showDocs shows the OpenAPI description as a page that has no script and loads nothing.
func (s *server) showDocs(c echo.Context) error {
	described := s.api.OpenAPI()
	sections := map[string]map[string]*huma.Operation{}
	for route, item := range described.Paths {
		for method, op := range operations(item) {
			if sections[op.Tags[0]] == nil {
				sections[op.Tags[0]] = map[string]*huma.Operation{}
			}
			sections[op.Tags[0]][route+" "+method] = op
		}
	}
	c.Response().Header().Set(echo.HeaderContentType, echo.MIMETextHTMLCharsetUTF8)
	c.Response().Header().Set(echo.HeaderContentSecurityPolicy, "default-src 'none'; style-src 'unsafe-inline'")
	return docsPage.Execute(c.Response(), map[string]any{
		"Info":     described.Info,
		"Sections": sections,
		"Schemas":  described.Components.Schemas.Map(),
	})
}
