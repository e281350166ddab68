package api

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/metrics"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
)

// ModelSummary names a version of a model.
type ModelSummary struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Digest  string `json:"digest" doc:"The checksum that ends the model's file."`
}

// ModelList is the current version of each model.
type ModelList struct {
	Models []ModelSummary `json:"models"`
}

// ModelDetails is a model with its card.
type ModelDetails struct {
	ModelSummary
	Card         model.Card        `json:"card"`
	Pinned       bool              `json:"pinned,omitzero" required:"false" doc:"Whether it is served, and stays so until somebody unpins it."`
	ModelChanged time.Time         `json:"model_changed,omitzero" required:"false" doc:"When it began to be served, if it is the current version."`
	Live         *metrics.Figures  `json:"live,omitempty" doc:"How well it predicted the answers that arrived after it. A teacher's key does not get it."`
	Against      map[string]string `json:"against,omitempty" doc:"How it did against each baseline of the card, by name: better, worse or too_close."`
}

// VersionList is every version of a model, oldest first.
type VersionList struct {
	Versions []service.ListedVersion `json:"versions"`
}

type versionPath struct {
	ModelPath
	Version int `path:"version" minimum:"1"`
}

func summarise(served *service.Served) ModelSummary {
	return ModelSummary{served.Name, served.Version, served.Model.Digest()}
}

// withCard makes a route that answers with the card of the version that find returns.
func withCard[In any](
	s *server, find func(context.Context, auth.Identity, *In) (*service.Served, error),
) func(context.Context, *In, *none) (ModelDetails, error) {
	return func(ctx context.Context, in *In, _ *none) (ModelDetails, error) {
		who := identityOf(ctx)
		served, err := find(ctx, who, in)
		if err != nil {
			return ModelDetails{}, err
		}
		version, err := s.service.VersionOf(ctx, who, served)
		details := ModelDetails{
			ModelSummary: summarise(served), Card: served.CardFor(who), Pinned: version.Pinned, Live: version.Live,
			Against: analysis.AgainstBaselines(&served.Model.Card),
		}
		if version.Current {
			details.ModelChanged = version.ServedSince
		}
		return details, err
	}
}

func (s *server) addModels() {
	r := s.section("Models")
	add(r, auth.Read, "GET /v1/models", "list-models", "List the models",
		func(ctx context.Context, _, _ *none) (list ModelList, _ error) {
			if err := s.service.CatchUp(ctx); err != nil {
				return list, err
			}
			for _, served := range s.service.Models(identityOf(ctx)) {
				list.Models = append(list.Models, summarise(served))
			}
			return list, nil
		})
	add(r, auth.Read, "GET /v1/models/{name}", "get-model", "Get the card of a model's current version",
		withCard(s, func(ctx context.Context, who auth.Identity, path *ModelPath) (*service.Served, error) {
			return s.service.Model(ctx, who, path.Name, 0)
		}))
}

func (s *server) addVersions() {
	r := s.section("Models")
	add(r, auth.Read, "GET /v1/models/{name}/versions", "list-versions", "List a model's versions",
		func(ctx context.Context, path *ModelPath, _ *none) (list VersionList, err error) {
			list.Versions, err = s.service.Versions(ctx, identityOf(ctx), path.Name)
			return list, err
		})
	add(r.inBulk(), auth.Read, "GET /v1/models/{name}/versions/{version}", "get-version", "Get a version's card",
		withCard(s, func(ctx context.Context, who auth.Identity, path *versionPath) (*service.Served, error) {
			return s.service.Model(ctx, who, path.Name, path.Version)
		}))
	add(r.inBulk().giving(binaryType), auth.Admin, "GET /v1/models/{name}/versions/{version}/file",
		"download-version", "Download a version's file", s.downloadVersion)
	const uploadNote = "The first version that anybody brings is served at once and pinned, " +
		"and a later one when it is promoted. A file that is a version already makes no new one."
	modelFile := map[string]*huma.MediaType{binaryType: {Schema: binary()}}
	add(r.inBulk().answering(http.StatusCreated).taking(modelFile).noting(uploadNote),
		auth.Admin, "POST /v1/models/{name}/versions", "upload-version",
		"Upload a model's file as a version", s.uploadVersion)
	add(r, auth.Admin, "POST /v1/models/{name}/versions/{version}/promote", "promote-version",
		"Serve a version from now on, and pin it",
		withCard(s, func(ctx context.Context, who auth.Identity, path *versionPath) (*service.Served, error) {
			return s.service.Promote(ctx, who, path.Name, path.Version)
		}))
	add(r, auth.Admin, "POST /v1/models/{name}/rollback", "roll-back", "Return to the version before, and pin it",
		withCard(s, func(ctx context.Context, who auth.Identity, path *ModelPath) (*service.Served, error) {
			return s.service.RollBack(ctx, who, path.Name)
		}))
	add(r, auth.Admin, "PUT /v1/models/{name}/pin", "pin-version", "Keep the current version in use",
		withCard(s, func(ctx context.Context, who auth.Identity, path *ModelPath) (*service.Served, error) {
			return s.service.Pin(ctx, who, path.Name, true)
		}))
	add(r, auth.Admin, "DELETE /v1/models/{name}/pin", "unpin-version",
		"Let automatic training replace the current version",
		withCard(s, func(ctx context.Context, who auth.Identity, path *ModelPath) (*service.Served, error) {
			return s.service.Pin(ctx, who, path.Name, false)
		}))
	add(r, auth.Read, "GET /v1/datasets/{dataset}/model", "get-model-status",
		"Say whether a dataset's model is up to date",
		func(ctx context.Context, path *DatasetPath, _ *none) (service.ModelStatus, error) {
			return s.service.ModelStatus(ctx, identityOf(ctx), path.Dataset)
		})
	add(r, auth.Admin, "DELETE /v1/models/{name}/versions/{version}", "delete-version",
		"Delete a version that is not being served",
		func(ctx context.Context, path *versionPath, _ *none) (none, error) {
			return none{}, s.service.DeleteVersion(ctx, identityOf(ctx), path.Name, path.Version)
		})
	add(r, auth.Admin, "DELETE /v1/models/{name}", "delete-model", "Delete a model with all its versions",
		func(ctx context.Context, path *ModelPath, _ *none) (none, error) {
			return none{}, s.service.DeleteModel(ctx, identityOf(ctx), path.Name)
		})
}

func (s *server) downloadVersion(ctx context.Context, path *versionPath, _ *none) (file, error) {
	content, err := s.service.Download(ctx, identityOf(ctx), path.Name, path.Version)
	write := func(out io.Writer) error {
		_, err := out.Write(content)
		return err
	}
	return file{name: fmt.Sprintf("%s-%d.model", path.Name, path.Version), write: write}, err
}

func (s *server) uploadVersion(ctx context.Context, path *ModelPath, body *upload) (service.ListedVersion, error) {
	content, err := io.ReadAll(body.Body)
	if err != nil {
		return service.ListedVersion{}, unreadable(err)
	}
	return s.service.Upload(ctx, identityOf(ctx), path.Name, content)
}
