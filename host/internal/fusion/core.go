package fusion

import (
	"context"
	"slices"

	"cogdiag/host/internal/factor"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
)

// Core is the fusion core with one interaction function: an [sdk.Estimator].
type Core struct {
	interaction sdk.Interaction
}

// New returns the estimator that trains and scores with interaction.
func New(interaction sdk.Interaction) *Core { return &Core{interaction} }

// Describe returns the interaction's description, with the core's settings before its own.
func (c *Core) Describe() sdk.Description {
	description := c.interaction.Describe()
	options := slices.Concat(factor.Estimator{}.Describe().Options, coreOptions())
	for i, option := range options {
		if value, ok := description.HostDefaults[option.Name]; ok {
			options[i].Default = value
		}
	}
	description.Capabilities.ReadsOrder, description.Capabilities.EveryStep = true, true
	description.Options = append(options, description.Options...)
	return description
}

// HoldsStudents reports whether a model with these resolved settings stores students, and so needs their keys.
func (*Core) HoldsStudents(options sdk.Options) bool {
	return options["response_features"] == featuresRows
}

func (c *Core) interactionOptions(options sdk.Options) sdk.Options {
	own := sdk.Options{}
	for _, option := range c.interaction.Describe().Options {
		own[option.Name] = options[option.Name]
	}
	return own
}

// Fit implements [sdk.Estimator].
func (c *Core) Fit(ctx context.Context, request *sdk.FitRequest) (*sdk.Fit, error) {
	fit, _, err := c.FitHolding(ctx, request, factor.Holdout{})
	return fit, err
}

// FitHolding trains without the held responses, predicts them, and then takes them into the factors
// and the frozen state.
func (c *Core) FitHolding(
	ctx context.Context, request *sdk.FitRequest, holdout factor.Holdout,
) (*sdk.Fit, factor.HeldOut, error) {
	t, err := c.newTrainer(ctx, request, holdout)
	if err != nil {
		return nil, factor.HeldOut{}, err
	}
	if err := t.train(ctx); err != nil {
		return nil, factor.HeldOut{}, err
	}
	t.fitTrace()

	var (
		predicted factor.HeldOut
		m         *model
	)
	predict := func() (err error) {
		if t.session.Held.Len() > 0 {
			predicted, err = t.predictHeld(ctx)
		}
		return err
	}
	complete := func() error {
		m = t.freeze(t.session.Complete())
		return nil
	}
	if err := kernel.Together(predict, complete); err != nil {
		return nil, predicted, err
	}
	if holdout.Stepwise && t.session.Held.Len() > 0 && t.session.Trace.HasHead() {
		m.nextShare = fitNextShare(predicted, t.session.Held.Score)
	}
	if c.HoldsStudents(request.Options) {
		m.students = request.StudentKeys
	}
	state, err := m.state()
	return &sdk.Fit{State: state}, predicted, err
}

// Load implements [sdk.Estimator]. The scorer is a [*Scorer].
func (c *Core) Load(ctx context.Context, stored *sdk.EstimatorModel) (sdk.Scorer, error) {
	m, err := loadModel(stored)
	if err != nil {
		return nil, err
	}
	return c.open(ctx, m, stored.Options, stored.Digest)
}

func (c *Core) open(ctx context.Context, m *model, options sdk.Options, digest string) (*Scorer, error) {
	h := m.frozen.vectors(0, 0)
	head, err := c.interaction.Load(ctx, &sdk.InteractionModel{
		Digest: digest, Options: c.interactionOptions(options), Bank: withoutText(m.factors.Bank()), Params: m.params,
		Exercises: h.Exercises, Concepts: h.Concepts,
	})
	return &Scorer{model: *m, head: head, added: new(sdk.Bank)}, err
}
