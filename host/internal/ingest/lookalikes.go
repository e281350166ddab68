package ingest

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
)

// Any difference tells two ids apart, since 007 and 7 may be two children, and a and A two concepts. But more often one
// of them is a slip of the hand or a spreadsheet's doing, so the user is told.

// noteLookalikes tells of concepts, groups and students whose ids are nearly the same.
func (r *reader) noteLookalikes(data *dataset.Dataset) {
	if alike := lookalikes(r.conceptIDs(data)); alike != nil {
		r.note("", "concepts_alike", "concepts that look alike, and were read as different ones: {concepts}; "+
			"if they are the same, write them the same", listing.Quoted(alike))
	}
	if alike := lookalikes(r.groupNames()); alike != nil {
		r.note("", "groups_alike", "groups that look alike, and were read as different ones: {groups}; "+
			"if they are the same, write them the same", listing.Quoted(alike))
	}
	// One program writes a log's ids in one way. A second spelling shows as a student whom the list of them lacks.
	if len(r.students) == 0 || len(data.Students) == len(r.students) {
		return
	}
	var ids []string
	for _, student := range data.Students {
		ids = append(ids, student.ID)
	}
	if alike := lookalikes(ids); alike != nil {
		r.note("", "students_alike", "ids that look alike, and were read as different students: {students}; "+
			"if they are the same, write them the same in every file", listing.Quoted(alike))
	}
}

// conceptIDs returns those of a dataset and of the gradebooks beside it.
func (r *reader) conceptIDs(data *dataset.Dataset) []string {
	var ids []string
	for _, concept := range data.Concepts {
		ids = append(ids, concept.ID)
	}
	for _, sheet := range r.gradebooks {
		for _, column := range sheet.Columns {
			ids = append(ids, column.Concepts...)
		}
	}
	return sortedSet(ids)
}

// groupNames returns the groups in the list of students.
func (r *reader) groupNames() []string {
	names := map[string]bool{}
	for _, student := range r.students {
		for _, group := range student.Groups {
			names[group] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// lookalikes returns, pair by pair, those of some distinct ids that have the same [looks].
func lookalikes(ids []string) (pairs []string) {
	firstWith := map[string]string{}
	for _, id := range ids {
		key := looks(id)
		if first, isAlike := firstWith[key]; isAlike {
			pairs = append(pairs, first, id)
		} else {
			firstWith[key] = id
		}
	}
	return pairs
}

// looks drops what [looseID] does, and also width, spaces, unseen characters, a full stop, and zeros before a number.
func looks(id string) string {
	id = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(id))
	id = strings.TrimSuffix(looseID(id), ".")
	if isWhole(id) {
		return strings.TrimLeft(id, "0")
	}
	return id
}
