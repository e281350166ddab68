package client

import (
	"context"
	"maps"

	"google.golang.org/protobuf/proto"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
	"cogdiag/sdk/tensor"
)

type text struct{ remote }

func (t *text) Open(ctx context.Context, profile *sdk.Profile) (sdk.Provider, error) {
	l, info, err := load[pb.ProviderInfo](ctx, &t.remote, pb.Text_Open_FullMethodName, "", func(handle *pb.Handle) proto.Message {
		return &pb.Profile{Handle: handle, Settings: maps.Clone(profile.Settings), Key: profile.Key}
	})
	if err != nil {
		return nil, err
	}
	return &provider{loaded: l, info: wire.DecodeProviderInfo(info)}, nil
}

type provider struct {
	*loaded
	info sdk.ProviderInfo
}

func (p *provider) Info() sdk.ProviderInfo { return p.info }

func (p *provider) Embed(ctx context.Context, texts []string) (tensor.Matrix, error) {
	return unary(ctx, p.remote, p.invoke, pb.Text_Embed_FullMethodName, &pb.EmbedRequest{Handle: p.handle, Texts: texts},
		func(reply *pb.Matrix) (tensor.Matrix, error) {
			return wire.DecodeEmbeddings(reply, len(texts), p.info.Width)
		})
}

func (p *provider) Complete(ctx context.Context, system, user string) (string, error) {
	request := &pb.CompleteRequest{Handle: p.handle, System: system, User: user}
	return unary(ctx, p.remote, p.invoke, pb.Text_Complete_FullMethodName, request,
		func(reply *pb.Completion) (string, error) { return reply.GetText(), nil })
}
