package api

import (
	"context"
	"maps"
	"mime"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"

	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
)

var errLongAnswer = message.Invalid("students", "answer_too_long",
	"the answer would have more than {bytes} bytes; ask for fewer students", maxAnswerBytes)

// write sends a file as it is made. Any other answer goes into document, to be sent once it is whole, so that a late
// failure is still a problem.
func (r route) write(ctx context.Context, c echo.Context, out any, document *buffer) error {
	switch out := out.(type) {
	case none:
		return c.NoContent(http.StatusNoContent)
	case file:
		return r.sendFile(ctx, c, out)
	case selfWriter:
		return out.writeTo(document)
	default:
		return json.MarshalWrite(document, out, wordingOf(c.Request()).json)
	}
}

func (r route) sendFile(ctx context.Context, c echo.Context, f file) error {
	response := c.Response()
	maps.Copy(response.Header(), f.header)
	response.Header().Set(echo.HeaderContentType, r.fileType)
	if f.name != "" {
		disposition := mime.FormatMediaType("attachment", map[string]string{"filename": f.name})
		response.Header().Set(echo.HeaderContentDisposition, disposition)
	}
	return f.write(outgoing{out: response, ctx: ctx, control: http.NewResponseController(response)})
}

// sendDocument sends what write has left in document, if anything.
func (r route) sendDocument(ctx context.Context, c echo.Context, document *buffer) {
	if document.content.Len() == 0 {
		return
	}
	memory.KeepOnly(ctx, document.reserved) // The client may be slow, and all else is garbage by now.
	c.Response().Header().Set(echo.HeaderContentLength, strconv.Itoa(document.content.Len()))
	if err := c.Blob(r.status, jsonType, document.content.Bytes()); err != nil {
		c.Set(brokenOffField, statusClientLeft)
	}
}
