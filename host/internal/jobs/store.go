package jobs

import "context"

// Store keeps the records of jobs.
type Store interface {
	// EditJobs stores what change puts, whole or not at all, while no other server edits the jobs. It then forgets the
	// oldest jobs that have ended, until at most keep are left. change may run twice, and must not call the store.
	EditJobs(ctx context.Context, keep int, change func(*Edit) error) error
	// Job returns one record, or [ErrNoJob].
	Job(ctx context.Context, id int) (Record, error)
	// Jobs returns the records in order of id.
	Jobs(ctx context.Context) ([]Record, error)
	// WaitingJobs returns those that have not ended, in order of id.
	WaitingJobs(ctx context.Context) ([]Record, error)
}

// Edit is the jobs while they are being changed.
type Edit struct {
	// Waiting has the jobs that have not ended, in order of id.
	Waiting []Record
	// LastID is the highest that a job has had.
	LastID int
	// Changes is what the store is to write.
	Changes []Change
	// Forgotten has the ids of ended jobs that the store is to remove.
	Forgotten []int
}

// Change is a job to be stored.
type Change struct {
	Job Record
	// By is who made the change, for the audit trail. It is empty for a change that is not recorded there.
	By string
}

// Put stores a job, in place of any that has its id.
func (e *Edit) Put(by string, job Record) { e.Changes = append(e.Changes, Change{Job: job, By: by}) }

// waiting returns a job unless it has ended.
func (e *Edit) waiting(id int) (Record, bool) {
	for _, job := range e.Waiting {
		if job.ID == id {
			return job, true
		}
	}
	return Record{}, false
}
