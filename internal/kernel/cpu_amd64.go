//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// useAVX2 chooses between the assembly and its Go twins. Only tests change it.
var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA
