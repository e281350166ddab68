package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/train"
	"cogdiag/sdk"
)

// Kind is a kind of model that can be trained.
type Kind struct {
	Name     string       `json:"name"`
	Summary  string       `json:"summary"`
	Settings []sdk.Option `json:"settings"`
}

// Kinds returns the installed kinds of model. It reads the plugin folders again.
func (s *Service) Kinds(ctx context.Context) (kinds []Kind, err error) {
	descriptions, err := s.rt.Installed(ctx)
	if err != nil {
		return nil, err
	}
	for _, description := range descriptions {
		if settings, err := train.Options(ctx, s.rt, description.Name); err == nil {
			kinds = append(kinds, Kind{description.Name, description.Summary, settings})
		}
	}
	return kinds, nil
}

// Training says what to train. The value of a setting that takes a file is its text: nothing here reads a path.
type Training struct {
	// Name is what the version is stored under. It is the dataset's if it is empty.
	Name string `json:"name"`
	// What is left out of these comes from the version in use, as [Service.specOf] says.
	Model    string      `json:"model"`
	Seed     *uint64     `json:"seed"`
	Settings sdk.Options `json:"settings"`
	// KeepSettings lays Settings over those in use, in place of the defaults.
	KeepSettings bool `json:"keep_settings"`
	// Promote serves the new version at once, and pins it. The first that is asked for is served anyway.
	Promote bool `json:"promote"`
	// TextChange is nil unless the training comes from [Service.ChangeText].
	TextChange *TextChange `json:"text_change,omitempty"`
}

// role returns what it takes to ask for the training.
func (t Training) role() auth.Role {
	if t.Promote || t.TextChange != nil {
		return auth.Admin
	}
	return auth.Write
}

// Outcome is what came of a training.
type Outcome string

// The outcomes.
const (
	NowServed       Outcome = "served"
	Unchanged       Outcome = "unchanged"
	AwaitsPromotion Outcome = "awaits_promotion"
	Worse           Outcome = "worse"
)

// Trained is the result of a training.
type Trained struct {
	Version  int               `json:"version"`
	Current  bool              `json:"current"`
	Outcome  Outcome           `json:"outcome" enum:"served,unchanged,awaits_promotion,worse" doc:"unchanged means that it gave the same model as an earlier version, which is the one named."`
	Message  message.Message   `json:"message" doc:"The outcome, as a sentence."`
	Trial    *store.Trial      `json:"trial,omitempty"`
	Text     *TextComparison   `json:"text,omitempty" doc:"It is there after a change of text profile."`
	Warnings []message.Message `json:"warnings,omitempty"`
}

func trainingResult(added addedVersion, trained *model.Model) *Trained {
	result := &Trained{Version: added.Number, Current: added.Current, Warnings: trained.Card.Warnings()}
	switch {
	case !added.isNew && added.Current:
		result.Outcome, result.Message = Unchanged, message.New("same_as_version_in_use",
			"training gave the same model as version {version}, which is in use", added.Number)
	case !added.isNew:
		result.Outcome, result.Message = Unchanged, message.New("same_as_earlier_version",
			"training gave the same model as version {version}, which is not in use", added.Number)
	case added.Current:
		result.Outcome, result.Message = NowServed, message.New("version_served",
			"version {version} is now in use", added.Number)
	default:
		result.Outcome, result.Message = AwaitsPromotion, message.New("version_awaits_promotion",
			"version {version} is stored, and will be used once it is promoted", added.Number)
	}
	return result
}

// trainedVersion starts the version that a training makes of a dataset in some state.
func trainedVersion(name, dataset string, seen store.Checkpoint) store.Version {
	upkeep := store.Upkeep{Seen: seen, Tallied: seen}
	return store.Version{Name: name, Source: store.Trained, Dataset: dataset, Upkeep: upkeep}
}

