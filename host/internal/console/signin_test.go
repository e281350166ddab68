//go:build browser

package console_test

import (
	"strings"
	"testing"

	"cogdiag/host/internal/auth/openid/openidtest"
)

func TestATeacherSignsInWithTheSchoolsAccount(t *testing.T) {
	s, b, provider := serveSchool(t), newBrowser(t), openidtest.Start(t)
	s.stop()
	s.args = append(s.args, "--config", s.write("config.toml", provider.Settings(s.url+"/console/")))
	s.start()
	teacher := openidtest.Claims{"email": "rivera@school.example", "email_verified": true}
	provider.Expect(openidtest.Visit{Token: teacher})
	const signIn = "Sign in with your school account"

	b.open(s.url)
	b.click(signIn)
	b.refusals++
	b.check("has no access here")

	b.signIn(s.url, key)
	b.goTo("Settings", "Access")
	b.click("Give access")
	b.write("dialog [name=name]", "Ms Rivera")
	b.write("dialog [name=account]", "Rivera@school.example")
	b.click("Class 2")
	b.click("Save")
	b.check("Rivera@school.example · Can look")
	b.click("Sign out")
	b.see(signIn)

	b.open(s.url + "/console/#checks")
	b.click(signIn)
	b.check("How well each concept is measured")
	b.expect(`location.search`, "")

	s.stop()
	s.start()
	b.reload()
	b.see("How well each concept is measured")
	s.call("POST", "sign-out", `{"secret": "`+b.text(`sessionStorage.getItem("cogdiag key /console/")`)+`"}`)
	b.refusals++
	b.text(`dispatchEvent(new Event("focus"))`)
	b.check("You have been signed out")
	b.click(signIn)
	b.see("How well each concept is measured")
	b.click("Sign out")
	b.see(signIn)

	// The server has another name than the configured one.
	b.open(strings.Replace(s.url, "127.0.0.1", "localhost", 1) + "/console/#checks")
	b.click(signIn)
	b.see("How well each concept is measured")
	b.expect(`location.origin + location.search`, s.url)
}

func TestAStudentSeesTheirOwnPageAndNoOther(t *testing.T) {
	s, b := serveSchool(t), newBrowser(t)
	b.signIn(s.url, key)
	b.goTo("Settings", "Access")
	b.click("Give access")
	b.write("dialog [name=name]", "Ada")
	b.click("A student")
	b.write("dialog [name=student]", "s01")
	b.click("Make the key")
	b.see("The key for Ada")
	secret := b.text(`document.querySelector(".secret").value`)
	b.reload()
	b.click("Sign out")

	b.see("Sign in")
	b.open(s.url + "/console/#student?id=s02")
	b.write("[name=key]", secret)
	b.clickOn(".signin button")
	b.check("Your progress")
	b.see("You have answered")
	b.expect(`document.querySelectorAll("a").length`, "0")
	b.expect(`document.body.innerText.includes("%")`, "false")
}
