package client

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"cogdiag/sdk/internal/wire"
)

// maxLine is how many bytes of a line are kept.
const maxLine = 500

var handshakeLine = regexp.MustCompile(`^\d+\|\d+\|\w+\|[^|]+\|`)

// output takes all that a plugin prints, without ever making it wait, and picks out the handshake and the last words.
type output struct {
	log            func(line string)
	handshake      chan string
	stdout, stderr lineWriter

	mu        sync.Mutex
	lastWords string
	crashed   bool
}

func newOutput(log func(line string)) *output {
	o := &output{log: log, handshake: make(chan string, 1)}
	greeted := false
	o.stdout.emit = func(line string) {
		if !greeted && handshakeLine.MatchString(line) {
			greeted = true
			o.handshake <- strings.TrimSpace(line)
			return
		}
		log(wire.OneLine(line))
	}
	o.stderr.emit = o.noteError
	return o
}

func (o *output) streams() (stdout, stderr io.Writer) { return &o.stdout, &o.stderr }

func (o *output) flush() {
	o.stdout.flush()
	o.stderr.flush()
}

// noteError takes a line of standard error. The last words are the latest line, except that a crashing Go program
// gives its cause first and its stack after.
func (o *output) noteError(line string) {
	cause := strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
	line = wire.OneLine(line)
	o.log(line)
	o.mu.Lock()
	defer o.mu.Unlock()
	if cause || !o.crashed {
		o.lastWords, o.crashed = line, cause
	}
}

// withLastWords adds the plugin's last words, if it has printed any, to a message.
func (o *output) withLastWords(message string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lastWords == "" {
		return message
	}
	return message + "; it last said: " + o.lastWords
}

// lineWriter emits the start of each line that is not blank.
type lineWriter struct {
	emit func(line string)
	line []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if len(bytes.TrimSpace(w.line)) > 0 {
		w.emit(string(w.line))
	}
	w.line = w.line[:0]
}
