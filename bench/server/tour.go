package main

import (
	"log"
	"slices"
)

// yardstick is the quickest model. It is what the others are promoted over and compared with.
const yardstick = "factors"

// routes times every route of /openapi.json, and prints Markdown. The first model is timed on every route, shape and
// setup. The others take the first setup, fewer shapes, and only the routes that depend most on the model.
func routes() {
	timed, setups := newResults(), comparedSetups()
	for _, shape := range *shapes {
		timeShape(shape, setups, timed)
	}
	timed.print(setups)
}

func timeShape(shape string, setups []setup, into *results) {
	simulated := simulate(shape)
	defer simulated.deleteFiles()
	for _, with := range setups {
		onTour(simulated, with, into, (*tour).timeEveryRoute)
	}
	if len(*models) > 1 && slices.Contains(*modelShapes, shape) {
		onTour(simulated, setups[0], into, (*tour).timeFurtherModels)
	}
}

// tour is the requests that are made of one server about one school.
type tour struct {
	*stopwatch
	*school
}

// onTour makes some requests of a new server.
func onTour(about *school, with setup, into *results, requests func(*tour)) {
	s := start(with)
	defer s.remove()
	under := conditions{shape: about.shape, setup: with.name, model: (*models)[0]}
	t := &tour{newStopwatch(s, into, under), about}
	t.names["dataset"] = "bench"
	t.names["name"] = "bench"
	t.names["student"] = about.student
	requests(t)
}

func (t *tour) timeEveryRoute() {
	t.timeDataset()
	t.timeEdits()
	t.timeJobs()
	t.timeServer()
	if !t.timeTraining(t.conditions.model) {
		return
	}
	t.timeStudent()
	t.timeSchool()
	t.timeClass()
	t.timeRestart()
	t.timeNewcomer()
	t.timeVersions()
	t.erase("delete-model")
	t.erase("delete-dataset")
	if missed := t.missed(); len(missed) > 0 {
		log.Panicf("these routes were not timed: %v", missed)
	}
}

func (t *tour) timeFurtherModels() {
	t.upload(t.folder, schoolFiles)
	for _, model := range (*models)[1:] {
		t.conditions.model = model
		if t.timeTraining(model) {
			t.timeFurtherModel()
		}
	}
}