// Train queues a training on the dataset as it will be when the job starts. Bad settings are refused at once.
func (s *Service) Train(ctx context.Context, who auth.Identity, name string, t Training) (jobs.Job, error) {
	t.Name = cmp.Or(t.Name, name)
	_, missing := s.Bank(ctx, who, name)
	if err := cmp.Or(missing, CheckName("name", t.Name), who.CheckModel(t.Name), who.CheckRole(t.role())); err != nil {
		return jobs.Job{}, err
	}
	spec, err := s.specOf(ctx, t)
	if err != nil {
		return jobs.Job{}, err
	}
	if err := s.checkSettings(ctx, "", spec.Model, spec.Settings); err != nil {
		return jobs.Job{}, err
	}
	job, err := s.queue(ctx, who, jobs.Job{Kind: training, Dataset: name, Model: t.Name}, t)
	if err == nil {
		s.interruptKeeper(ctx, t.Name)
	}
	return job, err
}

// checkSettings names the field at fault as model or settings.NAME, after prefix.
func (s *Service) checkSettings(ctx context.Context, prefix, kind string, settings sdk.Options) error {
	_, err := train.NewPlan(ctx, s.rt, kind, settings)
	cause, ok := errors.AsType[*sdk.Error](err)
	switch {
	case !ok || cause.Code != sdk.CodeInvalid:
		return err
	case cause.Field == "model":
		return message.Invalid(prefix+"model", "kind_not_installed",
			"{model:q} is not installed, or cannot be trained", kind)
	default:
		return message.Rename(err, func(field string) string { return prefix + "settings." + field })
	}
}

func (s *Service) train(ctx context.Context, job jobs.Record, t Training, progress func(sdk.Progress)) (any, error) {
	who, err := s.requester(ctx, job, t.role())
	if err != nil {
		return nil, err
	}
	spec, err := s.specOf(ctx, t)
	if err != nil {
		return nil, err
	}
	var data *dataset.Dataset
	var seen store.Checkpoint
	err = s.read(ctx, who, job.Dataset, func(r store.Reader) error {
		seen = stateOf(r).checkpoint
		data, err = readWhole(r, who)
		return err
	})
	if err != nil {
		return nil, err
	}
	spec.Progress = progress
	trained, err := s.worker.Train(ctx, data, spec)
	if err != nil {
		return nil, err
	}
	unusable := s.unusableVersion(ctx, t.Name)
	decide := func(m *store.Model) (serving, error) { return t.decide(m, unusable), nil }
	version := newVersion{trainedVersion(t.Name, job.Dataset, seen), trained, decide}
	version.Job = job.ID
	if t.TextChange != nil {
		return s.addWithNewText(ctx, job, t, data, spec, version)
	}
	// A key may have expired, or been edited, while the model was trained.
	if who, err = s.requester(ctx, job, t.role()); err != nil {
		return nil, err
	}
	added, err := s.addVersion(ctx, who, version)
	if err != nil {
		return nil, err
	}
	return trainingResult(added, trained), nil
}

// decide says what becomes of the new version. unusable is the number of one that can no longer answer, or 0.
func (t Training) decide(m *store.Model, unusable int) serving {
	switch {
	case t.Promote:
		return servePinned
	case awaitsFirstChoice(m), unusable != 0 && m.Current() == unusable && !m.Pinned():
		return serveUnpinned
	default:
		return keepOnly
	}
}

// Evaluate queues a comparison of models on a dataset, whose result is an [evaluate.Comparison].
func (s *Service) Evaluate(ctx context.Context, who auth.Identity, name string, spec evaluate.Spec) (jobs.Job, error) {
	_, missing := s.Bank(ctx, who, name)
	if err := cmp.Or(missing, spec.Check()); err != nil {
		return jobs.Job{}, err
	}
	for i, variant := range spec.Variants {
		if err := s.checkSettings(ctx, fmt.Sprintf("models[%d].", i), variant.Model, variant.Settings); err != nil {
			return jobs.Job{}, err
		}
	}
	return s.queue(ctx, who, jobs.Job{Kind: evaluation, Dataset: name}, spec)
}

func (s *Service) evaluate(
	ctx context.Context, job jobs.Record, spec evaluate.Spec, progress func(sdk.Progress),
) (any, error) {
	who, err := s.requester(ctx, job, auth.Write)
	if err != nil {
		return nil, err
	}
	data, err := s.whole(ctx, who, job.Dataset)
	if err != nil {
		return nil, err
	}
	spec.Progress = progress
	return s.worker.Evaluate(ctx, data, spec)
}
