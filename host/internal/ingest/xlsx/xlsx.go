// Package xlsx reads the cells of a workbook as text, with their full values and not as a spreadsheet shows them.
//
// Dates are written as in 2026-09-14 08:30:00. What a format adds to a number's meaning is kept: a percent sign, the
// zeros before an id, or the full marks after a score. A merged cell's value is given to the cells that it covers.
//
// The small parts of a workbook go through encoding/xml. Worksheets and shared strings are nearly all of the bytes, and
// go through a lexer that does not allocate. Nothing is written to disk.
package xlsx

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
)

// The limits of one workbook.
const (
	// MaxBytes bounds its size when unpacked.
	MaxBytes = 256 << 20
	// MaxCells counts blank cells too, up to the last one in each row that is filled.
	MaxCells = 10_000_000
	// MaxPacking finds a zip bomb, once it is past bombBytes. Spreadsheets pack to about a tenth.
	MaxPacking = 100
	bombBytes  = 8 << 20
)

// The ways in which reading fails, besides the errors of a damaged file.
var (
	ErrTooLarge     = errors.New("the workbook is too large")
	ErrTooManyCells = errors.New("the workbook has too many cells")
	errDamaged      = errors.New("the workbook is damaged")
)

// Uncalculated is the text of a formula whose value the file does not hold, as when a program wrote it.
const Uncalculated = "#UNCALCULATED!"

// Workbook is what a file holds.
type Workbook struct {
	// Sheets holds the visible worksheets, and Hidden names the others.
	Sheets []Sheet
	Hidden []string
	// Cells is counted as for [MaxCells].
	Cells       int
	HasPictures bool
}

// Sheet is one worksheet.
type Sheet struct {
	Name string
	// Rows holds those that have a value, in order.
	Rows []Row
	// Rounded has the columns whose numbers are longer than the 15 digits that a spreadsheet keeps, and end in zeros.
	Rounded map[int]bool
}

// Row holds only the cells that have a value.
type Row struct {
	// Number counts from 1.
	Number int
	Hidden bool
	cells  []cell
}

type cell struct {
	column int
	text   string
}

// Expand returns the row with its blank cells, in the memory of buffer.
func (r Row) Expand(buffer []string) []string {
	buffer = buffer[:0]
	for _, cell := range r.cells {
		for len(buffer) <= cell.column {
			buffer = append(buffer, "")
		}
		buffer[cell.column] = cell.text
	}
	return buffer
}

// reader holds what the worksheets of a workbook share.
type reader struct {
	parts map[string]*zip.File
	// unread is how many more bytes may be unpacked, since a damaged file can name one part many times.
	unread  uint64
	shared  []string
	formats []format
	// from1904 is set if days are counted from that year.
	from1904 bool
	// isStale is set if the values of formulas are to be calculated when the file is opened.
	isStale bool
	cells   int
}

type workbookPart struct {
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		OnLoad bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

// Read reads a workbook.
func Read(content []byte) (*Workbook, error) {
	r, err := open(content)
	if err != nil {
		return nil, err
	}
	root, err := r.linksOf("")
	if err != nil {
		return nil, err
	}
	var index workbookPart
	if err := r.decode(root.byKind["officeDocument"], &index); err != nil {
		return nil, err
	}
	r.from1904, r.isStale = index.Properties.From1904, index.Calculation.OnLoad
	links, err := r.linksOf(root.byKind["officeDocument"])
	if err != nil {
		return nil, err
	}
	if err := r.readFormats(links.byKind["styles"]); err != nil {
		return nil, err
	}
	if err := r.readShared(links.byKind["sharedStrings"]); err != nil {
		return nil, err
	}
	book := &Workbook{}
	for _, entry := range index.Sheets {
		if entry.State == "hidden" || entry.State == "veryHidden" {
			book.Hidden = append(book.Hidden, entry.Name)
			continue
		}
		sheet, err := r.readSheet(links.byID[entry.Link])
		if err != nil {
			return nil, err
		}
		sheet.Name = entry.Name
		book.Sheets = append(book.Sheets, sheet)
	}
	book.Cells = r.cells
	for name := range r.parts {
		book.HasPictures = book.HasPictures || strings.Contains(name, "/media/")
	}
	return book, nil
}

// open goes by the sizes that an archive declares, which archive/zip holds it to.
func open(content []byte) (*reader, error) {
	if len(content) > MaxBytes {
		return nil, ErrTooLarge
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	r := &reader{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		r.parts[partName(part.Name)] = part
		r.unread += min(part.UncompressedSize64, MaxBytes+1)
	}
	if r.unread > min(MaxBytes, max(bombBytes, MaxPacking*uint64(len(content)))) {
		return nil, ErrTooLarge
	}
	return r, nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// unpack returns a part, with room for the byte that the lexer puts after it.
func (r *reader) unpack(name string) ([]byte, error) {
	part := r.parts[name]
	if part == nil || part.UncompressedSize64 > r.unread {
		return nil, errDamaged
	}
	r.unread -= part.UncompressedSize64
	packed, err := part.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = packed.Close() }()
	content := make([]byte, part.UncompressedSize64, part.UncompressedSize64+1)
	if _, err := io.ReadFull(packed, content); err != nil {
		return nil, err
	}
	// The checksum is tested at the end.
	_, err = io.Copy(io.Discard, packed)
	return content, err
}

func (r *reader) decode(name string, into any) error {
	content, err := r.unpack(name)
	if err != nil {
		return err
	}
	return xml.Unmarshal(content, into)
}

// links holds the names of the parts that one part refers to.
type links struct{ byID, byKind map[string]string }

// linksOf reads the links of a part, or those of the whole file if name is empty.
func (r *reader) linksOf(name string) (links, error) {
	var list struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Kind   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	dir, base := path.Split(name)
	err := r.decode(dir+"_rels/"+base+".rels", &list)
	found := links{byID: map[string]string{}, byKind: map[string]string{}}
	for _, link := range list.Links {
		if !strings.HasPrefix(link.Target, "/") {
			link.Target = path.Join(dir, link.Target)
		}
		found.byID[link.ID] = partName(link.Target)
		found.byKind[path.Base(link.Kind)] = partName(link.Target)
	}
	return found, err
}
