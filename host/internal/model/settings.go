package model

import (
	"maps"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/factor"
	"cogdiag/host/internal/text"
	"cogdiag/sdk"
)

// The settings that the host reads itself.
const (
	// RecipeSetting names a preset of other settings.
	RecipeSetting = "recipe"
	// TextSetting is how an estimator asks for text features: their number, or 0 for none.
	TextSetting = "text_components"
)

// attempts returns the policy that a model with these resolved settings scores by.
//
// A model with factors of its own from before students were followed over time has no setting for that. Its "spaced"
// was the default, and stood in for weighing repeats, which it now does itself. So it counts every attempt.
func attempts(settings sdk.Options) dataset.Attempts {
	policy := dataset.Attempts(settings[dataset.AttemptsSetting])
	if policy == dataset.Spaced && factor.PredatesLearning(settings) {
		return dataset.All
	}
	return policy
}

// SettingsInEffect returns a card's settings with the policy on attempts that the model scores by.
// They are the ones to keep when it is trained again.
func SettingsInEffect(settings sdk.Options) sdk.Options {
	inEffect := maps.Clone(settings)
	if _, ok := settings[dataset.AttemptsSetting]; ok {
		inEffect[dataset.AttemptsSetting] = string(attempts(settings))
	}
	return inEffect
}

// EstimatorOptions returns resolved settings without those that the host keeps to itself.
func EstimatorOptions(settings sdk.Options) sdk.Options {
	options := maps.Clone(settings)
	delete(options, dataset.AttemptsOption().Name)
	delete(options, RecipeSetting)
	delete(options, text.ProfileSetting)
	return options
}
