// Package cogdiag carries the sdk's sources inside the program. No registry has the sdk, so each new plugin gets a
// copy.
package cogdiag

import "embed"

// Go is the part of this module that a plugin imports.
//
//go:embed go.mod go.sum internal/hash internal/kernel
//go:embed sdk/*.go sdk/fuzzy sdk/interaction sdk/internal sdk/nn sdk/server sdk/tensor
var Go embed.FS

// Python is the package in sdk/python. The patterns leave out what Python writes beside its sources.
//
//go:embed sdk/python/pyproject.toml sdk/python/cogdiag/py.typed
//go:embed sdk/python/cogdiag/*.py sdk/python/cogdiag/*/*.py sdk/python/cogdiag/*/*.pyi
var Python embed.FS
