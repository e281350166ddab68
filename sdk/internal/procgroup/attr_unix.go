//go:build unix && !linux

package procgroup

import "syscall"

// Attr puts a new process in a group of its own.
func Attr() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
