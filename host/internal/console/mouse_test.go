//go:build browser

package console_test

import "fmt"

// click presses the mouse on the first link, button, label or summary whose text or label starts so.
func (b *browser) click(text string) {
	b.t.Helper()
	test := fmt.Sprintf(`[e.innerText, e.ariaLabel].some((text) => text?.trim().startsWith(%q))`, text)
	b.pressMouse("a, button, label, summary", test)
}

func (b *browser) clickOn(selector string) {
	b.t.Helper()
	b.pressMouse(selector, "true")
}

// restingPoint gives the middle of what is in view of an element, unless that moves or goes within two frames.
// Firefox scrolls to the caret some time after a key, and a page may be drawn again. It notes the element in aimedAt.
const restingPoint = `(async (element) => {
	const frame = () => new Promise((drawn) => { requestAnimationFrame(drawn); setTimeout(drawn, 100); });
	const middle = (start, end, limit) => Math.floor((Math.max(start, 0) + Math.min(end, limit)) / 2);
	const point = () => {
		const box = element?.isConnected && element.getClientRects()[0];
		return box ? middle(box.left, box.right, innerWidth) + " " + middle(box.top, box.bottom, innerHeight) : "";
	};
	window.aimedAt = element;
	const first = point();
	await frame();
	await frame();
	return point() === first ? first : "";
})`

// catchAMiss cancels the next click, and sets hasMissed, if the element in aimedAt has moved from under the mouse.
// A busy Firefox may scroll later than [restingPoint] waits. A click that is lost because the page has replaced the
// element is the page's fault, and is not caught.
const catchAMiss = `(() => {
	window.hasMissed = false;
	window.catching = new AbortController();
	addEventListener("click", (event) => {
		window.hasMissed = aimedAt.isConnected && !aimedAt.contains(event.target);
		if (!hasMissed) return;
		event.preventDefault();
		event.stopImmediatePropagation();
	}, { capture: true, once: true, signal: catching.signal });
})()`

// pressMouse clicks the element that [seeking] gives, once it is at rest. If it moves even so, it aims again.
func (b *browser) pressMouse(selector, test string) {
	b.t.Helper()
	b.poll(func() error {
		move := b.moveTo(selector, test)
		b.text(catchAMiss)
		b.perform("pointer", []object{move, mouseDown, mouseUp})
		// An error here means that the click has led to another document.
		missed, err := b.evaluate(b.tab, `(window.catching?.abort(), window.hasMissed === true)`)
		if err == nil && missed.Value == true {
			return fmt.Errorf("every click missed the %s where %s", selector, test)
		}
		return nil
	})
}

var (
	mouseDown = object{"type": "pointerDown", "button": 0}
	mouseUp   = object{"type": "pointerUp", "button": 0}
)

// moveTo waits for the element that [seeking] gives to be at rest, and returns the action that points at it.
func (b *browser) moveTo(selector, test string) object {
	b.t.Helper()
	var x, y int
	b.poll(func() error {
		point, err := b.evaluate(b.tab, restingPoint+"("+seeking(selector, test)+")")
		if err != nil {
			return err
		}
		if _, err := fmt.Sscan(fmt.Sprint(point.Value), &x, &y); err != nil {
			return fmt.Errorf("found no %s at rest where %s", selector, test)
		}
		return nil
	})
	return object{"type": "pointerMove", "x": x, "y": y}
}
