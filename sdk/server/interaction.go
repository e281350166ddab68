package server

import (
	"context"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

type interactionService struct {
	pb.UnimplementedInteractionServer
	registry[sdk.Interaction, *loadedInteraction]
}

type loadedInteraction struct {
	scorer sdk.InteractionScorer
	extent wire.Extent
	width  int
}

func (s *interactionService) Init(ctx context.Context, message *pb.InitRequest) (*pb.Params, error) {
	model, err := s.model(message.GetModel())
	if err != nil {
		return nil, err
	}
	request, err := wire.DecodeInitRequest(message)
	if err != nil {
		return nil, badRequest(err)
	}
	params, err := model.Init(ctx, request)
	return &pb.Params{Params: wire.EncodeParams(params)}, err
}

func (s *interactionService) Step(ctx context.Context, message *pb.StepRequest) (*pb.StepReply, error) {
	model, err := s.model(message.GetModel())
	if err != nil {
		return nil, err
	}
	request, err := wire.DecodeStepRequest(message)
	if err != nil {
		return nil, badRequest(err)
	}
	step, err := model.Step(ctx, request)
	return encoded(wire.EncodeStep, step, err)
}

func (s *interactionService) Load(ctx context.Context, message *pb.InteractionModel) (*pb.Empty, error) {
	_, err := s.load(message.GetHandle(), func(model sdk.Interaction) (*loadedInteraction, error) {
		trained, err := wire.DecodeInteractionModel(message)
		if err != nil {
			return nil, badRequest(err)
		}
		loaded := &loadedInteraction{extent: wire.ExtentOf(&trained.Bank), width: trained.Concepts.Cols}
		loaded.scorer, err = model.Load(ctx, trained)
		return loaded, err
	})
	return &pb.Empty{}, err
}

func (s *interactionService) Score(ctx context.Context, message *pb.InteractionQuery) (*pb.Logits, error) {
	loaded, err := s.loaded(message.GetHandle())
	if err != nil {
		return nil, err
	}
	query, err := wire.DecodeInteractionQuery(message, loaded.extent, loaded.width)
	if err != nil {
		return nil, badRequest(err)
	}
	logits, err := loaded.scorer.Score(ctx, query)
	return encoded(wire.EncodeLogits, logits, err)
}

func (s *interactionService) Explain(ctx context.Context, message *pb.InteractionExplainRequest) (*pb.Report, error) {
	handle := message.GetQuery().GetHandle()
	loaded, err := s.loaded(handle)
	if err != nil {
		return nil, err
	}
	explainer, ok := loaded.scorer.(sdk.InteractionExplainer)
	if !ok {
		return nil, cannotExplain(handle)
	}
	query, shifts, err := wire.DecodeInteractionExplain(message, loaded.extent, loaded.width)
	if err != nil {
		return nil, badRequest(err)
	}
	report, err := explainer.Explain(ctx, int(message.GetExercise()), query, shifts)
	return encoded(wire.EncodeReport, report, err)
}
