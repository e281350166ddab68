package api

import (
	"bytes"
	"context"
	"net/http"

	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"

	"github.com/labstack/echo/v4"
)

// readBody fills the body that a handler takes. Its type says how: see [none] and [upload].
func readBody(ctx context.Context, c echo.Context, into any) error {
	switch into := into.(type) {
	case *none:
		return nil
	case *upload:
		into.Request = c.Request()
		return prepareUpload(ctx, c)
	}
	if err := limitBody(c, maxBodyBytes); err != nil {
		return err
	}
	body := newBuffer(ctx, memory.Receive)
	defer body.release()
	if err := body.readAll(c.Request().Body); err != nil {
		return unreadable(err)
	}
	if err := memory.Reserve(ctx, decodedBytes(body.content.Bytes())); err != nil {
		return err
	}
	if body.content.Len() == 0 && mayBeLeftOut(into) {
		return nil
	}
	return decode(body.content.Bytes(), into)
}

// mayBeLeftOut reports whether a request is whole without this body, as when it only says to go ahead.
func mayBeLeftOut(body any) bool {
	_, isSync := body.(*service.SyncRequest)
	return isSync
}

// decodedBytes estimates what a JSON body takes once it is decoded and made into a dataset. That goes by its values
// more than by its length: {} is two bytes, and becomes a struct in a list that grows by copying.
func decodedBytes(body []byte) int {
	const perByte, perObject, perValue = 2, 256, 48
	return perByte*len(body) + perObject*bytes.Count(body, []byte("{")) + perValue*bytes.Count(body, []byte(","))
}

// prepareUpload leaves the body for the handler to read, and refuses it at once if it could never be taken.
func prepareUpload(ctx context.Context, c echo.Context) error {
	if err := limitBody(c, maxFileBytes); err != nil {
		return err
	}
	request := c.Request()
	request.Body = &incoming{
		ReadCloser:    request.Body,
		ctx:           ctx,
		control:       http.NewResponseController(c.Response()),
		awaitsConsent: request.Header.Get("Expect") != "",
	}
	// The file is held while it is read into something larger, and that while it is stored.
	if err := memory.Check(ctx, 3*copiesOfUpload*int(request.ContentLength)); err != nil {
		discardRest(c)
		return &refusal{http.StatusRequestEntityTooLarge, message.Of(err).About("body")}
	}
	return nil
}

// limitBody refuses a body that says it is too long before any of it is read, and cuts off one that does not say.
func limitBody(c echo.Context, limit int64) error {
	request := c.Request()
	if request.ContentLength > limit {
		return unreadable(&http.MaxBytesError{Limit: limit})
	}
	request.Body = http.MaxBytesReader(c.Response().Writer, request.Body, limit)
	return nil
}
