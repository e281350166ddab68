package service

import (
	"context"
	"errors"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// Upkeep is how a service looks after each dataset's own model, which is the one that is named like it.
type Upkeep struct {
	// Train switches automatic training on. Live accuracy and pruning go on without it.
	Train bool
	// KeepFor is how long an automatic version is kept once it is out of use.
	KeepFor time.Duration
	// Settle is the pause between a change and the work that it leads to.
	Settle time.Duration
}

// firstModelWait is how long a question waits for a dataset's first model.
const firstModelWait = 30 * time.Second

// KeepCurrent starts the upkeep of every dataset, and of each later one. It must come before the first request.
func (s *Service) KeepCurrent(upkeep Upkeep) error {
	if s.store == nil {
		return nil
	}
	names, err := s.store.DatasetNames(s.lifetime)
	s.mu.Lock()
	s.upkeep = &upkeep
	s.mu.Unlock()
	for _, name := range names {
		s.startKeeper(name)
	}
	s.regularly("syncs", time.Minute, s.queueDueSyncs)
	return err
}

func (s *Service) keeperOf(name string) *keeper {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.keepers[name]
}

// startKeeper gives a dataset a keeper if it has none.
func (s *Service) startKeeper(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.upkeep == nil || s.keepers[name] != nil || s.lifetime.Err() != nil {
		return
	}
	ctx, stop := context.WithCancel(s.lifetime)
	k := &keeper{
		Service: s, name: name, stop: stop,
		wake: make(chan struct{}, 1), hurry: make(chan struct{}, 1), nextRound: make(chan struct{}),
	}
	s.keepers[name] = k
	s.inGoroutine(func() { k.run(ctx) })
}

func (s *Service) stopKeeper(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if k := s.keepers[name]; k != nil {
		k.stop()
		delete(s.keepers, name)
	}
}

func (s *Service) wakeKeeper(name string) {
	if k := s.keeperOf(name); k != nil {
		signal(k.wake)
	}
}

// interruptKeeper stops an automatic training, on whichever server. It starts again later if it is still due.
func (s *Service) interruptKeeper(ctx context.Context, name string) {
	s.interruptOwnKeeper(name)
	s.tellPeers(ctx, interruptions, name)
}

func (s *Service) interruptOwnKeeper(name string) {
	if k := s.keeperOf(name); k != nil {
		k.withState(func() {
			if k.cancel != nil {
				k.cancel()
			}
		})
	}
}

// upkeepPlan is where a dataset and its own model stand.
type upkeepPlan struct {
	datasetState
	model store.Model
	// current has the number 0 if there is no version.
	current store.Version
	// reason is why a training is due. If none is, hindrance may say why there can be none.
	reason    store.Reason
	hindrance hindrance
}

// hindrance is a state in which a dataset is not trained, with the reason.
type hindrance struct {
	state UpkeepState
	why   message.Message
}

// isOwn reports whether the version in use is for this dataset, and does not just have its name.
func (p upkeepPlan) isOwn() bool {
	return p.current.Number > 0 && (p.current.Dataset == "" || p.current.Dataset == p.model.Name)
}

func (p upkeepPlan) needsTallyStart() bool {
	return p.isOwn() && p.checkpoint.Responses > 0 && !p.current.Tallied.Created.Equal(p.checkpoint.Created)
}

func (p upkeepPlan) hasUntalliedAnswers() bool {
	return p.isOwn() && p.checkpoint.Responses > 0 && p.checkpoint.LastResponse > p.current.Tallied.LastResponse
}

func (s *Service) planFor(ctx context.Context, name string) (plan upkeepPlan, err error) {
	var paused bool
	err = s.store.Read(ctx, name, func(r store.Reader) error {
		plan.datasetState = stateOf(r)
		paused, err = isPaused(r)
		return err
	})
	if err != nil {
		return plan, err
	}
	if plan.model, err = s.store.Model(ctx, name); err != nil {
		return plan, err
	}
	plan.current, _ = plan.model.Version(plan.model.Current()) // There may be none.
	isFirst := plan.current.Number == 0
	switch {
	case plan.model.Pinned():
		plan.hindrance = hindrance{StatePinned, message.New("version_pinned",
			"version {version} is pinned, so it stays in use until it is unpinned", plan.current.Number)}
	case s.upkeep == nil || !s.upkeep.Train:
		plan.hindrance = hindrance{StateOff, message.New("automatic_training_off",
			"this server trains only when it is asked to")}
	case !isFirst && !plan.isOwn():
		plan.hindrance = hindrance{StateOff, message.New("model_of_another_dataset",
			"the model of this name was trained on another dataset, so it is left as it is")}
	case isFirst && paused:
		plan.hindrance = hindrance{StateWaiting, message.New("model_deleted",
			"the model was deleted; another is trained when the dataset changes")}
	case !plan.mayBeTrained():
		plan.hindrance = hindrance{StateWaiting, message.New("nothing_to_train_on",
			"a model is trained as soon as there are answers to exercises with concepts; "+
				"add answers, or tag the exercises")}
	case isFirst:
		plan.reason = store.First
	default:
		served, err := s.Model(ctx, theServer, name, plan.current.Number)
		if err != nil {
			return plan, err
		}
		plan.reason = plan.reasonToTrain(plan.current, served.Model.EditsIn)
	}
	return plan, nil
}

// awaitFirstModel returns a dataset's own model, once its first training has ended.
func (s *Service) awaitFirstModel(ctx context.Context, who auth.Identity, name string) (*Served, error) {
	look := 20 * time.Millisecond
	if s.peers.IsShared() {
		look = 200 * time.Millisecond // Each look is several queries.
	}
	k := s.keeperOf(name)
	if k == nil || !s.upkeep.Train {
		return nil, store.NoModel(name)
	}
	timeout, roundEnded := time.After(firstModelWait), k.hurryUp()
	for {
		isOver := false
		select {
		case <-roundEnded:
			roundEnded = nil
		case <-time.After(look):
			isOver = roundEnded == nil && !s.hasRequestedTraining(ctx, name)
		case <-timeout:
			return nil, message.Busy("model_in_training",
				"the first model of {dataset:q} is still being trained; ask again shortly", name)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		if served, err := s.Model(ctx, who, name, 0); !errors.Is(err, message.ErrNotFound) {
			return served, err
		}
		if !isOver {
			continue
		}
		status, err := s.ModelStatus(ctx, who, name)
		if err != nil {
			return nil, err
		}
		if status.Message != nil {
			return nil, message.NotFound("no_model_yet",
				"model {model:q} was not found: {cause}", name, *status.Message)
		}
		roundEnded = k.hurryUp() // The training that was asked for has failed, or this one was interrupted.
	}
}

// hurryUp starts a round as soon as it can, and returns what is closed when that has ended.
func (k *keeper) hurryUp() <-chan struct{} {
	k.stateMu.Lock()
	defer k.stateMu.Unlock()
	signal(k.hurry)
	return k.nextRound
}
