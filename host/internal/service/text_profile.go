package service

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/text"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// clearlyWorse is the ratio of log losses past which, in every run, a new profile is not served unasked.
const clearlyWorse = 1.01

// TextChange makes a training one that also compares its text profile with the one in use.
type TextChange struct {
	// KeepInUse stores the new version without serving it.
	KeepInUse bool `json:"keep_in_use"`
}

// TextComparison is how well each profile predicts answers to exercises that are new, and that nobody has answered.
type TextComparison struct {
	New    TextOutcome `json:"new"`
	Old    TextOutcome `json:"old"`
	NoText TextOutcome `json:"no_text"`
}

// TextOutcome is one profile's figures over the runs, or the reason why it has none.
type TextOutcome struct {
	Profile string           `json:"profile,omitempty"`
	AUC     *evaluate.Series `json:"auc,omitempty"`
	LogLoss *evaluate.Series `json:"log_loss,omitempty"`
	Absent  *message.Message `json:"absent,omitempty"`
}

// ChangeText queues a training of a dataset's model with another text profile, and the rest of its settings.
// modelName is the dataset's if it is empty.
func (s *Service) ChangeText(
	ctx context.Context, who auth.Identity, name, modelName, profile string, change TextChange,
) (jobs.Job, error) {
	if profile == "" {
		return jobs.Job{}, message.Invalid("profile", "profile_missing", "it is missing; name a text profile")
	}
	if err := s.rt.Text.CheckProfile(profile); err != nil {
		return jobs.Job{}, message.At("profile", err)
	}
	settings := sdk.Options{text.ProfileSetting: profile}
	request := Training{Name: modelName, Settings: settings, KeepSettings: true, TextChange: &change}
	return s.Train(ctx, who, name, request)
}

// compareText tries the profile of spec, the one in use under a model's name, and no text at all.
func (s *Service) compareText(
	ctx context.Context, data *dataset.Dataset, modelName string, spec train.Spec,
) (*TextComparison, error) {
	inUse, err := s.specOf(ctx, Training{Name: modelName})
	if err != nil {
		return nil, err
	}
	try := func(setting, value string) TextOutcome {
		variant := evaluate.Variant{Model: spec.Model, Settings: maps.Clone(spec.Settings)}
		variant.Settings[setting] = value
		return s.tryText(ctx, data, variant, spec.Progress)
	}
	newProfile := spec.Settings[text.ProfileSetting]
	oldProfile := cmp.Or(inUse.Settings[text.ProfileSetting], s.rt.Text.ProfileOption().Default)

	comparison := &TextComparison{New: try(text.ProfileSetting, newProfile), NoText: try(model.TextSetting, "0")}
	if oldProfile == newProfile {
		comparison.Old.Absent = new(message.New("same_text_profile", "the version in use names the same profile"))
	} else {
		comparison.Old = try(text.ProfileSetting, oldProfile)
	}
	comparison.New.Profile, comparison.Old.Profile = newProfile, oldProfile
	return comparison, ctx.Err()
}

// tryText evaluates one variant alone, so that a provider which is gone costs only its own figures.
// Every variant gets the same splits.
func (s *Service) tryText(
	ctx context.Context, data *dataset.Dataset, variant evaluate.Variant, progress func(sdk.Progress),
) TextOutcome {
	comparison, err := s.worker.Evaluate(ctx, data, evaluate.Spec{
		Variants: []evaluate.Variant{variant}, Scenarios: []metrics.Scenario{metrics.NewExercises},
		Unanswered: true, NoBaselines: true, Progress: progress,
	})
	if err != nil {
		return TextOutcome{Absent: new(message.Of(err))}
	}
	scenario := comparison.Scenarios[0]
	if scenario.Absent != nil {
		return TextOutcome{Absent: scenario.Absent}
	}
	outcome := scenario.Outcomes[0]
	if outcome.Absent != nil {
		return TextOutcome{Absent: outcome.Absent}
	}
	return TextOutcome{AUC: new(outcome.Figures[evaluate.AUC]), LogLoss: new(outcome.Figures[evaluate.LogLoss])}
}

// isWorse reports whether the new profile did clearly worse than the old one in every run.
func (c *TextComparison) isWorse() bool {
	if c.New.LogLoss == nil || c.Old.LogLoss == nil {
		return false
	}
	return slices.EqualFunc(c.New.LogLoss.Values, c.Old.LogLoss.Values, func(fresh, old float64) bool {
		return fresh > clearlyWorse*old
	})
}

// addWithNewText compares the profiles, and stores the version that was trained with the new one. If that is served, it
// is pinned only if the version before it was, so that a model which keeps itself current goes on doing so.
func (s *Service) addWithNewText(
	ctx context.Context, job jobs.Record, t Training, data *dataset.Dataset, spec train.Spec, version newVersion,
) (*Trained, error) {
	comparison, err := s.compareText(ctx, data, t.Name, spec)
	if err != nil {
		return nil, err
	}
	who, err := s.requester(ctx, job, t.role())
	if err != nil {
		return nil, err
	}
	version.decide = func(m *store.Model) (serving, error) {
		switch {
		case m.Current() != 0 && (t.TextChange.KeepInUse || comparison.isWorse()):
			return keepOnly, nil
		case m.Pinned():
			return servePinned, nil
		default:
			return serveUnpinned, nil
		}
	}
	added, err := s.addVersion(ctx, who, version)
	if err != nil {
		return nil, err
	}
	result := trainingResult(added, version.model)
	result.Text = comparison
	if !added.Current && comparison.isWorse() {
		result.Outcome, result.Message = Worse, message.New("text_profile_worse",
			"version {version} is stored but not used, since its text profile predicts new exercises worse than "+
				"{profile:q}; promote it to use it anyway",
			added.Number, comparison.Old.Profile)
	}
	return result, nil
}
