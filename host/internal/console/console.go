package console

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

//go:embed static
var embedded embed.FS

// static cannot fail, since the folder is in the executable.
var static, _ = fs.Sub(embedded, "static")

// basePolicy allows nothing, not even the assignment of a string as markup.
const basePolicy = "default-src 'none'; base-uri 'none'; form-action 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// servedPolicy lets the console use its own files and server.
const servedPolicy = basePolicy + "; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'"

// setPolicy says what a page may load, and that only pages of these origins may frame it.
func setPolicy(header http.Header, frameOrigins []string) {
	ancestors := cmp.Or(strings.Join(frameOrigins, " "), "'none'")
	header.Set("Content-Security-Policy", servedPolicy+"; frame-ancestors "+ancestors)
	header.Set("Referrer-Policy", "no-referrer")
}

// Handler serves the console's files. It must be mounted one folder below the root that has /v1.
// frameOrigins returns those that may frame its page at present.
func Handler(frameOrigins func(context.Context) []string) http.Handler {
	files := http.FileServerFS(static)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var origins []string
		if r.URL.Path == "/" {
			origins = frameOrigins(r.Context())
		}
		setPolicy(w.Header(), origins)
		w.Header().Set("Cache-Control", "no-cache") // Modules of two versions must not meet.
		if r.URL.Path != "/"+consoleEntry {
			files.ServeHTTP(w, r)
			return
		}
		script, err := consoleScript()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		http.ServeContent(w, r, consoleEntry, time.Time{}, bytes.NewReader(script))
	})
}
