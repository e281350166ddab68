//go:build browser

package console_test

import (
	"net/http"
	"testing"
)

func TestTheAuditTrailNamesWhoeverHasLostAccess(t *testing.T) {
	s, b := newProgram(t).serve(), newBrowser(t)
	id, secret := s.issueKey(`{"name": "Ms \"Jo\" Roe", "role": "write"}`)
	b.open(s.url)
	b.write("[name=key]", secret+enter)
	term{b, s}.uploadTheFirstQuiz()
	b.see("8 exercises with no concept")
	b.click("Sign out")
	b.see("Sign in")
	// These put the upload on an older page than the revocation.
	for range 50 {
		s.call(http.MethodPatch, "keys/"+id, `{"role": "read"}`)
	}
	s.call(http.MethodDelete, "keys/"+id, "")

	b.write("[name=key]", key+enter)
	b.goTo("Settings", "Audit trail")
	b.click("Older")
	b.see(`Ms "Jo" Roe, whose key has been taken away`)
}
