package client

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

// ProtocolVersion is what a plugin must speak.
const ProtocolVersion = int(pb.Protocol_PROTOCOL_VERSION)

// The values of [Model.Interface].
const (
	Interaction = wire.Interaction
	Estimator   = wire.Estimator
	Text        = wire.Text
)

// Model is one thing that a plugin serves.
type Model struct {
	sdk.Description
	Interface string `json:"interface"`
}

// Call is some work for a plugin. It may be done again, on another process.
type Call struct {
	// Unbounded marks a fit, which may rightly take any time.
	Unbounded bool
	Do        func(ctx context.Context, process *Process) error
}

// Runner finds a process for each call.
type Runner interface {
	Run(ctx context.Context, call Call) error
}

// Bind returns the [sdk.Interaction], [sdk.Estimator] or [sdk.Text] that model describes.
func Bind(model Model, runner Runner) sdk.Describer {
	bound := remote{model: model, runner: runner}
	switch model.Interface {
	case Interaction:
		return &interaction{bound}
	case Estimator:
		return &estimator{bound}
	default:
		return &text{bound}
	}
}

// RunnerOf returns the runner of a model from [Bind], and nil for any other.
func RunnerOf(model sdk.Describer) Runner {
	if bound, ok := model.(interface{ boundRunner() Runner }); ok {
		return bound.boundRunner()
	}
	return nil
}

func (r *remote) boundRunner() Runner { return r.runner }

func decodeModels(reply *pb.Descriptions) ([]Model, error) {
	var models []Model
	for _, message := range reply.GetModels() {
		description, err := wire.DecodeDescription(message)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(models, func(m Model) bool { return m.Name == description.Name }) {
			return nil, fmt.Errorf("it serves two models named %s", description.Name)
		}
		models = append(models, Model{Description: *description, Interface: message.GetInterface()})
	}
	if len(models) == 0 {
		return nil, errors.New("it serves no model")
	}
	return models, nil
}

// remote is a model in a plugin.
type remote struct {
	model  Model
	runner Runner
}

func (r *remote) Describe() sdk.Description { return r.model.Description }

// run refuses a process started from an executable that has since been replaced by one with another layout of state.
func (r *remote) run(ctx context.Context, call Call) error {
	return r.runner.Run(ctx, Call{Unbounded: call.Unbounded, Do: func(ctx context.Context, p *Process) error {
		if !p.serves(&r.model) {
			return sdk.Unsupported("plugin %s was replaced, and no longer serves model %s with state version %d; "+
				"put it back, or train again", p.name, r.model.Name, r.model.StateVersion)
		}
		return call.Do(ctx, p)
	}})
}

// serves reports whether the process has a model of that name and state version.
func (p *Process) serves(model *Model) bool {
	return slices.ContainsFunc(p.models, func(served Model) bool {
		return served.Name == model.Name && served.StateVersion == model.StateVersion
	})
}

// invoker makes one unary call on a process.
type invoker func(ctx context.Context, p *Process, method string, request, reply any) error

// unary sends a request with invoke, and decodes the reply.
func unary[Message, Reply any](
	ctx context.Context, r *remote, invoke invoker, method string, request any, decode func(*Message) (Reply, error),
) (reply Reply, err error) {
	err = r.run(ctx, Call{Do: func(ctx context.Context, p *Process) error {
		message := new(Message)
		if err := invoke(ctx, p, method, request, message); err != nil {
			return err
		}
		decoded, err := decode(message)
		if err != nil {
			return p.badReply(err)
		}
		reply = decoded
		return nil
	}})
	return reply, err
}

func (p *Process) badReply(err error) error {
	return fmt.Errorf("plugin %s gave a bad reply: %s", p.name, wire.OneLine(err.Error()))
}
