package service

import (
	"fmt"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// edit changes a dataset, and then brings the models' views of it up to date.
func (s *Service) edit(key auth.Key, edit store.Edit, change func(*store.Editor) error) error {
	if err := key.CheckDataset(edit.Dataset); err != nil {
		return err
	}
	if edit.Create {
		if err := CheckName("dataset", edit.Dataset); err != nil {
			return err
		}
	}
	var bankChanged bool
	edit.By = key.ID
	err := s.store.Edit(edit, func(e *store.Editor) error {
		defer func() { bankChanged = e.BankRevision == e.Revision }()
		return change(e)
	})
	if err == nil {
		s.changed(edit.Dataset, bankChanged)
	}
	return err
}

// CreateDataset makes an empty dataset, unless there is one of that name.
func (s *Service) CreateDataset(key auth.Key, name string) error {
	return s.edit(key, store.Edit{Dataset: name, Action: "create-dataset", Create: true}, func(e *store.Editor) error {
		if e.BankRevision != e.Revision {
			return store.ErrUnchanged
		}
		return nil
	})
}

// DeleteDataset removes a dataset, and queues the compaction that takes it out of the file.
func (s *Service) DeleteDataset(key auth.Key, name string) (Erasure, error) {
	if err := s.store.DeleteDataset(key.ID, name); err != nil {
		return Erasure{}, err
	}
	for _, served := range s.served() {
		served.lives.Delete(name)
	}
	return s.erasure(key, name)
}

// Answer is a response on its way in.
type Answer struct {
	Student, Exercise string
	Score             float32
	Time              int64
}

// Receipt says that a batch of responses is on disk.
type Receipt struct {
	Responses int   `json:"responses"`
	FirstID   int64 `json:"first_id" doc:"The id of the batch's first response. The others count up from it."`
	Repeated  bool  `json:"repeated" doc:"The batch had been stored before under this idempotency key, and was not stored again."`
}

// Append stores a batch whole or not at all, and only once for an idempotency key that is not empty.
func (s *Service) Append(key auth.Key, name, idempotencyKey string, answers []Answer) (receipt Receipt, err error) {
	var checker dataset.Builder
	checker.Grow(len(answers))
	for i, answer := range answers {
		if err := checker.AddResponse(answer.Student, answer.Exercise, answer.Score, answer.Time); err != nil {
			return receipt, Within("responses", i, "", err)
		}
	}
	entries := make([]store.Entry, len(answers))
	receipt.Responses = len(answers)
	err = s.edit(key, store.Edit{Dataset: name, Action: "append-responses"}, func(e *store.Editor) (err error) {
		for i, answer := range answers {
			number, ok := e.Bank.Number(answer.Exercise)
			if !ok {
				return Within("responses", i, "", unknownExercise(answer.Exercise, name))
			}
			entries[i] = store.Entry{Student: answer.Student, Response: store.Response{Exercise: number, Score: answer.Score, Time: answer.Time}}
		}
		if receipt.FirstID, receipt.Repeated, err = e.AppendOnce(idempotencyKey, entries); receipt.Repeated {
			return store.ErrUnchanged
		}
		e.Detail = fmt.Sprintf("%d responses", len(answers))
		return err
	})
	return receipt, err
}

func unknownExercise(id, name string) error {
	return sdk.Invalid("exercise", "%q is not in the dataset; correct the id, or add the exercise with PATCH /v1/datasets/%s", id, name)
}

// Correct gives a response another score and, unless it is 0, another time.
func (s *Service) Correct(key auth.Key, name, student string, id int64, score float32, time int64) (corrected StoredResponse, err error) {
	err = s.editResponse(key, store.Edit{Dataset: name, Action: "correct-response"}, student, id,
		func(e *store.Editor, responses []store.Response, i int) []store.Response {
			if responses[i].Score = score; time != 0 {
				responses[i].Time = time
			}
			corrected = showResponse(e.Bank, key, responses[i])
			return responses
		})
	return corrected, err
}

// RemoveResponse removes one response.
func (s *Service) RemoveResponse(key auth.Key, name, student string, id int64) error {
	return s.editResponse(key, store.Edit{Dataset: name, Action: "remove-response"}, student, id,
		func(_ *store.Editor, responses []store.Response, i int) []store.Response {
			return slices.Delete(responses, i, i+1)
		})
}

func (s *Service) editResponse(
	key auth.Key, edit store.Edit, student string, id int64, change func(*store.Editor, []store.Response, int) []store.Response,
) error {
	return s.edit(key, edit, func(e *store.Editor) error {
		if _, err := findStudent(&e.Reader, key, student); err != nil {
			return err
		}
		responses, err := e.ResponsesOf(student)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(responses, func(r store.Response) bool { return r.ID == id })
		if i < 0 {
			return fmt.Errorf("response %d was %w among the student's; list those for their ids", id, ErrNotFound)
		}
		e.Detail = fmt.Sprintf("response %d", id)
		return e.SetResponses(student, change(e, responses, i))
	})
}

// Erasure says what is left to do after data has been hidden.
type Erasure struct {
	Job      int      `json:"job,omitzero" required:"false" doc:"The compaction after which the data is gone from the store's file."`
	Warnings []string `json:"warnings,omitempty"`
}

// Erase removes a student at once, and queues the compaction that takes them out of the file.
func (s *Service) Erase(key auth.Key, name, id string) (Erasure, error) {
	err := s.edit(key, store.Edit{Dataset: name, Action: "erase-student"}, func(e *store.Editor) error {
		student, err := findStudent(&e.Reader, key, id)
		if err != nil {
			return err
		}
		return e.Erase(student)
	})
	if err != nil {
		return Erasure{}, err
	}
	return s.erasure(key, name)
}

func (s *Service) erasure(key auth.Key, name string) (erasure Erasure, err error) {
	if erasure.Job = s.compactLater(key.ID); erasure.Job == 0 {
		erasure.Warnings = append(erasure.Warnings, "no compaction could be queued, so the data is still in the store's file; "+
			"see the server's log, and POST /v1/compactions")
	}
	// Jobs come before versions, so that a training which ends in between is not missed by both.
	for _, job := range s.Jobs(key) {
		if job.Kind == training && job.State == jobs.Running && job.Dataset == name {
			erasure.Warnings = append(erasure.Warnings, fmt.Sprintf(
				"job %d is training model %s on the data as it was; if its version holds students, train again, and delete it", job.ID, job.Model))
		}
	}
	versions, err := s.store.AllVersions()
	for _, version := range versions {
		if version.Holds && (version.Dataset == name || version.Dataset == "") && key.CheckModel(version.Name) == nil {
			erasure.Warnings = append(erasure.Warnings, fmt.Sprintf(
				"version %d of model %s holds the students that it was trained on; train again, and delete it", version.Number, version.Name))
		}
	}
	return erasure, err
}

// DeleteExercise removes an exercise that nobody has answered.
func (s *Service) DeleteExercise(key auth.Key, name, id string) error {
	return s.edit(key, store.Edit{Dataset: name, Action: "delete-exercise"}, func(e *store.Editor) error {
		e.Detail = id
		return e.DeleteExercise(id)
	})
}

// DeleteConcept removes a concept that nothing names.
func (s *Service) DeleteConcept(key auth.Key, name, id string) error {
	return s.edit(key, store.Edit{Dataset: name, Action: "delete-concept"}, func(e *store.Editor) error {
		e.Detail = id
		return e.DeleteConcept(id)
	})
}
