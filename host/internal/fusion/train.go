package fusion

import (
	"context"
	"math"

	"cogdiag/host/internal/adamw"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/message"
	"cogdiag/internal/kernel"
	"cogdiag/sdk"
	"cogdiag/sdk/nn"
)

// trainer fits the network, the interaction's parameters and the spread of the offsets together.
type trainer struct {
	trainable
	core      *Core
	request   *sdk.FitRequest
	options   sdk.Options
	bank      *sdk.Bank
	holdout   factor.Holdout
	session   *factor.Session
	optimiser *adamw.Optimiser
}

// newTrainer fits the factors, and gives the other parameters their starting values.
func (c *Core) newTrainer(ctx context.Context, request *sdk.FitRequest, holdout factor.Holdout) (*trainer, error) {
	a, err := newArchitecture(request.Options, &request.Bank)
	if err != nil {
		return nil, err
	}
	if err := checkMemory(a, request); err != nil {
		return nil, err
	}
	t := &trainer{core: c, request: request, options: request.Options, bank: &request.Bank, holdout: holdout}
	t.params, err = c.interaction.Init(ctx, &sdk.InitRequest{
		Options: c.interactionOptions(request.Options),
		Width:   a.width,
		Bank:    withoutText(t.bank),
		Seed:    request.Seed,
	})
	if err != nil {
		return nil, err
	}
	t.network = newNetwork(a, sizes(request.Students, t.bank), startingValues(request.Seed))
	t.logDeviation = single(0)
	t.session, err = factor.Begin(ctx, request, holdout.Held)
	return t, err
}

func withoutText(bank *sdk.Bank) sdk.Bank {
	bare := *bank
	bare.ExerciseText, bare.ConceptText = kernel.Matrix{}, kernel.Matrix{}
	return bare
}

func (t *trainer) spread() float32 { return t.spreadFrom(t.session.Trace.Spread) }

// fitTrace hands the trained spread to the factors, and has them learn how students change.
func (t *trainer) fitTrace() {
	t.session.FitTrace(t.spread())
	clear(t.logDeviation.Data)
}

func (t *trainer) train(ctx context.Context) error {
	plan, err := t.schedule(ctx)
	if err != nil {
		return err
	}
	if plan.epoch > 0 {
		t.setOptimiser(plan, adamw.UsualBeta2)
		err = t.runEpochs(ctx, plan)
	} else {
		t.setOptimiser(plan, adamw.ShortBeta2)
		err = t.runOverlapped(ctx, plan)
	}
	if err != nil {
		return err
	}
	return ctx.Err()
}

func (t *trainer) setOptimiser(plan schedule, beta2 float64) {
	t.optimiser = adamw.New(adamw.Settings{
		Rate:     t.options.Float("learning_rate"),
		Decay:    t.options.Float("weight_decay"),
		Clip:     t.options.Float("clip"),
		Beta2:    beta2,
		OneCycle: t.options["schedule"] == scheduleOneCycle,
		Steps:    plan.steps,
	}, t.all())
}

// runEpochs takes one step after another, and keeps the epoch that predicts the held-out answers best.
func (t *trainer) runEpochs(ctx context.Context, plan schedule) error {
	p, best := t.newPass(), checkpoint{loss: math.Inf(1)}
	for step := range plan.steps {
		p.copyFrom(&t.trainable)
		p.forward(step, plan.batch(step))
		if err := p.interact(ctx, plan.steps); err != nil {
			return err
		}
		if err := t.update(step, p.backward()); err != nil {
			return err
		}
		if (step+1)%plan.epoch == 0 && t.session.Held.Len() > 0 {
			if err := best.consider(ctx, t); err != nil {
				return err
			}
		}
	}
	best.restore(t)
	return nil
}

// runOverlapped does not wait for the plugin. While that works on a step, the host ends the step before and begins the
// next. So a step begins before the last update is known, however many cores there are. It takes that update to be the
// same as the one before; with no such guess, the delay costs 0.001 of log loss.
func (t *trainer) runOverlapped(ctx context.Context, plan schedule) error {
	current, other := t.newPass(), t.newPass()
	current.forward(0, plan.batch(0))
	for step := range plan.steps {
		plugin := func() error { return current.interact(ctx, plan.steps) }
		host := func() error {
			if step > 0 {
				gradients := other.backward()
				other.copyFrom(&t.trainable)
				if err := t.update(step-1, gradients); err != nil {
					return err
				}
				other.extrapolate(&t.trainable)
			}
			if next := step + 1; next < plan.steps {
				other.forward(next, plan.batch(next))
			}
			return nil
		}
		if err := kernel.Together(plugin, host); err != nil {
			return err
		}
		current, other = other, current
	}
	return t.update(plan.steps-1, other.backward())
}

// update ends a step, by moving the parameters against its gradients.
func (t *trainer) update(step int, gradients []kernel.Matrix) error {
	done := step + 1
	if !t.optimiser.Step(gradients) {
		return message.Invalid("learning_rate", "training_diverged",
			"training diverged at step {step}; try a lower rate", done)
	}
	t.request.Progress(sdk.Progress{Stage: "training", Done: done, Total: t.optimiser.Steps})
	return nil
}

// freeze returns the model that the present parameters make with the given factors. It shares the parameters.
func (t *trainer) freeze(fit *factor.Fit) *model {
	factors := *fit.Model
	factors.Trace = fit.Trace.WithSpread(t.spread())
	computed := t.forward(nn.NewTape(), newGraph(t.architecture, fit.Cohort, scope{}), nil)
	return &model{network: t.network, factors: &factors, frozen: computed.freeze(nil), params: t.params, nextShare: 1}
}

// predictHeld scores the held-out answers as a deployed model would.
func (t *trainer) predictHeld(ctx context.Context) (factor.HeldOut, error) {
	m := t.freeze(t.session.Fit)
	scorer, err := t.core.open(ctx, m, t.options, m.digest())
	if err != nil {
		return factor.HeldOut{}, err
	}
	var predicted factor.HeldOut
	if predicted.Model, err = t.holdout.Predict(ctx, scorer, &t.request.Cohort); err != nil {
		return predicted, err
	}
	predicted.Factors, err = t.holdout.Predict(ctx, factor.NewScorer(m.factors), &t.request.Cohort)
	return predicted, err
}
