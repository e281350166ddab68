package service

import (
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// Selection picks students of a dataset.
type Selection struct {
	Dataset string
	// Students lists ids. Without any, the students come in order of id.
	Students []string
	// Groups keeps only the students who are in one of them.
	Groups []string
	// After and Limit cut a page out of the students, unless those are listed. A Limit of 0 takes all.
	After string
	Limit int

	// changes is for an export, which has no pages. If it is nil, every student is kept.
	changes *changeFilter
}

// Page places some items in a longer list.
type Page struct {
	Total int    `json:"total" doc:"How many there are on all the pages."`
	Next  string `json:"next,omitempty" doc:"Send this as after to get the next page. The last page has none."`
}

// findStudents returns students as who sees them: a teacher sees only their own groups, and nobody outside them.
// A student sees only themselves.
func findStudents(r store.Reader, who auth.Identity, ids []string) ([]dataset.Student, error) {
	students, err := r.Students(ids)
	if err != nil {
		return nil, err
	}
	taught := set.Of(who.Groups)
	for i, id := range ids {
		isMissing := i == len(students) || students[i].ID != id
		isClassmate := who.Role == auth.Student && id != who.Student
		if isMissing || isClassmate {
			return nil, notFound("student", id)
		}
		if !who.Teacher() {
			continue
		}
		students[i].Aliases = nil // They may be the ids and names of a student in another class.
		students[i].Groups = slices.DeleteFunc(students[i].Groups, taught.Lacks)
		if len(students[i].Groups) == 0 {
			return nil, notFound("student", id)
		}
	}
	return students, nil
}

// visibleGroups returns the groups that have a student and that who sees.
func visibleGroups(r store.Reader, who auth.Identity) ([]store.Group, error) {
	groups, err := r.Groups()
	if !who.Teacher() {
		return groups, err
	}
	taught := set.Of(who.Groups)
	return slices.DeleteFunc(groups, func(group store.Group) bool { return taught.Lacks(group.Name) }), err
}

// checkGroups refuses a group that who does not see, or that has no student.
func (sel Selection) checkGroups(r store.Reader, who auth.Identity) error {
	taught := set.Of(who.Groups)
	for _, group := range sel.Groups {
		members, err := r.Roster(store.Roster{Groups: []string{group}, Limit: 1})
		if err != nil {
			return err
		}
		if len(members) == 0 || who.Teacher() && taught.Lacks(group) {
			return message.Invalid("group", "group_not_in_dataset",
				"no student of {dataset} is in {group:q}; check the name", sel.Dataset, group)
		}
	}
	return nil
}

// students is the one place where an identity and a selection become a list of students.
func (sel Selection) students(r store.Reader, who auth.Identity) ([]dataset.Student, Page, error) {
	if err := sel.checkGroups(r, who); err != nil {
		return nil, Page{}, err
	}
	if len(sel.Students) > 0 {
		students, err := sel.listed(r, who)
		return students, Page{Total: len(students)}, err
	}
	ids, page, err := sel.page(r, who)
	if err == nil && sel.changes != nil {
		ids, err = sel.changes.keep(r, ids, len(sel.Groups) > 0)
	}
	if err != nil {
		return nil, page, err
	}
	students, err := findStudents(r, who, ids)
	return students, page, err
}

// listed returns the students that are named and are in the groups, each once.
func (sel Selection) listed(r store.Reader, who auth.Identity) ([]dataset.Student, error) {
	students, err := findStudents(r, who, sel.Students)
	groups, seen := set.Of(sel.Groups), set.Set[string]{}
	return slices.DeleteFunc(students, func(student dataset.Student) bool {
		isRepeat := seen.Has(student.ID)
		seen[student.ID] = true
		return isRepeat || len(groups) > 0 && !slices.ContainsFunc(student.Groups, groups.Has)
	}), err
}

func (sel Selection) page(r store.Reader, who auth.Identity) (ids []string, page Page, err error) {
	roster := store.Roster{Groups: who.Groups, After: sel.After}
	if len(sel.Groups) > 0 {
		roster.Groups = sel.Groups
	}
	if sel.Limit > 0 {
		roster.Limit = sel.Limit + 1 // One more tells whether there is a next page.
	}
	if page.Total, err = r.CountStudents(roster.Groups); err != nil {
		return nil, page, err
	}
	ids, err = r.Roster(roster)
	if sel.Limit > 0 && len(ids) > sel.Limit {
		ids = ids[:sel.Limit]
		page.Next = ids[sel.Limit-1]
	}
	return ids, page, err
}

// checkSeesEveryone refuses a teacher what tells of, or reaches, students outside their groups.
func checkSeesEveryone(who auth.Identity) error {
	if who.Teacher() {
		return message.Forbidden("needs_all_groups",
			"this reaches every class, and you are limited to some; ask an administrator")
	}
	return nil
}
