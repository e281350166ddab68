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
	return unary(ctx, &i.remote, invoke, pb.Interaction_Init_FullMethodName, wire.EncodeInitRequest(i.model.Name, request),
		func(reply *pb.Params) ([]sdk.Param, error) {
			return wire.DecodeParams(reply.GetParams(), &request.Bank)
		})
}

func (i *interaction) Step(ctx context.Context, request *sdk.StepRequest) (*sdk.Step, error) {
	return unary(ctx, &i.remote, invoke, pb.Interaction_Step_FullMethodName, wire.EncodeStepRequest(i.model.Name, request),
		func(reply *pb.StepReply) (*sdk.Step, error) { return wire.DecodeStep(reply, request) })
}

func (i *interaction) Load(ctx context.Context, model *sdk.InteractionModel) (sdk.InteractionScorer, error) {
	l, _, err := load[pb.Empty](ctx, &i.remote, pb.Interaction_Load_FullMethodName, model.Digest,
		func(handle *pb.Handle) proto.Message { return wire.EncodeInteractionModel(handle, model) })
	if err != nil {
		return nil, err
	}
	return interactionScorer{l}, nil
}

type interactionScorer struct{ *loaded }

func (s interactionScorer) Score(ctx context.Context, query *sdk.InteractionQuery) (*sdk.Logits, error) {
	return unary(ctx, s.remote, s.invoke, pb.Interaction_Score_FullMethodName, wire.EncodeInteractionQuery(s.handle, query),
		func(reply *pb.Logits) (*sdk.Logits, error) { return wire.DecodeLogits(reply, query) })
}

func (s interactionScorer) Explain(ctx context.Context, exercise int, query *sdk.InteractionQuery, shifts []float32) (*sdk.Report, error) {
	request := wire.EncodeInteractionExplain(s.handle, exercise, query, shifts)
	return unary(ctx, s.remote, s.invoke, pb.Interaction_Explain_FullMethodName, request, wire.DecodeReport)
}
