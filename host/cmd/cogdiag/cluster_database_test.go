//go:build haproxy

package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// database is a PostgreSQL primary with a synchronous standby.
type database struct {
	shell
	programs, folder string
	// owner is whom PostgreSQL runs as, since it refuses to run as root. It is nil for the test's own user.
	owner                    *syscall.Credential
	primaryPort, standbyPort int
	primary                  *exec.Cmd
}

func startDatabase(sh shell, primaryPort, standbyPort int) *database {
	programs, err := exec.CommandContext(sh.t.Context(), "pg_config", "--bindir").Output()
	sh.check(err)
	d := &database{shell: sh, primaryPort: primaryPort, standbyPort: standbyPort}
	d.programs = strings.TrimSpace(string(programs))
	d.folder, err = os.MkdirTemp("", "cluster") // The test's own folder is closed to other users.
	sh.check(err)
	sh.t.Cleanup(func() { _ = os.RemoveAll(d.folder) })
	if os.Getuid() == 0 {
		account, err := user.Lookup("postgres")
		sh.check(err)
		uid, _ := strconv.Atoi(account.Uid)
		gid, _ := strconv.Atoi(account.Gid)
		sh.check(os.Chown(d.folder, uid, gid))
		d.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}

	d.do("initdb --no-sync --no-locale --encoding=UTF8 --auth=trust --username=cogdiag primary")
	d.primary = d.serve("primary", primaryPort, "-c synchronous_standby_names=*")
	d.do(fmt.Sprint("pg_basebackup -R --no-sync --checkpoint=fast -h 127.0.0.1 -U cogdiag -D standby -p ", primaryPort))
	d.serve("standby", standbyPort, "")
	sh.eventually("the standby is synchronous", func() bool {
		return d.query(primaryPort, "SELECT sync_state FROM pg_stat_replication") == "sync"
	})
	return d
}

// url has a long timeout, so that a busy machine is not taken for a lost database. A crashed one refuses at once.
func (d *database) url() string {
	const format = "postgres://cogdiag@127.0.0.1:%d,127.0.0.1:%d/postgres?connect_timeout=60"
	return fmt.Sprintf(format, d.primaryPort, d.standbyPort)
}

func (d *database) program(line string, more ...string) *exec.Cmd {
	words := append(strings.Fields(line), more...)
	command := exec.Command(filepath.Join(d.programs, words[0]), words[1:]...)
	command.Dir, command.SysProcAttr = d.folder, &syscall.SysProcAttr{Credential: d.owner}
	return command
}

func (d *database) do(line string) {
	d.t.Helper()
	if output, err := d.program(line).CombinedOutput(); err != nil {
		d.t.Fatalf("%s: %v: %s", line, err, output)
	}
}

// query returns nothing if the database does not answer.
func (d *database) query(port int, sql string) string {
	output, _ := d.program(fmt.Sprint("psql -XAt -h 127.0.0.1 -U cogdiag -d postgres -p ", port), "-c", sql).Output()
	return strings.TrimSpace(string(output))
}

func (d *database) serve(name string, port int, options string) *exec.Cmd {
	server := d.program(fmt.Sprintf("postgres -D %s -h 127.0.0.1 -p %d -c unix_socket_directories= "+
		"-c max_connections=200 %s", name, port, options))
	d.check(server.Start())
	d.t.Cleanup(func() { crash(server) })
	d.eventually("the "+name+" answers", func() bool { return d.query(port, "SELECT 1") == "1" })
	return server
}

// crash ends every process of a PostgreSQL server at once, with no checkpoint and no wait for the standby.
func crash(server *exec.Cmd) {
	if server.Process.Signal(syscall.SIGQUIT) == nil {
		_ = server.Wait() // It reports the signal.
	}
}

func (d *database) promoteStandby() { d.do("pg_ctl promote --wait -D standby") }

func (sh shell) eventually(what string, holds func() bool) {
	sh.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			sh.t.Fatal("it never happens that " + what)
		}
	}
}
