// Package ingest turns files into a dataset, and a dataset back into the standard folder.
//
// Each layout has a file of its own (standard.go, pairs.go), and all read their rows through a table, which deals
// with encodings, delimiters, title rows and blank rows. cells.go and time.go read single values.
// Files come from an [fs.FS], so a folder on disk and an upload take the same path.
//
// Bad input gives an [sdk.Invalid] error of one line, whose field is the file and row and whose message has the
// remedy. What was skipped or assumed is told in [Notes]. Nothing ambiguous is guessed.
package ingest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// Options adjusts how a dataset is read. The zero value suits training.
type Options struct {
	// Known reports whether a model knows an exercise, which then needs no description.
	// When it is set, exercises.csv may be absent and there may be no responses.
	Known func(exercise string) bool
	// Responses says whether the folder needs any.
	Responses Need
}

// Need is how much a reader depends on a file.
type Need int

// A file must be there, is read if it is, or is never read.
const (
	Required Need = iota
	Optional
	Ignored
)

// Notes are sentences for the user about what was skipped or assumed.
type Notes []string

// ReadFolder reads the dataset in a folder on disk.
func ReadFolder(dir string, options Options) (*dataset.Dataset, Notes, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil, sdk.Invalid(dir, "no such folder; give the folder that holds %s and %s", responsesFile, exercisesFile)
	}
	return readStandard(&source{files: os.DirFS(dir), dir: dir}, options)
}

// Read reads the dataset at the root of files.
func Read(files fs.FS, options Options) (*dataset.Dataset, Notes, error) {
	return readStandard(&source{files: files}, options)
}

// source is a set of files being read, and the notes made so far.
type source struct {
	files fs.FS
	// dir leads the name of a file in messages.
	dir   string
	notes Notes
}

func (s *source) path(name string) string { return filepath.Join(s.dir, name) }

func (s *source) note(name, format string, args ...any) {
	s.notes = append(s.notes, s.path(name)+": "+fmt.Sprintf(format, args...))
}

// noteCount notes how often something happened, unless it never did.
func (s *source) noteCount(name string, count int, what string) {
	if count > 0 {
		s.note(name, "%s: %d", what, count)
	}
}
