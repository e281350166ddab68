package lti_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/connect/lti/ltitest"
)

func (s *school) replaceKey() lti.NewKey {
	s.t.Helper()
	return decode[lti.NewKey](s.call(adminKey, http.MethodPost, "/v1/lti/key", nil, http.StatusOK))
}

func TestAPlatformStopsTrustingAKeyThatIsReplaced(t *testing.T) {
	s := connectedSchool(t)
	before := s.enter(teacher)
	old, begun := s.ToolKeys().Keys[0].KeyID, s.Begin(teacher)

	key := s.replaceKey()
	trusted := s.ToolKeys().Keys
	if key.ID == old || len(key.Warnings) > 0 || len(trusted) != 1 || trusted[0].KeyID != key.ID {
		t.Errorf("%s gave way to %+v, and the platform trusts %v", old, key, trusted)
	}
	s.SetRoster("M7", ltitest.Member("t1", "Instructor"), ltitest.Member("p9", "Learner"))
	s.sees(s.accepted(s.Send(begun)), "p9")
	s.areOpen(before)
	if trail := s.get(adminKey, "/v1/audit", http.StatusOK); !strings.Contains(trail, key.ID) {
		t.Errorf("the trail is %s", trail)
	}
}

func TestARosterIsReadThoughTheKeyIsReplacedMeanwhile(t *testing.T) {
	s := connectedSchool(t)
	var isReplaced atomic.Bool
	s.Replace("/token", func(w http.ResponseWriter, r *http.Request, usual http.HandlerFunc) {
		if !isReplaced.Swap(true) {
			if _, err := s.tools[0].ReplaceKey(t.Context(), auth.Operator); err != nil {
				t.Error(err)
			}
		}
		usual(w, r)
	})
	s.sees(s.enter(teacher), "p1", "p2", "p3")
}

func TestReplacingTheKeyNamesAPlatformThatMayStillTrustTheOld(t *testing.T) {
	s := connectedSchool(t)
	s.Replace("/token", func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	answer := s.call(adminKey, http.MethodPost, "/v1/lti/key", nil, http.StatusOK)
	if !strings.Contains(answer, "Campus did not accept the new key") {
		t.Errorf("the answer is %s", answer)
	}
}
