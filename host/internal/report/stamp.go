package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/xuri/excelize/v2"
)

// Stamp says which version of a model made an export, and when.
type Stamp struct {
	Model   string
	Version int
	Time    time.Time
}

// stampable is a writer or a format that has a place for a [Stamp].
type stampable interface{ setStamp(Stamp) }

// PutStamp has a writer that has written nothing yet include a stamp: [NewCSV] in three more columns, and a workbook
// among its properties. A wide table has no place for one, since each of its columns is a concept.
func PutStamp(w Writer, stamp Stamp) {
	if target, ok := w.(stampable); ok {
		target.setStamp(stamp)
	}
}

func (w *writer) setStamp(stamp Stamp) {
	if target, ok := w.format.(stampable); ok {
		target.setStamp(stamp)
	}
}

func (f *csvFormat) setStamp(stamp Stamp) {
	f.moreColumns = ",model,model_version,exported_at"
	f.suffix = fmt.Sprintf(",%s,%d,%s", appendCell(nil, stamp.Model), stamp.Version, stamp.Time.Format(time.RFC3339))
}

// workbookStamp is part of each writer of a workbook.
type workbookStamp struct{ stamp Stamp }

func (w *workbookStamp) setStamp(stamp Stamp) { w.stamp = stamp }

// describe puts the stamp, if there is one, among a workbook's properties.
func (w *workbookStamp) describe(book *excelize.File) error {
	if w.stamp.Model == "" {
		return nil
	}
	day := w.stamp.Time.Format(time.DateOnly)
	return book.SetDocProps(&excelize.DocProperties{
		Creator:     "cogdiag",
		Version:     strconv.Itoa(w.stamp.Version),
		Description: fmt.Sprintf("Model %s, version %d, exported on %s", w.stamp.Model, w.stamp.Version, day),
	})
}
