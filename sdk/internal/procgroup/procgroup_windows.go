package procgroup

import "syscall"

// Attr keeps the console's Ctrl-C from a new process.
func Attr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Kill does nothing: Windows cannot signal a group, so only the plugin's own process is ended.
func Kill(int) {}
