package api_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/store/cache"
	"cogdiag/host/internal/text"
	"cogdiag/internal/providertest"
)

const wordedExercise = `{"id": "new", "concepts": ["c1"], "text": "Halve three quarters."}`

// readingServer serves a model whose text comes from the provider of the profile "first".
type readingServer struct {
	*testServer
	provider *providertest.Server
	student  string
}

func newReadingServer(t *testing.T) readingServer {
	c := readingServer{testServer: newTestServer(t, "embedder"), provider: providertest.Start(t, providertest.Quirks{})}
	dir := t.TempDir()
	c.rt.Text.Config = &config.Config{Path: filepath.Join(dir, "config.toml")}
	c.rt.Text.Cache = cache.New(filepath.Join(dir, "text.db"))
	t.Cleanup(c.rt.Text.Close)
	c.configure("first", c.provider)

	data, _ := simulate.Generate(simulate.Config{Students: 30, Exercises: 100, Concepts: 3, Answers: 40, MaxTags: 1})
	c.student = data.Students[0].ID
	c.uploadDataset(maths+"/files", data)
	c.train(`{"model": "factors", "settings": {"text_profile": "first", "text_components": 8, "rank": 3}}`)
	return c
}

// configure leaves the server with this one profile.
func (c readingServer) configure(profile string, provider *providertest.Server) {
	content := fmt.Sprintf("[profiles.%s]\nprovider = 'compatible'\nmodel = 'm'\nurl = '%s'\n", profile, provider.URL)
	must(0, os.WriteFile(c.rt.Text.Config.Path, []byte(content), 0o600))
}

// warnings asks both a stored and a stateless route about a student, with the new exercise in the bank.
func (c readingServer) warnings() (stored, stateless string) {
	c.tb.Helper()
	body := `{"students": [{"id": "a", "responses": [{"exercise": "new", "score": 1}]}],
		"exercises": [` + wordedExercise + `]}`
	sent := ask[report.DiagnosisDocument](c.client, post, diagnosePath, body, http.StatusOK)
	return fmt.Sprint(c.diagnosis(maths + "/students/" + c.student + "/diagnosis").Warnings), fmt.Sprint(sent.Warnings)
}

func (c readingServer) changeText(request string) (result service.Trained) {
	c.tb.Helper()
	job := c.await(ask[jobs.Job](c.client, post, maths+"/text-profile", request, http.StatusAccepted).ID)
	if job.State != jobs.Succeeded {
		c.tb.Fatalf("the change ended as %+v", job)
	}
	must(0, json.Unmarshal(job.Result, &result))
	return result
}

func TestNoDiagnosisDependsOnAProvider(t *testing.T) {
	loading := &providertest.Refusal{Status: http.StatusServiceUnavailable, Body: "Loading model"}
	for want, outage := range map[string]providertest.Quirks{
		"has not read these new exercises": {Down: loading},
		"has another embedding model":      {Weights: 1},
	} {
		c := newReadingServer(t)
		if outage.Down != nil {
			c.rt.Text.Patience = text.Patience{Silence: 50 * time.Millisecond}
		}
		c.provider.Reset(outage)
		c.raw(patch, maths, `{"exercises": [`+wordedExercise+`]}`, http.StatusOK)
		stored, stateless := c.warnings()
		for _, said := range []string{stored, stateless} {
			showsAddress := strings.Contains(said, "127.0.0.1")
			if !strings.Contains(said, want) || !strings.Contains(said, `"new"`) || showsAddress {
				t.Errorf("the warnings are %s, want %q", said, want)
			}
		}
		c.provider.Reset(providertest.Quirks{})
		eventually(t, "the text comes with no change to the dataset", func() bool {
			stored, stateless := c.warnings()
			return !strings.Contains(stored+stateless, `"new"`)
		})
	}
}

func TestAProviderIsSwappedAndTheSwapUndoneWithTheOldOneGone(t *testing.T) {
	c := newReadingServer(t)
	c.raw(patch, maths, `{"exercises": [`+wordedExercise+`]}`, http.StatusOK)
	before := c.diagnosis(maths + "/diagnoses")
	c.raw(post, maths+"/text-profile", `{"profile": "second"}`, http.StatusUnprocessableEntity)
	writer := c.issue(`{"name": "platform", "role": "write"}`)
	writer.raw(post, maths+"/text-profile", `{"profile": "first"}`, http.StatusForbidden)

	kept := c.changeText(`{"profile": "builtin", "keep_in_use": true}`)
	compared := kept.Text
	if kept.Current || compared.Old.Profile != "first" || len(compared.Old.LogLoss.Values) != 3 ||
		*compared.New.LogLoss.Mean == *compared.NoText.LogLoss.Mean {
		t.Errorf("got %+v and %+v", kept, compared)
	}

	c.provider.Close()
	c.configure("second", providertest.Start(t, providertest.Quirks{Weights: 2}))
	swapped := c.changeText(`{"profile": "second"}`)
	if compared := swapped.Text; !swapped.Current || compared.Old.Absent == nil || *compared.New.AUC.Mean < 50 {
		t.Errorf("got %+v and %+v", swapped, compared)
	}
	card := c.raw(get, "/v1/models/maths", "", http.StatusOK)
	hasBothSettings := strings.Contains(card, `"text_profile":"second"`) && strings.Contains(card, `"rank":"3"`)
	if !hasBothSettings || strings.Contains(card, "pinned") {
		t.Errorf("the card is %.600s", card)
	}

	c.raw(post, "/v1/models/maths/rollback", "", http.StatusOK)
	after := c.diagnosis(maths + "/diagnoses")
	if after.Version != 1 || len(after.Warnings) > 0 || !reflect.DeepEqual(after.Students, before.Students) {
		t.Errorf("after the rollback, version %d has other figures, or the warnings %v", after.Version, after.Warnings)
	}
}
