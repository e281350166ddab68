package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/memory"
)

// allowFileTime lifts a request's usual deadlines. It comes before any wait, since HTTP/2 extends none that has passed.
func allowFileTime(c echo.Context) {
	control := http.NewResponseController(c.Response())
	deadline := time.Now().Add(fileTimeout + answerTime)
	// Only a connection that has no deadlines refuses one.
	_ = control.SetReadDeadline(deadline)
	_ = control.SetWriteDeadline(deadline)
}

// copiesOfUpload counts the parts in which a file arrives, and the one array that they are joined into.
const copiesOfUpload = 2

// incoming is the body of an upload. It reserves memory for what has arrived, and fails if the client stalls.
type incoming struct {
	io.ReadCloser
	ctx     context.Context
	control *http.ResponseController
	// err is kept because a deadline that is set after the end of the body would end the request.
	err error
	// awaitsConsent means that the client sends nothing until the first read.
	awaitsConsent bool
}

func (in *incoming) Read(into []byte) (count int, err error) {
	if in.err != nil {
		return 0, in.err
	}
	_ = in.control.SetReadDeadline(time.Now().Add(stallTimeout))
	in.awaitsConsent = false
	count, in.err = in.ReadCloser.Read(into)
	if err := memory.Receive(in.ctx, copiesOfUpload*count); err != nil {
		in.err = err
		return 0, err
	}
	return count, in.err
}

// discardRest reads on, for a while, through a body that has been refused. Most clients look for an answer only once
// they have sent it all, and would otherwise see a broken connection.
func discardRest(c echo.Context) {
	body := c.Request().Body
	if upload, ok := body.(*incoming); ok {
		if upload.awaitsConsent {
			return
		}
		body = upload.ReadCloser
	}
	_ = http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(answerTime))
	_, _ = io.Copy(io.Discard, body)
}

// outgoing is the writer of a download. It fails if the client stalls, or the request has been cancelled.
type outgoing struct {
	out     io.Writer
	ctx     context.Context
	control *http.ResponseController
}

func (o outgoing) Write(content []byte) (written int, err error) {
	// HTTP/2 ends a stream at its deadline even if nothing is being written.
	defer func() { _ = o.control.SetWriteDeadline(time.Now().Add(fileTimeout)) }()
	const partBytes = 256 << 10
	for written < len(content) && err == nil {
		if err := o.ctx.Err(); err != nil {
			return written, err
		}
		_ = o.control.SetWriteDeadline(time.Now().Add(stallTimeout))
		var count int
		count, err = o.out.Write(content[written:min(written+partBytes, len(content))])
		written += count
	}
	return written, err
}
