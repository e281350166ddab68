package ingest

import (
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/formula"
)

// responseWriter writes responses.csv. It works in bytes, as there may be a hundred million rows.
type responseWriter struct {
	data *dataset.Dataset
	// isPlain is set if the responses have only scores and times.
	isPlain bool
	// The optional columns that some response has a value in.
	hasMaxScore, hasTime, hasOrder, hasChoice, hasEvent, hasSitting bool
	// statesMaxScore says of each exercise whether any response has its full marks.
	// The reader then wants them in every row.
	statesMaxScore []bool
	// needsSteps says of each student whether their order depends on arrival at a store, which no column holds.
	needsSteps []bool
	// lastSitting is that of the row before, which is mostly the same.
	lastSitting     string
	lastSittingCell []byte
}

func newResponseWriter(data *dataset.Dataset) *responseWriter {
	w := &responseWriter{
		data:           data,
		statesMaxScore: make([]bool, len(data.Exercises)),
		needsSteps:     make([]bool, len(data.Students)),
	}
	w.isPlain = !data.HasDetails()
	if w.isPlain {
		w.hasTime = data.Responses.Time != nil
		return w
	}
	for student := range data.Students {
		w.findColumns(student)
	}
	return w
}

// findColumns finds the columns that a student's responses need.
func (w *responseWriter) findColumns(student int) {
	var hasUndated, hasUnordered, cameApart bool
	var firstArrival int64
	lo, hi := w.data.Span(student)
	for i := lo; i < hi; i++ {
		response := w.data.Response(i)
		if i == lo {
			firstArrival = response.Arrival
		}
		if response.MaxScore != 0 {
			w.hasMaxScore = true
			w.statesMaxScore[w.data.Responses.Exercise[i]] = true
		}
		w.hasTime = w.hasTime || response.Time != 0
		w.hasOrder = w.hasOrder || response.Order != 0
		w.hasChoice = w.hasChoice || response.Choice != ""
		w.hasEvent = w.hasEvent || response.Event != ""
		w.hasSitting = w.hasSitting || response.Sitting != ""
		hasUndated = hasUndated || response.Time == 0
		hasUnordered = hasUnordered || response.Order == 0
		cameApart = cameApart || response.Arrival != firstArrival
	}
	if hasUndated && hasUnordered && cameApart && w.data.Responses.Order != nil {
		w.needsSteps[student], w.hasOrder = true, true
	}
}

func (w *responseWriter) header() string {
	names := []string{responsesSchema.example()}
	for _, column := range []struct {
		name   string
		isUsed bool
	}{
		{"max_score", w.hasMaxScore}, {"time", w.hasTime}, {"order", w.hasOrder},
		{"choice", w.hasChoice}, {"event", w.hasEvent}, {"sitting", w.hasSitting},
	} {
		if column.isUsed {
			names = append(names, column.name)
		}
	}
	return strings.Join(names, ",") + "\n"
}

// writeResponses writes each student's responses in the order of their history.
func writeResponses(out io.Writer, data *dataset.Dataset) error {
	w := newResponseWriter(data)
	exercises := make([][]byte, len(data.Exercises))
	for i, exercise := range data.Exercises {
		exercises[i] = append(appendText(nil, exercise.ID), ',')
	}
	rows := []byte(w.header())
	for index, student := range data.Students {
		id := append(appendText(nil, student.ID), ',')
		for _, position := range data.History(index) {
			rows = append(rows, id...)
			rows = append(rows, exercises[data.Responses.Exercise[position]]...)
			rows = w.appendFromScore(rows, int(position))
			if len(rows) < bufferBytes {
				continue
			}
			if _, err := out.Write(rows); err != nil {
				return err
			}
			rows = rows[:0]
		}
	}
	_, err := out.Write(rows)
	return err
}

