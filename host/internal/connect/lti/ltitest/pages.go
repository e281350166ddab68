package ltitest

import (
	"html/template"
	"net/http"
	"net/url"
)

var (
	framePage = template.Must(template.New("frame").Parse(
		`<!doctype html><title>Course</title><link rel="icon" href="data:,">` +
			`<iframe src="{{.}}" width="1200" height="800"></iframe>`))
	postingPage = template.Must(template.New("post").Parse(
		`<!doctype html><title>Launch</title><link rel="icon" href="data:,">` +
			`<form method="post" action="{{.To}}">{{range $name, $values := .Form}}` +
			`<input type="hidden" name="{{$name}}" value="{{index $values 0}}">{{end}}</form>` +
			`<script>document.forms[0].submit()</script>`))
)

func (v Visit) hint() string {
	return url.Values{"user": {v.User}, "role": {v.Role}, "course": {v.Course}}.Encode()
}

// Link returns the address at which a browser begins a visit. Only its user, role and course count.
func (p *Platform) Link(visit Visit) string { return p.URL + "/link?" + visit.hint() }

// Framing returns the address of a page of the platform that shows another in a frame.
func (p *Platform) Framing(address string) string {
	return p.URL + "/course?" + url.Values{"frame": {address}}.Encode()
}

// Registering returns the address that the platform would open, given that of an invitation.
func (p *Platform) Registering(invitation string) string {
	added := url.Values{"openid_configuration": {p.URL + "/configuration"}, "registration_token": {RegistrationToken}}
	return invitation + "&" + added.Encode()
}

func (p *Platform) serveCourse(w http.ResponseWriter, r *http.Request) {
	p.check(framePage.Execute(w, r.FormValue("frame")))
}

func (p *Platform) loginForm(hint string) url.Values {
	return url.Values{
		"iss": {p.URL}, "client_id": {ClientID}, "lti_deployment_id": {Deployment},
		"login_hint": {hint}, "lti_message_hint": {messageHint}, "target_link_uri": {p.toolURL + "/lti/launch"},
	}
}

// messageHint must come back as it was sent.
const messageHint = `{"link": "a&b=c d"}`

func (p *Platform) serveLink(w http.ResponseWriter, r *http.Request) {
	p.check(postingPage.Execute(w, Object{"To": p.toolURL + "/lti/login", "Form": p.loginForm(r.URL.RawQuery)}))
}

func (p *Platform) serveAuth(w http.ResponseWriter, r *http.Request) {
	hint, err := url.ParseQuery(r.FormValue("login_hint"))
	p.check(err)
	visit := Visit{User: hint.Get("user"), Role: hint.Get("role"), Course: hint.Get("course")}
	form := p.launchForm(visit, r.URL.Query())
	p.check(postingPage.Execute(w, Object{"To": r.FormValue("redirect_uri"), "Form": form}))
}

// launchForm answers the tool's authentication request, which must be as the standard has it.
func (p *Platform) launchForm(visit Visit, request url.Values) url.Values {
	for name, want := range map[string]string{
		"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none",
		"client_id": ClientID, "login_hint": visit.hint(), "lti_message_hint": messageHint,
	} {
		if got := request.Get(name); got != want {
			p.t.Errorf("the authentication request has %s=%q, want %q", name, got, want)
		}
	}
	return url.Values{"state": {request.Get("state")}, "id_token": {p.idToken(visit, request.Get("nonce"))}}
}
