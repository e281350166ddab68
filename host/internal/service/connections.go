package service

import (
	"context"
	"errors"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/message"
)

// syncKind is the items that say how each connection has fared. They are not a dataset's records, since a sync may
// fail before there is a dataset, and one that finds nothing new must not count as an edit.
const syncKind = "sync"

// WithConnections has the service follow the connections to Moodle that a configuration names, now or later.
func WithConnections(settings *config.Config, patience moodle.Patience) Option {
	return func(s *Service) { s.settings, s.patience = settings, patience }
}

// connections returns those of the last reading of the configuration that had no fault, and any fault since.
func (s *Service) connections() ([]config.Moodle, error) {
	if s.settings == nil {
		return nil, nil
	}
	latest, fault := s.settings.Latest()
	return latest.Moodles, fault
}

// Connection is a Moodle site that fills a dataset, and how that has gone.
type Connection struct {
	Dataset      string `json:"dataset"`
	Site         string `json:"site"`
	Courses      []int  `json:"courses" doc:"Their ids in Moodle."`
	EveryMinutes int    `json:"every_minutes" doc:"The pause between syncs, or 0 if there is no schedule."`
	IsPaused     bool   `json:"paused" doc:"The dataset was deleted, so the schedule waits for a sync by request."`
	Job          int    `json:"job,omitzero" required:"false" doc:"The dataset's sync that is queued or running."`
	SyncHistory
	// hasNewCourse says that no sync has tried one of its courses.
	hasNewCourse bool
}

// SyncHistory is the last sync that went well, and the last that did not.
type SyncHistory struct {
	LastGood    *SyncOutcome `json:"last_good,omitempty"`
	LastFailure *SyncOutcome `json:"last_failure,omitempty" doc:"It is over if last_good is later."`
	Notes       []SyncNote   `json:"notes" doc:"What syncs have had to say in the last month, the latest first."`
}

// SyncNote is something that a sync had to say. It outlasts the next syncs, which may come before anybody has looked.
type SyncNote struct {
	Time time.Time       `json:"time" doc:"When it was last said."`
	Text message.Message `json:"text"`
}

// record makes an outcome the last of its kind.
func (h *SyncHistory) record(outcome SyncOutcome) {
	const keptFor, mostNotes = 30 * 24 * time.Hour, 20
	if len(outcome.Errors) == 0 {
		h.LastGood = &outcome
	} else {
		h.LastFailure = &outcome
	}
	for _, text := range outcome.Notes {
		h.Notes = slices.DeleteFunc(h.Notes, func(note SyncNote) bool { return note.Text.String() == text.String() })
		h.Notes = slices.Insert(h.Notes, 0, SyncNote{outcome.Ended, text})
	}
	h.Notes = slices.DeleteFunc(h.Notes, func(note SyncNote) bool { return outcome.Ended.Sub(note.Time) > keptFor })
	h.Notes = h.Notes[:min(len(h.Notes), mostNotes)]
}

// SyncOutcome is what one sync of one site did. It tells of no student.
type SyncOutcome struct {
	Site    string         `json:"site"`
	Ended   time.Time      `json:"ended"`
	Courses []SyncedCourse `json:"courses"`
	Read    int            `json:"read_attempts" doc:"Those that were new, or were marked again."`
	Added   int            `json:"added_responses"`
	Changed int            `json:"changed_responses"`
	Removed int            `json:"removed_responses"`
	Changes []int          `json:"changes" doc:"The ids by which to undo it: one for each class list or quiz."`
	// Notes and Errors name the course and the quiz that they are about.
	Notes  []message.Message `json:"notes"`
	Errors []message.Message `json:"errors" doc:"What could not be read. The next sync tries it again."`
}

// SyncedCourse is a course as a sync found it.
type SyncedCourse struct {
	ID       int    `json:"id"`
	Title    string `json:"title"`
	Group    string `json:"group" doc:"The dataset's group that has its students."`
	Students int    `json:"students"`
	Joined   int    `json:"new_students"`
	Left     int    `json:"left_students"`
	Quizzes  int    `json:"quizzes"`
}

