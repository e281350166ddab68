package change

import (
	"cmp"
	"slices"
	"strings"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/dataset"
)

// Roll is what an enrolment does to a dataset's students.
type Roll struct {
	// IDs has each member's student, by the member's id. One who was erased has none.
	IDs map[string]string
	// Students has those who are new or altered.
	Students []dataset.Student
	// Twins has pairs of students who have turned out to be one: a member's, and one from elsewhere.
	Twins [][2]string
	// Added counts the new students, Left those who left the course, and Erased the members who were left out.
	Added, Left, Erased int
	// Namesakes counts the new students who have the name or the address of one that the dataset has from elsewhere.
	Namesakes int
}

// enroller says who a platform's members are. Nobody can be asked, and a member will see their student's marks, so
// where there is doubt they are a new student. A merge can put that right.
type enroller struct {
	*planner
	connect.Enrolment
	// group is the course's, or empty.
	group string
	roll  Roll
	// sharing counts the members who have each address or name.
	sharing map[dataset.Alias]int
}

// Enrol works out who a platform's members are, and puts them into their course's group. lastKnown has, by member,
// the student that they were last time. If it is right about them all, no other student is read.
func Enrol(known Known, enrolment connect.Enrolment, group string, lastKnown map[string]string) (Roll, error) {
	e := &enroller{
		planner:   &planner{known: known, roster: newRoster()},
		Enrolment: enrolment,
		group:     group,
		roll:      Roll{IDs: map[string]string{}},
		sharing:   map[dataset.Alias]int{},
	}
	if e.IsWhole || !e.loadLastKnown(lastKnown) {
		e.loadRoster()
	}
	e.roster.index()
	people := e.people()
	for _, who := range people {
		e.place(who)
	}
	if e.IsWhole && group != "" {
		e.removeLeavers()
	}
	for _, s := range e.roster.students {
		if s.isAltered {
			e.roll.Students = append(e.roll.Students, s.Student)
		}
	}
	return e.roll, e.err
}

// member is a platform's member, with their name and address as a sheet would have them.
type member struct {
	person
	number, username string
}

// people returns each member once.
func (e *enroller) people() []*member {
	var people []*member
	isListed := map[string]bool{}
	for _, m := range e.Members {
		if isListed[m.ID] {
			continue
		}
		isListed[m.ID] = true
		who := &member{
			person:   person{id: m.ID, name: connect.PlainName(m.Name), groups: m.Groups},
			number:   strings.TrimSpace(m.Number),
			username: strings.TrimSpace(m.Username),
		}
		if email := connect.PlainName(m.Email); isEmail(email) {
			who.email = email
		}
		for _, identifier := range who.identifiers(e.Source) {
			e.sharing[identifier]++
		}
		people = append(people, who)
	}
	return people
}

// loadLastKnown reports whether each member is still the student that they were, with the address that they had.
func (e *enroller) loadLastKnown(lastKnown map[string]string) bool {
	for _, m := range e.Members {
		if lastKnown[m.ID] == "" {
			return false
		}
		stored, found, err := e.known.Student(lastKnown[m.ID])
		e.fail(err)
		if !found || !slices.Contains(stored.Aliases, dataset.Alias{Source: e.Source, ID: m.ID}) {
			return false
		}
		if m.Email != "" && !hasEmail(stored) {
			return false
		}
		if e.roster.byID[stored.ID] == nil {
			e.roster.add(&student{Student: stored, isStored: true})
		}
	}
	return true
}

func hasAliasFrom(s dataset.Student, source string) bool {
	return slices.ContainsFunc(s.Aliases, func(alias dataset.Alias) bool { return alias.Source == source })
}

func hasEmail(s dataset.Student) bool { return isEmail(s.ID) || hasAliasFrom(s, dataset.EmailSource) }

func (e *enroller) place(who *member) {
	var s *student
	if holders := e.roster.byIdentifier[dataset.Alias{Source: e.Source, ID: who.id}]; len(holders) > 0 {
		s = holders[0]
		e.noteTwin(who, s)
	} else {
		s = e.linked(who)
	}
	if s == nil && e.memberWasErased(who) || s != nil && e.hasReturned(s) {
		e.roll.Erased++
		return
	}
	if s == nil {
		s = e.addMember(who)
	}
	e.describeMember(who, s)
	e.roll.IDs[who.id] = s.ID
}

