//go:build browser

package console_test

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"

	"cogdiag/host/internal/connect/lti/ltitest"
)

// enterFrame opens a page of a platform in a new tab, and goes on in its frame.
func (b *browser) enterFrame(url string) {
	b.t.Helper()
	b.newTab()
	b.open(url)
	b.poll(func() error {
		var tree struct {
			Contexts []struct {
				Children []struct{ Context, URL string }
			}
		}
		b.must(b.send("browsingContext.getTree", object{"root": b.tab}, &tree))
		frames := tree.Contexts[0].Children
		if len(frames) == 0 || !strings.HasPrefix(frames[0].URL, "http://127.0.0.1") {
			return errors.New("the frame has not come to the server")
		}
		b.tab = frames[0].Context
		return nil
	})
}

func TestATeacherAndAStudentComeFromTheirCourse(t *testing.T) {
	s, b := serveSchool(t), newBrowser(t)
	s.stop()
	s.args = append(s.args, "--config", s.write("config.toml", "[lti]\nconsole_url = '"+s.url+"/console/'"))
	s.start()
	platform := ltitest.Start(t, s.url)
	var roster []ltitest.Object
	for _, id := range []string{"s01", "s02", "s03"} {
		member := ltitest.Member("user-"+id, "Learner")
		member["lis_person_sourcedid"] = id
		roster = append(roster, member)
	}
	platform.SetRoster("M7", roster...)
	teacher := platform.Link(ltitest.Visit{User: "t1", Role: "Instructor", Course: "M7"})
	student := platform.Link(ltitest.Visit{User: "user-s02", Role: "Learner", Course: "M7"})

	b.signIn(s.url, key)
	adminTab := b.tab
	b.goTo("Settings", "LTI platforms")
	b.click("Invite a platform")
	b.choose("dialog [name=link_by]", "Their email address or ID")
	b.write("dialog [name=name]", "Campus")
	b.write("dialog [name=address]", platform.URL+enter)
	b.check("It is shown only now")
	invitation := b.text(`document.querySelector("dialog .secret").value`)
	b.press(escape)
	b.enterFrame(platform.Framing(platform.Registering(invitation)))
	b.see("Campus is registered")

	// The administrator's tab is open, and a frame neither gets its key nor asks for one.
	b.enterFrame(platform.Framing(s.url + "/console/"))
	b.see("Open this from your course")
	b.expect(`document.querySelectorAll("input, button").length`, "0")

	b.enterFrame(platform.Framing(teacher))
	b.see("What to teach next")
	b.expect(`document.querySelector(".heading").innerText.match(/M7\s+3 students/) !== null`, "true")
	if cmp.Or(os.Getenv("BROWSER"), "chromium") == "chromium" {
		b.expect(`new Promise((read) => read(sessionStorage)).catch(({ name }) => name)`, "SecurityError")
	}
	teacherFrame := b.tab
	b.enterFrame(platform.Framing(student))
	b.see("You have answered 24 questions")

	b.newTab()
	b.do("browsingContext.navigate", object{"context": b.tab, "url": student, "wait": "none"})
	b.see("Your progress")
	b.reload()
	b.see("Person user-s02")

	// The next person at this computer ends the session that the last one left open.
	leftOpen := b.tab
	b.newTab()
	b.do("browsingContext.navigate", object{"context": b.tab, "url": teacher, "wait": "none"})
	b.see("What to teach next")
	b.tab = leftOpen
	b.do("browsingContext.activate", object{"context": b.tab})
	b.see("Open this from your course")

	b.tab = adminTab
	b.do("browsingContext.activate", object{"context": b.tab})
	b.reload()
	b.check("3 students on the class list")
	b.click("Audit trail")
	b.see("Person t1 (user t1 of Campus)")
	b.click("LTI platforms")
	b.click("Edit Campus")
	b.check("Deployment ID")
	b.write("dialog [name=name]", " two"+enter)
	b.click("Remove Campus two")
	b.click("Remove it")
	b.see("No platform is registered yet")

	b.tab = teacherFrame
	b.refusals++
	b.text(`location.hash = "#nowhere"`)
	b.see("You have been signed out")
}
