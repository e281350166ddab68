package change

import (
	"cmp"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// wholeClass is how many rows it takes for it to mean something that few of them are known.
const wholeClass = 10

// nameOrID is what to look a person up by. An id with no digit may be a first name.
func (who *person) nameOrID() string {
	if who.name == "" && who.email == "" && !hasDigit(who.id) {
		return who.id
	}
	return who.name
}

// namesakes returns the students who have a person's name, and whom no other row is.
func (m *matcher) namesakes(who *person) []*student {
	if who.nameOrID() == "" || m.before == 0 {
		return nil
	}
	return m.free(m.byIdentifier[nameAlias(who.nameOrID())])
}

// hasOtherID reports whether a student has an email, or an id in the sheet's source, and the person another.
func (m *matcher) hasOtherID(who *person, s *student) bool {
	if who.email != "" && hasEmail(s.Student) {
		return true
	}
	if who.id == "" || who.name == "" || isEmail(who.id) {
		return false
	}
	source := m.sheet.source()
	isIDAName := isEmail(s.ID) ||
		slices.ContainsFunc(namesOf(s.Student), func(name string) bool { return strings.HasPrefix(s.ID, name) })
	return hasAliasFrom(s.Student, source) || source == dataset.OwnSource && m.sourceOfID(s) == source && !isIDAName
}

// matchByName settles the people whose names are known. A name is enough only among the right classmates.
func (m *matcher) matchByName() {
	namesakesOf := map[*person][]*student{}
	var recognised []*student
	for _, who := range m.sheet.people {
		if who.status == matchedStudent {
			recognised = append(recognised, who.student)
		}
		if who.status != "" {
			continue
		}
		if namesakes := m.namesakes(who); len(namesakes) > 0 {
			namesakesOf[who] = namesakes
			if len(namesakes) == 1 && !inOtherGroups(who.groups, namesakes[0].Groups) &&
				!m.hasOtherID(who, namesakes[0]) {
				recognised = append(recognised, namesakes[0])
			}
		}
	}
	if len(namesakesOf) == 0 {
		return
	}
	company := m.companyOf(recognised)
	m.eachUnsettled(func(who *person) {
		plain := slices.DeleteFunc(m.free(namesakesOf[who]), func(s *student) bool {
			return m.hasOtherID(who, s) || !company.vouchesFor(who, s, len(namesakesOf[who]))
		})
		if len(plain) == 1 {
			m.match(who, plain[0])
		}
	})
	m.eachUnsettled(func(who *person) {
		doubtful := slices.DeleteFunc(m.free(namesakesOf[who]), func(s *student) bool {
			// Ids tell namesakes apart. But one that was typed may be wrong, if the namesake is missing from their
			// class.
			isTyped := m.sheet.Platform == "" || who.id == "" && m.sheet.Platform != moodlePlatform
			mayBeSlip := isTyped &&
				(company.isFamiliar && !inOtherGroups(who.groups, s.Groups) || lostZeros(who.id, s.ID))
			return m.hasOtherID(who, s) && !mayBeSlip
		})
		if len(doubtful) > 0 {
			m.askWho(
				who,
				message.New("name_is_known", "the dataset has {known} already. Is {student:q} the same student?",
					describe(doubtful[0].Student), who.withGroups()),
				doubtful,
			)
		}
	})
}

// lostZeros reports whether two ids differ only as a spreadsheet or a typist makes them.
func lostZeros(a, b string) bool {
	return a != "" && strings.EqualFold(withoutLeadingZeros(a), withoutLeadingZeros(b))
}

// company is who else is in a sheet, as far as they are recognised.
type company struct {
	*matcher
	// isFamiliar is set if too many of the sheet's names are known for that to be chance.
	isFamiliar bool
	// isStrange is set for a whole class of whom hardly anybody is known.
	isStrange bool
	// members counts the recognised students in each circle. A circle is a class or, for those in none, a sitting.
	members    map[string]int
	recognised map[*student]bool
	// isOneClass is set if one circle has most of them.
	isOneClass bool
}

func (m *matcher) companyOf(recognised []*student) *company {
	const beyondChance, largestClass = 10, 500
	c := &company{matcher: m, members: map[string]int{}, recognised: map[*student]bool{}}
	c.isFamiliar = 2*len(recognised) > len(m.sheet.people) || len(recognised) >= beyondChance
	c.isStrange = len(m.sheet.people) >= wholeClass && 5*len(recognised) <= len(m.sheet.people) && !c.isFamiliar
	if len(recognised) > largestClass {
		return c
	}
	for _, s := range recognised {
		c.recognised[s] = true
		for _, circle := range c.circles(s) {
			c.members[circle]++
			c.isOneClass = c.isOneClass || c.members[circle] > 1 && 2*c.members[circle] > len(recognised)
		}
	}
	return c
}

func (c *company) circles(s *student) []string {
	if len(s.Groups) > 0 {
		return s.Groups
	}
	var sittings []string
	for _, response := range c.responses(s) {
		if response.Sitting != "" {
			sittings = append(sittings, response.Sitting)
		}
	}
	slices.Sort(sittings)
	return slices.Compact(sittings)
}

// vouchesFor reports whether it is plain that a person is a student of their name, of whom there are so many.
func (c *company) vouchesFor(who *person, s *student, namesakes int) bool {
	if len(who.groups) > 0 && len(s.Groups) > 0 {
		// Two classes may share a group, such as their year.
		joins, isInMore := hasOtherGroup(who.groups, s.Groups), hasOtherGroup(s.Groups, who.groups)
		switch {
		case joins && isInMore:
			return false
		case !joins && !c.isStrange:
			return true
		}
	}
	if namesakes == 1 && !c.isOneClass && c.isFamiliar {
		return true
	}
	circles := c.circles(s)
	if len(c.responses(s)) == 0 && (len(circles) == 0 || shareGroup(who.groups, s.Groups)) {
		return namesakes == 1 // They are on a list and no more, so there are no marks to mix up.
	}
	themselves := 0
	if c.recognised[s] {
		themselves = 1
	}
	hasClassmate := slices.ContainsFunc(circles, func(circle string) bool { return c.members[circle] > themselves })
	return c.isFamiliar && (hasClassmate || namesakes == 1 && len(circles) == 0) ||
		namesakes == 1 && s.isListed && !s.isStored
}

// matchNearNames asks about each name that is nearly that of a student whom no other row is.
func (m *matcher) matchNearNames() {
	if m.before == 0 {
		return
	}
	nearOf := map[*person][]*student{}
	m.eachUnsettled(func(who *person) {
		if who.nameOrID() == "" {
			return
		}
		near := m.near(who.nameOrID(), func(s *student) bool {
			return m.taken[s] == nil && !inOtherGroups(who.groups, s.Groups) && !m.hasOtherID(who, s)
		})
		if len(near) > 0 {
			nearOf[who] = near
		}
	})
	// In a whole class of whom nobody is known, a like name is another child's, as it is where the classes are stated.
	isNewClass := len(m.sheet.people) >= wholeClass && wholeClass*len(nearOf) <= len(m.sheet.people) &&
		!slices.ContainsFunc(m.sheet.people, func(who *person) bool { return who.status == matchedStudent })
	m.eachUnsettled(func(who *person) {
		near := slices.DeleteFunc(m.free(nearOf[who]), func(s *student) bool {
			return isNewClass && !shareGroup(who.groups, s.Groups) && len(m.responses(s)) > 0
		})
		if len(near) > 0 {
			slices.SortFunc(near, func(a, b *student) int { return cmp.Compare(a.ID, b.ID) })
			m.askWho(
				who,
				message.New("name_is_near", "{student:q} is nearly the name of {known}. Is it the same student?",
					who.written(), describe(near[0].Student)),
				near,
			)
		}
	})
}
