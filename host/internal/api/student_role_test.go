package api_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth/openid/openidtest"
)

// pupil signs in with a student's number, unless that is nil.
func pupil(email string, number any) openidtest.Visit {
	claims := withRole("pupil")
	claims["name"], claims["number"] = "Ada Pupil", number
	return person(email, claims)
}

func progressOf(student string) string { return maths + "/students/" + student + "/progress" }

func TestAStudentIsToldTheirTeachersVerdictsAndNoExerciseThatIsStillToCome(t *testing.T) {
	c, data := trainedServer(t)
	var wordings []string
	for _, exercise := range data.Exercises {
		wordings = append(wordings, fmt.Sprintf(`{"id": %q, "text": "What is the\nanswer to %[1]s?"}`, exercise.ID))
	}
	c.raw(patch, maths, `{"exercises": [`+strings.Join(wordings, ",")+`]}`, http.StatusOK)
	var secondLooks int
	for i, student := range data.Students[:10] {
		own := c.issue(`{"name": "s", "role": "student", "datasets": ["maths"], "student": "` + student.ID + `"}`)
		own.raw(get, progressOf(data.Students[i+1].ID), "", http.StatusNotFound)
		page := fetch[analysis.OwnProgress](own, progressOf(student.ID))
		portrait := fetch[analysis.Portrait](c.client, maths+"/students/"+student.ID+"/portrait")

		var told [3][]string
		for verdict, concepts := range [][]analysis.OwnConcept{page.NeedsWork, page.Developing, page.Secure} {
			for _, concept := range concepts {
				told[verdict] = append(told[verdict], concept.ID)
			}
		}
		want := [3][]string{portrait.NeedsWork, portrait.Developing, portrait.Secure}
		if fmt.Sprint(told) != fmt.Sprint(want) || page.Name != student.Name || page.Answers != 18 {
			t.Errorf("%s is told %+v, and their teacher %v", student.ID, page, want)
		}
		for _, look := range page.SecondLooks {
			secondLooks++
			isMissed := func(answer analysis.Attempt) bool {
				return answer.Exercise == look.Exercise && answer.Score == 0
			}
			if !slices.ContainsFunc(portrait.Answers, isMissed) {
				t.Errorf("%s is shown %s, which they have not got wrong", student.ID, look.Exercise)
			}
			if want := "What is the answer to " + look.Exercise + "?"; look.Label != want {
				t.Errorf("%s is called %q, want %q", look.Exercise, look.Label, want)
			}
		}
	}
	if secondLooks == 0 {
		t.Error("nobody has anything to look at again")
	}
}

func TestAStudentsGrantNamesOneStoredStudent(t *testing.T) {
	c := newTestServer(t)
	c.raw(put, maths, "", http.StatusOK)
	c.raw(patch, maths, `{"students": [{"id": "ada"}]}`, http.StatusOK)
	for _, bad := range []string{
		`"role": "student", "datasets": ["maths"]`,
		`"role": "student", "student": "ada"`,
		`"role": "student", "student": "nobody", "datasets": ["maths"]`,
		`"role": "student", "student": "ada", "datasets": ["maths"], "groups": ["7a"]`,
		`"role": "read", "student": "ada", "datasets": ["maths"]`,
	} {
		c.raw(post, "/v1/keys", `{"name": "x", `+bad+`}`, http.StatusUnprocessableEntity)
	}
	ada := c.issue(`{"name": "x", "role": "student", "student": "ada", "datasets": ["maths"]}`)
	if page := fetch[analysis.OwnProgress](ada, progressOf("ada")); page.Title != "maths" {
		t.Errorf("before there is a model, the page is %+v", page)
	}
}

func TestAStudentsAccessFollowsAMergeAndEndsWithAnErasure(t *testing.T) {
	c, data := trainedServer(t)
	e, kept := newEntrance(t, c, signInRules), data.Students[0].ID
	e.raw(patch, maths, `{"students": [{"id": "20240001"}, {"id": "Bo@school.example"}]}`, http.StatusOK)
	e.turnAway(e.visit(pupil("ada@school.example", 7)), http.StatusForbidden, "student_not_listed")
	bo := e.enter(pupil("bo@school.example", nil))
	signedIn := e.enter(pupil("ada@school.example", 20240001))
	withKey := e.issue(`{"name": "Ada Pupil", "role": "student", "datasets": ["maths"], "student": "20240001"}`)

	e.raw(post, maths+"/students/"+kept+"/merge", `{"student": "20240001"}`, http.StatusOK)
	for _, ada := range []client{signedIn, withKey} {
		if page := fetch[analysis.OwnProgress](ada, progressOf("20240001")); page.Answers == 0 {
			t.Error("after a merge, the student sees none of their answers")
		}
	}
	e.raw(remove, maths+"/students/"+kept, "", http.StatusAccepted)
	signedIn.raw(get, "/v1/me", "", http.StatusUnauthorized)
	withKey.raw(get, "/v1/me", "", http.StatusUnauthorized)
	left := e.raw(get, "/v1/audit", "", http.StatusOK) + e.raw(get, "/v1/keys", "", http.StatusOK)
	left += string(must(os.ReadFile(e.log)))
	for _, trace := range []string{"Ada Pupil", "ada@", "20240001"} {
		if strings.Contains(left, trace) {
			t.Errorf("%q is left after an erasure: %s", trace, left)
		}
	}

	bo.raw(get, progressOf("Bo@school.example"), "", http.StatusOK)
	e.raw(remove, maths, "", http.StatusAccepted)
	bo.raw(get, "/v1/me", "", http.StatusUnauthorized)
}

func TestAStudentSignsInByTheAddressThatTheyHaveNow(t *testing.T) {
	c := newTestServer(t)
	c.raw(put, maths, "", http.StatusOK)
	e := newEntrance(t, c, signInRules)
	give := func(student, address string) {
		const body = `{"students": [{"id": %q, "aliases": [{"source": "email", "id": %q}]}]}`
		e.raw(patch, maths, fmt.Sprintf(body, student, address), http.StatusOK)
	}
	isKnownAs := func(address, student string) {
		t.Helper()
		e.enter(pupil(address, nil)).raw(get, progressOf(student), "", http.StatusOK)
	}
	isTurnedAway := func(address, code string) {
		t.Helper()
		e.turnAway(e.visit(pupil(address, nil)), http.StatusForbidden, code)
	}
	give("s1", "ada@school.example")
	isKnownAs("Ada@school.example", "s1")
	isTurnedAway("bo@school.example", "student_not_listed")

	give("s1", "bo@school.example")
	isKnownAs("bo@school.example", "s1")
	isTurnedAway("ada@school.example", "student_not_listed")

	give("s2", "bo@school.example")
	isTurnedAway("bo@school.example", "student_ambiguous")
	e.raw(remove, maths+"/students/s1", "", http.StatusAccepted)
	isKnownAs("bo@school.example", "s2")

	e.raw(remove, maths, "", http.StatusAccepted)
	e.raw(put, maths, "", http.StatusOK)
	give("s3", "cy@school.example")
	isKnownAs("cy@school.example", "s3")
	isTurnedAway("bo@school.example", "student_not_listed")
}
