package api

import (
	"context"
	"net/http"
	"reflect"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/service"
)

func (s *server) addSyncs(r route) {
	add(r, auth.Write, "GET /v1/connections", "list-connections",
		"List the Moodle sites that fill datasets, with the last good sync and the last failure of each",
		func(ctx context.Context, _, _ *none) (service.ConnectionList, error) {
			return s.service.Connections(ctx, identityOf(ctx))
		})
	r.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[service.SyncResult](), true, "")
	add(r.answering(http.StatusAccepted).noting("The job's result is a SyncResult. It makes the dataset if need be."),
		auth.Write, "POST /v1/datasets/{dataset}/syncs", "sync", "Queue a sync with Moodle",
		func(ctx context.Context, path *DatasetPath, body *service.SyncRequest) (jobs.Job, error) {
			return s.service.QueueSync(ctx, identityOf(ctx), path.Dataset, *body)
		})
}
