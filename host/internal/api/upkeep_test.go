package api_test

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/simulate"
	"cogdiag/host/internal/store"
)

const mathsModel = "/v1/models/maths"

// keptServer is a server that keeps its models current.
func keptServer(t *testing.T, plugins ...string) *testServer {
	t.Helper()
	c := newTestServer(t, plugins...)
	c.upkeep = &service.Upkeep{Train: true, KeepFor: time.Hour, Settle: 5 * time.Millisecond}
	c.restart()
	return c
}

func (c client) status() service.ModelStatus {
	c.tb.Helper()
	return fetch[service.ModelStatus](c, maths+"/model")
}

// settled returns the status once no training is due.
func (c client) settled() (status service.ModelStatus) {
	c.tb.Helper()
	eventually(c.tb, "no training is due", func() bool {
		status = c.status()
		return status.State != service.StateTraining
	})
	return status
}

func (c client) versions() []service.ListedVersion {
	c.tb.Helper()
	return fetch[api.VersionList](c, mathsModel+"/versions").Versions
}

func (c client) tag(concept string, exercises ...dataset.Exercise) {
	c.tb.Helper()
	var changes []string
	for _, exercise := range exercises {
		changes = append(changes, fmt.Sprintf(`{"id": %q, "concepts": [%q]}`, exercise.ID, concept))
	}
	c.raw(patch, maths, `{"exercises": [`+strings.Join(changes, ",")+`]}`, http.StatusOK)
}

// evidenceOn adds up everybody's answers on a concept.
func evidenceOn(page api.DiagnosisPage, concept string) (answers int) {
	for _, student := range page.Students {
		for _, row := range student.Concepts {
			if row.Concept == concept {
				answers += int(row.Evidence)
			}
		}
	}
	return answers
}

func answersTo(data *dataset.Dataset, exercises []dataset.Exercise) int {
	return data.Where(func(i int) bool {
		answered := data.Response(i).Exercise
		return slices.ContainsFunc(exercises, func(e dataset.Exercise) bool { return e.ID == answered })
	}).Responses.Len()
}

// intake returns the answers of some more students to one bank, as a batch.
func intake(first, students int) (*dataset.Dataset, string) {
	data, _ := simulate.Generate(simulate.Config{
		Students: students, FirstStudent: first, Exercises: 30, Concepts: 3, Answers: 18, MaxTags: 1,
	})
	var answers []string
	for i := range data.Responses.Len() {
		r := data.Response(i)
		answers = append(answers, answer(r.Student, r.Exercise, float64(r.Score)))
	}
	return data, batch(answers...)
}

func TestAnUploadWithTagsLeadsToDiagnosesWithNoFurtherCall(t *testing.T) {
	c := keptServer(t)
	c.upkeep.Settle = time.Hour // Only the question can start the training.
	c.restart()
	c.raw(put, maths, "", http.StatusOK)
	refusal := c.raw(get, maths+"/diagnoses", "", http.StatusNotFound)
	if !strings.Contains(refusal, "tag the exercises") {
		t.Errorf("an empty dataset gave %s", refusal)
	}
	before := time.Now()
	c.uploadDataset(maths+"/files", term())
	page := c.diagnosis(maths + "/diagnoses")
	if page.Version != 1 || len(page.Students) != 40 || page.ModelChanged.Before(before) {
		t.Errorf("got version %d of %v, with %d students", page.Version, page.ModelChanged, len(page.Students))
	}
	version := c.versions()[0]
	if version.Source != store.Automatic || version.Pinned || version.Settings == nil || version.HeldOut == nil {
		t.Errorf("the version is %+v", version)
	}

	// A program that asks for its training still gets job 1 and version 1.
	job := ask[jobs.Job](c.client, post, maths+"/trainings", "{}", http.StatusAccepted)
	if job.ID != 1 || c.await(1).State != jobs.Succeeded {
		t.Fatalf("the job is %+v", c.job(job.ID))
	}
	if again := c.train("{}"); again.Version != 1 || !again.Current || again.Outcome != service.Unchanged {
		t.Errorf("the same training gave %+v", again)
	}
	if source := c.versions()[0].Source; source != store.Trained {
		t.Errorf("a version that was asked for has the source %s, and so would be pruned", source)
	}
}

