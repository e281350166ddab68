package api_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"cogdiag/host/internal/store/postgres/pgtest"
)

func TestWhileTheDatabaseIsAwayRequestsAreRefusedAndAfterwardsTheyWork(t *testing.T) {
	proxy := pgtest.NewProxy(t, pgtest.URL(t))
	c, data := newTestServer(t), term()
	c.store = proxy.URL
	c.restart()
	c.uploadDataset(maths+"/files", data)
	c.train(quickly)
	diagnosis := maths + "/students/" + data.Students[0].ID + "/diagnosis"
	stored := c.size().Responses

	for _, state := range []pgtest.State{pgtest.Refusing, pgtest.Hanging} {
		proxy.Set(state)
		for _, request := range [][3]string{
			{get, diagnosis},
			{post, maths + "/responses", batch(answer("new", "e01", 1))},
			{post, maths + "/trainings", quickly},
			{get, "/v1/datasets"},
			{get, "/v1/jobs"},
			{get, "/v1/audit"},
			{get, "/v1/backup"},
		} {
			refusal := c.raw(request[0], request[1], request[2], http.StatusServiceUnavailable)
			if !strings.Contains(refusal, "store_unavailable") || strings.Contains(refusal, proxy.Address) {
				t.Errorf("%s is refused with %s", request[1], refusal)
			}
		}
		c.raw(get, "/readyz", "", http.StatusServiceUnavailable)
		c.raw(get, "/healthz", "", http.StatusOK)

		proxy.Set(pgtest.Working)
		eventually(t, "the server is ready again", func() bool {
			status, _ := c.call(get, "/readyz", nil, io.Discard)
			return status == http.StatusOK
		})
		c.raw(get, diagnosis, "", http.StatusOK)
		c.raw(post, maths+"/responses", batch(answer("new", "e01", 1)), http.StatusOK)
		if stored++; c.size().Responses != stored {
			t.Errorf("%d responses were acknowledged, and there are %+v", stored, c.size())
		}
	}
}