// noteTwin looks for a student from elsewhere who has the address that a member is now first seen with.
func (e *enroller) noteTwin(who *member, s *student) {
	if hasEmail(s.Student) {
		return
	}
	if twin := e.linkedByEmail(who); twin != nil && !e.hasReturned(twin) {
		e.roll.Twins = append(e.roll.Twins, [2]string{s.ID, twin.ID})
	}
}

// onlyOne returns the one student among some who fits and is no other member of the platform, or nil.
func (e *enroller) onlyOne(students []*student, fits func(*student) bool) *student {
	var found *student
	for _, s := range students {
		if s == nil || s == found || hasAliasFrom(s.Student, e.Source) || !fits(s) {
			continue
		}
		if found != nil {
			return nil
		}
		found = s
	}
	return found
}

// linked returns the student from elsewhere whom a member plainly is, or nil.
func (e *enroller) linked(who *member) *student {
	return cmp.Or(
		e.linkedByEmail(who),
		e.linkedByID(who, who.number, e.LinkBy == connect.LinkByNumber),
		e.linkedByID(who, who.username, e.LinkBy == connect.LinkByUsername),
		e.linkedByName(who),
	)
}

func (e *enroller) linkedByEmail(who *member) *student {
	if who.email == "" {
		return nil
	}
	// Brothers and sisters may have a parent's address, and names that are nearly the same.
	isShared := e.sharing[emailAlias(who.email)] > 1
	return e.onlyOne(e.roster.byIdentifier[emailAlias(who.email)], func(s *student) bool {
		if isShared {
			return who.hasNameOf(s)
		}
		return who.name == "" || len(namesOf(s.Student)) == 0 || isNamedLike(s.Student, who.name)
	})
}

// linkedByID finds a member by an id that files may have for them. Unless that is trusted, the name must agree too.
func (e *enroller) linkedByID(who *member, id string, isTrusted bool) *student {
	if id == "" {
		return nil
	}
	holders := slices.Concat(
		[]*student{e.roster.byID[id]},
		e.roster.byIdentifier[dataset.Alias{Source: dataset.OwnSource, ID: id}],
		e.roster.byIdentifier[dataset.Alias{Source: moodlePlatform, ID: id}],
	)
	return e.onlyOne(holders, func(s *student) bool { return isTrusted || who.hasNameOf(s) })
}

func (e *enroller) linkedByName(who *member) *student {
	if e.LinkBy != connect.LinkByName || e.sharing[nameAlias(who.name)] != 1 {
		return nil
	}
	return e.onlyOne(e.roster.byIdentifier[nameAlias(who.name)], func(s *student) bool {
		return who.email == "" || !hasEmail(s.Student)
	})
}

func (who *member) hasNameOf(s *student) bool { return HasName(s.Student, who.name) }

// HasName reports whether a name is one that a student has or has had, however it is written.
func HasName(s dataset.Student, name string) bool {
	isSame := func(own string) bool { return nameKey(own) == nameKey(name) }
	return name != "" && slices.ContainsFunc(namesOf(s), isSame)
}

// memberWasErased reports whether a member may be a student who was erased. A name is enough for that, unless the
// erased student is known to have had another id or address.
func (e *enroller) memberWasErased(who *member) bool {
	ids := []dataset.Alias{{Source: e.Source, ID: who.id}}
	namesakes := []dataset.Alias{namedIn(e.Source, who.name)}
	if who.email != "" {
		ids = append(ids, emailAlias(who.email))
		namesakes = append(namesakes, namedIn(dataset.EmailSource, who.name))
	}
	switch e.LinkBy {
	case connect.LinkByNumber:
		ids = append(ids, dataset.Alias{Source: dataset.OwnSource, ID: who.number})
	case connect.LinkByUsername:
		ids = append(ids, dataset.Alias{Source: dataset.OwnSource, ID: who.username})
	}
	if e.wasErased(ids) {
		return true
	}
	return who.name != "" && e.wasErased([]dataset.Alias{nameAlias(who.name)}) && !e.wasErased(namesakes)
}

