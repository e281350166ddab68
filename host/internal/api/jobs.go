package api

import (
	"cmp"
	"context"
	"net/http"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
	"cogdiag/sdk"
)

// defaultKind is repeated by the default tags.
const defaultKind = "simplecd"

// KindList is the kinds of model that can be trained.
type KindList struct {
	Kinds []service.Kind `json:"kinds"`
}

// TrainingRequest says what to train. Every field may be left out.
type TrainingRequest struct {
	Name     string            `json:"name,omitempty" doc:"The name to store the version under, if it is not the dataset's."`
	Model    string            `json:"model,omitempty" default:"simplecd" doc:"One of /v1/kinds."`
	Seed     uint64            `json:"seed,omitempty"`
	Settings map[string]Scalar `json:"settings,omitempty" doc:"A setting that takes a file is given as the file's text, never as a path."`
	Promote  bool              `json:"promote,omitempty" doc:"Serve the version at once, which needs the role admin. A name's first version is served anyway."`
}

// JobPage is some jobs, newest first.
type JobPage struct {
	service.Page
	Jobs []jobs.Job `json:"jobs"`
}

type jobPath struct {
	Job int `path:"job" doc:"The job's id."`
}

func options(settings map[string]Scalar) sdk.Options {
	options := sdk.Options{}
	for name, value := range settings {
		options[name] = string(value)
	}
	return options
}

func (s *server) addJobs() {
	r := s.section("Jobs")
	add(r, auth.Write, "GET /v1/kinds", "list-kinds", "List the kinds of model that can be trained, with their settings",
		func(ctx context.Context, _, _ *none) (list KindList, err error) {
			list.Kinds, err = s.service.Kinds(ctx)
			return list, err
		})
	add(r.answering(http.StatusAccepted), auth.Write, "POST /v1/datasets/{dataset}/trainings", "train", "Queue a training",
		func(ctx context.Context, path *DatasetPath, body *TrainingRequest) (jobs.Job, error) {
			spec := model.Spec{Model: cmp.Or(body.Model, defaultKind), Seed: body.Seed, Settings: options(body.Settings)}
			return s.service.Train(ctx, keyOf(ctx), service.Training{Dataset: path.Dataset, Name: body.Name, Spec: spec, Promote: body.Promote})
		})
	add(r, auth.Write, "GET /v1/jobs", "list-jobs", "List the last 1,000 jobs", func(ctx context.Context, in *PageQuery, _ *none) (page JobPage, err error) {
		page.Jobs, page.Page, err = pageByPlace(s.service.Jobs(keyOf(ctx)), *in)
		return page, err
	})
	add(r, auth.Write, "GET /v1/jobs/{job}", "get-job", "Get a job's progress or result", func(ctx context.Context, path *jobPath, _ *none) (jobs.Job, error) {
		return s.service.Job(keyOf(ctx), path.Job)
	})
	add(r.noting("A running job takes a moment to stop. One that has ended stays as it is."), auth.Write, "POST /v1/jobs/{job}/cancel", "cancel-job", "Cancel a job",
		func(ctx context.Context, path *jobPath, _ *none) (jobs.Job, error) {
			return s.service.Cancel(keyOf(ctx), path.Job)
		})
}
