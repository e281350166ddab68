package change

import (
	"cmp"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// Renamed returns a student under another name. A sheet that has the old one still finds them.
func Renamed(s dataset.Student, name string) dataset.Student {
	former := namesOf(s)
	if s.Name == "" && s.ID == strings.ToLower(s.ID) && !strings.Contains(s.ID, " ") && isASCII(s.ID) {
		former = nil // Such an id is a user's name, and finds them as an id.
	}
	s.Name = name
	return withNames(s, former)
}

// withNames returns a student who is known by these names too.
func withNames(s dataset.Student, names []string) dataset.Student {
	for _, name := range names {
		isKnown := slices.ContainsFunc(namesOf(s), func(known string) bool { return nameKey(known) == nameKey(name) })
		if !isKnown {
			s.Aliases = append(slices.Clone(s.Aliases), dataset.Alias{Source: dataset.NameSource, ID: name})
		}
	}
	return s
}

// Whose marks a merge keeps where both students have one for a question in a sitting.
const (
	PreferKept  = "kept"
	PreferOther = "other"
)

// Merger is what it takes to make two students one.
type Merger struct {
	// Student is the one who is kept, with the groups, ids and names of both.
	Student dataset.Student
	// Moved has the other's responses that become theirs. Dropped has the rest, which they have already.
	Moved, Dropped []dataset.Response
	// Replaced has those of their own that give way to the other's.
	Replaced []dataset.Response
}

// Merge makes other one with kept. Two marks that differ for one question in one sitting suggest two children, so they
// are refused unless prefer says whose to keep.
func Merge(
	kept, other dataset.Student,
	keptResponses, otherResponses []dataset.Response,
	prefer string,
) (Merger, error) {
	if kept.ID == other.ID {
		return Merger{}, message.Invalid(
			"student",
			"merge_with_self",
			"a student cannot be merged with themselves; name another",
		)
	}
	merged := &student{Student: kept}
	if kept.Name == "" && len(namesOf(kept)) == 0 {
		merged.Name = cmp.Or(other.Name, firstOf(namesOf(other), isSet))
	}
	merged.Student = withNames(merged.Student, namesOf(other))
	merged.Groups = slices.Compact(slices.Sorted(slices.Values(slices.Concat(kept.Groups, other.Groups))))
	for _, alias := range other.Aliases {
		merged.addAlias(alias)
	}
	merged.addAlias(dataset.Alias{Source: dataset.OwnSource, ID: other.ID})
	if isEmail(other.ID) {
		merged.addAlias(emailAlias(other.ID))
	}

	merger := Merger{Student: merged.Student}
	for i, match := range dataset.MatchResponses(keptResponses, otherResponses, dataset.InBatch) {
		switch {
		case match.Outcome == dataset.Attempt:
			merger.Moved = append(merger.Moved, otherResponses[i])
		case match.Outcome == dataset.Repeat || prefer == PreferKept:
			merger.Dropped = append(merger.Dropped, otherResponses[i])
		case prefer == PreferOther:
			merger.Moved = append(merger.Moved, otherResponses[i])
			merger.Replaced = append(merger.Replaced, *match.Stored)
		default:
			return Merger{}, message.Conflict(
				"merge_marks_differ",
				"the two have different marks for {exercise:q} in one sitting, so they may be two students; "+
					"if not, choose whose to keep with {option}",
				match.Stored.Exercise,
				message.Option{Name: "prefer"},
			)
		}
	}
	return merger, nil
}
