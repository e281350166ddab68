// Package ingest turns files into a dataset, and a dataset back into the standard folder.
//
// Reading has four steps:
//
//   - files.go picks the files, and makes a sheet of each text file and of each worksheet in a workbook.
//   - recognise.go tells from a sheet's name and first rows what it holds, and in which layout.
//   - answers.go hands each sheet to its layout's file. All read their rows through a table, which deals with title rows and blank
//     rows. Those with a row per student share grid.go. cells.go and time.go read single values.
//   - reader.go gathers what the sheets say, so that several of them make one dataset.
//
// Files come from an [fs.FS], so a folder on disk and an upload take the same path.
//
// Bad input gives an [sdk.Invalid] error of one line, whose field is the file and row and whose message has the
// remedy. What was recognised, skipped or assumed is told in [Notes]. Nothing ambiguous is guessed: the message names
// both readings, and the field of [Format] that chooses, as a flag.
package ingest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/sdk"
)

// Options adjusts how a dataset is read. The zero value suits training.
type Options struct {
	Format
	// Known reports whether a model knows an exercise, which then needs no description.
	// When it is set, there may be no Q-matrix and no responses.
	Known func(exercise string) bool
	// Untagged accepts exercises that are neither described nor known, and gives them no concepts.
	Untagged bool
	// Responses says whether the dataset needs any.
	Responses Need
}

// Need is how much a caller depends on responses.
type Need int

// Responses must be there, are read if they are, or are read only where nothing else lists the exercises.
const (
	Required Need = iota
	Optional
	Ignored
)

// Notes are sentences for the user about what was recognised, skipped or assumed.
type Notes []string

// Read reads the dataset at the root of files.
func Read(files fs.FS, options Options) (*dataset.Dataset, Notes, error) {
	r, err := newReader(options, ".")
	if err == nil {
		err = r.addFolder(files, "")
	}
	if err == nil && options.QMatrix != "" {
		err = r.addQMatrix(file{files, options.QMatrix, options.QMatrix})
	}
	if err != nil {
		return nil, nil, err
	}
	return r.read()
}

// ReadPaths reads one or more folders and files on disk as one dataset.
func ReadPaths(paths []string, options Options) (*dataset.Dataset, Notes, error) {
	r, err := newReader(options, paths[0])
	if err != nil {
		return nil, nil, err
	}
	for i, path := range paths {
		switch info, statErr := os.Stat(path); {
		case statErr != nil:
			err = sdk.Invalid(path, "no such folder or file; give the one that holds the answers")
		case slices.Contains(paths[:i], path):
			err = sdk.Invalid(path, "it is named twice; name it once")
		case info.IsDir():
			err = r.addFolder(os.DirFS(path), path)
		default:
			err = r.addFile(onDisk(path), true)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if options.QMatrix != "" {
		if err := r.addQMatrix(onDisk(options.QMatrix)); err != nil {
			return nil, nil, err
		}
	}
	return r.read()
}

func onDisk(path string) file { return file{disk{}, path, filepath.Clean(path)} }

// disk opens files by the paths that users give.
type disk struct{}

func (disk) Open(path string) (fs.File, error) { return os.Open(path) }
