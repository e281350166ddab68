//go:build browser

package console_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Keys that write no letter, as WebDriver codes them.
const (
	backspace = "\uE003"
	enter     = "\uE007"
	escape    = "\uE00C"
	end       = "\uE010"
)

// browser is one tab, used as a person would use it. Anything that a page logs fails the test, and so does any refused
// request beyond the number in refusals.
type browser struct {
	*session
	t         testing.TB
	tab       string
	downloads string
	refusals  int
}

func newBrowser(t testing.TB) *browser {
	t.Helper()
	b := &browser{downloads: t.TempDir(), session: startSession(t), t: t}
	b.do("script.addPreloadScript", object{"functionDeclaration": `() =>
		addEventListener("securitypolicyviolation", (event) => console.error("refused by", event.violatedDirective))`})
	b.do("browser.setDownloadBehavior",
		object{"downloadBehavior": object{"type": "allowed", "destinationFolder": b.downloads}})
	b.newTab()
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, message := range b.logged {
			t.Errorf("the browser's console has %s", message)
		}
		if len(b.refused) != b.refusals {
			t.Errorf("%d refusals were expected, and there were %q", b.refusals, b.refused)
		}
	})
	return b
}

// must ends the test at an error, and shows the page.
func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		page, _ := b.evaluate(b.tab, "document.body.innerText")
		b.t.Fatalf("%v, on this page:\n%.2000q", err, page.Value)
	}
}

func (b *browser) do(method string, parameters object) {
	b.t.Helper()
	b.must(b.send(method, parameters, nil))
}

// newTab opens an empty tab, and goes on in it.
func (b *browser) newTab() {
	b.t.Helper()
	var created struct{ Context string }
	b.must(b.send("browsingContext.create", object{"type": "tab"}, &created))
	b.tab = created.Context
	b.resize(1280)
}

func (b *browser) resize(width int) {
	b.t.Helper()
	b.do("browsingContext.setViewport", object{"context": b.tab, "viewport": object{"width": width, "height": 900}})
}

// open waits as [browser.reload] does, unless the address is in the same page.
func (b *browser) open(url string) {
	b.t.Helper()
	b.text(fmt.Sprintf(`window.isOldPage = location.href.split("#")[0] !== %q.split("#")[0]`, url))
	b.do("browsingContext.navigate", object{"context": b.tab, "url": url, "wait": "complete"})
	b.until(`!window.isOldPage && document.readyState === "complete"`)
}

func (b *browser) signIn(url, secret string) {
	b.t.Helper()
	b.open(url)
	b.write("[name=key]", secret+enter)
	b.until(`!document.querySelector(".signin")`)
}

// reload waits for the new page itself. Firefox reports too early, when the old one notes its place in the history.
func (b *browser) reload() {
	b.t.Helper()
	b.text(`window.isOldPage = true`)
	b.do("browsingContext.reload", object{"context": b.tab, "wait": "none"})
	b.until(`!window.isOldPage && document.readyState === "complete"`)
}

func (b *browser) back() {
	b.t.Helper()
	b.text(`new Promise((moved) => { addEventListener("hashchange", () => moved(), { once: true }); history.back(); })`)
}

// text returns the value of a JavaScript expression, as text.
func (b *browser) text(expression string) string {
	b.t.Helper()
	result, err := b.evaluate(b.tab, "Promise.resolve("+expression+").then(String)")
	b.must(err)
	return fmt.Sprint(result.Value)
}

// expect waits for an expression to have a value, since a page answers some clicks only at its next turn.
func (b *browser) expect(expression, want string) {
	b.t.Helper()
	b.poll(func() error {
		if got := b.text(expression); got != want {
			return fmt.Errorf("%s is %q, want %q", expression, got, want)
		}
		return nil
	})
}

// poll repeats an attempt until it succeeds.
func (b *browser) poll(attempt func() error) {
	b.t.Helper()
	err := attempt()
	for start := time.Now(); err != nil && time.Since(start) < patience; err = attempt() {
		time.Sleep(40 * time.Millisecond)
	}
	b.must(err)
}

// until waits for a JavaScript expression to hold.
func (b *browser) until(format string, args ...any) {
	b.t.Helper()
	expression := fmt.Sprintf(format, args...)
	b.poll(func() error {
		result, err := b.evaluate(b.tab, "Boolean("+expression+")")
		if err == nil && result.Value != true {
			err = fmt.Errorf("waited in vain for %s", expression)
		}
		return err
	})
}

// see waits until the page is at rest and has some text.
func (b *browser) see(text string) {
	b.t.Helper()
	b.until(`!document.querySelector("[aria-busy]") && document.body.innerText.includes(%q)`, text)
}

// seeking is an expression for the first visible element that matches a selector and passes a test. It scrolls to it.
// While a dialog is open, it looks only there.
func seeking(selector, test string) string {
	return fmt.Sprintf(`(() => {
		const within = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document;
		const found = !document.querySelector("main[aria-busy]") &&
			[...within.querySelectorAll(%q)].find((e) => e.checkVisibility() && (%s));
		if (found) found.scrollIntoView({ block: "nearest", inline: "nearest" });
		return found;
	})()`, selector, test)
}

