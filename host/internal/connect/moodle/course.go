package moodle

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/markup"
	"cogdiag/host/internal/message"
)

// Course is one with its actively enrolled members.
type Course struct {
	// Enrolment has its students: those who may attempt its quizzes, and do not teach it.
	connect.Enrolment
	// Teachers has the ids of those who may preview its quizzes.
	Teachers []string
}

// Course reads one by its id.
func (s *Site) Course(ctx context.Context, id int) (Course, error) {
	var found struct {
		Courses []struct {
			ShortName string `json:"shortname"`
			FullName  string `json:"fullname"`
		} `json:"courses"`
	}
	named := connect.Course{ID: strconv.Itoa(id)}
	if err := s.call(ctx, courseFunction, url.Values{"field": {"id"}, "value": {named.ID}}, &found); err != nil {
		return Course{}, err
	}
	if len(found.Courses) == 0 {
		return Course{}, errNoCourse
	}
	named.Label = markup.PlainText(found.Courses[0].ShortName)
	named.Title = markup.PlainText(found.Courses[0].FullName)
	students, teachers, err := s.members(ctx, named.ID)
	return Course{Teachers: teachers, Enrolment: connect.Enrolment{
		Source: s.Source, Course: named, Members: students, HasGroups: true,
		// A course with nobody in it is more likely a fault, or a year that is over, than a class that has left.
		IsWhole: len(students) > 0,
	}}, err
}

var errNoCourse error = refusal{code: "nocourse", error: message.Invalid("", "moodle_no_course",
	"Moodle has no such course that the token's account may open; check the id, and enrol the account as a teacher")}

type user struct {
	ID       int64  `json:"id"`
	Name     string `json:"fullname"`
	Email    string `json:"email"`
	Number   string `json:"idnumber"`
	Username string `json:"username"`
	Groups   []struct {
		Name string `json:"name"`
	} `json:"groups"`
}

// members counts a teacher who has a student's role as well as a teacher alone. Whoever may preview a quiz makes only
// previews of it. Capabilities decide, since a site may name its roles as it likes.
func (s *Site) members(ctx context.Context, course string) (students []connect.Member, teachers []string, err error) {
	if students, err = s.membersWho(ctx, course, "mod/quiz:attempt"); err != nil {
		return nil, nil, err
	}
	previewers, err := s.membersWho(ctx, course, "mod/quiz:preview")
	if err != nil {
		return nil, nil, err
	}
	for _, teacher := range previewers {
		teachers = append(teachers, teacher.ID)
	}
	teaches := func(member connect.Member) bool { return slices.Contains(teachers, member.ID) }
	return slices.DeleteFunc(students, teaches), teachers, nil
}

// accountsFunction is optional. Nothing else says that an account is suspended: it stays in its courses.
const accountsFunction = "core_user_get_users_by_field"

// Suspended returns those of a few users whose accounts are known to be suspended.
func (s *Site) Suspended(ctx context.Context, users []string) (suspended []string, err error) {
	if len(users) == 0 || !s.functions[accountsFunction] {
		return nil, nil
	}
	query := url.Values{"field": {"id"}}
	for i, id := range users {
		query.Set(fmt.Sprintf("values[%d]", i), id)
	}
	var accounts []struct {
		ID          int64 `json:"id"`
		IsSuspended bool  `json:"suspended"`
	}
	err = s.call(ctx, accountsFunction, query, &accounts)
	for _, account := range accounts {
		if account.IsSuspended {
			suspended = append(suspended, decimal(account.ID))
		}
	}
	return suspended, err
}

// membersWho returns a course's active members who have a capability.
//
// It reads on until a page has nobody new, so a page that is shorter than was asked for loses nobody. Each page
// starts with the end of the one before, so neither does a member who leaves meanwhile.
func (s *Site) membersWho(ctx context.Context, course, capability string) ([]connect.Member, error) {
	const pageSize, overlap = 500, 5
	var members []connect.Member
	isListed := map[int64]bool{}
	from := 0
	for {
		var page []user
		if err := s.call(ctx, usersFunction, membersQuery(course, capability, from, pageSize), &page); err != nil {
			return nil, err
		}
		before := len(members)
		for _, u := range page {
			if !isListed[u.ID] {
				isListed[u.ID] = true
				members = append(members, u.member())
			}
		}
		if len(members) == before {
			return members, nil
		}
		from += len(page) - min(overlap, len(page)/2)
	}
}

func membersQuery(course, capability string, from, count int) url.Values {
	query := url.Values{"courseid": {course}}
	for i, option := range [][2]string{
		{"withcapability", capability},
		{"onlyactive", "1"},
		{"userfields", "id,fullname,email,idnumber,username,groups"},
		{"limitfrom", strconv.Itoa(from)},
		{"limitnumber", strconv.Itoa(count)},
	} {
		query.Set(fmt.Sprintf("options[%d][name]", i), option[0])
		query.Set(fmt.Sprintf("options[%d][value]", i), option[1])
	}
	return query
}

func (u user) member() connect.Member {
	member := connect.Member{ID: decimal(u.ID), Name: u.Name, Email: u.Email, Number: u.Number, Username: u.Username}
	for _, group := range u.Groups {
		member.Groups = append(member.Groups, markup.PlainText(group.Name))
	}
	return member
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

// Quiz is one of a course's quizzes. Moodle also sends its password, which is not kept.
type Quiz struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Course int64  `json:"course"`
	Module int64  `json:"coursemodule"`
	// Marks is the sum of its questions' full marks, which Moodle scales to Grade.
	Marks float64 `json:"sumgrades"`
	Grade float64 `json:"grade"`
	// IsVisible is false if the quiz is hidden on the course's page.
	IsVisible *bool `json:"visible"`
	// These have a bit for each stage at which students may open their attempts, and may see marks. Moodle leaves them
	// out while the quiz cannot be entered.
	ReviewAttempt *int `json:"reviewattempt"`
	ReviewMarks   *int `json:"reviewmarks"`
}

// Quizzes returns a course's quizzes.
func (s *Site) Quizzes(ctx context.Context, course int) ([]Quiz, error) {
	var found struct {
		Quizzes  []Quiz     `json:"quizzes"`
		Warnings []struct{} `json:"warnings"`
	}
	if err := s.call(ctx, quizzesFunction, url.Values{"courseids[0]": {strconv.Itoa(course)}}, &found); err != nil {
		return nil, err
	}
	if found.Quizzes == nil {
		return nil, errNotWhole(quizzesFunction)
	}
	if len(found.Warnings) > 0 && len(found.Quizzes) == 0 {
		return nil, errNoCourse
	}
	for i := range found.Quizzes {
		found.Quizzes[i].Name = markup.PlainText(found.Quizzes[i].Name)
	}
	return found.Quizzes, nil
}
