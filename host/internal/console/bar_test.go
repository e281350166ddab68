//go:build browser

package console_test

import (
	"fmt"
	"testing"
)

func TestAClickOnTheBarOutlastsAnotherPageArriving(t *testing.T) {
	s, b := serveSchool(t), newBrowser(t)
	b.signIn(s.url, key)
	clickWhileGoingTo := func(page, label string) {
		t.Helper()
		target := b.moveTo("header a, header button, #sections a", fmt.Sprintf("e.innerText === %q", label))
		b.perform("pointer", []object{target, mouseDown})
		b.text(fmt.Sprintf(`new Promise((left) => {
			addEventListener("hashchange", () => left(), { once: true });
			location.hash = %q;
		})`, page))
		b.until(`!document.querySelector("[aria-busy]")`)
		b.perform("pointer", []object{mouseUp})
	}
	const shownPage = `location.hash.split("?")[0]`

	clickWhileGoingTo("quizzes", "Settings")
	b.expect(shownPage, "#settings")
	clickWhileGoingTo("backup", "Access")
	b.expect(shownPage, "#access")
	clickWhileGoingTo("backup", "Sign out")
	b.until(`document.querySelector(".signin")`)
}