// writeSheets writes the responses that a change makes of some sheets.
func writeSheets(out io.Writer, decided *change.Change, sheets []dataset.Sheet) error {
	w := &responseWriter{hasSitting: true}
	hasMaxScore := func(column dataset.Column) bool { return column.MaxScore != 0 }
	hasChoices := func(row dataset.Row) bool { return row.Choices != nil }
	hasTime := func(row dataset.Row) bool { return row.Time != 0 }
	for i, sheet := range sheets {
		w.hasMaxScore = w.hasMaxScore || slices.ContainsFunc(sheet.Columns, hasMaxScore)
		w.hasChoice = w.hasChoice || slices.ContainsFunc(sheet.Rows, hasChoices)
		w.hasTime = w.hasTime || decided.Sheets[i].Date != "" || slices.ContainsFunc(sheet.Rows, hasTime)
	}
	// cells has the exercise at each place in the last student's responses, which is mostly the next one's too.
	type cell struct {
		exercise string
		text     []byte
	}
	var cells []cell
	rows := []byte(w.header())
	err := decided.EachHistory(func(history change.History) error {
		id := append(appendText(nil, history.Student), ',')
		for i := range history.After {
			response := &history.After[i]
			if i == len(cells) {
				cells = append(cells, cell{})
			}
			if cells[i].exercise != response.Exercise {
				cells[i] = cell{response.Exercise, append(appendText(cells[i].text[:0], response.Exercise), ',')}
			}
			rows = append(rows, id...)
			rows = append(rows, cells[i].text...)
			rows = w.appendDetails(rows, response, true)
		}
		if len(rows) < bufferBytes {
			return nil
		}
		_, err := out.Write(rows)
		rows = rows[:0]
		return err
	})
	if err == nil {
		_, err = out.Write(rows)
	}
	return err
}

// appendFromScore appends a response's row from its score to the line's end.
func (w *responseWriter) appendFromScore(row []byte, position int) []byte {
	columns := &w.data.Responses
	if w.isPlain {
		row = appendShare(row, columns.Score[position])
		if w.hasTime {
			row = appendTime(append(row, ','), columns.Time[position], false)
		}
		return append(row, '\n')
	}
	response := w.data.Response(position)
	if w.needsSteps[columns.Student[position]] {
		response.Order = int64(columns.Order[position]) + 1
	}
	return w.appendDetails(row, &response, w.statesMaxScore[columns.Exercise[position]])
}

func (w *responseWriter) appendDetails(row []byte, response *dataset.Response, statesMaxScore bool) []byte {
	if response.MaxScore == 0 {
		row = appendShare(row, response.Score)
	} else {
		row = strconv.AppendFloat(row, response.Mark(), 'f', -1, 64)
	}
	if w.hasMaxScore {
		row = append(row, ',')
		if statesMaxScore {
			row = strconv.AppendFloat(row, float64(response.FullMarks()), 'f', -1, 32)
		}
	}
	if w.hasTime {
		row = appendTime(append(row, ','), response.Time, response.DateOnly)
	}
	if w.hasOrder {
		row = append(row, ',')
		if response.Order != 0 {
			row = strconv.AppendInt(row, response.Order, 10)
		}
	}
	if w.hasChoice {
		row = appendText(append(row, ','), response.Choice)
	}
	if w.hasEvent {
		row = appendText(append(row, ','), response.Event)
	}
	if w.hasSitting {
		if response.Sitting != w.lastSitting {
			w.lastSitting = response.Sitting
			w.lastSittingCell = appendText(w.lastSittingCell[:0], response.Sitting)
		}
		row = append(append(row, ','), w.lastSittingCell...)
	}
	return append(row, '\n')
}

func appendShare(row []byte, score float32) []byte {
	if score == 0 || score == 1 {
		return append(row, '0'+byte(score))
	}
	return strconv.AppendFloat(row, float64(score), 'f', -1, 32)
}

func appendTime(row []byte, milliseconds int64, dateOnly bool) []byte {
	switch {
	case milliseconds == 0:
		return row
	case dateOnly:
		return time.UnixMilli(milliseconds).UTC().AppendFormat(row, time.DateOnly)
	default:
		return time.UnixMilli(milliseconds).UTC().AppendFormat(row, time.RFC3339Nano)
	}
}

// appendText appends users' text as a cell of CSV.
func appendText(row []byte, text string) []byte {
	text = formula.Escape(text)
	if !strings.ContainsAny(text, ",\"\r\n") {
		return append(row, text...)
	}
	row = append(row, '"')
	row = append(row, strings.ReplaceAll(text, `"`, `""`)...)
	return append(row, '"')
}
