//go:build unix

package procgroup

import "syscall"

// Kill ends the group that pid leads, if there is one.
func Kill(pid int) { _ = syscall.Kill(-pid, syscall.SIGKILL) }
