package client

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

// maxLoads bounds the loads for one call, in case others keep pushing its model out of the plugin's cache.
const maxLoads = 4

// loaded is a model or profile that a plugin has been given, and can be given again.
type loaded struct {
	*remote
	handle  *pb.Handle
	method  string
	request proto.Message
	// reloading is a lock that a cancelled call can stop waiting for. With it, the calls that meet a new process send
	// the model once between them.
	reloading chan struct{}
}

// load sends the request that encode builds, and returns the reply. Without a digest, it uses that of the request.
func load[Message any](
	ctx context.Context, r *remote, method, digest string, encode func(*pb.Handle) proto.Message,
) (*loaded, *Message, error) {
	handle := &pb.Handle{Model: r.model.Name, Digest: digest}
	l := &loaded{remote: r, handle: handle, method: method, request: encode(handle), reloading: make(chan struct{}, 1)}
	if digest == "" {
		data, err := proto.MarshalOptions{Deterministic: true}.Marshal(l.request)
		if err != nil {
			return nil, nil, fmt.Errorf("encode a request for %s: %w", r.model.Name, err)
		}
		handle.Digest = fmt.Sprintf("%x", sha256.Sum256(data))
	}
	reply, err := unary(ctx, r, invoke, method, l.request, func(m *Message) (*Message, error) { return m, nil })
	return l, reply, err
}

// invoke is the invoker for calls that carry the handle. It loads the model again if the process lacks it.
func (l *loaded) invoke(ctx context.Context, p *Process, method string, request, reply any) error {
	err := invoke(ctx, p, method, request, reply)
	if !errors.Is(err, wire.ErrNotLoaded) {
		return err
	}
	select {
	case l.reloading <- struct{}{}:
		defer func() { <-l.reloading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for loads := 0; ; loads++ {
		// The first try finds out whether another call has loaded it while this one waited.
		err = invoke(ctx, p, method, request, reply)
		if !errors.Is(err, wire.ErrNotLoaded) || loads == maxLoads {
			return err
		}
		if err := invoke(ctx, p, l.method, l.request, &pb.Empty{}); err != nil {
			return err
		}
	}
}
