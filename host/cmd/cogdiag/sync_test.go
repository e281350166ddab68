package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cogdiag/host/internal/connect/moodle/moodletest"
	"cogdiag/internal/plugintest"
)

func TestTheSyncCommandFetchesOnlyWhatIsNew(t *testing.T) {
	site := moodletest.Start(t)
	course := site.AddCourse("MATH7", "Ann Lee", "Bo Roe")
	site.Sit(site.AddQuiz(course, "Fractions", 1, 2), course.Students[0], 1, 0.5)
	dir, program := t.TempDir(), plugintest.Host(t)
	table := fmt.Sprintf("[[moodle]]\nurl = %q\nkey_env = 'TOKEN'\ndataset = 'maths'\ncourses = [2]\n", site.URL)
	if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte(table), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, run := range []struct {
		token, want string
		fails       bool
	}{
		{"", "TOKEN is not set", true},
		{"expired", "Moodle does not know the token", true},
		{moodletest.Token, "MATH7: students 2 (new 2, left 0), quizzes 1\n  attempts read 1; marks added 2,", false},
		{moodletest.Token, "attempts read 0; marks added 0,", false},
	} {
		command := exec.CommandContext(t.Context(), program, "sync", "--config", "config.toml", "--store", "store")
		command.Dir, command.Env = dir, append(os.Environ(), "TOKEN="+run.token)
		output, err := command.CombinedOutput()
		if (err != nil) != run.fails || !strings.Contains(string(output), run.want) {
			t.Errorf("want %q, got %v:\n%s", run.want, err, output)
		}
	}
}