// namedIn stands for somebody of a name who had an id in a source.
func namedIn(source, name string) dataset.Alias {
	return dataset.Alias{Source: dataset.NameSource + " in " + source, ID: nameKey(name)}
}

// ErasedIdentifiers returns all that must be remembered of a student who is erased: their [Identifiers], and what
// tells a platform's member of the same name from them.
func ErasedIdentifiers(s dataset.Student) []dataset.Alias {
	identifiers := Identifiers(s)
	for _, identifier := range Identifiers(s) {
		if identifier.Source != dataset.EmailSource && !connect.IsPlatform(identifier.Source) {
			continue
		}
		for _, name := range namesOf(s) {
			identifiers = append(identifiers, namedIn(identifier.Source, name))
		}
	}
	return identifiers
}

// addMember makes a student whose id is their address, as it is in a report, or else says whose user they are.
func (e *enroller) addMember(who *member) *student {
	isFromElsewhere := func(s *student) bool { return !hasAliasFrom(s.Student, e.Source) }
	for _, identifier := range who.identifiers(e.Source) {
		if slices.ContainsFunc(e.roster.byIdentifier[identifier], isFromElsewhere) {
			e.roll.Namesakes++
			break
		}
	}
	platform := connect.PlainName(connect.ShortName(e.Source))
	wanted := cmp.Or(who.email, UsualID(e.Source, who.id))
	e.roll.Added++
	return e.roster.add(&student{Student: dataset.Student{ID: e.roster.freeID(wanted, platform)}, isAltered: true})
}

// UsualID returns the id that a platform's member with no address gets, unless another student has it.
func UsualID(source, member string) string {
	return connect.PlainName(member) + " at " + connect.PlainName(connect.ShortName(source))
}

// hasUsualID reports whether a student's id was made for them by [UsualID].
func hasUsualID(s dataset.Student) bool {
	return slices.ContainsFunc(s.Aliases, func(alias dataset.Alias) bool {
		return connect.IsPlatform(alias.Source) && strings.HasPrefix(s.ID, UsualID(alias.Source, alias.ID))
	})
}

// describeMember gives a student what the platform knows of them. A name that they have had before does not come back,
// so a teacher's spelling stays until the platform's changes.
func (e *enroller) describeMember(who *member, s *student) {
	s.isInUpload = true
	s.addAlias(dataset.Alias{Source: e.Source, ID: who.id})
	if who.email != "" && !strings.EqualFold(who.email, s.ID) {
		s.addAlias(emailAlias(who.email))
	}
	switch {
	case who.name == "" || who.hasNameOf(s):
	case !s.isStored:
		s.Name = who.name
	default:
		s.Student, s.isAltered = Renamed(s.Student, who.name), true
	}
	if e.group == "" {
		return
	}
	groups := slices.Clone(s.Groups)
	if e.HasGroups {
		groups = e.outsideCourse(groups)
	}
	groups = append(groups, e.group)
	for _, name := range who.groups {
		groups = append(groups, connect.Subgroup(e.group, name))
	}
	s.setGroups(groups)
}

// removeLeavers takes the platform's other students out of the course's groups. Their marks stay.
func (e *enroller) removeLeavers() {
	for _, s := range e.roster.students {
		if !s.isInUpload && slices.Contains(s.Groups, e.group) && hasAliasFrom(s.Student, e.Source) {
			s.setGroups(e.outsideCourse(s.Groups))
			e.roll.Left++
		}
	}
}

func (e *enroller) outsideCourse(groups []string) []string {
	return slices.DeleteFunc(slices.Clone(groups), func(group string) bool {
		return connect.IsInCourse(group, e.group)
	})
}

func (s *student) setGroups(groups []string) {
	groups = slices.Compact(slices.Sorted(slices.Values(groups)))
	if !slices.Equal(groups, s.Groups) {
		s.Groups, s.isAltered = groups, true
	}
}
