package change

import (
	"cmp"
	"slices"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// matchByID settles a person whose id or email is known.
func (m *matcher) matchByID(who *person) {
	holders, ofOtherSource := m.holdersOfID(who)
	if len(holders) == 0 {
		m.matchAcrossSources(who, ofOtherSource)
		return
	}
	fitting := slices.DeleteFunc(
		slices.Clone(holders),
		func(s *student) bool { return m.taken[s] != nil || !m.fits(who, s) },
	)
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(s *student) bool { return !shareGroup(who.groups, s.Groups) })
	}
	if len(fitting) == 1 {
		m.match(who, fitting[0])
		return
	}
	if other := m.taken[holders[0]]; other != nil && len(holders) == 1 && m.fits(who, holders[0]) {
		if m.isFurtherAttempt(who, other) || m.askIfAttempt(who, other) {
			other.rows, who.rows, who.status = append(other.rows, who.rows...), nil, Skipped
		}
		return
	}
	why := message.New("id_of_another", "the dataset has the id {id:q} for {known}. Who is {student:q}?",
		cmp.Or(who.id, who.email), describe(holders[0].Student), who.withGroups())
	for _, namesake := range m.namesakes(who) {
		holders = appendOnce(holders, namesake)
	}
	m.askWho(who, why, m.free(holders))
}

func (who *person) withGroups() string {
	return describe(dataset.Student{ID: who.written(), Groups: who.groups})
}

// free returns the students whom no row is yet.
func (m *matcher) free(students []*student) []*student {
	return slices.DeleteFunc(slices.Clone(students), func(s *student) bool { return m.taken[s] != nil })
}

// holdersOfID returns the students who have a person's email, or their id in the sheet's source. ofOtherSource is
// one who has that id from another source.
func (m *matcher) holdersOfID(who *person) (holders []*student, ofOtherSource *student) {
	if who.email != "" {
		holders = slices.Clone(m.byIdentifier[emailAlias(who.email)])
	}
	if who.id == "" {
		return holders, nil
	}
	source := m.sheet.source()
	for _, s := range m.byIdentifier[dataset.Alias{Source: source, ID: who.id}] {
		holders = appendOnce(holders, s)
	}
	switch s := m.byID[who.id]; {
	case s == nil:
	case s.isListed || m.sourceOfID(s) == source:
		holders = appendOnce(holders, s)
	default:
		ofOtherSource = s
	}
	return holders, ofOtherSource
}

// sourceOfID returns the source from which a student has the id that the dataset knows them by.
func (m *matcher) sourceOfID(s *student) string {
	for _, alias := range s.Aliases {
		if alias.ID == s.ID && alias.Source != dataset.NameSource {
			return alias.Source
		}
	}
	if m.bank.hasRowNumbers && s.Name == "" && m.isRowNumber(s) {
		return rowSource
	}
	return dataset.OwnSource
}

// fits reports whether nothing speaks against a person being the student who has their id.
func (m *matcher) fits(who *person, s *student) bool {
	names := namesOf(s.Student)
	if s.Name == "" && s.ID == who.id {
		names = nil
	}
	if who.name == "" || len(names) == 0 {
		// Each class may number its pupils from 1, or list them by their first names.
		const longestListNumber = 3
		isLocal := who.email == "" && (len(who.id) <= longestListNumber || !hasDigit(who.id))
		return !isLocal || !inOtherGroups(who.groups, s.Groups)
	}
	return isNamedLike(s.Student, who.name)
}

// isNamedLike reports whether a student has been called by a name, or nearly.
func isNamedLike(s dataset.Student, name string) bool {
	names := namesOf(s)
	return slices.Contains(names, name) || slices.ContainsFunc(names, func(known string) bool {
		return nameKey(known) == nameKey(name) || areNear(plainNameOf(known), plainNameOf(name))
	})
}

// matchAcrossSources deals with an id that a student has from another source, where it may be another child's.
func (m *matcher) matchAcrossSources(who *person, ofOtherSource *student) {
	if ofOtherSource == nil || m.taken[ofOtherSource] != nil {
		return
	}
	theirs := m.sourceOfID(ofOtherSource)
	switch {
	case who.name != "" && ofOtherSource.Name != "":
		if nameKey(who.name) == nameKey(ofOtherSource.Name) {
			m.match(who, ofOtherSource)
		}
	case theirs == dataset.OwnSource || m.sheet.source() == dataset.OwnSource:
		m.askWho(who, message.New("id_from_elsewhere",
			"the dataset has the id {id:q} from another source, where it may be another child's. Who is {student:q}?",
			who.id, who.withGroups()), []*student{ofOtherSource})
	}
}
