package api

import (
	"bytes"
	"context"
	"io"
	"sync"
)

// buffer holds a body or an answer until it is whole, and reserves memory as it grows.
type buffer struct {
	content bytes.Buffer
	ctx     context.Context
	reserve func(context.Context, int) error
	// reserved is the size that it may grow to without asking again.
	reserved int
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer(ctx context.Context, reserve func(context.Context, int) error) *buffer {
	const unreserved = 64 << 10
	b := buffers.Get().(*buffer)
	b.ctx, b.reserve, b.reserved = ctx, reserve, unreserved
	return b
}

func (b *buffer) release() {
	b.content.Reset()
	b.ctx = nil
	if b.content.Cap() <= maxPooledBytes {
		buffers.Put(b)
	}
}

func (b *buffer) Write(part []byte) (int, error) {
	size := b.content.Len() + len(part)
	if size > maxAnswerBytes {
		return 0, errLongAnswer
	}
	if size > b.reserved {
		// A buffer doubles when it grows, and holds its old array until that has been copied.
		if err := b.reserve(b.ctx, 2*size-b.reserved); err != nil {
			return 0, err
		}
		b.reserved = 2 * size
	}
	return b.content.Write(part)
}

// readAll reads to the end of a body.
func (b *buffer) readAll(body io.Reader) error {
	_, err := io.Copy(b, body)
	return err
}
