package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect"
)

func TestAMoodleThatIsUnsafeOrIncompleteIsRefused(t *testing.T) {
	const good = `[[moodle]]
url = "https://moodle.example/"
key_env = "MOODLE_TOKEN"
dataset = "maths"
courses = [12]
every_minutes = 5
link_by = "idnumber"
tags_from = ["https://moodle.example/question/edit.php?cmid=340&cat=8%2C59"]
`
	load := func(content string) (*config.Config, error) {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return config.Load(path)
	}
	loaded, err := load(good)
	if err != nil || loaded.Moodles[0].TagsFrom[0] != (connect.QuestionCategory{ID: 8, Module: 340, Context: 59}) {
		t.Fatal(loaded, err)
	}
	const token = "5f0c2b7e91d84a63"
	for _, slip := range []struct{ right, wrong, want string }{
		{"https://moodle", "http://moodle", "https address"},
		{`example/"`, `example/?wstoken=` + token + `"`, "front page"},
		{"MOODLE_TOKEN", token, "not the key itself"},
		{`key_env = "MOODLE_TOKEN"`, `token = "` + token + `"`, "key_env or key_file"},
		{`key_env = "MOODLE_TOKEN"`, "", "where the token is"},
		{`dataset = "maths"`, "", "dataset"},
		{"[12]", "[]", "courses"},
		{"= 5", "= -5", "every_minutes"},
		{"idnumber", "phone", "link_by"},
		{"&cat=8%2C59", "", "tags_from"},
		{"[[moodle]]", good + "[[moodle]]", "an earlier table"},
		{"[[moodle]]", "[moodle]", "[[moodle]]"},
	} {
		_, err := load(strings.Replace(good, slip.right, slip.wrong, 1))
		if err == nil || !strings.Contains(err.Error(), slip.want) || strings.Contains(err.Error(), token) {
			t.Errorf("%s: got %v", slip.wrong, err)
		}
	}
}
