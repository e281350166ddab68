package main

// This file has the requests of a tour. A new route needs one here, or the tour panics.

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
)

func (t *tour) timeDataset() {
	t.once(request{operation: "create-dataset"})
	form, header := formOf(t.folder, schoolFiles)
	t.once(request{operation: "upload-files", body: form, header: header})
	t.once(request{operation: "upload-files", note: "the same again", body: form, header: header})
	t.each("list-datasets", "get-dataset", "list-students", "get-student", "list-responses")
	t.each("list-exercises", "list-concepts", "export-dataset")
	t.each("audit-questions", "export-findings")
}

// addNewcomer adds an exercise that no model knows.
func (t *tour) addNewcomer(note string, concepts ...string) {
	t.names["exercise"] = "newcomer"
	exercise := object{"id": "newcomer", "text": "What is 3/4 of 28?", "concepts": concepts}
	t.once(request{operation: "edit-dataset", note: note, body: object{"exercises": []object{exercise}}.encode()})
	if _, exists := t.routes["tag-exercises"]; exists {
		tags := object{"exercises": []object{{"id": "newcomer", "concepts": append([]string{}, concepts...)}}}
		t.once(request{operation: "tag-exercises", note: note, body: tags.encode()})
	}
}

// timeEdits leaves the dataset as it was.
func (t *tour) timeEdits() {
	t.addNewcomer("an untagged exercise")
	t.each("suggest-tags")
	t.once(request{operation: "delete-exercise"})
	t.timeConcepts()
	t.timeQuiz()
	t.timeStatements()

	enrolled := t.names["student"]
	t.names["student"] = "visitor"
	batch := make([]response, batchSize)
	for i := range batch {
		batch[i] = response{"visitor", t.answers[i%len(t.answers)].Exercise, 1}
	}
	var receipt struct {
		FirstID int `json:"first_id"`
	}
	note := fmt.Sprint(batchSize, " responses")
	t.often(request{operation: "append-responses", note: note, body: batchOf(batch), into: &receipt})
	t.names["response"] = fmt.Sprint(receipt.FirstID)
	t.once(request{operation: "correct-response", body: []byte(`{"score": 0}`)})
	t.once(request{operation: "remove-response"})
	t.erase("erase-student")
	t.names["student"] = enrolled
}

// timeJobs leaves the yardstick in use.
func (t *tour) timeJobs() {
	comparison := object{"models": []object{{"model": yardstick}}, "scenarios": []string{"standard"}, "seeds": 1}
	t.untilDone(request{operation: "evaluate", note: "one run of " + yardstick, body: comparison.encode()})
	t.train(string(object{"model": yardstick}.encode()))
	t.each("list-kinds", "list-jobs", "get-job", "list-models", "list-versions", "back-up")
	t.untilDone(request{operation: "compact"})

	// This job is only several evaluations and a training, so it is the one to cancel.
	var queued job
	profile := []byte(`{"profile": "builtin"}`)
	if t.once(request{operation: "change-text-profile", note: "without its job", body: profile, into: &queued}) {
		t.names["job"] = fmt.Sprint(queued.ID)
	}
	t.once(request{operation: "cancel-job"})
	_ = t.await(queued) // It ends as cancelled, unless it was quicker.
}

func (t *tour) timeServer() {
	var key struct{ ID string }
	t.once(request{operation: "issue-key", body: []byte(`{"name": "bench", "role": "read"}`), into: &key})
	t.names["key"] = key.ID
	t.once(request{operation: "edit-key", body: []byte(`{"role": "write"}`)})
	t.once(request{operation: "revoke-key"})
	t.each("list-keys", "get-own-key", "list-events", "health", "ready", "metrics")
	t.timePlatforms()
	t.timeSyncs()
}

// trainingOf returns the request to train a model, which may have settings.
func trainingOf(model string) []byte {
	words, settings := strings.Fields(model), object{}
	for _, setting := range words[1:] {
		name, value, _ := strings.Cut(setting, "=")
		settings[name] = value
	}
	// The seed keeps a second version of the yardstick from being the same file as its first.
	return object{"model": words[0], "settings": settings, "seed": 1}.encode()
}

// timeTraining trains a model, which may have settings, and promotes it. It reports whether the model takes the shape.
func (t *tour) timeTraining(model string) bool {
	if !t.untilDone(request{operation: "train", body: trainingOf(model)}) {
		return false
	}
	var trained struct{ Result struct{ Version int } }
	t.get("/v1/jobs/"+t.names["job"], &trained)
	t.names["version"] = fmt.Sprint(trained.Result.Version)
	t.once(request{operation: "promote-version"})
	return true
}

