//go:build browser

package console_test

import (
	"fmt"
	"testing"

	"cogdiag/host/internal/connect/moodle/moodletest"
)

func TestTheConsoleShowsTheLastGoodSyncAndTheLastFailure(t *testing.T) {
	site := moodletest.Start(t)
	course := site.AddCourse("MATH7 <b>", "Ann Lee", "Bo Roe")
	quiz := site.AddQuiz(course, "Fractions", 1, 2)
	site.Sit(quiz, course.Students[0], 1, 0.5)
	p := newProgram(t)
	p.write("token", moodletest.Token)
	table := fmt.Sprintf("[[moodle]]\nurl = %q\nkey_file = 'token'\ndataset = 'maths'\ncourses = [2]\n", site.URL)
	s, b := p.serve("--config", p.write("moodle.toml", table)), newBrowser(t)
	b.signIn(s.url, key)
	b.goTo("Gradebook", "Moodle")
	b.see("2 marks added")
	b.check("class MATH7 <b> · 2 students · 1 quiz")

	p.write("token", "expired")
	b.click("Sync now")
	b.check("Moodle does not know the token")
	b.see("Last good sync")

	p.write("token", moodletest.Token)
	b.click("Sync now")
	b.see("No mark was new")
	b.check("Last failure")
	b.goTo("Gradebook", "Changes")
	b.see("Fetched marks from Moodle: Fractions")
}
