package service

import (
	"context"
	"fmt"
	"slices"
	"time"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
)

// StoredResponse is a stored response as a client sees it.
type StoredResponse struct {
	// Ids count everybody's responses, so a teacher does not get them.
	ID int64 `json:"id,omitzero" required:"false" doc:"To correct or remove it by. A teacher's key does not get it."`

	Exercise string           `json:"exercise"`
	Concepts []string         `json:"concepts" doc:"The exercise's tags."`
	Score    float64          `json:"score" doc:"Out of 1."`
	Mark     change.MarkOutOf `json:"mark" doc:"The same, out of the full marks that it was given with."`
	Time     time.Time        `json:"time,omitzero" required:"false"`
	DateOnly bool             `json:"date_only,omitzero" required:"false" doc:"Only the day of the time is known."`
	Order    int64            `json:"order,omitzero" required:"false" doc:"The order that its sender gave."`
	Choice   string           `json:"choice,omitempty"`
	Event    string           `json:"event,omitempty"`
	Sitting  string           `json:"sitting,omitempty" doc:"The sitting of a quiz that it was given in."`
}

func listResponse(bank *dataset.Dataset, who auth.Identity, r dataset.Response) StoredResponse {
	index, _ := bank.ExerciseIndex(r.Exercise)
	listed := StoredResponse{
		Exercise: r.Exercise, Concepts: bank.Exercises[index].Concepts,
		Score: analysis.Rounded(r.Score), Mark: markOf(r),
		Time: r.When(), DateOnly: r.DateOnly, Order: r.Order, Choice: r.Choice, Event: r.Event, Sitting: r.Sitting,
	}
	if !who.Teacher() {
		listed.ID = r.ID
	}
	return listed
}

// historyOf returns the responses of a student whom who sees, in order of id.
func historyOf(r store.Reader, who auth.Identity, student string) ([]dataset.Response, error) {
	if _, err := findStudents(r, who, []string{student}); err != nil {
		return nil, err
	}
	return responsesOf(r, student)
}

// Responses returns a student's attempts in the period, in order of arrival.
func (s *Service) Responses(
	ctx context.Context, who auth.Identity, name, student string, period dataset.Period,
) (list []StoredResponse, err error) {
	err = s.read(ctx, who, name, func(r store.Reader) error {
		history, err := historyOf(r, who, student)
		for _, response := range period.Keep(history) {
			list = append(list, listResponse(r.Bank(), who, response))
		}
		return err
	})
	if err == nil {
		s.reads.note(who, name, student)
	}
	return list, err
}

// Correct gives the response with the id and student of later its mark, and whatever else it has.
func (s *Service) Correct(
	ctx context.Context, who auth.Identity, name string, later dataset.Response,
) (listed StoredResponse, err error) {
	edit := store.Edit{Dataset: name, Action: "correct-response"}
	correct := func(h *historyEditor, stored dataset.Response) error {
		later.Exercise = stored.Exercise
		if err := stored.CheckCorrection(later); err != nil {
			return err
		}
		corrected := stored.CorrectedBy(later)
		if err := corrected.Faults().Err(); err != nil {
			return err
		}
		listed = listResponse(h.Bank(), who, corrected)
		return h.correct([]correction{{stored, corrected}})
	}
	err = s.editResponse(ctx, who, edit, later.Student, later.ID, correct)
	return listed, err
}

// RemoveResponse removes one response.
func (s *Service) RemoveResponse(ctx context.Context, who auth.Identity, name, student string, id int64) error {
	edit := store.Edit{Dataset: name, Action: "remove-response"}
	return s.editResponse(ctx, who, edit, student, id, func(h *historyEditor, stored dataset.Response) error {
		return h.remove([]dataset.Response{stored})
	})
}

func (s *Service) editResponse(
	ctx context.Context, who auth.Identity, edit store.Edit, student string, id int64,
	change func(*historyEditor, dataset.Response) error,
) error {
	_, err := s.editUndoably(ctx, who, edit, func(e *historyEditor) error {
		history, err := historyOf(e, who, student)
		if err != nil {
			return err
		}
		place := slices.IndexFunc(history, func(r dataset.Response) bool { return r.ID == id })
		if place < 0 {
			return message.NotFound("no_response",
				"response {id} was not found among the student's; list those for their ids", id)
		}
		e.SetDetail(fmt.Sprintf("response %d", id))
		return change(e, history[place])
	})
	return err
}
