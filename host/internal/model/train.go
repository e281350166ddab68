package model

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/text"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

// textOption is how an estimator asks for text features: their number, or 0 for none.
const textOption = "text_components"

// Spec says what to train.
type Spec struct {
	Model string
	Seed  uint64
	// Settings may leave out any of [Runtime.Options]. The value of an [sdk.KindFile] is the file's text.
	Settings sdk.Options
	// Unchecked leaves the held-out figures and the concerns out of the card, for a caller that judges the model itself.
	// The predictions are the same, and an estimator plugin is fitted once rather than twice.
	Unchecked bool
	// Progress may be nil.
	Progress func(sdk.Progress)
}

// Train fits a model to data. It refuses data that the model cannot take before it starts.
func Train(ctx context.Context, rt Runtime, data *dataset.Dataset, spec Spec) (*Model, error) {
	plan, err := rt.Plan(ctx, spec.Model, spec.Settings)
	if err != nil {
		return nil, err
	}
	description, settings := plan.Description, plan.Settings
	c := &contents{StateVersion: description.StateVersion, states: map[string]sdk.State{}, Card: Card{
		Model: spec.Model, Summary: description.Summary, Seed: spec.Seed, Settings: settings,
		HoldsStudents: description.Capabilities.HoldsStudents,
	}}
	if c.Card.PluginSHA256, err = rt.checksum(ctx, spec.Model); err != nil {
		return nil, err
	}
	answers := countAnswers(data, &c.Card)
	if err := c.takeBank(answers); err != nil {
		return nil, err
	}
	var needs needs
	needs.addBank(c.Catalog)
	needs.addAnswers(answers)
	if err := needs.check(ctx, rt, description); err != nil {
		return nil, err
	}
	features, err := c.fitText(ctx, rt.Text, data, spec.Progress)
	if err != nil {
		return nil, err
	}

	ids, learners := c.Catalog.index(), answers.respondents()
	answers.align(ids, len(c.Catalog.Exercises))
	request := &sdk.FitRequest{
		Options: estimatorOptions(settings), Bank: c.Catalog.trainedBank(ids, features), Cohort: answers.cohort(learners),
		Seed: spec.Seed, Threads: runtime.GOMAXPROCS(0), Progress: spec.Progress,
	}
	if request.Progress == nil {
		request.Progress = func(sdk.Progress) {}
	}
	c.StudentKeys = slices.Sorted(slices.Values(request.StudentKeys))
	c.Card.Students, c.Card.Responses, c.Card.SetAside = request.Students, request.Responses.Len(), answers.setAside
	if err := c.fit(ctx, plan.estimator, request, holdOut(request, learners), spec.Unchecked); err != nil {
		return nil, fmt.Errorf("training %s: %w", spec.Model, err)
	}
	encoded, err := c.encode()
	if err != nil {
		return nil, fmt.Errorf("storing what %s fitted: %w", spec.Model, err)
	}
	return Decode(encoded)
}

// takeBank keeps the answered exercises and their concepts, and lists the rest in the card.
func (c *contents) takeBank(a *answers) error {
	if a.counted.Len() == 0 {
		return sdk.Invalid("responses", "there are none to train on")
	}
	card, answered := &c.Card, a.data.Answered()
	var exercises []dataset.Exercise
	for i, exercise := range a.data.Exercises {
		switch {
		case !answered[i]:
			card.UnansweredExercises = append(card.UnansweredExercises, exercise.ID)
			continue
		case exercise.Undescribed:
			return sdk.Invalid("exercises", "%q has responses but no description; add it", exercise.ID)
		case len(exercise.Concepts) == 0:
			card.UntaggedExercises = append(card.UntaggedExercises, exercise.ID)
		}
		exercises = append(exercises, exercise)
	}
	if len(card.UntaggedExercises) == len(exercises) {
		return sdk.Invalid("concepts", "no answered exercise has any, so there is nothing to diagnose; tag the exercises")
	}
	c.Catalog = newCatalog(exercises, nil, conceptsOf(a.data))
	c.Ancestors = c.Catalog.ancestorsOf(conceptsOf(a.data))
	tested := catalog{Concepts: slices.Concat(c.Catalog.Concepts, c.Ancestors)}.index().concepts
	for _, concept := range a.data.Concepts {
		if _, ok := tested[concept.ID]; !ok {
			card.UntestedConcepts = append(card.UntestedConcepts, concept.ID)
		}
	}
	card.Exercises, card.Concepts = len(exercises), len(a.data.Concepts)-len(card.UntestedConcepts)
	return nil
}

// fitText stores a basis for the bank's text and the features in it, if the estimator reads text and there is enough.
func (c *contents) fitText(ctx context.Context, source *text.Source, data *dataset.Dataset, progress func(sdk.Progress)) (text.Features, error) {
	components := c.Card.Settings.Int(textOption)
	if components == 0 {
		return text.Features{}, nil
	}
	request := text.Request{Items: c.Catalog.textItems(c.Catalog.Concepts), Profile: c.Card.Settings[text.ProfileSetting], Progress: progress}
	basis, features, err := source.Fit(ctx, request, components)
	if err != nil || basis == nil {
		return text.Features{}, err
	}
	c.Card.Embedder, c.states[basisState] = basis.Identity(), basis.State()
	c.states[featureState] = sdk.State{
		Arrays: map[string]tensor.Matrix{exerciseFeatures: features.Exercises, conceptFeatures: features.Concepts},
	}
	if request.Profile != config.Builtin {
		err = c.cacheUnanswered(ctx, source, basis, data)
	}
	return features, err
}

// cacheUnanswered reads the text of the exercises that training leaves out, so that the same data can be diagnosed
// while the provider is down.
func (c *contents) cacheUnanswered(ctx context.Context, source *text.Source, basis *text.Basis, data *dataset.Dataset) error {
	ids := c.Catalog.index()
	left := slices.DeleteFunc(slices.Clone(data.Exercises), func(exercise dataset.Exercise) bool {
		_, known := ids.exercises[exercise.ID]
		return known
	})
	_, err := source.Features(ctx, basis, newCatalog(left, ids.concepts, conceptsOf(data)).textItems(data.Concepts))
	return err
}
