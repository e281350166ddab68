package service

import (
	"testing"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/connect"
)

func TestAMemberIsAStudentFromElsewhereOnlyWhereThatIsPlain(t *testing.T) {
	const list = "student,name\nann@example.org,Ann Lee\nN7,Bo Roe\nN8,\n5,Cy Fox\nDee Moss,\n"
	const isNew = "5 at moodle.example"
	for name, test := range map[string]struct {
		member connect.Member
		linkBy connect.Link
		want   string
	}{
		"an address":          {connect.Member{Email: "Ann@Example.org", Name: "Lee, Ann"}, "", "ann@example.org"},
		"a number and a name": {connect.Member{Number: "N7", Name: "Bo Roe"}, "", "N7"},
		"a number alone":      {connect.Member{Number: "N8", Name: "Eve Ash"}, "", isNew},
		"a trusted number":    {connect.Member{Number: "N8", Name: "Eve Ash"}, connect.LinkByNumber, "N8"},
		"a name alone":        {connect.Member{Name: "Dee Moss"}, "", isNew},
		"a trusted name":      {connect.Member{Name: "Dee Moss"}, connect.LinkByName, "Dee Moss"},
		"an equal id":         {connect.Member{Name: "Cy Fox"}, "", isNew},
		"a parent's address": {
			connect.Member{Email: "ann@example.org", Name: "Tom Lee"}, "", "ann@example.org (moodle.example)",
		},
	} {
		s := newConnectedSchool(t)
		_, err := s.upload("students.csv", list)
		s.must(err)
		test.member.ID = "5"
		enrolment := connect.Enrolment{Source: "https://moodle.example", LinkBy: test.linkBy}
		enrolment.Members = []connect.Member{test.member}
		for _, isAgain := range []bool{false, true} {
			enrolled, err := s.Enrol(t.Context(), auth.Operator, maths, enrolment)
			s.must(err)
			if got := enrolled.Students["5"]; got != test.want || isAgain != (enrolled.Change == 0) {
				t.Errorf("%s: got %q, by change %d", name, got, enrolled.Change)
			}
		}
	}
}
