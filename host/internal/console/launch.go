package console

import (
	"bytes"
	"html/template"
	"io/fs"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Launch is what the console starts with when a platform has opened it.
type Launch struct {
	// Secret is the session's.
	Secret string `json:"secret"`
	// Person is the same at each launch of one person.
	Person string `json:"person"`
	// Group is the class to show, if any.
	Group string   `json:"group"`
	Notes []string `json:"notes"`
}

// ServeLaunch answers with the console itself, and the launch inside it. An address that led to the console could be
// passed on to someone else, and a frame may have no cookies. It is for a path in a folder beside the console's.
func ServeLaunch(w http.ResponseWriter, launch Launch, frameOrigins []string) error {
	// With < escaped, no name can end the element that holds the data.
	data, err := json.Marshal(launch, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	index, err := fs.ReadFile(static, "index.html")
	if err != nil {
		return err
	}
	page := strings.NewReplacer(
		` href="`, ` href="../console/`,
		` src="`, ` src="../console/`,
		"</head>", `<script type="application/json" id="launch">`+string(data)+"</script>\n</head>",
	).Replace(string(index))
	return servePage(w, http.StatusOK, []byte(page), frameOrigins)
}

// Notice is a page that only says something, to someone whom a platform has sent.
type Notice struct {
	Title, Text string
	// Code is the message's, for whoever is asked for help.
	Code string
	// EndsRegistration adds a button that tells the platform to close the page.
	EndsRegistration bool
}

var noticePage = template.Must(template.New("notice").Parse(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cogdiag</title>
<link rel="icon" href="../console/icon.svg">
<link rel="stylesheet" href="../console/style.css">
<link rel="stylesheet" href="../console/forms.css">
{{if .EndsRegistration}}<script type="module" src="../console/registered.js"></script>{{end}}
</head>
<body>
<header><span class="brand">cogdiag</span></header>
<main><div class="card signin stack" data-code="{{.Code}}">
<h1>{{.Title}}</h1>
<p>{{.Text}}</p>
{{if .EndsRegistration}}<button type="button" class="primary">Done</button>{{end}}
</div></main>
</body>
</html>
`))

// ServeNotice answers with a notice. Like [ServeLaunch], it is for a path in a folder beside the console's.
func ServeNotice(w http.ResponseWriter, status int, notice Notice, frameOrigins []string) error {
	var page bytes.Buffer
	if err := noticePage.Execute(&page, notice); err != nil {
		return err
	}
	return servePage(w, status, page.Bytes(), frameOrigins)
}

func servePage(w http.ResponseWriter, status int, page []byte, frameOrigins []string) error {
	setPolicy(w.Header(), frameOrigins)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, err := w.Write(page)
	return err
}
