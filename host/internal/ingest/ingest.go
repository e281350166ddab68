// Package ingest turns files into a dataset, and a dataset back into the standard folder.
//
// Reading has four steps:
//
//   - files.go picks the files, and makes a sheet of each text file and of each worksheet in a workbook.
//   - recognise.go tells from a sheet's name and first rows what it holds. layouts.go has the table of layouts.
//   - Each layout has a file. One with a row for each answer adds its responses to the dataset. One with a row for each
//     student only describes its columns as a grid, which grid.go reads into a [dataset.Sheet] and totals.go checks.
//     All read their rows through a table, which deals with title rows and blank rows.
//   - reader.go gathers what the sheets say, so that several of them make one [Reading].
//
// Files come from an [fs.FS], so a folder on disk and an upload take the same path.
//
// Bad input gives an error of one line, whose field is the file and row and whose message has the likeliest remedy
// first. Nothing ambiguous is guessed: it gives a [Doubt], whose choices are fields of [Format]. What was recognised,
// skipped or assumed is told in [Notes].
package ingest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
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

// Notes tell the user what was recognised, skipped or assumed.
type Notes = []message.Message

// Reading is what some files hold.
type Reading struct {
	// Data has all but the sheets: logs of answers, the Q-matrix, and lists of students and concepts.
	Data *dataset.Dataset
	// Sheets holds the tables with a row for each student, in the order of their files and tabs.
	// Which quiz each is, and who its students are, is for the caller to decide.
	Sheets []dataset.Sheet
	Notes  Notes

	from *reader
	// inOrder is set if the user named each file, and so gave them an order.
	inOrder bool
}

// Open reads the files at the root of a file system.
func Open(files fs.FS, options Options) (*Reading, error) {
	found, err := findAll(files, options)
	if err != nil {
		return nil, err
	}
	return found.read()
}

// OpenPaths reads one or more folders and files on disk.
func OpenPaths(paths []string, options Options) (*Reading, error) {
	found, err := findOnDisk(paths, options)
	if err != nil {
		return nil, err
	}
	reading, err := found.read()
	if err != nil {
		return nil, err
	}
	// A path that is a sheet's folder gives its files no order.
	hasSheets := func(path string) bool {
		isInside := func(s dataset.Sheet) bool { return filepath.Dir(s.Place) == filepath.Clean(path) }
		return slices.ContainsFunc(reading.Sheets, isInside)
	}
	reading.inOrder = !slices.ContainsFunc(paths, hasSheets)
	return reading, nil
}

func findAll(files fs.FS, options Options) (*reader, error) {
	r, err := newReader(options, ".")
	if err != nil {
		return nil, err
	}
	if err := r.addFolder(files, ""); err != nil {
		return nil, err
	}
	return r, r.addNamed(func(name string) file { return file{files, name, name} })
}

func findOnDisk(paths []string, options Options) (*reader, error) {
	r, err := newReader(options, paths[0])
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		switch info, statErr := os.Stat(path); {
		case statErr != nil:
			err = message.Invalid(path, "path_not_found", "no such folder or file; give the one that holds the answers")
		case slices.Contains(paths[:i], path):
			err = message.Invalid(path, "path_named_twice", "it is named twice; name it once")
		case info.IsDir():
			err = r.addFolder(os.DirFS(path), path)
		default:
			err = r.addFile(onDisk(path), true)
		}
		if err != nil {
			return nil, err
		}
	}
	return r, r.addNamed(onDisk)
}

func onDisk(path string) file { return file{disk{}, path, filepath.Clean(path)} }

// disk opens files by the paths that users give.
type disk struct{}

func (disk) Open(path string) (fs.File, error) { return os.Open(path) }
