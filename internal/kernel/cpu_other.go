//go:build !amd64 || purego

package kernel

var useAssembly, useAVX512 = false, false
