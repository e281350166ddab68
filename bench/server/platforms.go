package main

import (
	"os"
	"path/filepath"
	"slices"
)

// configure puts a server with a configuration in the place of the usual one, until restore is called.
func (t *tour) configure(configuration string) (restore func()) {
	path := filepath.Join(t.dir, "config.toml")
	check(os.WriteFile(path, []byte(configuration), 0o600))
	usual, configured := t.server, t.setup
	configured.env = append(slices.Clone(configured.env), "COGDIAG_CONFIG="+path)
	t.server = start(configured)
	return func() {
		t.remove()
		t.server = usual
	}
}

// timeSyncs times the queueing alone, since a sync takes as long as its Moodle does. With no token, none is called.
func (t *tour) timeSyncs() {
	if _, exists := t.routes["sync"]; !exists {
		return
	}
	defer t.configure(`[[moodle]]
		url = "https://moodle.example"
		key_file = "no-token"
		courses = [1]
		every_minutes = 0
		dataset = "` + t.names["dataset"] + `"`)()
	t.once(request{operation: "sync", note: "queued", body: []byte("{}")})
	t.each("list-connections")
}

// timePlatforms uses a server of its own, since LTI is off by default. No platform is called.
func (t *tour) timePlatforms() {
	if _, exists := t.routes["add-platform"]; !exists {
		return // Another release would refuse the configuration.
	}
	defer t.configure("[lti]\nconsole_url = 'https://school.example/console/'\n")()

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
	t.once(request{operation: "replace-tool-key"})
}
