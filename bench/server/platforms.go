package main

import (
	"os"
	"path/filepath"
	"slices"
)

// timePlatforms uses a server of its own, since LTI is off by default. No platform is called.
func (t *tour) timePlatforms() {
	if _, exists := t.routes["add-platform"]; !exists {
		return // Another release would refuse the configuration.
	}
	path := filepath.Join(t.dir, "lti.toml")
	check(os.WriteFile(path, []byte("[lti]\nconsole_url = 'https://school.example/console/'\n"), 0o600))
	usual, withLTI := t.server, t.setup
	withLTI.env = append(slices.Clone(withLTI.env), "COGDIAG_CONFIG="+path)
	t.server = start(withLTI)
	defer func() {
		t.remove()
		t.server = usual
	}()

	const address = "https://platform.example"
	var made struct{ ID string }
	invitation := object{"name": "bench", "dataset": "bench", "address": address}.encode()
	t.once(request{operation: "invite-platform", body: invitation, into: &made})
	t.names["invitation"] = made.ID
	t.once(request{operation: "withdraw-invitation"})

	registration := object{
		"name": "bench", "dataset": "bench", "issuer": address, "client_id": "bench", "deployments": []string{"1"},
		"auth_url": address + "/auth", "keys_url": address + "/keys",
	}.encode()
	t.once(request{operation: "add-platform", body: registration, into: &made})
	t.names["platform"] = made.ID
	t.once(request{operation: "edit-platform", body: registration})
	t.each("list-platforms")
	t.once(request{operation: "remove-platform"})
}
