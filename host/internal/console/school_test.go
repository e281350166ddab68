//go:build browser

package console_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"cogdiag/internal/plugintest"
)

// serveSchool serves 45 students in two classes, with a model that is pinned.
func serveSchool(t *testing.T) *server {
	p := newProgram(t)
	p.run(strings.Fields("simulate school --school --students 45 --concepts 6 --exercises 60 --answers 24")...)
	p.run("train", "school", "--model", "factors", "--out", "model")
	return p.serve("--load", "school=model", "--dataset", "school=school")
}

func TestAnAdministratorNeedsOnlyTheConsole(t *testing.T) {
	s, b := serveSchool(t), newBrowser(t)
	b.signIn(s.url, key)
	nameTheDataset(b, s)
	giveAccess(b, s)
	compareVersions(b, s)

	b.goTo("Gradebook", "Students")
	b.click("Edit s07")
	b.click("Who has looked")
	b.see("Most recently on")
	b.press(escape)
	b.click("Edit s07")
	b.click("Erase")
	b.check("No undo brings them back")
	b.click("I understand")
	b.click("Erase for good")
	b.see("1–30 of 44 students")

	b.goTo("Settings", "Backup")
	b.check("One file with everything")
	b.click("Download a backup")
	s.run("restore", b.downloaded("cogdiag-*.backup"), "--store", "restored")

	b.click("Audit trail")
	b.check("Erased a student")
	b.expect(`/Downloaded a backup.*Erased a student.*Gave access/s.test(document.body.innerText)`, "true")
	b.expect(`document.body.innerText.includes("s07")`, "false")

	b.goTo("Settings", "Dataset")
	b.click("Delete the dataset")
	b.write("dialog [name=title]", "Year 7"+enter)
	b.check("That is not the dataset’s name")
	b.write("dialog [name=title]", " maths"+enter)
	b.see("Upload marks")
	left := s.call(http.MethodGet, "datasets", "") + s.call(http.MethodGet, "models", "")
	if strings.Contains(left, "school") {
		t.Errorf("the server still has %s", left)
	}
}

func nameTheDataset(b *browser, s *server) {
	b.goTo("Settings", "Dataset")
	b.fill("[name=title]", "Year 7 maths")
	b.refusals++
	b.fill("[name=needs_work_below]", "90"+enter)
	b.check("above the line for secure")
	b.fill("[name=needs_work_below]", "55"+enter)
	b.see("The settings are saved")
	const want = `{"title":"Year 7 maths","needs_work_below":0.55,"secure_from":0.8}`
	if summary := s.call(http.MethodGet, "datasets/school", ""); !strings.Contains(summary, want) {
		b.t.Errorf("the dataset is %s", summary)
	}
}

func giveAccess(b *browser, s *server) {
	b.click("Access")
	b.click("Give access")
	b.write("dialog [name=name]", "Ms Rivera"+enter)
	b.see("Tick some classes")
	b.click("Class 2")
	b.choose("[name=until]", time.Now().AddDate(1, 0, 0).Format(time.DateOnly))
	b.check("What may they do?")
	b.click("Make the key")
	b.check("It is shown only this once")
	b.click("Close")
	b.see("Can look · Year 7 maths · Class 2 · until")

	b.click("Edit the access of Ms Rivera")
	b.click("Class 1")
	b.choose("[name=until]", "")
	b.click("Save")
	b.check("The access is changed")
	if keys := s.call(http.MethodGet, "keys", ""); !strings.Contains(keys, `"groups":["Class 1","Class 2"],"created"`) {
		b.t.Errorf("the keys are %s", keys)
	}
	b.click("Take away the access of Ms Rivera")
	b.click("Take it away")
	b.see("Ms Rivera no longer has access")
	b.expect(`document.querySelector("main").innerText.includes("Rivera")`, "false")
}

func compareVersions(b *browser, s *server) {
	s.call(http.MethodPut, "datasets/science", "")
	b.click("Model")
	b.click("Train by hand")
	b.fill("[name=model]", "science"+enter)
	b.see("belongs to the dataset science")
	b.fill("[name=model]", "school")
	b.choose("[name=kind]", "dina")
	b.clickOn("#train")
	b.check("Version 2 of school is ready")
	b.clickOn("#train")
	b.see("the same model as version 2")
	b.click("Review it")
	b.check("of 45 students would get another verdict")
	b.click("Put version 2 in use")
	b.click("Undo the last switch")
	b.check("Version 1 is in use again")
	b.click("Delete version 2")
	b.click("Delete it")
	b.see("Version 2 is deleted")
	b.click("Unpin")
	b.see("Pin version")
}

