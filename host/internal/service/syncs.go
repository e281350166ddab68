package service

import (
	"context"
	"errors"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// scheduler stands in the audit trail for the syncs that nobody asked for.
var scheduler = auth.Identity{ID: "schedule", Grant: auth.Grant{Name: "the schedule", Role: auth.Write}}

// SyncRequest says how to sync. Every field may be left out.
type SyncRequest struct {
	Overwrite bool `json:"overwrite,omitempty" doc:"Read every attempt again, and take Moodle's mark over any edit."`
}

// SyncResult has the outcome for each site that fills a dataset.
type SyncResult struct {
	Sites []SyncOutcome `json:"sites"`
}

// connectionsOf returns those that fill a dataset, of which there is at least one.
func (s *Service) connectionsOf(who auth.Identity, name string) ([]config.Moodle, error) {
	if err := errors.Join(who.CheckDataset(name), checkSeesEveryone(who)); err != nil {
		return nil, err
	}
	configured, _ := s.connections()
	own := slices.DeleteFunc(slices.Clone(configured), func(c config.Moodle) bool { return c.Dataset != name })
	if len(own) == 0 {
		return nil, message.NotFound("no_connection",
			"no Moodle is connected to the dataset {dataset:q}; add a [[moodle]] table to the configuration", name)
	}
	return own, nil
}

// QueueSync queues a sync of every site that fills a dataset.
func (s *Service) QueueSync(ctx context.Context, who auth.Identity, name string, ask SyncRequest) (jobs.Job, error) {
	if _, err := s.connectionsOf(who, name); err != nil {
		return jobs.Job{}, err
	}
	return s.queue(ctx, who, jobs.Job{Kind: syncing, Dataset: name}, ask)
}

// queueDueSyncs is the schedule.
func (s *Service) queueDueSyncs(ctx context.Context) error {
	configured, _ := s.connections()
	for _, connection := range configured {
		described, err := s.describeConnection(ctx, connection)
		if err == nil && described.isDue() {
			_, err = s.jobs.AddScheduled(ctx, jobs.Job{Kind: syncing, Dataset: connection.Dataset})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runSync does a job. One that nobody asked for is the schedule's.
func (s *Service) runSync(ctx context.Context, job jobs.Record, progress func(sdk.Progress)) (_ any, err error) {
	var request SyncRequest
	if len(job.Request) > 0 {
		if err := json.Unmarshal(job.Request, &request); err != nil {
			return nil, err
		}
	}
	who := scheduler
	if job.By != "" {
		if who, err = s.requester(ctx, job, auth.Write); err != nil {
			return nil, err
		}
	}
	return s.Sync(ctx, who, job.Dataset, request, progress)
}

// Sync brings a dataset up to date with each site that fills it. What it could read is stored even if it fails, and
// the next sync goes on from there. progress may be nil.
func (s *Service) Sync(
	ctx context.Context, who auth.Identity, name string, request SyncRequest, progress func(sdk.Progress),
) (result SyncResult, err error) {
	connections, err := s.connectionsOf(who, name)
	if err != nil {
		return result, err
	}
	if progress == nil {
		progress = func(sdk.Progress) {}
	}
	var failures message.Faults
	err = s.peers.Exclusively(ctx, "sync/"+name, func(ctx context.Context) error {
		for _, connection := range connections {
			if who.ID == scheduler.ID {
				described, err := s.describeConnection(ctx, connection)
				if err != nil {
					return err
				}
				if !described.isDue() {
					continue
				}
			}
			run := &siteSync{Service: s, who: who, connection: connection, SyncRequest: request, progress: progress}
			if err := run.runAndRecord(ctx); err != nil {
				return err
			}
			result.Sites = append(result.Sites, run.outcome)
			failures = append(failures, run.failures...)
		}
		return failures.Err()
	})
	return result, err
}