func TestTheFirstRequestedTrainingIsServedAndItsSettingsAreKept(t *testing.T) {
	c, data := keptServer(t), term()
	c.uploadDataset(maths+"/files", data)
	c.settled()
	first := c.train(`{"model": "factors", "seed": 7, "settings": {"rank": 1}}`)
	if first.Version != 2 || first.Outcome != service.NowServed || c.status().Pinned {
		t.Fatalf("the first gave %+v", first)
	}
	if second := c.train(`{"model": "factors", "settings": {"rank": 2}}`); second.Outcome != service.AwaitsPromotion {
		t.Errorf("the second gave %+v", second)
	}
	if bare := c.train("{}"); bare.Version != 2 {
		t.Errorf("one with no settings gave %+v", bare)
	}
	c.train(`{"keep_settings": true, "settings": {"offsets": false}}`)
	c.tag("fresh", data.Exercises[0])
	if status := c.settled(); status.Version != 5 {
		t.Fatalf("after a change of tags the status is %+v", status)
	}
	for _, version := range c.versions()[3:] {
		if version.Settings["rank"] != "1" || version.Seed != 7 {
			t.Errorf("version %d has the seed %d and %v", version.Number, version.Seed, version.Settings)
		}
	}
}

func TestFinishingTheTaggingTakesEffectAtOncePinnedOrNot(t *testing.T) {
	for _, pinned := range []bool{false, true} {
		t.Run(fmt.Sprint("pinned=", pinned), func(t *testing.T) {
			c, data := keptServer(t, "simplecd"), term()
			rest := data.Exercises[3:]
			for i := range rest {
				rest[i].Concepts = nil
			}
			c.uploadDataset(maths+"/files?untagged=true", data)
			before := c.diagnosis(maths + "/diagnoses")
			if pinned {
				c.raw(put, mathsModel+"/pin", "", http.StatusOK)
			}
			c.tag("fresh", rest...)
			if got, want := evidenceOn(c.diagnosis(maths+"/diagnoses"), "fresh"), answersTo(data, rest); got != want {
				t.Errorf("straight after the change, %d answers count on the concept, and %d should", got, want)
			}
			if pinned {
				c.restart()
				page := c.diagnosis(maths + "/diagnoses")
				status := c.settled()
				if status.State != service.StatePinned || page.Version != 1 || evidenceOn(page, "fresh") == 0 {
					t.Errorf("the status is %+v, and the warnings are %v", status, page.Warnings)
				}
				c.raw(remove, mathsModel+"/pin", "", http.StatusOK)
			}
			c.settled()
			after := c.diagnosis(maths + "/diagnoses")
			if after.Version != 2 || len(after.Warnings) > 0 || !after.ModelChanged.After(before.ModelChanged) {
				t.Errorf("in the end version %d is served, with %v", after.Version, after.Warnings)
			}
			concept := before.Students[0].Concepts[0].Concept
			old := c.diagnosis(maths + "/diagnoses?version=1&concept=" + concept)
			for i, student := range old.Students {
				if *student.Concepts[0].ExpectedScore != *before.Students[i].Concepts[0].ExpectedScore {
					t.Fatalf("version 1 now says otherwise of %s", student.ID)
				}
			}
		})
	}
}

