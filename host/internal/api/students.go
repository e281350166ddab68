package api

import (
	"context"
	"net/http"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/service"
)

// maxBatch bounds the responses of one batch. The maxItems tag repeats it.
const maxBatch = 10_000

// StudentPage is some students, in order of id.
type StudentPage struct {
	service.Page
	Students []dataset.Student `json:"students"`
}

// ResponsePage is some of a student's attempts, in order of arrival.
type ResponsePage struct {
	service.Page
	Responses []service.StoredResponse `json:"responses"`
}

// Batch is responses to store together.
type Batch struct {
	Responses []StudentResponse `json:"responses" minItems:"1" maxItems:"10000"`
	// undecoded has the faults of the fields that could not be decoded, by the place of their response.
	undecoded map[int]message.Faults
}

// StudentResponse is an attempt at an exercise of the dataset. A student who is new is added.
type StudentResponse struct {
	Student string `json:"student" minLength:"1"`
	Response
}

type studentsInput struct {
	DatasetPath
	GroupQuery
	PageQuery
}

type appendInput struct {
	DatasetPath
	Key string `header:"Idempotency-Key" maxLength:"256" doc:"Names the batch, so that sending it again within a day stores nothing."`
}

type responsesInput struct {
	StudentPath
	PeriodQuery
	PageQuery
	Concept string `query:"concept" doc:"Only attempts at exercises that are tagged with this concept."`
}

type responsePath struct {
	StudentPath
	Response int64 `path:"response" doc:"The response's id."`
}

func (s *server) addStudents() {
	const student = "/v1/datasets/{dataset}/students/{student}"
	r := s.section("Students")
	const batchNote = "The batch is on disk when the answer comes, whole or not at all. " +
		"A response that has a stored one's event, or its student, exercise and time of day, corrects it."
	add(r.noting(batchNote), auth.Write, "POST /v1/datasets/{dataset}/responses", "append-responses",
		"Store a batch of responses", s.appendResponses)
	add(r, auth.Read, "GET /v1/datasets/{dataset}/students", "list-students", "List students",
		func(ctx context.Context, in *studentsInput, _ *none) (page StudentPage, err error) {
			selection := service.Selection{Dataset: in.Dataset, Groups: in.Groups, After: in.After, Limit: in.Limit}
			page.Students, page.Page, err = s.service.Students(ctx, identityOf(ctx), selection)
			return page, err
		})
	add(r, auth.Read, "GET "+student, "get-student", "Get a student's name and groups",
		func(ctx context.Context, path *StudentPath, _ *none) (dataset.Student, error) {
			students, _, err := s.service.Students(ctx, identityOf(ctx), path.selection())
			if err != nil {
				return dataset.Student{}, err
			}
			return students[0], nil
		})
	const erasureNote = "The student is hidden at once, and gone from the store's file when the job has ended."
	add(r.answering(http.StatusAccepted).noting(erasureNote),
		auth.Admin, "DELETE "+student, "erase-student", "Erase a student",
		func(ctx context.Context, path *StudentPath, _ *none) (service.Erasure, error) {
			return s.service.Erase(ctx, identityOf(ctx), path.Dataset, path.Student)
		})
	add(r, auth.Read, "GET "+student+"/responses", "list-responses", "List a student's responses", s.listResponses)
	add(r.noting("A time, order or choice that is left out stays as it is."),
		auth.Write, "PATCH "+student+"/responses/{response}", "correct-response",
		"Correct a response", s.correctResponse)
	add(r, auth.Write, "DELETE "+student+"/responses/{response}", "remove-response", "Remove a response",
		func(ctx context.Context, path *responsePath, _ *none) (none, error) {
			return none{}, s.service.RemoveResponse(ctx, identityOf(ctx), path.Dataset, path.Student, path.Response)
		})
}

func (p StudentPath) selection() service.Selection {
	return service.Selection{Dataset: p.Dataset, Students: []string{p.Student}}
}

func (s *server) appendResponses(ctx context.Context, in *appendInput, body *Batch) (service.Receipt, error) {
	if count := len(body.Responses); count == 0 || count > maxBatch {
		return service.Receipt{}, invalidAt("body.responses", "batch_size",
			"there are {count}; send from 1 to {limit} in a batch", count, maxBatch)
	}
	batch := service.Batch{
		Dataset: in.Dataset, Key: in.Key,
		Responses: make([]dataset.Response, len(body.Responses)), Faults: map[int]message.Faults{},
	}
	for i, sent := range body.Responses {
		response, faults := sent.read()
		response.Student = sent.Student
		batch.Responses[i] = response
		if faults = append(body.undecoded[i], faults...); len(faults) > 0 {
			batch.Faults[i] = faults
		}
	}
	receipt, err := s.service.Append(ctx, identityOf(ctx), batch)
	if err == nil && !receipt.Repeated {
		s.meters.responses.Add(float64(receipt.Added))
	}
	return receipt, err
}

func (s *server) correctResponse(ctx context.Context, path *responsePath, body *Mark) (service.StoredResponse, error) {
	later, faults := body.read()
	if len(faults) > 0 {
		return service.StoredResponse{}, faults.Err()
	}
	later.ID, later.Student = path.Response, path.Student
	return s.service.Correct(ctx, identityOf(ctx), path.Dataset, later)
}

func (s *server) listResponses(ctx context.Context, in *responsesInput, _ *none) (page ResponsePage, err error) {
	period, err := in.period()
	if err != nil {
		return page, err
	}
	if _, err := s.bankWith(ctx, in.DatasetPath, in.Concept); err != nil {
		return page, err
	}
	all, err := s.service.Responses(ctx, identityOf(ctx), in.Dataset, in.Student, period)
	if err != nil {
		return page, err
	}
	all = slices.DeleteFunc(all, func(r service.StoredResponse) bool {
		return in.Concept != "" && !slices.Contains(r.Concepts, in.Concept)
	})
	page.Responses, page.Page, err = pageByPlace(all, in.PageQuery)
	return page, err
}
