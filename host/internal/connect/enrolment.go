package connect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// Enrolment is some of a platform's students, on their way into a dataset.
type Enrolment struct {
	// Source is the platform, as [Source] names it.
	Source string
	// Course is the one that they are in. If its ID is empty, they join no group.
	Course  Course
	Members []Member
	// IsWhole says that these are all of the course's students, so that any other has left it.
	IsWhole bool
	// HasGroups says that each member's Groups is complete, so that they have left any other in the course.
	HasGroups bool
	// LinkBy is what shows that a member is a student whom the dataset has from elsewhere.
	LinkBy Link
}

// Course is a platform's course, or an LTI context.
type Course struct {
	ID string
	// Label is its short name, such as MATH7, and Title its full one. Either may be empty.
	Label, Title string
}

// Member is a student as a platform describes them. All but the ID may be empty.
type Member struct {
	ID, Email, Name string
	// Number is the id that the institution gave them: Moodle's ID number, or LTI's person_sourcedid.
	Number string
	// Username is what they sign in with.
	Username string
	// Groups has the names of their groups within the course.
	Groups []string
}

// Link is a field that an administrator trusts to mean the same in a platform and in the dataset.
type Link string

// The links. An email address is the default, and counts beside any other.
const (
	LinkByEmail    Link = "email"
	LinkByNumber   Link = "idnumber"
	LinkByUsername Link = "username"
	LinkByName     Link = "name"
)

// Check refuses an unknown link. field names it in the error.
func (l Link) Check(field string) error {
	if slices.Contains([]Link{"", LinkByEmail, LinkByNumber, LinkByUsername, LinkByName}, l) {
		return nil
	}
	return message.Invalid(field, "unknown_link", "{value:q} is not email, idnumber, username or name", string(l))
}

// Check refuses ids that a dataset cannot hold.
func (e Enrolment) Check() error {
	if err := dataset.CheckID("platform", e.Source); err != nil {
		return err
	}
	if e.Course.ID != "" {
		if err := dataset.CheckID("course", e.Course.ID); err != nil {
			return err
		}
	}
	for _, member := range e.Members {
		if err := dataset.CheckID("student", member.ID); err != nil {
			return err
		}
	}
	return e.LinkBy.Check("link_by")
}

// subgroupSeparator stands between a course's group and one within it, as in "MATH7 / 7A".
const subgroupSeparator = " / "

// GroupName returns a name for a course's group that neither is, nor contains, any of the groups that are taken.
// Whoever teaches the course sees its group, so calling a course after another's group must not open that.
func (c Course) GroupName(taken []string) string {
	wanted := cmp.Or(PlainName(c.Label), PlainName(c.Title), PlainName("course "+c.ID))
	wanted = strings.TrimSpace(strings.ReplaceAll(wanted+" ", subgroupSeparator, " - "))
	isTaken := func(name string) bool {
		return slices.ContainsFunc(taken, func(group string) bool { return IsInCourse(group, name) })
	}
	name := wanted
	for number := 2; isTaken(name); number++ {
		name = wanted + " (" + strconv.Itoa(number) + ")"
	}
	return name
}

// Subgroup returns what a dataset calls a group within a course, whose own group is courseGroup.
func Subgroup(courseGroup, name string) string {
	return courseGroup + subgroupSeparator + cmp.Or(PlainName(name), "-")
}

// IsInCourse reports whether a group is a course's own, or one within it.
func IsInCourse(group, courseGroup string) bool {
	return group == courseGroup || strings.HasPrefix(group, courseGroup+subgroupSeparator)
}

// PlainName returns a platform's name for something as a file could hold it: short, on one line, and without the bar
// that separates the items of a list.
func PlainName(name string) string {
	const longest = 200
	name = strings.Join(strings.Fields(strings.ReplaceAll(name, "|", "-")), " ")
	name = strings.ReplaceAll(name, "\x00", "")
	return strings.TrimSpace(Truncate(name, longest))
}

// Truncate returns the whole characters among the first bytes of a text.
func Truncate(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
