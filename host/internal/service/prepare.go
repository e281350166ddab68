package service

import (
	"context"
	"sync"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/wait"
)

const (
	// wholeSchool is the number of students from which working out everyone's results keeps a page waiting.
	wholeSchool = 2000
	// lastingInterest is how long after a question about a whole school its results are still prepared.
	lastingInterest = 7 * 24 * time.Hour
	// preparingPause lets a run of edits end first.
	preparingPause = 2 * time.Second
)

// interests has the large datasets that someone has lately asked about as a whole, by name.
// A new model or bank makes all their results out of date, so those are then worked out before anyone asks again.
type interests struct {
	mu        sync.Mutex
	lastAsked map[string]time.Time
	isQueued  map[string]bool
}

func (i *interests) note(who auth.Identity, q Question, students int) {
	isUsual := !who.Teacher() && q.Version == 0 && (q.Model == "" || q.Model == q.Dataset) && q.scope().IsWhole()
	if !isUsual || students < wholeSchool {
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.lastAsked == nil {
		i.lastAsked, i.isQueued = map[string]time.Time{}, map[string]bool{}
	}
	i.lastAsked[q.Dataset] = time.Now()
}

// queue reports whether the caller is to prepare the dataset's results. If so, it must call dequeue.
func (i *interests) queue(name string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.isQueued[name] || time.Since(i.lastAsked[name]) > lastingInterest {
		return false
	}
	i.isQueued[name] = true
	return true
}

func (i *interests) dequeue(name string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	delete(i.isQueued, name)
}

// prepareResults follows a change of a dataset's bank, or of the model of its name.
func (s *Service) prepareResults(name string) {
	if !s.interests.queue(name) {
		return
	}
	s.inGoroutine(func() {
		if !wait.For(s.lifetime, preparingPause) {
			return
		}
		s.interests.dequeue(name)
		// A failure is left to be met by whoever asks next.
		_ = s.inBackground(s.lifetime, func(ctx context.Context) (err error) {
			defer func() { // Nothing else stands between a fault here and the end of the process.
				if fault := recover(); fault != nil {
					s.logger.Error("results could not be prepared", "dataset", name, "fault", fault)
				}
			}()
			_, err = s.loadResults(ctx, auth.Operator, Question{Selection: Selection{Dataset: name}}, diagnosed)
			return err
		})
	})
}