func TestAnOpenPageKeepsItsPlaceThroughTrouble(t *testing.T) {
	s, b := serveSchool(t), newBrowser(t)
	const grant = `{"name": "Mr Adeyemi", "role": "write"}`
	id, secret := s.issueKey(grant)
	b.signIn(s.url, secret)
	keepThePlace(b)

	// A restart: the page that was asked for comes when the server is back.
	s.stop()
	b.text(`dispatchEvent(new Event("focus"))`)
	b.see("The connection to the server is lost")
	b.click("Concepts")
	b.check("The server is not answering")
	b.expect(`document.querySelectorAll(".entry").length`, "0")
	s.start()
	b.see("Edit a concept")
	b.see("The server is back")

	// A server that hangs: the last page's rows do not stay.
	plugintest.Freeze(t, s.running.Process.Pid)
	b.click("Students")
	b.until(`document.querySelector("main").innerText === "Loading…"`)
	b.see("The server is not answering")
	s.signal(syscall.SIGCONT)
	b.see("1–30 of 45 students")

	// What is typed outlasts both a lost server and a revoked key.
	b.click("Edit s02")
	b.fill("dialog [name=name]", "Zoë Adams")
	s.stop()
	b.press(enter)
	b.see("this may not have been saved")
	s.start()
	b.see("The server is back")
	s.call(http.MethodDelete, "keys/"+id, "")
	b.refusals++
	b.text(`dispatchEvent(new Event("focus"))`)
	b.check("Your key no longer works")
	b.expect(`document.body.innerText.includes("s02")`, "false")
	_, secret = s.issueKey(grant)
	b.write("[name=key]", secret+enter)
	b.click("Edit s02")
	b.click("Save")
	b.see("1–30 of 45 students")
	b.write("[type=search]", "adams zoe")
	b.see("Zoë Adams")

	interruptATraining(b, s)
	signInAsAClassTeacher(b, s)
}

func interruptATraining(b *browser, s *server) {
	b.click("Model")
	b.click("Train by hand")
	b.choose("[name=kind]", "simplecd")
	b.clickOn("main summary")
	b.write("[name=settings]", "steps=100000")
	b.clickOn("#train")
	b.until(`document.querySelector("progress")`)
	s.stop()
	s.start()
	b.see("it was interrupted when the server stopped")
	b.reload()
	b.see("it was interrupted when the server stopped")
}

func signInAsAClassTeacher(b *browser, s *server) {
	_, secret := s.issueKey(`{"name": "Ms Rivera", "role": "read", "datasets": ["school"], "groups": ["Class 2"]}`)
	b.click("Sign out")
	b.write("[name=key]", secret+enter)
	b.seePlainWords("15 students")
	b.expect(`[...document.querySelectorAll("header nav a")].map((tab) => tab.innerText)`, "Class,Exercises,Model")
	b.click("s40")
	b.seePlainWords("Every concept")
	b.expect(`document.querySelectorAll("[aria-label^=Edit]").length`, "0")
	b.click("Model")
	b.seePlainWords("How far to trust the results")
	b.check("Can its percentages be trusted?")
}

func keepThePlace(b *browser) {
	const place = `[scrollY, document.activeElement.innerText, document.querySelector(".pager span")?.innerText]`
	b.goTo("Gradebook", "Students")
	b.click("Later students")
	b.see("31–45 of 45 students")
	b.text("scrollTo(0, 200)")
	b.click("s40")
	b.see("Every concept")
	b.clickOn("details.concept summary")
	b.until(`location.hash.includes("open=") && history.state?.scroll === scrollY && scrollY > 0`)
	opened := b.text(place)
	b.reload()
	b.see("Who else needs it?")
	b.expect(place, opened)
	address := b.text("location.href")
	// The browser's history outlasts a sign-out, so no address names a student.
	b.expect(`location.hash.includes("who=") && !location.hash.includes("id=")`, "true")
	b.back()
	b.see("31–45 of 45 students")
	b.expect(place, "200,s40,31–45 of 45 students")
	b.expect(`document.querySelectorAll("a[href*='=s40']").length`, "0")

	first := b.tab
	b.newTab()
	b.open(address)
	b.see("Who else needs it?")
	b.do("browsingContext.close", object{"context": b.tab})
	b.tab = first
	b.do("browsingContext.activate", object{"context": first})
}