// syncState is what is kept of a connection.
type syncState struct {
	SyncHistory
	// Cursors has each quiz's, by its id in Moodle.
	Cursors map[string]quizCursor `json:"cursors,omitempty"`
	// Tried has the courses that the last sync set out to read, and Refused the followed ones that Moodle withheld.
	Tried   []int `json:"tried,omitempty"`
	Refused []int `json:"refused,omitempty"`
}

// quizCursor holds only while the dataset has seen so many attempts: it may have been replaced or restored since.
type quizCursor struct {
	moodle.Cursor
	Attempts int `json:"attempts"`
}

func syncKey(connection config.Moodle) string { return connection.Dataset + " " + connection.Source() }

func (s *Service) syncState(ctx context.Context, connection config.Moodle) (syncState, error) {
	state := syncState{Cursors: map[string]quizCursor{}}
	encoded, err := s.store.Item(ctx, syncKind, syncKey(connection))
	if err == nil && encoded != nil {
		err = json.Unmarshal(encoded, &state)
	}
	return state, err
}

func (s *Service) putSyncState(ctx context.Context, connection config.Moodle, state syncState) error {
	encoded, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return s.store.PutItem(ctx, items.Item{Kind: syncKind, Key: syncKey(connection), Value: encoded})
}

// ConnectionList is the connections that somebody reaches.
type ConnectionList struct {
	Connections []Connection     `json:"connections"`
	Fault       *message.Message `json:"fault,omitempty" doc:"Why the configuration's last edit is not in use."`
}

// Connections returns those whose datasets who reaches.
func (s *Service) Connections(ctx context.Context, who auth.Identity) (list ConnectionList, err error) {
	configured, fault := s.connections()
	if fault != nil && who.CheckRole(auth.Admin) == nil && who.CheckUnlimited() == nil {
		list.Fault = new(message.Of(fault))
	}
	waiting, err := s.jobs.Waiting(ctx)
	if err != nil {
		return list, err
	}
	for _, connection := range configured {
		if who.CheckDataset(connection.Dataset) != nil {
			continue
		}
		described, err := s.describeConnection(ctx, connection)
		if err != nil {
			return list, err
		}
		for _, job := range slices.Backward(waiting) {
			if job.Kind == syncing && job.Dataset == connection.Dataset {
				described.Job = job.ID
			}
		}
		list.Connections = append(list.Connections, described)
	}
	return list, nil
}

func (s *Service) describeConnection(ctx context.Context, connection config.Moodle) (Connection, error) {
	described := Connection{
		Dataset: connection.Dataset, Site: connection.Source(), EveryMinutes: int(connection.Pause() / time.Minute),
	}
	state, err := s.syncState(ctx, connection)
	if err != nil {
		return described, err
	}
	described.SyncHistory = state.SyncHistory
	if described.Courses, err = s.coursesOf(ctx, connection); err != nil {
		return described, err
	}
	isNew := func(course int) bool { return !slices.Contains(state.Tried, course) }
	described.hasNewCourse = slices.ContainsFunc(described.Courses, isNew)
	// A dataset that was deleted must not come back by itself.
	if _, err = s.Bank(ctx, auth.Operator, connection.Dataset); errors.Is(err, message.ErrNotFound) {
		described.IsPaused, err = s.HasHadDataset(ctx, connection.Dataset)
	}
	return described, err
}

// isDue reports whether the schedule wants a sync.
func (c Connection) isDue() bool {
	isRecent := func(outcome *SyncOutcome) bool {
		return outcome != nil && time.Since(outcome.Ended) < time.Duration(c.EveryMinutes)*time.Minute
	}
	isStale := c.hasNewCourse || !isRecent(c.LastGood) && !isRecent(c.LastFailure)
	return c.EveryMinutes > 0 && !c.IsPaused && isStale
}
