package model

import (
	"context"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
)

// Filter picks students and concepts by id, in the order given. An empty list means all.
type Filter struct {
	Students, Concepts []string
	// Groups keeps only the students who are in one of them.
	Groups []string
	// Period keeps only the answers given in it.
	Period dataset.Period
	// LeastEvidence, unless it is 0, asks for the figures, all but Mastery, only where a student has that many
	// answers on a concept. The model's other figures may then be NaN. In a wide bank that costs far less.
	LeastEvidence int
	// OwnPrior is for figures that will be averaged. If the model can, it takes the students as one group with a prior
	// of their own, in a single batch; see [sdk.Query.OwnPrior].
	OwnPrior bool
}

// pick returns the students that a filter asks about, and refuses those that it names and the model cannot take.
func (s *Snapshot) pick(ctx context.Context, a *answers, filter Filter) ([]history, error) {
	histories, err := a.named(filter.Students)
	if err != nil {
		return nil, err
	}
	if histories, err = a.inGroups(histories, filter.Groups); err != nil {
		return nil, err
	}
	if len(filter.Students) == 0 {
		histories = s.withoutUntaken(histories)
	}
	return histories, s.admit(ctx, a, histories)
}

// named returns the students with these ids, or everyone if there are none.
func (a *answers) named(ids []string) ([]history, error) {
	if len(ids) == 0 {
		return a.everyone(), nil
	}
	histories := make([]history, 0, len(ids))
	for _, id := range distinct(ids) {
		student, ok := a.data.StudentIndex(id)
		if !ok {
			return nil, UnknownStudent(id)
		}
		histories = append(histories, a.history(student))
	}
	return histories, nil
}

// UnknownStudent is the error for a student who is not in the data that a question is about.
func UnknownStudent(id string) error {
	return message.Invalid("student", "student_not_in_data", "{student:q} is not in the data; check the id", id)
}

// inGroups returns the students who are in any of the groups, or all if there are none.
func (a *answers) inGroups(histories []history, groups []string) ([]history, error) {
	if len(groups) == 0 {
		return histories, nil
	}
	known := a.data.Groups()
	for _, group := range groups {
		if _, found := slices.BinarySearch(known, group); !found {
			return nil, message.Invalid("group", "group_not_in_data",
				"no student is in {group:q}; the groups are: {groups}", group, listing.Quoted(known))
		}
	}
	groups = slices.Sorted(slices.Values(groups))
	isAsked := func(group string) bool {
		_, found := slices.BinarySearch(groups, group)
		return found
	}
	return slices.DeleteFunc(histories, func(h history) bool { return !slices.ContainsFunc(h.Groups, isAsked) }), nil
}

// distinct returns ids in their order, without repeats.
func distinct(ids []string) []string {
	seen := make(map[string]bool, len(ids))
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
}
