package service

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/listing"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/store"
)

// This file keeps what a model says to a teacher from showing the answer of a student whom they do not see.
//
// An exercise's figures are a summary of the answers to it. For a teacher, those of a newcomer come from their own
// students alone. So do those of a fitted exercise that only a few others had answered.

// crowd is the fewest students among whom one student's answer is hidden.
const crowd = 5

// groupsKey names the students whom somebody sees. It is empty for everyone.
func groupsKey(groups []string) string {
	return strings.Join(slices.Sorted(slices.Values(groups)), "\x00")
}

// teachersSnapshot is a version as the teachers of some groups may use it.
type teachersSnapshot struct {
	*model.Snapshot
	// exposed lists the exercises that have been forgotten.
	exposed []string
	made    time.Time
}

// teachersSnapshotLife is how soon a student's move to another group is noticed.
const teachersSnapshotLife = time.Minute

// openFor returns the model's snapshot for someone who sees only some groups or, with none, everyone.
func (m *Served) openFor(ctx context.Context, groups []string) (teachersSnapshot, error) {
	trained, err := m.open(ctx)
	if err != nil || len(groups) == 0 || m.dataset == "" {
		return teachersSnapshot{Snapshot: trained}, err
	}
	found, _ := m.forTeachers.Load(groupsKey(groups))
	earlier, ok := found.(teachersSnapshot)
	if ok && time.Since(earlier.made) < teachersSnapshotLife {
		return earlier, nil
	}
	own := teachersSnapshot{Snapshot: trained, made: time.Now()}
	if own.exposed, err = m.exposedTo(ctx, groups, trained); err != nil {
		return own, err
	}
	if ok && slices.Equal(own.exposed, earlier.exposed) {
		own.Snapshot = earlier.Snapshot
	} else if len(own.exposed) > 0 {
		if own.Snapshot, err = trained.ForgetAnswers(ctx, own.exposed); err != nil {
			return own, err
		}
	}
	m.forTeachers.Store(groupsKey(groups), own)
	return own, nil
}

// exposedTo returns the fitted exercises that some students outside the groups had answered, but not a crowd.
func (m *Served) exposedTo(ctx context.Context, groups []string, trained *model.Snapshot) ([]string, error) {
	if err := m.counting.LockWithin(ctx); err != nil {
		return nil, err
	}
	defer m.counting.Unlock()
	var own map[string]int
	respondents := m.respondents.Load()
	err := m.store.Read(ctx, m.dataset, func(r store.Reader) (err error) {
		last := m.seen.LastResponse
		if !m.seen.Created.Equal(r.Info().Created) { // Which answers it had is not known, so it is taken to be all.
			last = math.MaxInt64
		}
		if respondents == nil {
			counted, err := countRespondents(r, nil, last)
			if err != nil {
				return err
			}
			respondents = &counted
			m.respondents.Store(respondents)
		}
		own, err = countRespondents(r, groups, last)
		return err
	})
	if errors.Is(err, message.ErrNotFound) { // The students that it was trained on are no longer here to be told apart.
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var exposed []string
	for _, exercise := range m.Model.Exercises() {
		all := (*respondents)[exercise.ID]
		hidden := all - own[exercise.ID]
		// With no respondent at all, it was fitted to students who have since been erased.
		if trained.Fitted(exercise.ID) && (all == 0 || 0 < hidden && hidden < crowd) {
			exposed = append(exposed, exercise.ID)
		}
	}
	return exposed, nil
}

// countRespondents returns, by exercise, how many students of the groups have a response to it with an id up to last.
func countRespondents(r store.Reader, groups []string, last int64) (map[string]int, error) {
	ids, err := r.Roster(store.Roster{Groups: groups})
	if err != nil {
		return nil, err
	}
	type count struct{ students, lastStudent int }
	counts := map[string]*count{}
	err = r.Histories(ids, func(student int, history []dataset.Response) error {
		for i := range history {
			if history[i].ID > last {
				break
			}
			c := counts[history[i].Exercise]
			if c == nil {
				counts[history[i].Exercise] = &count{1, student}
			} else if c.lastStudent != student {
				c.students, c.lastStudent = c.students+1, student
			}
		}
		return nil
	})
	respondents := make(map[string]int, len(counts))
	for exercise, c := range counts {
		respondents[exercise] = c.students
	}
	return respondents, err
}

func (t teachersSnapshot) warnings() []message.Message {
	if len(t.exposed) == 0 {
		return nil
	}
	return []message.Message{message.New("exercises_of_few_students", "few students outside your groups have answered "+
		"these exercises, so their figures rest on your own students alone: {exercises}", listing.Quoted(t.exposed))}
}

// CardFor returns a version's card without what could tell a teacher of one student: the figures of single exercises,
// and those of a few answers.
func (m *Served) CardFor(who auth.Identity) model.Card {
	card := m.Model.Card
	if !who.Teacher() {
		return card
	}
	card.Report.Tables, card.Report.Findings = nil, nil
	card.Concerns = slices.DeleteFunc(slices.Clone(card.Concerns), func(concern model.Concern) bool {
		return concern.Kind.TellsOfAnswers()
	})
	if card.HeldOut != nil {
		heldOut := *card.HeldOut
		heldOut.Bins = slices.DeleteFunc(slices.Clone(heldOut.Bins), func(bin metrics.CalibrationBin) bool {
			return bin.Responses < crowd
		})
		card.HeldOut = &heldOut
	}
	return card
}
