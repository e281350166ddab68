package auth_test

import (
	"net/http"
	"testing"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/store/bolt"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func valid(keys *auth.Keyring, secret string) bool {
	_, ok, _ := keys.Authenticate(&http.Request{Header: http.Header{"Authorization": {"Bearer " + secret}}})
	return ok
}

func TestAStoreIsNeverLeftWithoutAnAdmin(t *testing.T) {
	ctx, kept := t.Context(), must(bolt.Open(t.TempDir()))
	defer kept.Close()
	start := func(secret string) (*auth.Keyring, string) {
		keys := must(auth.Open(ctx, kept, secret))
		return keys, must(keys.EnsureAdmin(ctx))
	}
	keys, first := start("")
	schoolAdmin := auth.Grant{Name: "a school", Role: auth.Admin, Datasets: []string{"maths"}}
	_, limited, err := keys.Issue(ctx, "first", schoolAdmin)
	if err != nil || !valid(keys, first) || valid(keys, "") {
		t.Fatalf("the first start made the key %q, and issuing gave %v", first, err)
	}
	restarted, made := start("given")
	if made != "" || valid(restarted, first) || !valid(restarted, "given") || !valid(restarted, limited) {
		t.Error("a key from the environment must stand in for the first, and for no other")
	}
	must(0, keys.Revoke(ctx, "first", "first"))
	keys, second := start("")
	if !valid(keys, second) || valid(keys, first) {
		t.Error("with only a limited admin left, a start must make a new key")
	}
	must(keys.Edit(ctx, "first", "first", func(grant auth.Grant) (auth.Grant, error) {
		grant.Expires = time.Now().Add(-time.Second)
		return grant, nil
	}))
	if keys, third := start(""); !valid(keys, third) || valid(keys, second) {
		t.Error("with only an expired admin left, a start must make a new key")
	}
}