func TestAnEstimatorPluginTakesChangedTagsUnderAPin(t *testing.T) {
	c, data := newTestServer(t, "dina"), term()
	c.uploadDataset(maths+"/files", data)
	c.train(`{"model": "dina", "promote": true}`)
	concept := data.Exercises[0].Concepts[0]
	c.tag(concept, data.Exercises...)
	if got := evidenceOn(c.diagnosis(maths+"/diagnoses"), concept); got != data.Responses.Len() {
		t.Errorf("%d of %d answers count on the concept", got, data.Responses.Len())
	}
}

func TestEveryDiagnosisRouteTakesAVersion(t *testing.T) {
	c, data := trainedServer(t)
	c.train(`{"model": "factors", "settings": {"rank": 1, "offsets": false}}`)
	student, exercise := "/students/"+data.Students[0].ID, "/exercises/"+data.Exercises[0].ID
	pair := fmt.Sprintf(`"pairs": [{"student": %q, "exercise": %q}]`, data.Students[0].ID, data.Exercises[0].ID)
	answers := `"students": [{"id": "a", "responses": [{"exercise": "` + data.Exercises[0].ID + `", "score": 1}]}]`
	requests := [][3]string{
		{post, maths + "/predict", "{" + pair + "}"},
		{post, mathsModel + "/diagnose", "{" + answers + "}"},
		{post, mathsModel + "/predict", "{" + answers + "," + pair + "}"},
	}
	for _, route := range []string{
		student + "/diagnosis", student + "/trend", student + "/next", student + "/portrait",
		"/diagnoses", "/diagnoses.csv", "/matrix", "/summary", "/difficulties",
		exercise + "/analysis", "/concepts/" + data.Concepts[0].ID + "/needs",
	} {
		requests = append(requests, [3]string{get, maths + route})
	}
	for _, r := range requests {
		if c.raw(r[0], r[1]+"?version=1", r[2], http.StatusOK) == c.raw(r[0], r[1]+"?version=2", r[2], http.StatusOK) {
			t.Errorf("%s gives the same for both versions", r[1])
		}
		c.raw(r[0], r[1]+"?version=3", r[2], http.StatusNotFound)
	}
	c.raw(remove, mathsModel+"/versions/2", "", http.StatusNoContent)
	c.raw(get, maths+"/diagnoses?version=2", "", http.StatusNotFound)
}

func TestNewAnswersAreScoredLiveAndThenLearntEvenAcrossARestart(t *testing.T) {
	c := keptServer(t)
	data, _ := intake(0, 40)
	c.uploadDataset(maths+"/files", data)
	c.settled()
	c.upkeep.Train = false
	c.restart()

	later, answers := intake(40, 60)
	var pairs []string
	for i := range later.Responses.Len() {
		pairs = append(pairs, fmt.Sprintf(`{"student": "new", "exercise": %q}`, later.Response(i).Exercise))
	}
	// These students have no earlier answer, so each of theirs is predicted from the prior.
	request := `{"students": [], "pairs": [` + strings.Join(pairs, ",") + `]}`
	var squares float64
	predicted := ask[report.PredictionDocument](c.client, post, mathsModel+"/predict", request, http.StatusOK)
	for i, p := range predicted.Predictions {
		squares += math.Pow(p.Probability-float64(later.Responses.Score[i]), 2)
	}
	c.raw(post, maths+"/responses", answers, http.StatusOK)
	var card api.ModelDetails
	eventually(t, "the card has a live accuracy", func() bool {
		card = fetch[api.ModelDetails](c.client, mathsModel)
		return card.Live != nil
	})
	want := math.Sqrt(squares / float64(len(pairs)))
	if card.Live.Responses != len(pairs) || math.Abs(card.Live.RMSE-want) > 1e-4 {
		t.Errorf("the live accuracy is %+v, and its RMSE should be %v", card.Live, want)
	}
	meter := fmt.Sprintf(`cogdiag_live_responses{model="maths",version="1"} %d`, len(pairs))
	if !strings.Contains(c.raw(get, "/metrics", "", http.StatusOK), meter) {
		t.Errorf("the metrics lack %s", meter)
	}
	status := c.status()
	if status.State != service.StateOff || status.Version != 1 || status.NewAnswers != len(pairs) {
		t.Errorf("with automatic training off the status is %+v", status)
	}

	c.upkeep.Train = true
	c.restart()
	c.settled()
	versions := c.versions()
	last := versions[len(versions)-1]
	if !last.Current || last.Reason != store.Answers || last.Trial == nil || last.Trial.Against != 1 {
		t.Errorf("after the restart the last version is %+v", last)
	}
	if live := versions[0].Live; live.Responses != len(pairs) {
		t.Errorf("version 1 now has %+v", live)
	}
}

