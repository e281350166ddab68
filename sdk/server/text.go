package server

import (
	"context"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

type textService struct {
	pb.UnimplementedTextServer
	registry[sdk.Text, sdk.Provider]
}

func (s *textService) Open(ctx context.Context, message *pb.Profile) (*pb.ProviderInfo, error) {
	provider, err := s.load(message.GetHandle(), func(text sdk.Text) (sdk.Provider, error) {
		return text.Open(ctx, &sdk.Profile{Settings: message.GetSettings(), Key: message.GetKey()})
	})
	if err != nil {
		return nil, err
	}
	return wire.EncodeProviderInfo(provider.Info()), nil
}

func (s *textService) Embed(ctx context.Context, message *pb.EmbedRequest) (*pb.Matrix, error) {
	provider, err := s.loaded(message.GetHandle())
	if err != nil {
		return nil, err
	}
	embeddings, err := provider.Embed(ctx, message.GetTexts())
	return encoded(wire.EncodeMatrix, embeddings, err)
}

func (s *textService) Complete(ctx context.Context, message *pb.CompleteRequest) (*pb.Completion, error) {
	provider, err := s.loaded(message.GetHandle())
	if err != nil {
		return nil, err
	}
	completer, ok := provider.(sdk.Completer)
	if !ok {
		return nil, sdk.Unsupported("provider %s has no chat model", provider.Info().Identity)
	}
	text, err := completer.Complete(ctx, message.GetSystem(), message.GetUser())
	return &pb.Completion{Text: text}, err
}
