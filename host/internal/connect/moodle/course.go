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

// Enrolment returns a course with its students: those who are actively enrolled, may attempt its quizzes, and do not
// teach it.
func (s *Site) Enrolment(ctx context.Context, course int) (connect.Enrolment, error) {
	enrolment := connect.Enrolment{Source: s.Source, HasGroups: true}
	var found struct {
		Courses []struct {
			ShortName string `json:"shortname"`
			FullName  string `json:"fullname"`
		} `json:"courses"`
	}
	id := strconv.Itoa(course)
	if err := s.call(ctx, courseFunction, url.Values{"field": {"id"}, "value": {id}}, &found); err != nil {
		return enrolment, err
	}
	if len(found.Courses) == 0 {
		return enrolment, errNoCourse
	}
	enrolment.Course = connect.Course{
		ID: id, Label: markup.PlainText(found.Courses[0].ShortName), Title: markup.PlainText(found.Courses[0].FullName),
	}
	var err error
	enrolment.Members, err = s.students(ctx, id)
	// A course with nobody in it is more likely a fault, or a year that is over, than a class that has left.
	enrolment.IsWhole = len(enrolment.Members) > 0
	return enrolment, err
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

// students leaves out a teacher who has a student's role as well. Whoever may preview a quiz makes only previews of it.
// Capabilities decide, since a site may name its roles as it likes.
func (s *Site) students(ctx context.Context, course string) ([]connect.Member, error) {
	students, err := s.membersWho(ctx, course, "mod/quiz:attempt")
	if err != nil {
		return nil, err
	}
	teachers, err := s.membersWho(ctx, course, "mod/quiz:preview")
	if err != nil {
		return nil, err
	}
	teaches := map[string]bool{}
	for _, teacher := range teachers {
		teaches[teacher.ID] = true
	}
	return slices.DeleteFunc(students, func(m connect.Member) bool { return teaches[m.ID] }), nil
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
	// Closes is in seconds since 1970, or 0 for never.
	Closes int64 `json:"timeclose"`
	// These have a bit for each stage at which students may see whether they were right, and their marks. Moodle leaves
	// them out while the quiz cannot be entered.
	ReviewCorrectness *int `json:"reviewcorrectness"`
	ReviewMarks       *int `json:"reviewmarks"`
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
