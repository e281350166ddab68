package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
)

// ModelSummary names the current version of a model.
type ModelSummary struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Digest  string `json:"digest" doc:"The checksum of the model's file."`
}

// ModelList is every model of the server.
type ModelList struct {
	Models []ModelSummary `json:"models" nullable:"false"`
}

// ModelDetails is a model with its card.
type ModelDetails struct {
	ModelSummary
	Card model.Card `json:"card"`
}

// ModelPath is the part of a path that names a model.
type ModelPath struct {
	Name string `path:"name" doc:"The model's name."`
}

func summarise(served *service.Served) ModelSummary {
	return ModelSummary{served.Name, served.Version, served.Model.Digest()}
}

func (s *server) registerModels(api huma.API) {
	huma.Register(api, huma.Operation{
		OperationID: "list-models", Method: http.MethodGet, Path: "/models", Summary: "List the models",
	}, func(context.Context, *struct{}) (*output[ModelList], error) {
		list := ModelList{Models: []ModelSummary{}}
		for _, served := range s.service.Models() {
			list.Models = append(list.Models, summarise(served))
		}
		return &output[ModelList]{list}, nil
	})

	huma.Register(api, huma.Operation{
		OperationID: "get-model", Method: http.MethodGet, Path: "/models/{name}", Summary: "Get a model's card",
	}, func(_ context.Context, path *ModelPath) (*output[ModelDetails], error) {
		served, err := s.service.Model(path.Name)
		if err != nil {
			return nil, s.problem(err)
		}
		return &output[ModelDetails]{ModelDetails{summarise(served), served.Model.Card}}, nil
	})
}
