package api_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
)

// These tests have several servers on one database.

func needPostgres(t *testing.T) {
	t.Helper()
	if !pgtest.IsSet() {
		t.Skip("this needs PostgreSQL; run make test-postgres")
	}
}

// peer starts another server like this one, on the same store.
func (c *testServer) peer(options ...service.Option) *testServer {
	other := *c
	other.log, other.options, other.stop = filepath.Join(c.tb.TempDir(), "log"), options, func() {}
	other.restart()
	c.tb.Cleanup(func() { other.stop() })
	return &other
}

// via returns the same client at another server.
func (c client) via(server *testServer) client {
	c.url = server.url
	return c
}

// aSecondPasses is the longest that a server may take to follow another. It times nothing: a server that is behind by
// then holds its requests until it has caught up.
func aSecondPasses() { time.Sleep(time.Second) }

func TestAServerSeesAnothersAnswersAndTagsAtOnce(t *testing.T) {
	needPostgres(t)
	a, data := trainedServer(t)
	b := a.peer()
	student, concept := data.Students[0].ID, data.Concepts[0].ID
	paths := []string{"/diagnoses", "/summary", "/students/" + student + "/diagnosis"}
	agree := func(after string) {
		t.Helper()
		for _, path := range paths {
			if there := b.raw(get, maths+path, "", http.StatusOK); there != a.raw(get, maths+path, "", http.StatusOK) {
				t.Errorf("after %s, the servers differ on %s", after, path)
			}
		}
	}
	agree("the training")
	before := evidenceOn(b.diagnosis(maths+"/diagnoses"), concept)

	a.raw(post, maths+"/responses", batch(answer("newcomer", data.Exercises[0].ID, 1)), http.StatusOK)
	agree("an answer")
	a.raw(patch, maths, fmt.Sprintf(`{"exercises": [{"id": "new", "concepts": [%q]}]}`, concept), http.StatusOK)
	a.raw(post, maths+"/responses", batch(answer(student, "new", 1)), http.StatusOK)
	if got := evidenceOn(b.diagnosis(maths+"/diagnoses"), concept); got <= before {
		t.Errorf("after an answer to a new exercise there are %d answers, and there were %d", got, before)
	}
	a.tag("regrouped", data.Exercises[:5]...)
	if evidenceOn(b.diagnosis(maths+"/diagnoses"), "regrouped") != answersTo(data, data.Exercises[:5])+1 {
		t.Error("the other server does not count the answers under their new concept")
	}
	b.raw(remove, maths+"/students/"+student, "", http.StatusAccepted)
	a.raw(get, maths+"/students/"+student+"/diagnosis", "", http.StatusNotFound)
}

func TestAServerFollowsModelsAndKeysEvenWithNoNotices(t *testing.T) {
	needPostgres(t)
	a, _ := trainedServer(t)
	pgtest.Exec(t, a.store, `DROP FUNCTION send_notice CASCADE`)
	b := a.peer()
	served := func() int { return b.diagnosis(maths + "/diagnoses").Version }

	issued := ask[api.IssuedKey](a.client, post, "/v1/keys", `{"name": "new", "role": "write"}`, http.StatusCreated)
	holder := b.client
	holder.key = issued.Secret
	holder.raw(get, "/v1/jobs", "", http.StatusOK)
	a.train(`{"model": "factors", "seed": 2, "name": "other", "settings": {"text_components": 0}}`)
	if list := fetch[api.ModelList](b.client, "/v1/models"); len(list.Models) != 2 {
		t.Errorf("the models are %+v", list)
	}
	b.diagnosis(maths + "/diagnoses?model=other")

	a.raw(post, maths+"/responses", batch(answer("newcomer", "e01", 1)), http.StatusOK)
	a.train(`{"promote": true}`)
	a.raw(patch, "/v1/keys/"+issued.ID, `{"role": "read"}`, http.StatusOK)
	aSecondPasses()
	holder.raw(get, "/v1/jobs", "", http.StatusForbidden)
	if got := served(); got != 2 {
		t.Errorf("after a promotion, version %d is served", got)
	}

	a.raw(post, mathsModel+"/rollback", "", http.StatusOK)
	b.diagnosis(maths + "/diagnoses?version=2")
	a.raw(remove, mathsModel+"/versions/2", "", http.StatusNoContent)
	a.raw(remove, "/v1/keys/"+issued.ID, "", http.StatusNoContent)
	aSecondPasses()
	holder.raw(get, "/v1/me", "", http.StatusUnauthorized)
	b.raw(get, maths+"/diagnoses?version=2", "", http.StatusNotFound)
	if got := served(); got != 1 {
		t.Errorf("after a rollback, version %d is served", got)
	}

	// The next model of this name has the same number.
	a.raw(remove, mathsModel, "", http.StatusNoContent)
	a.train(quickly)
	aSecondPasses()
	if there := b.raw(get, maths+"/diagnoses", "", http.StatusOK); there != a.raw(get, maths+"/diagnoses", "", 200) {
		t.Error("a model that has been deleted is still served")
	}
}