func TestARetrainingThatIsWorseIsKeptButNotServed(t *testing.T) {
	c := keptServer(t)
	good, _ := intake(0, 200)
	c.uploadDataset("/v1/datasets/good/files", good)
	c.raw(get, "/v1/datasets/good/summary", "", http.StatusOK)

	// The dataset's own past has every mark the wrong way round, so a fit to it is poor.
	for i, score := range good.Responses.Score {
		good.Responses.Score[i] = 1 - score
	}
	goodFile := c.raw(get, "/v1/models/good/versions/1/file", "", http.StatusOK)
	c.raw(post, mathsModel+"/versions", goodFile, http.StatusCreated)
	c.uploadDataset(maths+"/files", good)
	eventually(t, "the version has met the dataset", func() bool {
		c.raw(post, maths+"/responses", batch(answer("one more", good.Exercises[0].ID, 1)), http.StatusOK)
		return c.status().NewAnswers > 0
	})
	_, answers := intake(200, 60)
	c.raw(post, maths+"/responses", answers, http.StatusOK)
	c.raw(remove, mathsModel+"/pin", "", http.StatusOK)
	eventually(t, "it trains", func() bool { return c.status().Last != nil })
	c.restart()
	status, versions := c.settled(), c.versions()
	if status.Version != 1 || len(versions) != 2 || !versions[1].Trial.Worse {
		t.Errorf("the status is %+v, and the versions are %+v", status, versions)
	}
}

func TestTheLastTrainingIsNotCalledCurrentOnceAnotherVersionIsInUse(t *testing.T) {
	c := keptServer(t)
	data, _ := intake(0, 30)
	c.uploadDataset(maths+"/files", data)
	eventually(t, "it trains", func() bool { return c.status().Last != nil })
	job := ask[jobs.Job](c.client, post, maths+"/trainings", `{"model": "factors", "seed": 7}`, http.StatusAccepted)
	c.await(job.ID)
	if status := c.status(); status.Version != 2 || status.Last.Version != 1 || status.Last.Current {
		t.Errorf("version %d is in use, and the last training is %+v", status.Version, status.Last)
	}
}

func TestAVersionThatCannotAnswerIsFailingAndGivesWayToTheNextTraining(t *testing.T) {
	c := newTestServer(t, "mirt")
	data, _ := intake(0, 30)
	c.uploadDataset(maths+"/files", data)
	train := func(body string) {
		c.await(ask[jobs.Job](c.client, post, maths+"/trainings", body, http.StatusAccepted).ID)
	}
	train(`{"model": "mirt", "settings": {"steps": 2, "epochs": 1}}`)
	train(`{"model": "factors", "settings": {}}`)
	if status := c.status(); status.Version != 1 || status.State == service.StateFailing {
		t.Fatalf("with its plugin, the status is %+v", status)
	}

	c.rt.Plugins = newTestServer(t).rt.Plugins
	c.restart()
	if status := c.status(); status.State != service.StateFailing {
		t.Errorf("without its plugin, the status is %+v", status)
	}
	train(`{"model": "factors", "seed": 1}`)
	if status := c.status(); status.Version != 3 || status.Pinned || status.State == service.StateFailing {
		t.Errorf("after another training, the status is %+v", status)
	}
	c.raw(get, maths+"/summary", "", http.StatusOK)
}

