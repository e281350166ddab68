package ingest

import (
	"strconv"

	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

// note tells the user something about a file.
func (r *reader) note(path, code, text string, values ...any) {
	r.notes = append(r.notes, message.New(code, text, values...).About(path))
}

// skip notes why a file or a sheet that might have held answers is not read.
func (r *reader) skip(reason error) {
	r.skipped = append(r.skipped, reason)
	r.noteNotRead(reason)
}

func (r *reader) noteNotRead(reason error) { r.note("", "not_read", "not read: {reason}", reason) }

// Each of the next few notes how often something happened, unless it never did.

func (r *reader) noteDropped(path string, count int) {
	if count > 0 {
		r.note(path, "rows_dropped", "rows dropped for being no student's, such as averages: {count}", count)
	}
}

func (r *reader) noteUnscored(path string, count int) {
	if count > 0 {
		r.note(path, "rows_unscored", "rows with no score, read as not answered: {count}", count)
	}
}

func (r *reader) noteUnfinished(path string, count int) {
	if count > 0 {
		r.note(path, "attempts_unfinished", "attempts that are not finished, read as not answered: {count}", count)
	}
}

func (r *reader) noteCapped(path string, count int) {
	if count > 0 {
		r.note(path, "marks_capped", "marks below 0 or above the maximum, read as none or full marks: {count}", count)
	}
}

// noteHiddenRows tells of rows that the user may not know are there.
func (r *reader) noteHiddenRows(s *sheet) {
	const most = 8
	rows := listing.First(len(s.hiddenRows), most, func(i int) string { return strconv.Itoa(s.hiddenRows[i]) })
	switch {
	case len(s.hiddenRows) == 0:
	case r.HiddenRows == skipHidden:
		r.note(s.path, "hidden_rows_skipped", "hidden rows that were left out: {rows}", rows)
	default:
		r.note(s.path, "hidden_rows_read",
			"rows that are hidden or filtered out, and were read like the others: {rows}; "+
				"{option} leaves them out", rows, option("hidden_rows", skipHidden))
	}
}