func TestADeletedDatasetsModelAndKeysDoNotReachOneMadeOnAnotherServer(t *testing.T) {
	needPostgres(t)
	a, data := trainedServer(t)
	b := a.peer()
	reader := a.issue(`{"name": "old", "role": "read", "datasets": ["maths"]}`).via(b)
	reader.diagnosis(maths + "/diagnoses")
	a.raw(remove, maths, "", http.StatusAccepted)
	b.uploadDataset(maths+"/files", data)
	b.raw(get, maths+"/diagnoses", "", http.StatusNotFound)
	reader.raw(get, maths, "", http.StatusForbidden)
	aSecondPasses()
	a.raw(get, maths+"/diagnoses", "", http.StatusNotFound)
}

func TestAServerDropsWhatItKeepsWhenTheDatabaseGoesBack(t *testing.T) {
	needPostgres(t)
	c, data := trainedServer(t)
	answerAll := func(score float64) string {
		var answers []string
		for _, exercise := range data.Exercises {
			answers = append(answers, answer(data.Students[0].ID, exercise.ID, score))
		}
		c.raw(post, maths+"/responses", batch(answers...), http.StatusOK)
		return c.raw(get, maths+"/summary", "", http.StatusOK)
	}
	start := pgtest.Save(t, c.store)
	want := answerAll(1)
	allRight := pgtest.Save(t, c.store)

	// Other answers get the same revision.
	start.PutBack(pgtest.Truncating)
	c.restart()
	if answerAll(0) == want {
		t.Fatal("the answers make no difference")
	}
	c.train(`{"model": "factors", "name": "lost", "settings": {"text_components": 0}}`)
	lost := c.issue(`{"name": "lost", "role": "read"}`)

	allRight.PutBack(pgtest.Truncating)
	aSecondPasses()
	if got := c.raw(get, maths+"/summary", "", http.StatusOK); got != want {
		t.Errorf("the summary is %s, want %s", got, want)
	}
	c.raw(get, maths+"/summary?model=lost", "", http.StatusNotFound)
	lost.raw(get, "/v1/me", "", http.StatusUnauthorized)
}

func TestServersThatRaceGiveAnAccountOneGrant(t *testing.T) {
	needPostgres(t)
	a := newTestServer(t)
	servers := []*testServer{a, a.peer(), a.peer()}
	statuses := make([]int, 9)
	var racing sync.WaitGroup
	for i := range statuses {
		racing.Go(func() {
			const grant = `{"name": "Ann", "role": "read", "account": "ann@example.org"}`
			statuses[i], _ = servers[i%3].call(post, "/v1/keys", []byte(grant), new(strings.Builder))
		})
	}
	racing.Wait()
	if slices.Sort(statuses); statuses[0] != http.StatusCreated || statuses[1] != http.StatusConflict {
		t.Errorf("the requests got %v", statuses)
	}
}

