package ingest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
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
	pictureExtensions  = []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".bmp", ".tif", ".tiff", ".pdf"}
)

var (
	foreignRemedy = message.New("save_as_table",
		`unpack it if it is an archive, or save it as xlsx with no password or as "CSV UTF-8"`)
	errPicture = invalid("file_is_picture",
		"this is a picture or a PDF, and marks cannot be read from one; give the spreadsheet itself, as xlsx or CSV")
)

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
	found, pictures := sortFiles(files, dir, entries)
	// named says, for each bare name, whether a file of a kind that can be read has it.
	named := map[string]bool{}
	for _, f := range found {
		name := bare(f.stem())
		named[name] = named[name] || !f.hasExtension(foreignExtensions...)
	}
	whole := wholeAnswers(named)
	if len(pictures) > 0 && whole == "" {
		defer r.skip(atRow(pictures[0].path, 0, errPicture))
	}
	taken := map[string]file{}
	for _, f := range found {
		name := bare(f.stem())
		switch role := roleOf(name); {
		case f.hasExtension(foreignExtensions...):
			if !named[name] && (whole == "" || role != answersRole) {
				r.skip(message.Invalid(f.path, "file_kind_unread", "this kind of file is not read; {remedy}",
					foreignRemedy))
			}
		case role == answersRole && whole != "" && name != whole && !r.isQuizFile(f):
			if r.mayHoldAnswers(f) {
				r.note(f.path, "other_answers_unread", "not read, as the {name} file has the answers", whole)
			} else if fault := r.quizFileFault(f); fault != nil {
				r.noteNotRead(fault)
			}
		case role == tagsRole && name != "exercises" && named["exercises"]:
			if r.QMatrix == "" {
				r.note(f.path, "other_tags_unread",
					"not read, as the exercises file has the tags; to use it instead, give {option}",
					option("q_matrix", ""))
			}
		default:
			if twin, ok := taken[strings.ToLower(f.stem())]; ok && (role != tagsRole || r.QMatrix == "") {
				return message.Invalid(f.path, "file_may_be_copy",
					"it could be a copy of {other:q} or more data; remove one, or give them different names", twin.name)
			}
			taken[strings.ToLower(f.stem())] = f
			if err := r.addFile(f, role != answersRole || name == whole); err != nil {
				return err
			}
		}
	}
	return nil
}

// sortFiles picks, from a folder's entries, the files that may hold tables and those that are pictures.
func sortFiles(files fs.FS, dir string, entries []fs.DirEntry) (tables, pictures []file) {
	tableExtensions := slices.Concat(textExtensions, workbookExtensions, foreignExtensions)
	for _, entry := range entries {
		f := file{files, entry.Name(), filepath.Join(dir, entry.Name())}
		// Systems and spreadsheets leave hidden files and lock files about.
		isLitter := strings.HasPrefix(f.name, ".") || strings.HasPrefix(f.name, "~$")
		switch {
		case entry.IsDir() || isLitter:
		case f.hasExtension(pictureExtensions...):
			pictures = append(pictures, f)
		case f.hasExtension(tableExtensions...):
			tables = append(tables, f)
		}
	}
	return tables, pictures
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
	sheets, err := r.sheetsOf(f)
	if err == nil {
		_, err = r.recognise(sheets[0])
	}
	return err == nil
}

// addFile takes a file's sheets. One that is not needed may turn out to be no part of the dataset.
func (r *reader) addFile(f file, needed bool) error {
	sheets, err := r.sheetsOf(f)
	if err != nil && !needed && f.hasExtension(".txt") {
		r.skip(err)
		return nil
	}
	for _, s := range sheets {
		if s.hiddenSheets != nil {
			r.note(f.path, "hidden_sheets", "hidden sheets are not read: {names}", listing.Quoted(s.hiddenSheets))
		}
		s.needed = needed && len(sheets) == 1
		s.role = r.roleOfSheet(s)
		isOverridden := s.role == tagsRole && r.QMatrix != "" || s.role == keyRole && r.Key != ""
		if !isOverridden {
			r.sheets = append(r.sheets, s)
		}
	}
	if len(r.sheets) > MaxSheets {
		return message.Invalid(f.path, "too_many_sheets",
			"more than {limit} files and worksheets; import them in parts", MaxSheets)
	}
	return err
}

// addNamed takes the files that the user named as the Q-matrix and as the key.
func (r *reader) addNamed(open func(name string) file) error {
	for _, given := range []struct {
		name string
		role role
	}{{r.QMatrix, tagsRole}, {r.Key, keyRole}} {
		if given.name == "" {
			continue
		}
		s, err := r.firstSheet(open(given.name), func(s *sheet) bool { return r.roleOfSheet(s) == given.role })
		if err != nil {
			return err
		}
		s.role = given.role
		// One file may have both the tags and the key.
		isSame := func(other *sheet) bool {
			return other.path == s.path && (other.role != tagsRole || s.role == tagsRole)
		}
		r.sheets = append(slices.DeleteFunc(r.sheets, isSame), s)
	}
	return nil
}

// firstSheet returns the first sheet of a file that fits, or else the very first.
func (r *reader) firstSheet(f file, fits func(*sheet) bool) (*sheet, error) {
	sheets, err := r.sheetsOf(f)
	if err != nil {
		return nil, err
	}
	return sheets[max(0, slices.IndexFunc(sheets, fits))], nil
}

// sheetsOf returns at least one sheet, or an error.
func (r *reader) sheetsOf(f file) ([]*sheet, error) {
	opened, err := f.files.Open(f.name)
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	defer func() { _ = opened.Close() }()
	info, err := opened.Stat()
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	size := info.Size()
	reopen := func() (io.ReadCloser, error) { return f.files.Open(f.name) }
	if !info.Mode().IsRegular() {
		// A pipe can be read only once.
		content, err := io.ReadAll(io.LimitReader(opened, MaxFileBytes+1))
		if err != nil {
			return nil, unreadable(f.path, err)
		}
		size = int64(len(content))
		reopen = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	}
	if size > MaxFileBytes {
		return nil, message.Invalid(f.path, "file_too_large", "the file is larger than {limit} GiB; split the data",
			MaxFileBytes>>30)
	}
	start, err := readStart(reopen, sniffedBytes)
	if err != nil {
		return nil, unreadable(f.path, err)
	}
	kind := http.DetectContentType(start)
	if kind == "application/pdf" || isPicture(kind, start) || f.hasExtension(pictureExtensions...) {
		return nil, atRow(f.path, 0, errPicture)
	}
	if bytes.HasPrefix(start, []byte(zipSignature)) {
		content, err := readStart(reopen, int(min(size, MaxWorkbookBytes+1)))
		if err != nil {
			return nil, unreadable(f.path, err)
		}
		return r.worksheets(f, content)
	}
	s := &sheet{path: f.path, name: bare(f.stem()), label: f.stem(), title: f.stem()}
	s.text = &text{reopen: reopen, size: int(size), encoding: r.Encoding}
	return []*sheet{s}, s.readTop()
}

// sniffedBytes is how much of a file tells its kind.
const sniffedBytes = 512

// isPicture wants a NUL too, since text that starts with "BM" would pass for a bitmap.
func isPicture(kind string, start []byte) bool {
	return strings.HasPrefix(kind, "image/") && bytes.IndexByte(start, 0) >= 0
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
	return message.Invalid(path, "file_unreadable", "cannot be read ({cause}); check the path and its permissions",
		err.Error())
}
