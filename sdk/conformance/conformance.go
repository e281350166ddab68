// Package conformance holds the checks that every plugin must pass. They run against the executable, in any language,
// on a small made-up school that fits the model's declared limits.
//
//	description    the summary, options, capabilities and state version make sense together
//	shapes         every call answers what was asked, also for one pair and for none
//	gradients      an Interaction's gradients agree with finite differences
//	loss           an Interaction is trained on the logits that it scores with
//	refit          an Estimator fits the same state again, on any number of threads
//	independence   a result does not depend on what else is in the call
//	capabilities   what the model declares, it can do
//	kept newcomers a model that keeps new exercises scores them as it does when a query brings them
//	sittings       a model that reads order reads none into a sitting, or into the numbers of the steps
//	extremes       it also takes thousands of tries, and times far in the past or future
//	reading ahead  a model that predicts every step does so from the earlier steps alone
//	determinism    the same calls give the same bits, also when made at once
//	hidden state   other work in between changes nothing
//	cancellation   a cancelled call stops, and leaves nothing behind
//	restart        a new process gives the same bits
//
// Each failure says what to change.
package conformance

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
)

// Result is the outcome of one check on one model.
type Result struct {
	Model, Check string
	// Err is nil if the check passed. Otherwise it says what went wrong and what to change.
	Err error
}

type check struct {
	name string
	run  func(ctx context.Context) error
	// vital means that the later checks cannot run if this one fails.
	vital bool
}

// Run checks every model of a plugin, and reports each result as it comes. An error means that the checks could not be
// made. Unless configure is nil, it is shown the options of all the models and may set some.
func Run(
	ctx context.Context, command client.Command, configure func([]sdk.Option) (sdk.Options, error), report func(Result),
) error {
	plugin := &plugin{command: command}
	if err := plugin.restart(ctx); err != nil {
		return err
	}
	defer plugin.stop()
	models := plugin.process.Models()
	settings, err := settingsFor(models, configure)
	if err != nil {
		return err
	}
	for _, model := range models {
		for _, check := range checksOf(plugin, model, optionsOf(model, settings)) {
			err := plugin.run(ctx, check)
			if ctx.Err() != nil {
				return ctx.Err()
			}
			report(Result{Model: model.Name, Check: check.name, Err: err})
			if err != nil && check.vital {
				break
			}
		}
	}
	return nil
}

// settingsFor shows configure the options of all the models, and returns those that it sets.
func settingsFor(models []client.Model, configure func([]sdk.Option) (sdk.Options, error)) (sdk.Options, error) {
	if configure == nil {
		return nil, nil
	}
	var declared []sdk.Option
	for _, model := range models {
		declared = append(declared, model.Options...)
	}
	return configure(declared)
}

func optionsOf(model client.Model, settings sdk.Options) sdk.Options {
	options := sdk.Options{}
	for _, option := range model.Options {
		options[option.Name] = cmp.Or(settings[option.Name], option.Default)
	}
	return options
}

func checksOf(plugin *plugin, model client.Model, options sdk.Options) []check {
	var s subject
	switch bound := client.Bind(model, plugin).(type) {
	case sdk.Interaction:
		s = &interaction{Interaction: bound, options: options}
	case sdk.Estimator:
		s = &estimator{Estimator: bound, options: options}
	case sdk.Text:
		s = &text{Text: bound, options: options}
	}
	p := &purity{plugin: plugin, subject: s}
	basics := []check{
		{name: "description", vital: true, run: func(context.Context) error { return checkDescription(model) }},
		{name: "shapes", vital: true, run: p.begin},
	}
	return slices.Concat(basics, s.checks(), p.checks())
}

// advise adds the remedy to a failure.
func advise(err error, remedy string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", err, remedy)
}

// during names the call that failed.
func during(call string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", call, err)
}

// optional lets a model lack a call.
func optional(err error) error {
	if sdk.CodeOf(err) == sdk.CodeUnsupported {
		return nil
	}
	return err
}