func TestAJobIsWatchedAndCancelledAnywhereAndOutlivesItsServer(t *testing.T) {
	needPostgres(t)
	a, _ := trainedServer(t, "simplecd")
	front := a.peer(service.RunningJobs(false))
	const endless = `{"settings": {"steps": 1000000, "text_components": 0}}`
	first := ask[jobs.Job](front.client, post, maths+"/trainings", endless, http.StatusAccepted).ID
	second := ask[jobs.Job](front.client, post, maths+"/trainings", quickly, http.StatusAccepted).ID
	showsProgress := func() bool { return front.job(first).Total == 1_000_000 }
	eventually(t, "the training shows progress", showsProgress)

	a.stop()
	aSecondPasses()
	if job := front.job(first); job.State != jobs.Queued {
		t.Errorf("with no server that runs jobs, one is %+v", job)
	}
	front.peer()
	front.peer()
	eventually(t, "another server takes it up", showsProgress)
	if job := front.job(second); job.State != jobs.Queued {
		t.Errorf("a later training of the same model is %+v", job)
	}
	front.raw(post, fmt.Sprintf("/v1/jobs/%d/cancel", first), "", http.StatusOK)
	if got := fmt.Sprint(front.await(first).State, " ", front.await(second).State); got != "cancelled succeeded" {
		t.Error("the jobs ended as", got)
	}
}

func TestATrainingThatIsRunAgainStoresNoSecondVersion(t *testing.T) {
	needPostgres(t)
	a, _ := trainedServer(t)
	a.raw(post, maths+"/responses", batch(answer("newcomer", "e01", 1)), http.StatusOK)
	// This is what a server leaves that dies between storing the version and ending the job.
	const running = `{"id": 1, "kind": "training", "dataset": "maths", "model": "maths", "state": "running",
		"starts": 1, "by": "environment", "request": {"name": "maths"}}`
	pgtest.Exec(t, a.store, `UPDATE jobs SET waiting = true, value = '`+running+`'`)
	if job := a.await(1); job.State != jobs.Succeeded || len(a.versions()) != 1 {
		t.Errorf("the job ended as %+v, with the versions %+v", job, a.versions())
	}
}

func TestOneServerTrainsByItselfAndEveryOneReportsIt(t *testing.T) {
	needPostgres(t)
	a := keptServer(t)
	b, front, data := a.peer(), a.peer(service.RunningJobs(false)), term()
	front.uploadDataset(maths+"/files", data)
	front.diagnosis(maths + "/diagnoses")
	front.tag("regrouped", data.Exercises[:5]...)
	eventually(t, "the second training is reported", func() bool {
		last := front.status().Last
		return last != nil && last.Version == 2
	})
	aSecondPasses()
	trainings := func(c *testServer) int { return strings.Count(string(must(os.ReadFile(c.log))), "msg=trained") }
	if trainings(a)+trainings(b) != 2 || trainings(front) != 0 || b.versions()[1].Reason != store.Tags {
		t.Errorf("the servers trained %d, %d and %d times", trainings(a), trainings(b), trainings(front))
	}
}

func TestTheReadersOfAStudentIncludeThoseOfOtherServers(t *testing.T) {
	needPostgres(t)
	a, data := trainedServer(t)
	b, student := a.peer(), maths+"/students/"+data.Students[0].ID
	a.issue(`{"name": "a visitor", "role": "read"}`).via(b).raw(get, student+"/diagnosis", "", http.StatusOK)
	if readers := a.raw(get, student+"/readers", "", http.StatusOK); !strings.Contains(readers, "a visitor") {
		t.Error("the readers are", readers)
	}
}

// This one needs no database: the servers of one would all refuse the same model.
func TestAModelThatCannotBeOpenedLeavesTheServerReady(t *testing.T) {
	c, _ := trainedServer(t, "simplecd")
	c.train(`{"name": "neural", "settings": {"steps": 2, "text_components": 0}}`)
	none := supervisor.New(supervisor.Config{})
	t.Cleanup(none.Close)
	c.rt = model.Runtime{Plugins: none, Text: text.NewSource(none)}
	c.restart()
	c.raw(get, maths+"/diagnoses?model=neural", "", http.StatusServiceUnavailable)
	c.raw(get, "/readyz", "", http.StatusOK)
	c.diagnosis(maths + "/diagnoses")
	eventually(t, "the log names the model", func() bool {
		return strings.Contains(string(must(os.ReadFile(c.log))), `"a served model cannot answer" model=neural`)
	})
}
