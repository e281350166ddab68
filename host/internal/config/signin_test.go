package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cogdiag/host/internal/config"
)

func TestASignInThatIsUnsafeOrIncompleteIsRefused(t *testing.T) {
	const good = `[sign_in]
issuer = "https://id.example"
client_id = "cogdiag"
console_url = "http://localhost:8080/console/"
key_env = "CLIENT_SECRET"
[[sign_in.rules]]
claim = "roles"
has = "teacher"
role = "read"
datasets = ["maths"]
groups_claim = "classes"
`
	load := func(content string) error {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := config.Load(path)
		return err
	}
	if err := load(good); err != nil {
		t.Fatal(err)
	}
	for _, slip := range []struct{ right, wrong, want string }{
		{"https://id", "http://id", "issuer"},
		{"localhost", "school.example", "console_url"},
		{"/console/", "/", "ends in /console/"},
		{`client_id = "cogdiag"`, "", "client_id"},
		{"key_env", "client_secret", "key_env or key_file"},
		{"CLIENT_SECRET", "a-pasted-secret", "name of an environment variable"},
		{`has = "teacher"`, "", "claim and has"},
		{`"read"`, `"write"`, "needs the role read"},
		{`["maths"]`, "[]", "rule 1"},
		{"groups_claim", "group_claim", "sign_in.rules.group_claim is not known"},
		{"groups_claim", "pupil_claim", "student_claim"},
	} {
		err := load(strings.Replace(good, slip.right, slip.wrong, 1))
		if err == nil || !strings.Contains(err.Error(), slip.want) {
			t.Errorf("%s for %s: got %v, want %q", slip.wrong, slip.right, err, slip.want)
		}
	}
}
