package service

import (
	"context"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// UpkeepState is what the server is doing about a dataset's own model.
type UpkeepState string

// The states.
const (
	StateCurrent  UpkeepState = "current"
	StateTraining UpkeepState = "training"
	StateWaiting  UpkeepState = "waiting"
	StateFailing  UpkeepState = "failing"
	StatePinned   UpkeepState = "pinned"
	StateOff      UpkeepState = "off"
)

// ModelStatus says whether a dataset's own model is up to date.
type ModelStatus struct {
	Model        string           `json:"model" doc:"The model's name, which is the dataset's."`
	Version      int              `json:"version,omitzero" required:"false" doc:"The version in use, if there is one."`
	ModelChanged time.Time        `json:"model_changed,omitzero" required:"false" doc:"When it began to be served."`
	Pinned       bool             `json:"pinned"`
	State        UpkeepState      `json:"state" enum:"current,training,waiting,failing,pinned,off" doc:"training is under way or about to start, and waiting is for answers or tags."`
	Reason       store.Reason     `json:"reason,omitempty" enum:"first,tags,exercises,answers,replaced" doc:"Why a training is due."`
	Message      *message.Message `json:"message,omitempty" doc:"Why there is no training, or why it fails."`
	Stage        string           `json:"stage,omitempty" doc:"What a training is doing."`
	Done         int              `json:"done" doc:"How much of the stage is done, out of total."`
	Total        int              `json:"total"`
	NewAnswers   int              `json:"new_answers,omitzero" required:"false" doc:"How many answers the version was not trained on. A teacher's key does not get it."`
	Last         *Trained         `json:"last_training,omitempty" doc:"The last automatic training. A restart may forget it. A teacher's key does not get it."`
}

// ModelStatus describes the upkeep of a dataset's own model.
func (s *Service) ModelStatus(ctx context.Context, who auth.Identity, name string) (ModelStatus, error) {
	if err := who.CheckDataset(name); err != nil {
		return ModelStatus{}, err
	}
	if err := who.CheckModel(name); err != nil {
		return ModelStatus{}, err
	}
	plan, err := s.planFor(ctx, name)
	if err != nil {
		return ModelStatus{}, err
	}
	status := ModelStatus{
		Model: name, Version: plan.current.Number, ModelChanged: plan.current.ServedSince, Pinned: plan.model.Pinned(),
		State: StateCurrent, Reason: plan.reason,
	}
	if plan.hindrance.state != "" {
		status.State, status.Message = plan.hindrance.state, &plan.hindrance.why
	}
	if plan.reason != "" {
		status.State = StateTraining
	}
	note, err := s.upkeepNoteOf(ctx, name)
	if err != nil {
		return ModelStatus{}, err
	}
	note.describe(&status, plan)
	if status.State != StateTraining && status.State != StateFailing && s.unusableVersion(ctx, name) != 0 {
		status.State = StateFailing
		status.Message = new(message.New("version_unusable", "version {version} cannot answer, since its plugin has "+
			"changed or is missing; put that back, or train again and use the new version", status.Version))
	}
	if who.Teacher() {
		status.Last = nil
	} else if seen := plan.current.Seen; seen.Created.Equal(plan.checkpoint.Created) {
		status.NewAnswers = int(plan.checkpoint.LastResponse - seen.LastResponse)
	}
	return status, nil
}

// describe adds what came of the automatic trainings.
func (n upkeepNote) describe(status *ModelStatus, plan upkeepPlan) {
	status.Last = lastTrainingNow(n.Last, plan.current.Number)
	switch {
	case status.State != StateTraining:
	case n.Failure != nil:
		status.State = StateFailing
		status.Message = new(message.New("automatic_training_failed",
			"the last training failed, and will be tried again: {cause}", *n.Failure))
	case n.lacksStudentsFor(plan):
		status.State, status.Reason = StateCurrent, ""
	default:
		status.Stage, status.Done, status.Total = n.Progress.Stage, n.Progress.Done, n.Progress.Total
	}
}

// lastTrainingNow keeps what a training's result says true after another version has been put in use.
func lastTrainingNow(last *Trained, inUse int) *Trained {
	if last == nil || last.Current == (last.Version == inUse) {
		return last
	}
	now := *last
	now.Current = !last.Current
	if now.Current {
		now.Message = message.New("version_promoted_since", "version {version} has since been put in use", last.Version)
	} else {
		now.Message = message.New("version_replaced_since", "version {version} is no longer in use", last.Version)
	}
	return &now
}

// FailingDatasets reports, for each dataset, whether its last automatic training failed.
func (s *Service) FailingDatasets() map[string]bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	failing := map[string]bool{}
	for name, k := range s.keepers {
		k.withState(func() { failing[name] = k.isFailing })
	}
	return failing
}
