package service

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/lock"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/worker"
)

// Service is safe for concurrent use.
type Service struct {
	rt     model.Runtime
	store  store.Store
	keys   *auth.Keyring
	jobs   *jobs.Queue
	logger *slog.Logger
	// peers is the servers that share the store, and unfollow ends each subscription to their changes.
	peers    *peers.Group
	unfollow []func()
	// worker trains and evaluates, and budget has the memory for work in the background.
	worker   worker.Runner
	budget   *memory.Budget
	runsJobs bool
	// lifetime is for the work that outlives a request. starting is held while such work starts, or lifetime ends.
	lifetime   context.Context
	end        context.CancelFunc
	starting   sync.Mutex
	background sync.WaitGroup
	isLeaving  atomic.Bool

	// promoting keeps models in step with the store.
	promoting lock.Mutex
	mu        sync.RWMutex
	// models has each name's current version, and earlier has the other open ones, the longest unused first.
	models  map[string]*Served
	earlier []*Served
	keepers map[string]*keeper
	// outdated maps the name of each model that must be read again to an *outdatedMark.
	outdated sync.Map

	// upkeep is nil until [Service.KeepCurrent]. Automatic trainings take turns, and so do tallies.
	upkeep                                       *Upkeep
	firstTrainingTurn, retrainingTurn, tallyTurn lock.Mutex
	// adopted maps the name of each dataset that [Service.adopt] has seen to its *adoption.
	adopting lock.Mutex
	adopted  sync.Map

	// settings names the Moodle sites that fill datasets. It is nil if there can be none.
	settings *config.Config
	patience moodle.Patience

	// emails maps the name of each dataset whose students sign in by their addresses to its *emailIndex.
	emails sync.Map

	reads        readLog
	preparations preparations
}

// Option changes how a service does its work in the background.
type Option func(*Service)

// WithWorker sets what trains and evaluates, and the budget that work in the background shares with requests.
// Without it, jobs run in this process.
func WithWorker(runner worker.Runner, budget *memory.Budget) Option {
	return func(s *Service) { s.worker, s.budget = runner, budget }
}

// RunningJobs says whether this server takes its share of the jobs and automatic trainings, as it does by default.
func RunningJobs(runs bool) Option { return func(s *Service) { s.runsJobs = runs } }

// New returns a service with the store's models and jobs. kept may be nil. The caller must Close the service.
func New(
	rt model.Runtime, kept store.Store, keys *auth.Keyring, logger *slog.Logger, options ...Option,
) (*Service, error) {
	s := &Service{rt: rt, store: kept, keys: keys, logger: logger, peers: peers.Of(kept), runsJobs: true}
	s.models, s.keepers = map[string]*Served{}, map[string]*keeper{}
	s.worker, s.budget = worker.Here{Runtime: rt}, memory.New(memory.Available())
	s.reads.wanted = make(chan struct{}, 1)
	for _, option := range options {
		option(s)
	}
	s.lifetime, s.end = context.WithCancel(context.Background())
	if kept == nil {
		return s, nil
	}
	if err := s.start(s.lifetime); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Service) start(ctx context.Context) (err error) {
	if s.jobs, err = jobs.Open(ctx, s.store, s.runners(), s.logger); err != nil {
		return err
	}
	if err := s.followPeers(ctx); err != nil {
		return err
	}
	if err := s.resume(ctx); err != nil {
		return err
	}
	if s.runsJobs {
		s.jobs.Work()
	}
	if residue, _ := s.store.HasResidue(ctx); residue {
		s.compactLater(ctx, auth.Operator)
	}
	s.background.Go(s.keepStoringReads)
	return nil
}

// resume serves the store's models, and finishes what a stop may have left half done.
func (s *Service) resume(ctx context.Context) error {
	models, err := s.store.Models(ctx)
	if err != nil {
		return fmt.Errorf("reading the stored models: %w", err)
	}
	for _, m := range models {
		if err := s.describeOldVersions(ctx, m); err != nil {
			s.logger.Warn("older versions are listed without their settings", "model", m.Name, "error", err)
		}
		if err := s.reloadModels(ctx, m.Name); err != nil {
			return err
		}
	}
	if err := s.endGrantsToDeletedDatasets(ctx, auth.Operator); err != nil {
		return err
	}
	names, err := s.store.DatasetNames(ctx)
	for _, name := range names {
		// Another server may have deleted it meanwhile.
		if err := s.adopt(ctx, name); err != nil && !errors.Is(err, message.ErrNotFound) {
			return err
		}
	}
	return err
}

// Close ends the work in the background. It does not close the store.
func (s *Service) Close() {
	for _, cancel := range s.unfollow {
		cancel()
	}
	s.starting.Lock()
	s.end()
	s.starting.Unlock()
	if s.jobs != nil {
		s.jobs.Close()
	}
	s.background.Wait()
}

// ErrLeaving is why a server is not ready after [Service.Leave].
var ErrLeaving = errors.New("the server is about to stop")

// Leave comes before a stop. A server that has others beside it says that it is not ready, and hands its jobs on.
// It then answers requests for a little longer, since a load balancer takes a moment to send them elsewhere.
func (s *Service) Leave() {
	const balancersDelay = 3 * time.Second
	if !s.peers.IsShared() {
		return
	}
	s.isLeaving.Store(true)
	noticed := time.After(balancersDelay)
	s.jobs.Close()
	<-noticed
}

// Stateless reports whether there is no store, and so no datasets, versions or jobs.
func (s *Service) Stateless() bool { return s.store == nil }

// Ready reports whether the store can be read, and this server knows what the others have changed.
//
// A model that cannot be opened does not count. Every server has the same models, so one such model would take them all
// out of service. It is named in the log, and fails the requests that need it.
func (s *Service) Ready(ctx context.Context) error {
	if s.store == nil {
		return nil
	}
	if s.isLeaving.Load() {
		return ErrLeaving
	}
	if err := s.store.Check(ctx); err != nil {
		return err
	}
	s.openNewModels()
	return s.peers.Fresh(ctx)
}

// Exclusively calls do while nobody else, on any server, is doing the work of that name.
func (s *Service) Exclusively(ctx context.Context, work string, do func(context.Context) error) error {
	return s.peers.Exclusively(ctx, work, do)
}

// Backup writes a copy of the store.
func (s *Service) Backup(ctx context.Context, who auth.Identity, out io.Writer) error {
	return store.BackUp(ctx, s.store, who.ID, out)
}
