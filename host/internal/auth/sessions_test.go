package auth_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/store/bolt"
)

func TestTheOldestSessionsGiveWay(t *testing.T) {
	const signIns, allowed = 50, 20
	shortenings := map[string]time.Duration{"in one instant": 0, "as the lifetime is shortened": time.Minute}
	for name, shortening := range shortenings {
		t.Run(name, func(t *testing.T) {
			// The clock stands still in here.
			synctest.Test(t, func(t *testing.T) {
				ctx, kept := t.Context(), must(bolt.Open(t.TempDir()))
				defer kept.Close()
				keys := must(auth.Open(ctx, kept, ""))
				teacher := auth.Identity{ID: "teacher", Grant: auth.Grant{Role: auth.Read}}

				var sessions *auth.Sessions
				var secrets []string
				for i := range signIns {
					sessions = auth.NewSessions(keys, kept, time.Hour-time.Duration(i)*shortening)
					secret, _, err := sessions.BeginAlone(ctx, teacher, auth.Origin{})
					secrets = append(secrets, must(secret, err))
				}

				for i, secret := range secrets {
					request := &http.Request{Header: http.Header{"Authorization": {"Bearer " + secret}}}
					_, isOpen, err := sessions.Authenticate(request)
					if want := i >= signIns-allowed; must(isOpen, err) != want {
						t.Errorf("session %d is open: %t, want %t", i+1, isOpen, want)
					}
				}
			})
		})
	}
}