// timeVersions ends with the yardstick in use again.
func (t *tour) timeVersions() {
	t.once(request{operation: "unpin-version"})
	t.once(request{operation: "pin-version"})
	t.each("get-model", "get-model-status", "list-readers")

	var file bytes.Buffer
	t.once(request{operation: "roll-back", note: "to " + yardstick})
	t.each("get-version")
	t.once(request{operation: "download-version", into: &file})
	t.erase("delete-version")
	t.once(request{operation: "upload-version", body: file.Bytes()})
}

// timeFurtherModel makes the few requests that show how one model differs from another.
func (t *tour) timeFurtherModel() {
	t.names["exercise"] = t.answers[0].Exercise
	t.each("diagnose-student", "get-portrait", "next-exercises")
	t.often(request{operation: "explain-stored", query: "student=" + t.names["student"]})
	t.once(request{operation: "get-summary", note: "the first"})
	t.each("get-prevalence", "export-diagnoses")
	t.timeRestart()
}

func (t *tour) timeStudent() {
	student, exercise := t.names["student"], t.answers[0].Exercise
	t.names["exercise"] = exercise
	t.once(request{operation: "diagnose-student", note: "the first after a promotion"})
	t.each("diagnose-student", "get-trend", "get-portrait", "get-own-progress", "export-sheet", "next-exercises")
	t.often(request{operation: "next-exercises", note: "for information", query: "goal=information"})
	t.often(request{operation: "explain-stored", query: "student=" + student})

	var answers, pairs []object
	for _, answer := range t.answers {
		answers = append(answers, object{"exercise": answer.Exercise, "score": answer.Score})
	}
	for _, answer := range t.answers[:min(10, len(t.answers))] {
		pairs = append(pairs, object{"student": student, "exercise": answer.Exercise})
	}
	described := []object{{"id": student, "responses": answers}}
	prediction := object{"students": described, "pairs": pairs}
	explanation := object{"students": described, "student": student, "exercise": exercise}
	t.often(request{operation: "predict-stored", note: "10 pairs", body: object{"pairs": pairs}.encode()})
	t.often(request{operation: "diagnose", note: "one student", body: object{"students": described}.encode()})
	t.often(request{operation: "predict", note: "10 pairs", body: prediction.encode()})
	t.often(request{operation: "explain", body: explanation.encode()})
}

// timeSchool asks about every student at once. The server keeps their results, so the first question costs most.
func (t *tour) timeSchool() {
	t.once(request{operation: "get-summary", note: "the first"})
	t.each("get-summary", "get-plan", "list-diagnoses", "get-matrix")
	t.store(batchOf(t.answers[:1]))
	t.once(request{operation: "get-summary", note: "after one more answer"})
	t.once(request{operation: "get-summary", note: "the first for some dates", query: "as_of=" + midterm})

	var page struct{ Exercises []struct{ Concepts []string } }
	t.get(dataset+"/exercises?exercise="+t.names["exercise"], &page)
	t.names["concept"] = t.parent
	t.often(request{operation: "who-needs", note: "a parent"})
	t.names["concept"] = page.Exercises[0].Concepts[0]
	t.each("who-needs", "list-difficulties", "analyse-exercise", "get-prevalence", "export-diagnoses")
	t.once(request{operation: "get-impact", note: "the first of " + yardstick, query: "version=1"})
}

// timeClass asks about thirty students. The exports differ from the whole school's long table only in their writers.
func (t *tour) timeClass() {
	operations := []string{
		"get-summary", "export-wide-diagnoses", "export-wide-mastery", "export-workbook", "export-class-workbook",
		"export-report",
	}
	for _, operation := range operations {
		t.often(request{operation: operation, note: "one class", query: "group=Class+1"})
	}
}

func (t *tour) timeRestart() {
	t.stop()
	restarted := request{operation: "diagnose-student", note: "from starting the server"}
	t.record(restarted, 1, func() error {
		t.launch()
		return t.send(restarted)
	})
}

// timeNewcomer times what has to be made again after an edit of the bank.
func (t *tour) timeNewcomer() {
	t.addNewcomer("an exercise that is new to the model", t.names["concept"])
	t.once(request{operation: "diagnose-student", note: "the first after a new exercise"})
	t.call(http.MethodDelete, dataset+"/exercises/newcomer", nil, nil)
}
