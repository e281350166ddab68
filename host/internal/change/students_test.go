package change_test

import (
	"fmt"
	"strings"
	"testing"
)

func numberedFrom(first int) func(row int) string {
	return func(row int) string { return fmt.Sprint(first + 3*row) }
}

func TestWhoARowIs(t *testing.T) {
	const asks, matches, isNew = "asks", "matched", "new"
	withIDs := func(t table, first int) table { return t.plus("ID", numberedFrom(first)) }
	otherClass := quiz(3, 1).with(2, 0, ada)
	for name, test := range map[string]struct {
		first, second table
		want          string
	}{
		"lower case and spaces": {week1, week2.with(2, 0, " ada   ORR"), matches},
		"surname first":         {week1, week2.with(2, 0, "Orr, Ada"), matches},
		"apostrophes": {
			week1.with(2, 0, "Seán O'Brien"), week2.with(2, 0, "Seán O’Brien"), matches,
		},
		"no apostrophe": {
			week1.with(2, 0, "Seán O'Brien"), week2.with(2, 0, "Seán O Brien"), matches,
		},
		"no class column":                   {week1, week2.without(1), matches},
		"a slip":                            {week1, week2.with(2, 0, "Ada Or"), asks},
		"swapped letters":                   {week1, week2.with(2, 0, "Aad Orr"), asks},
		"a lost accent":                     {week1.with(2, 0, "Zoë Müller"), week2.with(2, 0, "Zoe Muller"), asks},
		"a longer first name":               {week1, week2.with(2, 0, "Adaline Orr"), asks},
		"a slip and no space":               {week1, week2.with(2, 0, "AdaOr"), asks},
		"the same, the first time":          {week1.with(2, 0, "AdaOr"), week2, asks},
		"a first name alone":                {week1, week2.with(2, 0, "Ada"), asks},
		"an initial":                        {week1, week2.with(2, 0, "A. Orr"), asks},
		"a middle name":                     {week1, week2.with(2, 0, "Ada May Orr"), asks},
		"the other way round":               {week1, week2.with(2, 0, "Orr Ada"), asks},
		"another name":                      {week1, week2.with(2, 0, "Tom Reed"), isNew},
		"near a pupil who is there too":     {week1, week2.with(2, 0, "Ada Orry").with(3, 0, ada), isNew},
		"numbered pupils":                   {week1.with(2, 0, "Pupil 11"), week2.with(2, 0, "Pupil 12"), isNew},
		"known in another class":            {week1, otherClass, asks},
		"the same, with no class columns":   {week1.without(1), otherClass.without(1), asks},
		"the same, with one class column":   {week1.without(1), otherClass, asks},
		"two classes in one year":           {week1.inYear(), otherClass.inYear(), asks},
		"an id and a respelled name":        {withIDs(week1, 100), withIDs(week2, 100).with(2, 0, "Ada Or"), matches},
		"an id in a new class":              {withIDs(week1, 100), withIDs(week2, 100).with(2, 1, "7b"), matches},
		"one id under two names":            {withIDs(week1, 100), withIDs(week2, 100).with(2, 0, "Tom Reed"), asks},
		"one name under two ids":            {withIDs(week1, 100), withIDs(otherClass, 500), isNew},
		"a mistyped id":                     {withIDs(week1, 100), withIDs(week2, 100).with(2, 12, "1600"), asks},
		"ids that come later":               {week1, withIDs(week2, 100), matches},
		"ids that are left out":             {withIDs(week1, 100), week2, matches},
		"each class numbers its own pupils": {withIDs(week1, 1).without(0), withIDs(otherClass, 1).without(0), asks},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSchool(t)
			s.try(test.first.as("week1.csv"))
			statement := s.try(test.second.as("week2.csv"), "quiz=new")
			got := strings.Replace(statement.Sheets[0].Students[0].Status, "open", asks, 1)
			if got != test.want || statement.IsOpen() != (got == asks) {
				t.Errorf("got %s, %s", got, outcome(statement))
			}
		})
	}
}

func TestAnAnswerAboutAStudentIsRemembered(t *testing.T) {
	s := newSchool(t)
	s.try(week1.as("week1.csv"))
	s.expect("new_quiz week2@1 +200 ~0 -0", week2.with(2, 0, "Adaline Orr").as("week2.csv"), "student:week2.csv:3=same")
	s.expect("new_quiz week3@1 +200 ~0 -0", quiz(4, 0).with(2, 0, "adaline orr").as("week3.csv"))
	s.expect("new_sitting week1@2 +200 ~0 -0", quiz(3, 1).with(2, 0, ada).as("week1.csv"), "student=new")
	s.expect("new_sitting week2@2 +200 ~0 -0", quiz(5, 1).with(2, 0, ada).without(1).as("week2.csv"))
	if len(s.responses[ada]) != 30 || len(s.responses[ada+" (7b)"]) != 20 || len(s.students[ada].Groups) != 1 {
		t.Errorf("the two have %d and %d marks", len(s.responses[ada]), len(s.responses[ada+" (7b)"]))
	}
}

func TestTwoRowsOfOneName(t *testing.T) {
	twice := week1.with(3, 0, ada)
	newSchool(t).expect("new_quiz x@1 +200 ~0 -0", twice.with(3, 1, "7b").as("x.csv"))
	for answer, students := range map[string]int{"attempt": 19, "new": 20} {
		s := newSchool(t)
		s.expect("asks student:x.csv:4", twice.as("x.csv"))
		if s.try(twice.as("x.csv"), "student="+answer); len(s.students) != students {
			t.Errorf("%s gave %d students", answer, len(s.students))
		}
	}
}

func TestAnIDMeansNothingOutsideItsSource(t *testing.T) {
	s := newSchool(t)
	s.try(files{"canvas.csv", "name,id,section,11: What is 1 + 1?,1.0\nAnn Lee,5,7a,2,1.0\n"})
	s.try(files{"x.csv", "ID,Name,A\n5,Bo Roe,1\n9,Cy Quan,0\n"})
	if len(s.students) != 3 || s.marks("5") != "11=1/1" {
		t.Errorf("got %v", s.students)
	}
	s.expect("new_quiz y@1 +2 ~0 -0", files{"y.csv", "ID,B\n5,1\n9,0\n"})
	if s.marks("5") != "11=1/1" {
		t.Error(s.marks("5"))
	}
}

func TestRowNumbersNeverMatchAcrossFiles(t *testing.T) {
	anonymous := func(t table) table { return append(t[:1:1], t[2:]...).without(0).without(0) }
	s := newSchool(t)
	s.options.FullMarks = []string{"2"}
	s.expect("new_quiz a@1 +200 ~0 -0", anonymous(week1).as("a.csv"))
	s.expect("repeat a@1 +0 ~0 -0", anonymous(week1).as("copy.csv"))
	s.expect("new_quiz b@1 +200 ~0 -0", anonymous(week2).as("b.csv"), "quiz=new")
	s.expect("asks student:c.csv", anonymous(week2.with(2, 2, "0")).as("c.csv"))
	s.expect("correction b@1 +0 ~1 -0", anonymous(week2.with(2, 2, "0")).as("c.csv"), "student=same")
	if len(s.students) != 40 {
		t.Errorf("there are %d students", len(s.students))
	}
	s.expect("asks student:d.csv:2", files{"d.csv", "student,A\n7,1\n"})
}

// inYear puts each pupil into a second group.
func (t table) inYear() table {
	for row := 2; row < len(t); row++ {
		t = t.with(row, 1, t[row][1]+"|Year 7")
	}
	return t
}
