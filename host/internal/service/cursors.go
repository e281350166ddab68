package service

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// A cursor is a random key under which the store keeps how far an export had come. So it tells nothing of anyone, and
// a store that has been put back to an earlier day lacks the cursors of the days that it lost.
const (
	cursorKind = "export-cursor"
	cursorLife = 45 * 24 * time.Hour
	// StartCursor asks for all the students, and for a first cursor.
	StartCursor = "start"
)

// cursorPattern matches what [rand.Text] returns.
var cursorPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// exportState is what an export was made from.
type exportState struct {
	Dataset string `json:"dataset"`
	// Created tells the dataset from one that has replaced it.
	Created  time.Time `json:"created"`
	Revision uint64    `json:"revision"`
	// Figures is a hash of the question and of all in the model that answered it, and ViewRevision is the revision that
	// the model had taken in. An export of answers has neither.
	Figures      string `json:"figures,omitempty"`
	ViewRevision uint64 `json:"view_revision,omitzero"`
}

// changeFilter limits a selection to the students who have changed since an earlier export. It serves one export.
type changeFilter struct {
	// earlier is the zero value if there is no export to go on from.
	earlier, now exportState
	tookAll      bool
}

// openCursor returns nil for an empty cursor. One that the store does not have starts over.
func (s *Service) openCursor(ctx context.Context, who auth.Identity, name, cursor string) (*changeFilter, error) {
	if cursor == "" {
		return nil, nil
	}
	// That an export starts over would tell a teacher of changes in other classes.
	if err := checkSeesEveryone(who); err != nil {
		return nil, err
	}
	filter := &changeFilter{now: exportState{Dataset: name}}
	if cursor == StartCursor {
		return filter, nil
	}
	if !cursorPattern.MatchString(cursor) {
		return nil, message.Invalid("changed_since", "cursor_malformed",
			"{cursor:q} is not a cursor; give the one that came with the last export, or {start:q} for a first one",
			cursor, StartCursor)
	}
	var err error
	filter.earlier, _, err = items.Get[exportState](ctx, s.store, cursorKind, cursor)
	return filter, err
}

// noteFigures records all that a student's figures follow from, besides their own answers and the bank. Other
// students' answers are part of that while the model has exercises that it was not fitted to.
func (f *changeFilter) noteFigures(q Question, served *Served, v *view) {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %q ", slices.Sorted(slices.Values(q.Groups)), q.Concepts, q.Quiz, q.Zone)
	_, _ = fmt.Fprintln(sum, q.Period.Since.UnixMilli(), q.Period.AsOf.UnixMilli(), q.Version)
	_, _ = fmt.Fprintln(sum, served.Name, served.Version, served.Model.Digest(), v.basis.respondents)
	// The warnings name the exercises whose text has yet to be read.
	_, _ = fmt.Fprintln(sum, v.warnings)
	f.now.Figures, f.now.ViewRevision = fmt.Sprintf("%x", sum.Sum(nil)), v.revision
}

// keep returns those of the selected students whom the export must have. Both lists are in order of id.
func (f *changeFilter) keep(r store.Reader, selected []string, isByGroup bool) ([]string, error) {
	info := r.Info()
	f.now.Created, f.now.Revision = info.Created, info.Revision
	f.tookAll = f.mustStartOver(info, isByGroup)
	if f.tookAll {
		return selected, nil
	}
	changed, err := r.ChangedSince(f.earlier.Revision)
	return slices.DeleteFunc(changed, func(id string) bool {
		_, isSelected := slices.BinarySearch(selected, id)
		return !isSelected
	}), err
}

// mustStartOver reports whether the students who have changed would not bring the earlier export up to date.
func (f *changeFilter) mustStartOver(info store.Info, isByGroup bool) bool {
	earlier, now := f.earlier, f.now
	switch {
	case earlier.Dataset != now.Dataset, !earlier.Created.Equal(now.Created), earlier.Revision > now.Revision:
		return true
	case earlier.Figures != now.Figures:
		return true
	case now.Figures != "" && info.BankRevision > earlier.ViewRevision:
		return true
	default:
		// Nothing is kept of who has gone, so they are told by their absence from a complete export.
		return info.ErasureRevision > earlier.Revision || isByGroup && info.RegroupRevision > earlier.Revision
	}
}

// keepCursor returns the cursor of the export that has been read.
func (f *changeFilter) keepCursor(ctx context.Context, kept items.Store) (string, error) {
	cursor := rand.Text()
	return cursor, items.Put(ctx, kept, cursorKind, cursor, f.now, time.Now().Add(cursorLife))
}
