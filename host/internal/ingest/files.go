package ingest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"cogdiag/host/internal/listing"
	"cogdiag/sdk"
)

// The limits of one file, and of a folder. Those of a whole dataset are in package dataset.
const (
	MaxFileBytes = 4 << 30
	MaxRowBytes  = 1 << 20
	MaxSheets    = 1000
)

var (
	textExtensions     = []string{".csv", ".tsv", ".tab", ".txt"}
	workbookExtensions = []string{".xlsx", ".xlsm"}
	foreignExtensions  = []string{".xls", ".xlsb", ".ods", ".numbers", ".zip", ".gz"}
)

const foreignRemedy = `unpack it if it is an archive, or save it as xlsx with no password or as "CSV UTF-8"`

// file is a name in a file system, and what messages call it.
type file struct {
	files      fs.FS
	name, path string
}

func (f file) stem() string {
	return strings.TrimSuffix(filepath.Base(f.name), filepath.Ext(f.name))
}

func (f file) hasExtension(extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(f.name)))
}

// addFolder takes the sheets of a folder's files. dir leads their names in messages.
func (r *reader) addFolder(files fs.FS, dir string) error {
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return unreadable(filepath.Join(dir, "."), err)
	}
	var found []file
	named := map[string]bool{}
	for _, entry := range entries {
		f := file{files, entry.Name(), filepath.Join(dir, entry.Name())}
		// Systems and spreadsheets leave hidden files and lock files about.
		isLitter := strings.HasPrefix(f.name, ".") || strings.HasPrefix(f.name, "~$")
		if !entry.IsDir() && !isLitter && f.hasExtension(slices.Concat(textExtensions, workbookExtensions, foreignExtensions)...) {
			found = append(found, f)
			named[bare(f.stem())] = named[bare(f.stem())] || !f.hasExtension(foreignExtensions...)
		}
	}
	whole := wholeAnswers(named)
	taken := map[string]file{}
	for _, f := range found {
		name := bare(f.stem())
		switch role := roleOf(name); {
		case f.hasExtension(foreignExtensions...):
			if !named[name] && (whole == "" || role != answersRole) {
				r.skip(sdk.Invalid(f.path, "this kind of file is not read; %s", foreignRemedy))
			}
		case role == answersRole && whole != "" && name != whole:
			if r.mayHoldAnswers(f) {
				r.note(f.path, "not read, as the %s file has the answers; to merge them, name both to cogdiag import", whole)
			}
		case role == tagsRole && name != "exercises" && named["exercises"]:
			if r.QMatrix == "" {
				r.note(f.path, "not read, as the exercises file has the tags; to use it instead, give --q-matrix")
			}
		default:
			if twin, ok := taken[strings.ToLower(f.stem())]; ok && (role != tagsRole || r.QMatrix == "") {
				return sdk.Invalid(f.path, "it could be a copy of %q or more data; remove one, or give them different names", twin.name)
			}
			taken[strings.ToLower(f.stem())] = f
			if err := r.addFile(f, role != answersRole || name == whole); err != nil {
				return err
			}
		}
	}
	return nil
}

// wholeAnswers returns the name, if a folder has it, under which a layout keeps all of its answers.
// Other tables there are splits, raw marks or results.
func wholeAnswers(named map[string]bool) string {
	for _, name := range []string{"responses", "totaldata", "response", "record"} {
		if named[name] {
			return name
		}
	}
	if named["data"] && named["q"] {
		return "data"
	}
	return ""
}

// mayHoldAnswers looks at a text file's first rows. A workbook is not worth opening to find out.
func (r *reader) mayHoldAnswers(f file) bool {
	if f.hasExtension(workbookExtensions...) {
		return true
	}
	sheets, err := f.sheets(r.Encoding)
	if err == nil {
		_, err = r.recognise(sheets[0])
	}
	return err == nil
}

// addFile takes a file's sheets. One that is not needed may turn out to be no part of the dataset.
func (r *reader) addFile(f file, needed bool) error {
	sheets, err := f.sheets(r.Encoding)
	if err != nil && !needed && f.hasExtension(".txt") {
		r.skip(err)
		return nil
	}
	for _, s := range sheets {
		if s.hidden != nil {
			r.note(f.path, "hidden sheets are not read: %s", listing.Quoted(s.hidden))
		}
		for _, row := range s.cells {
			r.cells += len(row)
		}
		s.needed = needed && len(sheets) == 1
		if s.role = r.roleOfSheet(s); s.role != tagsRole || r.QMatrix == "" {
			r.sheets = append(r.sheets, s)
		}
	}
	if r.cells > MaxWorkbookCells {
		return atRow(f.path, 0, errTooManyCells)
	}
	if len(r.sheets) > MaxSheets {
		return sdk.Invalid(f.path, "more than %d files and worksheets; import them in parts", MaxSheets)
	}
	return err
}

// addQMatrix takes the file that the user named as the Q-matrix.
func (r *reader) addQMatrix(f file) error {
	s, err := f.firstSheet(r.Encoding, func(s *sheet) bool { return r.roleOfSheet(s) == tagsRole })
	if err != nil {
		return err
	}
	s.role = tagsRole
	r.sheets = append(slices.DeleteFunc(r.sheets, func(other *sheet) bool { return other.path == s.path }), s)
	return nil
}

// firstSheet returns the first sheet that fits, or else the very first.
func (f file) firstSheet(encoding string, fits func(*sheet) bool) (*sheet, error) {
	sheets, err := f.sheets(encoding)
	if err != nil {
		return nil, err
	}
	return sheets[max(0, slices.IndexFunc(sheets, fits))], nil
}

// sheets returns at least one sheet, or an error.
func (f file) sheets(encoding string) ([]*sheet, error) {
	opened, err := f.files.Open(f.name)
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	defer func() { _ = opened.Close() }()
	info, err := opened.Stat()
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	size, reopen := info.Size(), func() (io.ReadCloser, error) { return f.files.Open(f.name) }
	if !info.Mode().IsRegular() {
		// A pipe can be read only once.
		content, err := io.ReadAll(io.LimitReader(opened, MaxFileBytes+1))
		if err != nil {
			return nil, unreadable(f.path, err)
		}
		size, reopen = int64(len(content)), func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	}
	if size > MaxFileBytes {
		return nil, sdk.Invalid(f.path, "the file is larger than %d GiB; split the data", MaxFileBytes>>30)
	}
	start, err := readStart(reopen, len(zipSignature))
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	if string(start) == zipSignature {
		content, err := readStart(reopen, int(min(size, MaxWorkbookBytes+1)))
		if err != nil {
			return nil, unreadable(f.path, err)
		}
		return worksheets(f, content)
	}
	s := &sheet{path: f.path, name: bare(f.stem()), label: f.stem(), text: &text{reopen: reopen, size: int(size), encoding: encoding}}
	return []*sheet{s}, s.readTop()
}

// readStart returns the first n bytes, or all if there are fewer.
func readStart(open func() (io.ReadCloser, error), n int) ([]byte, error) {
	opened, err := open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	return io.ReadAll(io.LimitReader(opened, int64(n)))
}

func unreadable(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return sdk.Invalid(path, "cannot be read (%v); check the path and its permissions", err)
}
