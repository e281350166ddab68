package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// AuditEvent is a line of the audit trail, with the marks that it changed.
type AuditEvent struct {
	store.Event
	Name  string        `json:"name,omitempty" doc:"Who acted, if they came from a learning platform."`
	Marks []ChangedMark `json:"marks,omitempty" doc:"The marks that it corrected or removed, for up to 10,000 students. An erased student's are gone."`
}

// ChangedMark is what became of one response's mark. It does not name the student.
type ChangedMark struct {
	Response int64             `json:"response" doc:"The response's id."`
	Exercise string            `json:"exercise"`
	Old      change.MarkOutOf  `json:"old"`
	New      *change.MarkOutOf `json:"new,omitempty" doc:"It is left out if the response was removed."`
}

func markOf(response dataset.Response) change.MarkOutOf {
	return change.MarkOutOf{Score: response.Mark(), MaxScore: response.FullMarks()}
}

// marksKind is the records that hold changed marks. Each belongs to its student, so an erasure takes it with them.
const marksKind = "marks"

// marksPrefix starts the keys of one event's records.
func marksPrefix(event int) string { return fmt.Sprintf("%016d/", event) }

// changedMarks gathers an edit's changes by student. Its zero value is ready to use.
type changedMarks struct{ byStudent map[string][]ChangedMark }

// add notes a change. corrected is nil for a response that is removed.
func (c *changedMarks) add(old dataset.Response, corrected *dataset.Response) {
	mark := ChangedMark{Response: old.ID, Exercise: old.Exercise, Old: markOf(old)}
	if corrected != nil {
		mark.New = new(markOf(*corrected))
	}
	if c.byStudent == nil {
		c.byStudent = map[string][]ChangedMark{}
	}
	c.byStudent[old.Student] = append(c.byStudent[old.Student], mark)
}

func (c *changedMarks) store(e store.Editor) error {
	var records []store.Record
	for student, marks := range c.byStudent {
		value, err := json.Marshal(marks)
		if err != nil {
			return err
		}
		key := fmt.Sprintf("%s%016d", marksPrefix(e.EventID()), marks[0].Response)
		records = append(records, store.Record{Kind: marksKind, Key: key, Student: student, Value: value})
	}
	return e.PutRecords(records)
}

// mostMarks is where a page of the audit trail ends, and the most students whose marks one event shows.
const mostMarks = 10_000

// Events returns up to limit events, and whether there are more. They come after the one with the id after, in the
// order that is asked for, or from the start of that order if it is 0.
func (s *Service) Events(
	ctx context.Context, after, limit int, newestFirst bool,
) (page []AuditEvent, more bool, err error) {
	// A failure is only logged, so that the trail can be read even when the disk is full.
	if err := s.storeReads(context.WithoutCancel(ctx)); err != nil {
		s.logger.Error("who has read students could not be stored", "error", err)
	}
	read := s.store.Events
	if newestFirst {
		read, after = s.store.EventsBefore, cmp.Or(after, math.MaxInt)
	}
	events, err := read(ctx, after, limit+1)
	if err != nil {
		return nil, false, err
	}
	marks := 0
	for _, event := range events {
		if len(page) == limit || marks >= mostMarks {
			return page, true, s.nameLaunchers(ctx, page)
		}
		shown := AuditEvent{Event: event}
		if shown.Marks, err = s.marksOf(ctx, event); err != nil {
			return nil, false, err
		}
		marks += len(shown.Marks)
		page = append(page, shown)
	}
	return page, false, s.nameLaunchers(ctx, page)
}

func (s *Service) marksOf(ctx context.Context, event store.Event) (marks []ChangedMark, err error) {
	if event.Dataset == "" {
		return nil, nil
	}
	var records []store.Record
	err = s.store.Read(ctx, event.Dataset, func(r store.Reader) error {
		records, err = r.Records(marksKind, store.Span{Prefix: marksPrefix(event.ID), Limit: mostMarks})
		return err
	})
	if err != nil && !errors.Is(err, message.ErrNotFound) { // A deleted dataset's marks have gone with it.
		return nil, err
	}
	for _, record := range records {
		var own []ChangedMark
		if err := json.Unmarshal(record.Value, &own); err != nil {
			return nil, err
		}
		marks = append(marks, own...)
	}
	return marks, nil
}
