package bolt

import (
	"bytes"
	"maps"
	"slices"

	"cogdiag/host/internal/store/packed"
)

// inRuns appends the responses of a student that are not in the journal, in order of id.
func (r *reader) inRuns(dst []packed.Response, student string) []packed.Response {
	prefix, cursor := prefixOf(student), r.responses.Cursor()
	for key, run := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, run = cursor.Next() {
		dst = packed.Split(dst, packed.Expand(run))
	}
	return dst
}

// history appends all of a student's responses to an empty list, in order of id.
func (r *reader) history(empty []packed.Response, student string) []packed.Response {
	history := r.inRuns(empty, student)
	if r.header.Journalled == 0 {
		return history
	}
	return r.journal().ApplyTo(history, student, r.header.Journalled)
}

// appendToRuns puts responses after those that a student has, filling up their last run first. A run is
// short, so that adding to it rewrites one page.
func (e *editor) appendToRuns(student string, responses []packed.Response) error {
	prefix, cursor := prefixOf(student), e.responses.Cursor()
	var key, run []byte // The student's last run.
	for next, stored := cursor.Seek(prefix); bytes.HasPrefix(next, prefix); next, stored = cursor.Next() {
		key, run = next, stored
	}
	e.spareRun = append(e.spareRun[:0], packed.Expand(run)...)
	key, run = bytes.Clone(key), e.spareRun
	for len(responses) > 0 {
		if key == nil || len(run) >= packed.RunBytes {
			key, run = slices.Concat(prefix, numberKey(int(responses[0].ID()))), run[:0]
		}
		for ; len(responses) > 0 && len(run) < packed.RunBytes; responses = responses[1:] {
			run = responses[0].AppendTo(run)
			e.noteEvent(responses[0], student)
		}
		// bbolt holds on to a value until the commit, so it gets a copy with no spare room.
		if err := e.responses.Put(key, packed.Condense(run)); err != nil {
			return err
		}
	}
	e.spareRun = run
	return nil
}

// rewriteRuns replaces all of a student's responses outside the journal.
func (e *editor) rewriteRuns(student string, responses []packed.Response) error {
	prefix, cursor := prefixOf(student), e.responses.Cursor()
	var keys [][]byte
	for key, run := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, run = cursor.Next() {
		keys = append(keys, key)
		for p := range packed.Each(packed.Expand(run)) {
			e.forgetEvent(p, student)
		}
	}
	for _, key := range keys {
		if err := e.responses.Delete(key); err != nil {
			return err
		}
	}
	return e.appendToRuns(student, responses)
}

// studentOfEvent returns whose response outside the journal has an event, or "" if none has.
func (e *editor) studentOfEvent(event string) string {
	if student, changed := e.changedEvents[event]; changed {
		return student
	}
	return string(e.events.Get([]byte(event)))
}

func (e *editor) noteEvent(p packed.Response, student string) {
	if event := p.Event(); len(event) > 0 {
		e.changedEvents[string(event)] = student
	}
}

// forgetEvent leaves alone an event that has passed to another student.
func (e *editor) forgetEvent(p packed.Response, student string) {
	if event := string(p.Event()); event != "" && e.studentOfEvent(event) == student {
		e.changedEvents[event] = ""
	}
}

// writeEvents brings the bucket of events up to date. It goes in order of key, because bbolt splits no page before
// the commit, and each insertion into the middle of one moves the rest.
func (e *editor) writeEvents() error {
	for _, event := range slices.Sorted(maps.Keys(e.changedEvents)) {
		key, student := []byte(event), e.changedEvents[event]
		var err error
		if student == "" {
			err = e.events.Delete(key)
		} else if string(e.events.Get(key)) != student {
			err = e.events.Put(key, []byte(student))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
