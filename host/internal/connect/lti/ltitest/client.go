package ltitest

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// Post is a launch that a browser is about to send to the tool.
type Post struct {
	Form url.Values
	// Header is at first that of a frame that has no cookies.
	Header http.Header
	// Cookie is what the tool set at the login, in the form of a request's header.
	Cookie string
}

// Page is the tool's answer to a browser.
type Page struct {
	Status int
	Header http.Header
	Body   string
	// A launch that is accepted has a session's Secret, and a refusal has a Code.
	Secret, Code string
}

// Launch does all that a browser does in a visit.
func (p *Platform) Launch(visit Visit) Page {
	p.t.Helper()
	return p.Send(p.Begin(visit))
}

// Begin does all but the last step.
func (p *Platform) Begin(visit Visit) Post {
	p.t.Helper()
	login := p.Open(p.toolURL + "/lti/login?" + p.loginForm(visit.hint()).Encode())
	query, isToPlatform := strings.CutPrefix(login.Header.Get("Location"), p.URL+"/auth?")
	if !isToPlatform {
		p.t.Fatalf("the login got %d, %s", login.Status, login.Code)
	}
	request, err := url.ParseQuery(query)
	p.check(err)
	cookie, _, _ := strings.Cut(login.Header.Get("Set-Cookie"), ";")
	header := http.Header{"Origin": {p.URL}, "Sec-Fetch-Dest": {"iframe"}}
	return Post{Form: p.launchForm(visit, request), Header: header, Cookie: cookie}
}

// Send posts a launch.
func (p *Platform) Send(post Post) Page {
	p.t.Helper()
	header := post.Header.Clone()
	header.Set("Content-Type", "application/x-www-form-urlencoded")
	return p.fetch(http.MethodPost, p.toolURL+"/lti/launch", header, post.Form.Encode())
}

// Open gets a page, and follows no redirect.
func (p *Platform) Open(address string) Page {
	p.t.Helper()
	return p.fetch(http.MethodGet, address, http.Header{}, "")
}

var (
	secretInPage = regexp.MustCompile(`"secret":"(\w+)"`)
	codeInPage   = regexp.MustCompile(`data-code="(\w+)"`)
)

func (p *Platform) fetch(method, address string, header http.Header, body string) Page {
	p.t.Helper()
	request, err := http.NewRequestWithContext(p.t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		p.t.Fatal(err)
	}
	request.Header = header
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		p.t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	p.check(err)
	page := Page{Status: response.StatusCode, Header: response.Header, Body: string(content)}
	if found := secretInPage.FindStringSubmatch(page.Body); found != nil {
		page.Secret = found[1]
	}
	if found := codeInPage.FindStringSubmatch(page.Body); found != nil {
		page.Code = found[1]
	}
	return page
}
