package client

import (
	"context"
	"errors"
	"io"

	"google.golang.org/protobuf/proto"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

type estimator struct{ remote }

func (e *estimator) Fit(ctx context.Context, request *sdk.FitRequest) (fit *sdk.Fit, err error) {
	message := wire.EncodeFitRequest(e.model.Name, request)
	err = e.run(ctx, Call{Unbounded: true, Do: func(ctx context.Context, p *Process) (err error) {
		fit, err = p.fit(ctx, message, request.Progress)
		return err
	}})
	return fit, err
}

func (p *Process) fit(ctx context.Context, request *pb.FitRequest, report func(sdk.Progress)) (*sdk.Fit, error) {
	stream, err := pb.NewEstimatorClient(p.conn).Fit(ctx, request)
	if err != nil {
		return nil, p.failure(ctx, err, nil)
	}
	var outcome *pb.Fit
	for {
		event, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, p.failure(ctx, err, stream.Trailer())
		}
		if progress := event.GetProgress(); progress == nil {
			outcome = event.GetFit()
		} else if report != nil {
			report(wire.DecodeProgress(progress))
		}
	}
	fit, err := wire.DecodeFit(outcome)
	if err != nil {
		return nil, p.badReply(err)
	}
	return fit, nil
}

func (e *estimator) Load(ctx context.Context, model *sdk.EstimatorModel) (sdk.Scorer, error) {
	encode := func(handle *pb.Handle) proto.Message { return wire.EncodeEstimatorModel(handle, model) }
	inPlugin, _, err := load[pb.Empty](ctx, &e.remote, pb.Estimator_Load_FullMethodName, model.Digest, encode)
	if err != nil {
		return nil, err
	}
	return scorer{inPlugin}, nil
}

type scorer struct{ *loaded }

func (s scorer) Score(ctx context.Context, query *sdk.Query) (*sdk.Scores, error) {
	request := wire.EncodeQuery(s.handle, query)
	decode := func(reply *pb.Scores) (*sdk.Scores, error) { return wire.DecodeScores(reply, query) }
	return unary(ctx, s.remote, s.invoke, pb.Estimator_Score_FullMethodName, request, decode)
}

func (s scorer) Explain(ctx context.Context, exercise int, query *sdk.Query) (*sdk.Report, error) {
	request := &pb.ExplainRequest{Query: wire.EncodeQuery(s.handle, query), Exercise: int32(exercise)}
	return unary(ctx, s.remote, s.invoke, pb.Estimator_Explain_FullMethodName, request, wire.DecodeReport)
}

func (s scorer) Extend(ctx context.Context, added *sdk.Bank, cohort *sdk.Cohort) (*sdk.State, error) {
	request := wire.EncodeExtend(s.handle, added, cohort)
	return unary(ctx, s.remote, s.invoke, pb.Estimator_Extend_FullMethodName, request, wire.DecodeState)
}
