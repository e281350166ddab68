package model

import (
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/text"
	"cogdiag/sdk"
)

// Card says what a model is, what it was trained on and how well it predicts. It holds nothing about any student.
type Card struct {
	// Model is the name of the estimator.
	Model    string      `json:"model"`
	Summary  string      `json:"summary"`
	Seed     uint64      `json:"seed"`
	Settings sdk.Options `json:"settings"`
	// PluginSHA256 is the checksum of the executable that trained the model, and is empty for the built-in factors.
	PluginSHA256 string `json:"plugin_sha256,omitempty"`
	// Embedder names the source of the text features, and is empty if the model has none.
	Embedder string `json:"embedder,omitempty"`
	// TextGaps is the exercises and concepts whose text the provider refused.
	TextGaps []text.Gap `json:"text_gaps,omitempty"`
	// HoldsStudents means that the model's state has a row for each student that it was trained on.
	HoldsStudents bool `json:"holds_students"`

	// The counts are of what training used.
	Students  int `json:"students"`
	Exercises int `json:"exercises"`
	Concepts  int `json:"concepts"`
	Responses int `json:"responses"`
	// SetAside counts the repeated attempts that the attempts setting left out.
	SetAside int `json:"set_aside"`

	// UnansweredExercises and UntestedConcepts were not fitted. Later answers inform them as they do newcomers.
	UnansweredExercises []string `json:"unanswered_exercises,omitempty"`
	UntestedConcepts    []string `json:"untested_concepts,omitempty"`
	// UntaggedExercises share one hidden concept.
	UntaggedExercises []string `json:"untagged_exercises,omitempty"`

	// HeldOut is nil if the data was too small to spare any response.
	HeldOut *HeldOut `json:"held_out,omitempty"`
	// ConceptSpread is the deviation, in logits, of a student's level on a concept from their overall level.
	ConceptSpread metrics.Statistic `json:"concept_spread"`
	Concerns      []Concern         `json:"concerns,omitempty"`
	// Report is the estimator's own account of the fit.
	Report sdk.Report `json:"report"`
}

// HeldOut scores a model on responses that it had not yet seen, beside baselines that had the same responses to go on.
type HeldOut struct {
	Responses int `json:"responses"`
	// Stepwise means that each was predicted as a next answer, from all that the student had answered before it.
	Stepwise bool `json:"stepwise,omitzero"`
	metrics.Performance
	Bins      []metrics.CalibrationBin `json:"calibration_bins"`
	Baselines []Baseline               `json:"baselines"`
}

// Baseline is a simpler model's score on the held-out responses.
type Baseline struct {
	Name string `json:"name"`
	metrics.Performance
	// Gain is how much lower the log loss of the card's model is.
	Gain metrics.Gain `json:"gain"`
}

// Warnings returns what whoever trained the model should know.
func (c *Card) Warnings() []message.Message {
	var warnings []message.Message
	for _, concern := range c.Concerns {
		warnings = append(warnings, concern.Message)
	}
	warnings = append(warnings, setAsideWarning(c.SetAside, c.Settings)...)
	if len(c.UnansweredExercises) > 0 {
		warnings = append(warnings, message.New("exercises_unanswered",
			"exercises with no answers tell training nothing: {exercises}", listing.Quoted(c.UnansweredExercises)))
	}
	if len(c.UntestedConcepts) > 0 {
		warnings = append(warnings, message.New("concepts_untested",
			"concepts with no answered exercise tell training nothing: {concepts}", listing.Quoted(c.UntestedConcepts)))
	}
	if len(c.UntaggedExercises) > 0 {
		warnings = append(warnings, message.New("exercises_untagged",
			"exercises with no concepts inform the overall level only: {exercises}",
			listing.Quoted(c.UntaggedExercises)))
	}
	// Many banks have no text, so this speaks only of a profile that somebody chose.
	profile := c.Settings[text.ProfileSetting]
	if c.Embedder == "" && c.Settings.Int(TextSetting) > 0 && profile != config.Builtin {
		warnings = append(warnings, message.New("text_profile_unused",
			"text profile {profile:q} was not used: it takes {count} answered exercises with text of their own",
			profile, text.MinWorded))
	}
	warnings = append(warnings, text.Warnings(c.TextGaps)...)
	for _, sentence := range c.Report.Warnings {
		warnings = append(warnings, message.Quote("estimator_warning", sentence))
	}
	return warnings
}

func setAsideWarning(count int, settings sdk.Options) []message.Message {
	if count == 0 {
		return nil
	}
	if attempts(settings) == dataset.Recent {
		return []message.Message{message.New("recent_attempts_only",
			"the model counts one try at each exercise, and diagnoses "+
				"from the latest that is not a retry straight after a mistake; other tries: {count}", count)}
	}
	return []message.Message{message.New("attempts_set_aside",
		"repeated attempts that do not count under attempts={policy}: {count}",
		settings[dataset.AttemptsSetting], count)}
}