func TestOnlyAutomaticVersionsOutOfUseArePruned(t *testing.T) {
	c, data := keptServer(t), term()
	c.uploadDataset(maths+"/files", data)
	c.settled()
	c.train(`{"model": "factors", "settings": {"rank": 1}}`)
	for _, concept := range []string{"third", "fourth"} {
		c.tag(concept, data.Exercises[0])
		c.settled()
	}
	back := ask[api.ModelDetails](c.client, post, mathsModel+"/rollback", "", http.StatusOK)
	if back.Version != 3 || !back.Pinned {
		t.Fatalf("a rollback gave version %d, pinned: %v", back.Version, back.Pinned)
	}
	if versions := c.versions(); len(versions) != 4 {
		t.Fatalf("before their time there are %d versions", len(versions))
	}
	c.upkeep.KeepFor = 0
	c.restart()
	eventually(t, "versions are pruned", func() bool { return len(c.versions()) < 4 })
	if left := c.versions(); len(left) != 2 || left[0].Number != 2 || left[1].Number != 3 {
		t.Errorf("what is left is %+v", left)
	}
}

func TestADeletedModelReturnsOnlyWhenTheDatasetChanges(t *testing.T) {
	c, data := keptServer(t), term()
	c.uploadDataset(maths+"/files", data)
	c.settled()
	c.raw(remove, mathsModel, "", http.StatusNoContent)
	c.restart()
	c.raw(get, maths+"/diagnoses", "", http.StatusNotFound)
	c.raw(post, maths+"/responses", batch(answer("new", data.Exercises[0].ID, 1)), http.StatusOK)
	c.raw(get, maths+"/diagnoses", "", http.StatusOK)
}

func TestADeletedDatasetsModelIsSetAsideWhenItsNameIsUsedAgain(t *testing.T) {
	c := keptServer(t)
	c.uploadDataset(maths+"/files", term())
	c.train(`{"model": "factors", "settings": {"rank": 1}, "promote": true}`)
	old := fetch[api.ModelDetails](c.client, mathsModel)
	scorer := c.issue(`{"name": "a scorer", "role": "read", "models": ["maths"]}`)
	c.raw(remove, maths, "", http.StatusAccepted)
	scorer.raw(get, mathsModel, "", http.StatusOK)

	other, _ := intake(100, 30)
	c.uploadDataset(maths+"/files", other)
	for range 2 {
		c.diagnosis(maths + "/diagnoses")
		versions := c.versions()
		if len(versions) != 1 || versions[0].Source != store.Automatic || versions[0].Settings["rank"] == "1" {
			t.Errorf("the new dataset has %+v", versions)
		}
		models := fetch[api.ModelList](c.client, "/v1/models").Models
		if len(models) != 2 || !strings.HasPrefix(models[1].Name, "maths.deleted-") || models[1].Digest != old.Digest {
			t.Errorf("the models are %+v", models)
		}
		scorer.url = c.url
		scorer.raw(get, mathsModel, "", http.StatusForbidden)
		c.restart()
	}
}

func TestAReplacedDatasetGetsAVersionOfItsOwnAndNoLiveAccuracyFromOldAnswers(t *testing.T) {
	c := keptServer(t)
	c.uploadDataset(maths+"/files", term())
	c.settled()
	c.uploadDataset(maths+"/files?replace=true", term())
	if status := c.settled(); status.Version != 1 || status.NewAnswers > 0 || c.versions()[0].Live != nil {
		t.Errorf("after the same answers again, the status is %+v, and the versions are %+v", status, c.versions())
	}
	other, _ := intake(100, 30)
	c.uploadDataset(maths+"/files?replace=true", other)
	if status := c.settled(); status.Version != 2 || c.versions()[1].Reason != store.Replaced {
		t.Errorf("after other answers, the status is %+v", status)
	}
}
