package plugintest

import (
	"errors"
	"syscall"
	"testing"
)

// Freeze stops a child of this process, and returns when all its threads stand still. SIGCONT thaws it.
// The signal alone is not enough: until the thread that takes it gets a core, the others go on answering requests.
func Freeze(tb testing.TB, pid int) {
	tb.Helper()
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		tb.Fatal(err)
	}
	var status syscall.WaitStatus
	var err error = syscall.EINTR
	for errors.Is(err, syscall.EINTR) {
		_, err = syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
	}
	if err != nil {
		tb.Fatalf("waiting for process %d to stop: %v", pid, err)
	}
	if status.Exited() || status.Signaled() {
		tb.Fatalf("process %d ended before it could be frozen", pid)
	}
}
