package main

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/stores"
	"cogdiag/internal/plugintest"
)

// No test may write to the store of whoever runs it.
func init() { _ = os.Unsetenv(stores.Variable) }

func TestTheBackupOfEveryReleaseMovesToADatabaseAndBack(t *testing.T) {
	folders, _ := filepath.Glob(filepath.Join(releases, "*")) // The pattern is valid.
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			t.Setenv(stores.Variable, pgtest.URL(t))
			sh := shell{t, hostWithEveryPlugin(t), t.TempDir()}
			sh.check(os.CopyFS(sh.dir, os.DirFS(folder)))
			said := func() (said recording) {
				sh.check(json.Unmarshal(sh.read(recordingFile), &said))
				return said
			}
			sh.wantRefusal("backup early", "holds no store")
			sh.run("restore " + backupFile)
			sh.run("backup moved")
			sh.wantRefusal("restore moved", "holds a store already")
			sh.wantStore(said())

			t.Setenv(stores.Variable, "")
			sh.run("restore moved")
			sh.wantStore(said())
		})
	}
}

// wantRefusal runs a command that must fail in one line, which has some words and no password.
func (sh shell) wantRefusal(line, words string) {
	sh.t.Helper()
	output, err := sh.command("", line).CombinedOutput()
	said := string(output)
	isOneLine := strings.Count(said, "\n") == 1
	if err == nil || !strings.Contains(said, words) || !isOneLine || strings.Contains(said, "secret") {
		sh.t.Errorf("%s: got %v and %q, want a line with %q", line, err, said, words)
	}
}

func TestAMisplacedOrMisspeltURLShowsNoPasswordAndMakesNoFolder(t *testing.T) {
	sh := shell{t, plugintest.Host(t, "simplecd"), t.TempDir()}
	for line, words := range map[string]string{
		"serve postgres://ada:secret@db/school":                         "unexpected argument",
		"restore postgresql://db/school?password=secret":                "no such file",
		"serve --addr 127.0.0.1:0 --store postgress://ada:secret@db/db": "postgres://USER",
		"serve --addr 127.0.0.1:0 --store postgres:/ada:secret@db/db":   "postgres://USER",
		"backup out --store ada:secret@db/school":                       "postgres://USER",
		"backup out --store password=secret":                            "postgres://USER",
	} {
		sh.wantRefusal(line, words)
	}
	t.Setenv(stores.Variable, "postgres://ada:secret@db/school")
	if help := string(sh.run("serve --help")); strings.Contains(help, "secret") {
		t.Errorf("the help is %s", help)
	}
	if made, _ := os.ReadDir(sh.dir); len(made) > 0 {
		t.Errorf("the commands made %v", made)
	}
}

// withPassword returns the URL of an empty store with a password, which the database for tests does not check.
func withPassword(t *testing.T, password string) string {
	return pgtest.Changed(t, pgtest.URL(t), func(u *url.URL) { u.User = url.UserPassword(u.User.Username(), password) })
}
