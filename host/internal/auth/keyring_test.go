package auth_test

import (
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/store"
)

func TestAStoreIsNeverLeftWithoutAnAdmin(t *testing.T) {
	kept, err := store.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Close()
	start := func(secret string) (*auth.Keyring, string) {
		keys, made, err := auth.Open(kept, secret)
		if err != nil {
			t.Fatal(err)
		}
		return keys, made
	}
	valid := func(keys *auth.Keyring, secret string) bool {
		_, ok := keys.Find(secret)
		return ok
	}
	keys, first := start("")
	_, limited, err := keys.Issue("first", auth.Grant{Name: "a school", Role: auth.Admin, Datasets: []string{"maths"}})
	if err != nil || !valid(keys, first) || valid(keys, "") {
		t.Fatalf("the first start made the key %q, and issuing gave %v", first, err)
	}
	if keys, made := start("given"); made != "" || valid(keys, first) || !valid(keys, "given") || !valid(keys, limited) {
		t.Error("a key from the environment must stand in for the first, and for no other")
	}
	if err := keys.Revoke("first", "first"); err != nil {
		t.Fatal(err)
	}
	if keys, made := start(""); !valid(keys, made) || valid(keys, first) {
		t.Error("with only a limited admin left, a start must make a new key")
	}
}
