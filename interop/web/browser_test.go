//go:build interop

package web

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// A browser is a headless Chromium with one tab. An error in its page fails the test.
type browser struct {
	*testing.T
	tab context.Context
}

func startBrowser(t *testing.T) *browser {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(must(exec.LookPath("chromium"))), chromedp.WindowSize(1440, 900),
		chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, name := range strings.Fields("headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync") {
		options = append(options, chromedp.Flag(name, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tab, closeTab := chromedp.NewContext(allocator)
	console, faults := chromedp.Console(tab), make(chan []string)
	go func() {
		var texts []string
		for message, err := range console {
			if err == nil && message.Source != "network" { // the tests end the server on purpose
				texts = append(texts, message.String())
			}
		}
		faults <- texts
	}()
	t.Cleanup(func() {
		closeTab()
		stop()
		if texts := <-faults; len(texts) > 0 {
			t.Errorf("in the page: %s", texts[0])
		}
	})
	b := &browser{t, tab}
	b.do(chromedp.EmulateViewport(1440, 900))
	return b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.tab, actions...); err != nil {
		b.Fatal(err)
	}
}

// helpers are for the expressions of await and click.
const helpers = `const all = (selector) => [...document.querySelectorAll(selector)];
	const text = (selector) => all(selector).filter((e) => e.checkVisibility()).map((e) => e.textContent).join("|");`

func evaluate[T any](b *browser, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.tab, chromedp.Evaluate[T]("{"+helpers+expression+"}"))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// await waits until a JavaScript expression is true.
func (b *browser) await(format string, args ...any) {
	b.Helper()
	expression := fmt.Sprintf(format, args...)
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		if evaluate[bool](b, "Boolean("+expression+")") {
			return
		}
		if time.Since(start) > time.Minute {
			b.screenshot("failure")
			b.Fatalf("never true: %s\nThe page says:\n%.3000s", expression, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// sees waits until each text is in the visible elements of a selector.
func (b *browser) sees(selector string, texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.await("text(%q).includes(%q)", selector, text)
	}
}

// click clicks the first element of a selector that has a text, once nothing covers it. It aims and clicks in
// one step, since the graph may move.
func (b *browser) click(selector, text string) {
	b.Helper()
	b.await(`(() => {
		const e = all(%q).find((e) => e.textContent.includes(%q));
		if (!e) return false;
		const box = e.getBoundingClientRect();
		const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
		return e.contains(hit) && hit.dispatchEvent(new MouseEvent("click", {bubbles: true}));
	})()`, selector, text)
}

// screenshot saves one in the folder that SCREENSHOTS names, if it names one.
func (b *browser) screenshot(name string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		time.Sleep(5 * time.Second) // so that plots have something to show
		if err := os.WriteFile(filepath.Join(dir, name+".png"), must(chromedp.Run(b.tab, chromedp.CaptureScreenshot())), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}
