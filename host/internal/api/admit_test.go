package api

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
)

func (b *bareServer) addUpload(started chan<- struct{}) {
	add(b.inBulk().taking(map[string]*huma.MediaType{}), auth.Read, "POST /v1/upload", "upload", "",
		func(_ context.Context, _ *none, body *upload) (none, error) {
			started <- struct{}{}
			if _, err := io.ReadAll(body.Body); err != nil {
				return none{}, unreadable(err)
			}
			return none{}, nil
		})
}

func (b *bareServer) addDownload(name string, write func(io.Writer) error) {
	download := func(context.Context, *none, *none) (file, error) { return file{write: write}, nil }
	add(b.inBulk().giving(binaryType), auth.Read, "GET /v1/"+name, name, "", download)
}

func TestStalledTransfersBlockNoOtherKind(t *testing.T) {
	b, started := newBareServer(t), make(chan struct{})
	b.addUpload(started)
	b.addDownload("export", func(io.Writer) error {
		started <- struct{}{}
		<-t.Context().Done()
		return nil
	})
	b.addDownload("backup", func(out io.Writer) error {
		_, err := io.WriteString(out, "the backup")
		return err
	})
	for range maxBulk {
		stalled, _ := io.Pipe()
		context.AfterFunc(t.Context(), func() { _ = stalled.Close() })
		go func() { _, _, _ = b.call(t.Context(), http.MethodPost, "/v1/upload", stalled) }()
		go func() { _, _, _ = b.call(t.Context(), http.MethodGet, "/v1/export", nil) }()
		<-started
		<-started
	}
	if got := b.get("/v1/backup"); got != "the backup" {
		t.Errorf("got %q", got)
	}
	go func() { <-started }()
	status, answer, _ := b.call(t.Context(), http.MethodPost, "/v1/upload", strings.NewReader("a"))
	if status != http.StatusNoContent {
		t.Errorf("a fourth upload got %d: %s", status, answer)
	}
}

func TestWorkEndsWithItsClientOrItsTime(t *testing.T) {
	b, started, ended := newBareServer(t), make(chan struct{}, 1), make(chan struct{}, 1)
	add(b.route, auth.Read, "POST /v1/wait", "wait", "", func(ctx context.Context, _ *none, _ *Pair) (none, error) {
		started <- struct{}{}
		<-ctx.Done()
		ended <- struct{}{}
		return none{}, ctx.Err()
	})
	ctx, leave := context.WithCancel(t.Context())
	go func() { _, _, _ = b.call(ctx, http.MethodPost, "/v1/wait", strings.NewReader("{}")) }()
	<-started
	leave()
	<-ended

	b.workTimeout = 200 * time.Millisecond
	status, answer, _ := b.call(t.Context(), http.MethodPost, "/v1/wait", strings.NewReader("{}"))
	if status != http.StatusServiceUnavailable || !strings.Contains(answer, "request_too_slow") {
		t.Errorf("got %d: %s", status, answer)
	}
	if b.http.Close(); !strings.Contains(b.log.String(), "status=499") {
		t.Errorf("the log lacks the request that was left:\n%s", &b.log)
	}
}

func TestWhatCannotFitInMemoryIsRefused(t *testing.T) {
	b := newBareServer(t)
	b.memory = memory.New(16 << 20)
	b.addUpload(make(chan struct{}, 1))
	add(b.route, auth.Read, "POST /v1/pairs", "pairs", "", func(context.Context, *none, *[]Pair) (none, error) {
		return none{}, nil
	})
	add(b.route, auth.Read, "POST /v1/long", "long", "", func(context.Context, *none, *none) (string, error) {
		return strings.Repeat("a", 5<<20), nil
	})
	for _, c := range []struct {
		path, body string
		status     int
	}{
		{"/v1/pairs", "[" + strings.Repeat("{},", 10_000) + "{}]", http.StatusNoContent},
		{"/v1/pairs", "[" + strings.Repeat("{},", 30_000) + "{}]", http.StatusUnprocessableEntity},
		{"/v1/upload", strings.Repeat("a", 2<<20), http.StatusRequestEntityTooLarge},
		{"/v1/long", "", http.StatusUnprocessableEntity},
	} {
		status, answer, err := b.call(t.Context(), http.MethodPost, c.path, strings.NewReader(c.body))
		if status != c.status || status != http.StatusNoContent && !strings.Contains(answer, "memory_too_small") {
			t.Errorf("%s with %d bytes: got %d, %v: %.200s", c.path, len(c.body), status, err, answer)
		}
	}
}

func TestAnArchiveReservesWhatItUnpacksTo(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	entry, _ := archive.Create("responses.csv")
	_, _ = entry.Write(make([]byte, 8<<20))
	_ = archive.Close()

	ctx, account := memory.New(16 << 20).ForRequest(t.Context())
	defer account.Close()
	received := folder{files: fstest.MapFS{}, room: maxFileBytes}
	if err := received.unpack(ctx, "a.zip", &packed); err == nil || message.Of(err).Code != "memory_too_small" {
		t.Errorf("got %v", err)
	}
}

func TestUploadedFilesCannotBeReadOnceTheClientHasLeft(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	files, _ := admitFiles(ctx, fstest.MapFS{"a.csv": {Data: []byte("a,b\n")}})
	if err := fstest.TestFS(files, "a.csv"); err != nil {
		t.Error(err)
	}
	leave()
	if _, err := fs.ReadFile(files, "a.csv"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
