package api

import (
	"context"
	"net/http"
	"reflect"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/evaluate"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/service"
	"cogdiag/sdk"
)

// KindList is the kinds of model that can be trained.
type KindList struct {
	Kinds []service.Kind `json:"kinds"`
}

// TrainingRequest says what to train. Every field may be left out.
type TrainingRequest struct {
	Name         string            `json:"name,omitempty" doc:"The name to store the version under, if it is not the dataset's."`
	Model        string            `json:"model,omitempty" doc:"One of /v1/kinds. It is the kind in use if no settings are named, and otherwise simplecd."`
	Seed         *uint64           `json:"seed,omitempty"`
	Settings     map[string]Scalar `json:"settings,omitempty" doc:"With none, those in use are kept. A setting that takes a file is given as the file's text, never as a path."`
	KeepSettings bool              `json:"keep_settings,omitempty" doc:"Lay the settings over those in use, in place of the defaults."`
	Promote      bool              `json:"promote,omitempty" doc:"Serve the version at once and pin it, which needs the role admin. The first training that is asked for is served anyway."`
}

// EvaluationRequest says what to compare with the baselines. Every field may be left out.
type EvaluationRequest struct {
	Models    []Contender        `json:"models,omitempty" maxItems:"20" doc:"simplecd, if there are none."`
	Scenarios []metrics.Scenario `json:"scenarios,omitempty" enum:"standard,student,exercise,concept,student+exercise,later,next" doc:"All, if there are none; later and next need answers with times or an order."`
	TestShare float64            `json:"test_share,omitempty" default:"0.2"`
	Seeds     int                `json:"seeds,omitempty" default:"3" doc:"The number of runs."`
	SplitSeed *uint64            `json:"split_seed,omitempty" doc:"Gives every run the same split."`
}

// maxContenders is repeated by the maxItems tag.
const maxContenders = 20

// Contender is a model with settings of its own.
type Contender struct {
	Name     string            `json:"name,omitempty" doc:"Its label in the results, if that is not its model."`
	Model    string            `json:"model" doc:"One of /v1/kinds."`
	Settings map[string]Scalar `json:"settings,omitempty"`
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
	add(r, auth.Write, "GET /v1/kinds", "list-kinds",
		"List the kinds of model that can be trained, with their settings",
		func(ctx context.Context, _, _ *none) (list KindList, err error) {
			list.Kinds, err = s.service.Kinds(ctx)
			return list, err
		})
	add(r.answering(http.StatusAccepted).noting("The job's result is a Trained."),
		auth.Write, "POST /v1/datasets/{dataset}/trainings", "train", "Queue a training",
		func(ctx context.Context, path *DatasetPath, body *TrainingRequest) (jobs.Job, error) {
			return s.service.Train(ctx, identityOf(ctx), path.Dataset, service.Training{
				Name: body.Name, Model: body.Model, Seed: body.Seed,
				Settings: options(body.Settings), KeepSettings: body.KeepSettings, Promote: body.Promote,
			})
		})
	s.addTextProfile(r)
	s.addSyncs(r)
	r.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[evaluate.Comparison](), true, "")
	add(r.answering(http.StatusAccepted).noting("The job's result is a Comparison."),
		auth.Write, "POST /v1/datasets/{dataset}/evaluations", "evaluate",
		"Queue a comparison of models and baselines", s.evaluate)
	add(r, auth.Write, "GET /v1/jobs", "list-jobs", "List the last 1,000 jobs",
		func(ctx context.Context, in *PageQuery, _ *none) (page JobPage, err error) {
			list, err := s.service.Jobs(ctx, identityOf(ctx))
			if err != nil {
				return page, err
			}
			page.Jobs, page.Page, err = pageByPlace(list, *in)
			return page, err
		})
	add(r, auth.Write, "GET /v1/jobs/{job}", "get-job", "Get a job's progress or result",
		func(ctx context.Context, path *jobPath, _ *none) (jobs.Job, error) {
			return s.service.Job(ctx, identityOf(ctx), path.Job)
		})
	add(r.noting("A running job takes a moment to stop. One that has ended stays as it is."),
		auth.Write, "POST /v1/jobs/{job}/cancel", "cancel-job", "Cancel a job",
		func(ctx context.Context, path *jobPath, _ *none) (jobs.Job, error) {
			return s.service.Cancel(ctx, identityOf(ctx), path.Job)
		})
}

func (s *server) evaluate(ctx context.Context, path *DatasetPath, body *EvaluationRequest) (jobs.Job, error) {
	switch count := len(body.Models); {
	case count == 0:
		body.Models = []Contender{{Model: service.DefaultKind}}
	case count > maxContenders:
		return jobs.Job{}, invalidAt("body.models", "too_many_contenders",
			"there are more than {limit}; compare them in several jobs", maxContenders)
	}
	spec := evaluate.Spec{
		Scenarios: body.Scenarios, TestShare: body.TestShare, Seeds: body.Seeds, SplitSeed: body.SplitSeed,
	}
	for _, contender := range body.Models {
		spec.Variants = append(spec.Variants, evaluate.Variant{
			Name: contender.Name, Model: contender.Model, Settings: options(contender.Settings),
		})
	}
	return s.service.Evaluate(ctx, identityOf(ctx), path.Dataset, spec)
}
