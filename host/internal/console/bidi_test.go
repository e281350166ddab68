//go:build browser

package console_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	json "github.com/go-json-experiment/json/v1"
)

// patience is how long any one step may take.
const patience = time.Minute

type object = map[string]any

// session is a browser, driven by the standard that Chromium and Firefox share: https://www.w3.org/TR/webdriver-bidi/.
type session struct {
	socket  *websocket.Conn
	lastID  int
	replies chan incoming

	mu sync.Mutex
	// logged is what pages wrote to the browser's console, and refused is the requests that got a status of 4xx or 5xx.
	logged, refused []string
}

// incoming is the reply to a command, or an event.
type incoming struct {
	ID                     int
	Method, Error, Message string
	Result                 json.RawMessage
	Params                 struct {
		Text     string
		Response struct {
			URL    string
			Status int
		}
	}
}

// startSession starts the browser that the variable BROWSER names: chromium, which is the default, or firefox.
func startSession(t testing.TB) *session {
	t.Helper()
	var command *exec.Cmd
	var announcement string
	capabilities, home := object{"unhandledPromptBehavior": object{"default": "accept"}}, browserFolder(t)
	switch name := cmp.Or(os.Getenv("BROWSER"), "chromium"); name {
	case "chromium":
		command, announcement = exec.Command("chromedriver", "--port=0"), `started successfully on port (\d+)`
		args := []string{
			"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-component-update", "--lang=en-US",
		}
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox") // Chromium will not start as root with its sandbox.
		}
		capabilities["goog:chromeOptions"] = object{
			"args": args,
			// In a frame on a page of localhost, the server gets no cookies and no storage.
			"prefs": object{"profile.content_settings.exceptions.cookies": object{
				"127.0.0.1,localhost": object{"setting": 2},
			}},
		}
	case "firefox":
		command = exec.Command("firefox-esr", "--headless", "--profile", home, "--remote-debugging-port", "0")
		announcement = `BiDi listening on ws://\S+:(\d+)`
	default:
		t.Fatalf("BROWSER is %q, but must be chromium or firefox", name)
	}
	command.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	port := startAndRead(t, command, announcement)
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
	})

	//nolint:bodyclose // Dial closes it.
	socket, _, err := websocket.Dial(t.Context(), "ws://127.0.0.1:"+port+"/session", nil)
	check(t, err)
	socket.SetReadLimit(-1)
	s := &session{socket: socket, replies: make(chan incoming, 1)}
	go s.listen()
	check(t, s.send("session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil))
	t.Cleanup(func() { _ = s.send("browser.close", object{}, nil) })
	check(t, s.send("session.subscribe", object{"events": []string{"log.entryAdded", "network.responseStarted"}}, nil))
	return s
}

// browserFolder returns a folder for all that a browser writes. A test's own will not do: its name is too long for
// Chromium's sockets, and the test would fail if a dying helper of the browser wrote there while it was being removed.
func browserFolder(t testing.TB) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "browser") //nolint:usetesting // See above.
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

func (s *session) listen() {
	defer close(s.replies)
	for {
		var message incoming
		if wsjson.Read(context.Background(), s.socket, &message) != nil {
			return
		}
		if message.Method == "" {
			s.replies <- message
		} else {
			s.note(message)
		}
	}
}

func (s *session) note(event incoming) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch response := event.Params.Response; {
	case event.Method == "log.entryAdded":
		s.logged = append(s.logged, event.Params.Text)
	case response.Status >= http.StatusBadRequest:
		s.refused = append(s.refused, fmt.Sprint(response.Status, " ", response.URL))
	}
}

// send gives a command and waits for its reply, which it puts in result unless that is nil.
func (s *session) send(method string, parameters object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.lastID++
	if err := wsjson.Write(ctx, s.socket, object{"id": s.lastID, "method": method, "params": parameters}); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s: %w", method, ctx.Err())
		case reply, isOpen := <-s.replies:
			switch {
			case !isOpen:
				return fmt.Errorf("%s: the browser has gone", method)
			case reply.ID != s.lastID: // Its command was given up on.
			case reply.Error != "":
				return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
			case result == nil:
				return nil
			default:
				return json.Unmarshal(reply.Result, result)
			}
		}
	}
}

// remoteValue is what a script gave: a plain value, or a reference to an element.
type remoteValue struct {
	Value    any
	SharedID string
}

// evaluate runs a script in a tab, and awaits its value.
func (s *session) evaluate(tab, script string) (remoteValue, error) {
	var outcome struct {
		Result           remoteValue
		ExceptionDetails *struct{ Text string }
	}
	parameters := object{"expression": script, "target": object{"context": tab}, "awaitPromise": true}
	err := s.send("script.evaluate", parameters, &outcome)
	if err == nil && outcome.ExceptionDetails != nil {
		err = fmt.Errorf("%.200s: %s", script, outcome.ExceptionDetails.Text)
	}
	return outcome.Result, err
}
