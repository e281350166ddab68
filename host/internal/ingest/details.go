package ingest

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// detailColumns are the optional columns that say more about each answer. Their names are common words, so a column
// that turns out to hold something else is left unread, unless the user named it.
var detailColumns = plain("order", "choice", "event", "sitting")

// kindsOfEvent are what logs write in a column that says what happened, where ours says which answer it was.
var kindsOfEvent = strings.Fields("answer answered attempt attempted submit submitted submission response responded " +
	"complete completed graded marked scored practice quiz test exam homework pretest posttest")

// detailReader reads the detailColumns of one sheet.
type detailReader struct {
	*reader
	sheet *sheet
	// The places of the columns in a row, or -1.
	order, choice, event, sitting int
	// hasKinds and hasIDs say what the event column has shown.
	hasKinds, hasIDs bool
}

// newDetailReader claims the detailColumns that a header has. It returns nil if there are none.
func (r *reader) newDetailReader(s *sheet, h *header) *detailReader {
	free := h.topRow
	free.cells = slices.Clone(free.cells)
	for _, position := range h.positions {
		if position >= 0 {
			free.cells[position] = ""
		}
	}
	places := r.match(free, schema{columns: detailColumns}).positions
	for i, column := range detailColumns {
		if r.foreign[column.name] && places[i] >= 0 {
			r.note(s.path, "column_foreign",
				"the column {name:q} is not what cogdiag means by that name, so it was not read", column.name)
			places[i] = -1
		}
	}
	if slices.Max(places) < 0 {
		return nil
	}
	h.claimed = append(h.claimed, places...)
	return &detailReader{
		reader: r, sheet: s,
		order: places[0], choice: places[1], event: places[2], sitting: places[3],
	}
}

// giveUp has the dataset read again without a column, unless the user asked for it. It returns the reason.
func (r *reader) giveUp(column string, reason error) error {
	if r.Columns[column] == "" {
		r.foreign[column] = true
	}
	return reason
}

// add keeps a response with the details in its row.
func (d *detailReader) add(
	row *table, student dataset.StudentRef, exercise dataset.ExerciseRef, response *dataset.Response,
) error {
	if cell := row.at(d.order); !isMissing(cell) {
		order, err := parseOrder(cell)
		if err != nil {
			return d.giveUp("order", err)
		}
		response.Order = order
	}
	if cell := row.at(d.choice); cell != "" {
		response.Choice = d.choiceOf(cell)
	}
	if cell := row.at(d.sitting); cell != "" {
		if err := dataset.CheckID("sitting", cell); err != nil {
			return d.giveUp("sitting", err)
		}
		response.Sitting = d.shared(cell)
		d.hasSittings = true
	}
	if cell := row.at(d.event); cell != "" {
		isKind := !d.hasIDs && slices.Contains(kindsOfEvent, bare(cell))
		d.hasKinds = d.hasKinds || isKind
		d.hasIDs = !isKind
		response.Event = strings.Clone(cell)
	}
	err := d.reader.add(student, exercise, response)
	if err != nil && message.Of(err).Field == "event" {
		return d.giveUp("event", err)
	}
	return err
}

func (d *detailReader) finish() error {
	if d.hasKinds && !d.hasIDs && d.Columns["event"] == "" {
		return d.giveUp("event",
			message.Invalid("event", "event_not_id", "the column says what happened, not to which answer"))
	}
	return nil
}

// at returns any cell of the row, cleaned.
func (t *table) at(position int) string { return cleanCell(at(t.record, position)) }

func parseOrder(cell string) (int64, error) {
	if order, err := strconv.ParseInt(cell, 10, 64); err == nil && order >= 0 {
		return order, nil
	}
	number, ok := asNumber(cell)
	if !ok || number < 0 || number != math.Trunc(number) || number > 1<<53 {
		return 0, message.Invalid("order", "order_not_whole", "{cell:q} is not a whole number; count up from 1", cell)
	}
	return int64(number), nil
}

// AsChoice returns as much of what a student wrote as a response can hold. One that is cut ends in an ellipsis.
func AsChoice(text string) (choice string, isCut bool) {
	const ellipsis = "…"
	text = CleanCell(strings.ToValidUTF8(text, "\ufffd"))
	if len(text) <= dataset.MaxChoiceBytes {
		return text, false
	}
	start := strings.ToValidUTF8(text[:dataset.MaxChoiceBytes-len(ellipsis)], "")
	return strings.TrimSpace(start) + ellipsis, true
}

// choiceOf is [AsChoice] for a cell of the sheet that is being read.
func (r *reader) choiceOf(cell string) string {
	choice, isCut := AsChoice(cell)
	if isCut {
		r.cutChoices++
	}
	return r.shared(choice)
}

// checkSittings refuses two answers by a student to one exercise in one sitting, as the second would replace the first.
func (r *reader) checkSittings(data *dataset.Dataset) error {
	seen := map[string]bool{}
	for i := range data.Responses.Len() {
		if !dataset.IsRepeat(data.Responses, i) {
			continue
		}
		if !dataset.IsRepeat(data.Responses, i-1) {
			seen = map[string]bool{data.Response(i - 1).Sitting: true}
		}
		response := data.Response(i)
		if response.Sitting != "" && seen[response.Sitting] {
			return r.giveUp("sitting", message.Invalid(r.place, "twice_in_sitting",
				"{student:q} has two answers to {exercise:q} in the sitting {sitting:q}; "+
					"give a retake a sitting of its own",
				response.Student, response.Exercise, response.Sitting))
		}
		seen[response.Sitting] = true
	}
	return nil
}
