//go:build browser

package console_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"cogdiag/internal/plugintest"
)

const key = "a-key-for-the-browser-test"

// program is the real cogdiag, with a folder to work in.
type program struct {
	t         testing.TB
	path, dir string
}

func newProgram(t testing.TB) program {
	return program{t, plugintest.Host(t, "simplecd", "embedder", "dina"), t.TempDir()}
}

func (p program) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(p.t.Context(), p.path, args...)
	command.Dir, command.Env = p.dir, append(os.Environ(), "COGDIAG_API_KEY="+key, "HOME="+p.dir, "XDG_CACHE_HOME="+p.dir, "XDG_CONFIG_HOME="+p.dir)
	return command
}

func (p program) run(args ...string) {
	p.t.Helper()
	if output, err := p.command(args...).CombinedOutput(); err != nil {
		p.t.Fatalf("cogdiag %v: %v\n%s", args, err, output)
	}
}

func (p program) write(name, content string) (path string) {
	p.t.Helper()
	path = filepath.Join(p.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		p.t.Fatal(err)
	}
	return path
}

// serve returns the address of a server that lasts as long as the test.
func (p program) serve(args ...string) string {
	p.t.Helper()
	command := p.command(append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = command.Wait() })
	lines, said := bufio.NewScanner(log), ""
	for lines.Scan() {
		if url := regexp.MustCompile(`http://\S+`).FindString(lines.Text()); url != "" {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return url
		}
		said += "\n" + lines.Text()
	}
	p.t.Fatal("the server did not start:" + said)
	return ""
}

// browser is one tab of Chromium. Anything that a page logs fails the test, apart from the refusals that it expects.
type browser struct {
	t        testing.TB
	ctx      context.Context
	refusals int
}

func newBrowser(t testing.TB) *browser {
	t.Helper()
	ctx, closeBrowser := chromedp.NewContext(context.WithoutCancel(t.Context()), chromedp.WithAllocatorOptions(
		chromedp.DisableGPU, chromedp.WindowSize(1280, 900), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true)))
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium, which must be on PATH: %v", err)
	}
	b, messages, logged := &browser{t: t, ctx: ctx}, chromedp.Console(ctx), make(chan []string)
	go func() {
		var all []string
		for message, err := range messages {
			if err == nil && message.Type != chromedp.ConsoleDebug {
				all = append(all, message.String())
			}
		}
		logged <- all
	}()
	t.Cleanup(func() {
		closeBrowser()
		for _, message := range <-logged {
			if strings.Contains(message, "the server responded with a status of 4") && b.refusals > 0 {
				b.refusals--
			} else {
				t.Errorf("the browser's console has %s", message)
			}
		}
		if b.refusals > 0 {
			t.Errorf("%d expected refusals were not logged", b.refusals)
		}
	})
	return b
}

func result[T any](b *browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		page, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		b.t.Fatalf("%v, on this page:\n%.1000q", err, page)
	}
	return value
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	result(b, chromedp.Steps(steps...))
}

// until waits for a JavaScript expression to hold.
func (b *browser) until(format string, args ...any) {
	b.t.Helper()
	result(b, chromedp.Poll[bool]("Boolean("+fmt.Sprintf(format, args...)+")", chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(0)))
}

// see waits until the page is at rest and has some text.
func (b *browser) see(text string) {
	b.t.Helper()
	b.until(`!document.querySelector("[aria-busy]") && document.body.innerText.includes(%q)`, text)
}

// click presses the mouse on the first link, button, label or summary whose text starts so.
func (b *browser) click(text string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.JSPath(fmt.Sprintf(
		`[...document.querySelectorAll("a, button, label, summary")].find((e) => e.checkVisibility() && e.innerText.trim().startsWith(%q))`, text))))
}

func (b *browser) write(selector, keys string) {
	b.t.Helper()
	b.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := result(b, chromedp.Evaluate[string]("String("+expression+")")); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// check waits for some text. Then, wide and on a phone, the page must fit and the accessibility checker find nothing serious.
func (b *browser) check(text string) {
	b.t.Helper()
	b.see(text)
	if !result(b, chromedp.Evaluate[bool](`"axe" in window`)) {
		checker, err := os.ReadFile(os.Getenv("AXE_CORE"))
		if err != nil {
			b.t.Fatalf("AXE_CORE must be the path of axe.min.js, as under make test-browser: %v", err)
		}
		result(b, chromedp.Evaluate[bool](string(checker)+"\n;true"))
	}
	const findings = `new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(drawn))))
		.then(() => axe.run({ resultTypes: ["violations"], preload: false }))
		.then(({ violations }) => violations.filter(({ impact }) => impact === "serious" || impact === "critical")
			.map(({ id, nodes }) => id + " at " + nodes[0].html + ": " + nodes[0].failureSummary))`
	for _, width := range []int64{375, 1280} {
		b.do(chromedp.EmulateViewport(width, 900))
		for _, finding := range result(b, chromedp.Evaluate[[]string](findings, chromedp.EvalAwaitPromise)) {
			b.t.Errorf("the page with %q, %d wide: %s", text, width, finding)
		}
		b.expect("document.documentElement.scrollWidth <= innerWidth", "true")
	}
}
