package lti

import (
	"net/http"
	"net/url"
	"testing"
)

func TestTheNextPageIsFoundHoweverItsLinkIsWritten(t *testing.T) {
	page := &url.URL{Scheme: "https", Host: "p.example", Path: "/members"}
	const next = "https://p.example/members?ids=1,2"
	for want, headers := range map[string][][]string{
		next: {
			{`<` + next + `>; rel="next"`},
			{`<?ids=1,2>;REL=Next`},
			{`</first>; rel="first", <` + next + `>; rel=next, </last>; rel="last"`},
			{`</changes>; rel="differences"`, `<` + next + `>; title="a, <b>"; rel="last next"`},
		},
		"": {nil, {""}, {`</changes>; rel="differences"`}, {`</a>; rel="next-archive"; title="next"`}},
	} {
		for _, links := range headers {
			if got, err := nextPage(http.Header{"Link": links}, page); got != want || err != nil {
				t.Errorf("%q gives %q and %v, want %q", links, got, err, want)
			}
		}
	}
}
