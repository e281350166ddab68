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
	encode := func(handle *pb.Handle) proto.Message {
		return &pb.Profile{Handle: handle, Settings: maps.Clone(profile.Settings), Key: profile.Key}
	}
	inPlugin, info, err := load[pb.ProviderInfo](ctx, &t.remote, pb.Text_Open_FullMethodName, "", encode)
	if err != nil {
		return nil, err
	}
	return &provider{loaded: inPlugin, info: wire.DecodeProviderInfo(info)}, nil
}

type provider struct {
	*loaded
	info sdk.ProviderInfo
}

func (p *provider) Info() sdk.ProviderInfo { return p.info }

func (p *provider) Embed(ctx context.Context, texts []string) (tensor.Matrix, error) {
	request := &pb.EmbedRequest{Handle: p.handle, Texts: texts}
	decode := func(reply *pb.Matrix) (tensor.Matrix, error) {
		return wire.DecodeEmbeddings(reply, len(texts), p.info.Width)
	}
	return unary(ctx, p.remote, p.invoke, pb.Text_Embed_FullMethodName, request, decode)
}

func (p *provider) Complete(ctx context.Context, system, user string) (string, error) {
	request := &pb.CompleteRequest{Handle: p.handle, System: system, User: user}
	decode := func(reply *pb.Completion) (string, error) { return reply.GetText(), nil }
	return unary(ctx, p.remote, p.invoke, pb.Text_Complete_FullMethodName, request, decode)
}
