//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// useAssembly chooses between the assembly and its Go twins. Only tests change it.
var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// useAVX512 is read by the assembly, which then does some of its work in wider vectors. Only tests change it.
var useAVX512 = useAssembly && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL
