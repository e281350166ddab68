package client

import (
	"context"

	"google.golang.org/protobuf/proto"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

type interaction struct{ remote }

func (i *interaction) Init(ctx context.Context, request *sdk.InitRequest) ([]sdk.Param, error) {
	message := wire.EncodeInitRequest(i.model.Name, request)
	decode := func(reply *pb.Params) ([]sdk.Param, error) {
		return wire.DecodeParams(reply.GetParams(), &request.Bank)
	}
	return unary(ctx, &i.remote, invoke, pb.Interaction_Init_FullMethodName, message, decode)
}

func (i *interaction) Step(ctx context.Context, request *sdk.StepRequest) (*sdk.Step, error) {
	message := wire.EncodeStepRequest(i.model.Name, request)
	decode := func(reply *pb.StepReply) (*sdk.Step, error) { return wire.DecodeStep(reply, request) }
	return unary(ctx, &i.remote, invoke, pb.Interaction_Step_FullMethodName, message, decode)
}

func (i *interaction) Load(ctx context.Context, model *sdk.InteractionModel) (sdk.InteractionScorer, error) {
	encode := func(handle *pb.Handle) proto.Message { return wire.EncodeInteractionModel(handle, model) }
	inPlugin, _, err := load[pb.Empty](ctx, &i.remote, pb.Interaction_Load_FullMethodName, model.Digest, encode)
	if err != nil {
		return nil, err
	}
	return interactionScorer{inPlugin}, nil
}

type interactionScorer struct{ *loaded }

func (s interactionScorer) Score(ctx context.Context, query *sdk.InteractionQuery) (*sdk.Logits, error) {
	request := wire.EncodeInteractionQuery(s.handle, query)
	decode := func(reply *pb.Logits) (*sdk.Logits, error) { return wire.DecodeLogits(reply, query) }
	return unary(ctx, s.remote, s.invoke, pb.Interaction_Score_FullMethodName, request, decode)
}

func (s interactionScorer) Explain(
	ctx context.Context, exercise int, query *sdk.InteractionQuery, shifts []float32,
) (*sdk.Report, error) {
	request := wire.EncodeInteractionExplain(s.handle, exercise, query, shifts)
	return unary(ctx, s.remote, s.invoke, pb.Interaction_Explain_FullMethodName, request, wire.DecodeReport)
}
