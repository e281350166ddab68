// Package private writes files that hold data about students.
package private

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/google/renameio/v2/maybe"
)

// WriteFile replaces the file at path, whole or not at all, by one that only its owner can read.
func WriteFile(path string, content []byte) error {
	const ownerOnly = 0o600
	// A file that is replaced passes its permissions on.
	if err := os.Chmod(path, ownerOnly); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; the file holds students and must be private, so choose another name", err)
	}
	return maybe.WriteFile(path, content, ownerOnly)
}