// find waits for the element that [seeking] gives.
func (b *browser) find(selector, test string) (element object) {
	b.t.Helper()
	b.poll(func() error {
		result, err := b.evaluate(b.tab, seeking(selector, test))
		if element = (object{"sharedId": result.SharedID}); err == nil && result.SharedID == "" {
			err = fmt.Errorf("found no %s where %s", selector, test)
		}
		return err
	})
	return element
}

func (b *browser) perform(device string, actions []object) {
	b.t.Helper()
	source := object{"type": device, "id": device, "actions": actions}
	b.do("input.performActions", object{"context": b.tab, "actions": []object{source}})
}

// press types keys wherever the focus is.
func (b *browser) press(keys string) {
	b.t.Helper()
	var actions []object
	for key := range strings.SplitSeq(keys, "") {
		actions = append(actions, object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
	}
	b.perform("key", actions)
}

// apply calls a JavaScript function on an element.
func (b *browser) apply(selector, function string) {
	b.t.Helper()
	b.do("script.callFunction", object{
		"functionDeclaration": function, "arguments": []object{b.find(selector, "true")},
		"target": object{"context": b.tab}, "awaitPromise": false,
	})
}

func (b *browser) focus(selector string) {
	b.t.Helper()
	b.apply(selector, "(e) => e.focus()")
}

// write types at the end of what a control holds.
func (b *browser) write(selector, keys string) {
	b.t.Helper()
	// The End key would do, but in an empty box Firefox starts to scroll the page.
	b.apply(selector, "(e) => { e.focus(); if (e.selectionStart != null) e.selectionStart = e.value.length; }")
	b.press(keys)
}

// fill types over what a control holds.
func (b *browser) fill(selector, keys string) {
	b.t.Helper()
	b.apply(selector, "(e) => { e.focus(); e.select(); }")
	b.press(backspace + keys)
}

// choose picks from a list the option whose text starts so, or sets a date. Browsers draw both outside the page.
func (b *browser) choose(selector, text string) {
	b.t.Helper()
	b.apply(selector, fmt.Sprintf(`(e) => {
		e.focus();
		e.value = e.options ? [...e.options].find((option) => option.text.startsWith(%[1]q)).value : %[1]q;
		for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, { bubbles: true }));
	}`, text))
}

func (b *browser) attach(selector string, paths ...string) {
	b.t.Helper()
	b.do("input.setFiles", object{"context": b.tab, "element": b.find(selector, "true"), "files": paths})
}

// downloaded waits for the browser to save a file whose name matches a pattern, and returns its path.
func (b *browser) downloaded(pattern string) (path string) {
	b.t.Helper()
	b.poll(func() error {
		paths, _ := filepath.Glob(filepath.Join(b.downloads, pattern))
		for _, path = range paths {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				return nil
			}
		}
		return fmt.Errorf("no file like %s was downloaded", pattern)
	})
	return path
}

// print returns the page as a PDF file.
func (b *browser) print() []byte {
	b.t.Helper()
	var printed struct{ Data []byte }
	b.must(b.send("browsingContext.print", object{"context": b.tab, "background": true}, &printed))
	return printed.Data
}

// printedPages returns the text on each sheet of paper that the page takes.
func (b *browser) printedPages() []string {
	b.t.Helper()
	reader := exec.CommandContext(b.t.Context(), "pdftotext", "-", "-")
	reader.Stdin = bytes.NewReader(b.print())
	text, err := reader.Output()
	b.must(err)
	return strings.Split(strings.TrimSuffix(string(text), "\f"), "\f")
}

// check waits for some text. Then, wide and on a phone, the page must fit, and the accessibility checker must find
// nothing serious. If the variable SCREENSHOTS names a folder, pictures of both go there.
func (b *browser) check(text string) {
	b.t.Helper()
	b.see(text)
	if b.text(`"axe" in window`) != "true" {
		checker, err := os.ReadFile(os.Getenv("AXE_CORE"))
		if err != nil {
			b.t.Fatalf("AXE_CORE must be the path of axe.min.js, as under make test-browser: %v", err)
		}
		_, err = b.evaluate(b.tab, string(checker)+"\n;true")
		b.must(err)
	}
	const findings = `new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))
		.then(() => axe.run({ resultTypes: ["violations"], preload: false }))
		.then(({ violations }) => violations.filter(({ impact }) => impact === "serious" || impact === "critical")
			.map(({ id, nodes }) => id + " at " + nodes[0].html + ": " + nodes[0].failureSummary))`
	for _, width := range []int{375, 1280} {
		b.resize(width)
		if found := b.text(findings); found != "" {
			b.t.Errorf("the page with %q, %d wide: %s", text, width, found)
		}
		if b.text("document.documentElement.scrollWidth <= innerWidth") != "true" {
			b.t.Errorf("the page with %q does not fit in a width of %d", text, width)
		}
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			name := regexp.MustCompile(`\W+`).ReplaceAllString(text, "-")
			b.screenshot(filepath.Join(folder, fmt.Sprintf("%s-%d.png", name, width)))
		}
	}
}

func (b *browser) screenshot(path string) {
	b.t.Helper()
	var picture struct{ Data []byte }
	b.must(b.send("browsingContext.captureScreenshot", object{"context": b.tab, "origin": "document"}, &picture))
	b.must(os.WriteFile(path, picture.Data, 0o600))
}
