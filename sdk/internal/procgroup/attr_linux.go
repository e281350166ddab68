package procgroup

import "syscall"

// Attr puts a new process in a group of its own, and signals it when the thread that started it ends.
// The signal reaches a plugin that hangs before it begins to watch its standard input.
func Attr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
