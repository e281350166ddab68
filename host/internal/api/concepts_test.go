package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/service"
)

func TestConceptsAreMergedAndPartedAgain(t *testing.T) {
	c := bankServer(t)
	const art = "/v1/datasets/art"
	c.raw(put, art, "", http.StatusOK)
	c.raw(patch, art, `{
		"concepts": [{"id": "b", "parent": "a"}, {"id": "c", "parent": "b"}, {"id": "d", "parent": "c"}],
		"exercises": [{"id": "1", "concepts": ["b", "d"]},
			{"id": "2", "strategies": [
				{"name": "s", "concepts": ["b", "c"]},
				{"name": "t", "concepts": ["a"]}]}]}`, http.StatusOK)
	bank := func() string {
		return fmt.Sprint(fetch[api.ConceptPage](c.client, art+"/concepts").Concepts,
			fetch[api.ExercisePage](c.client, art+"/exercises").Exercises)
	}
	before := bank()
	c.raw(post, art+"/concepts/d/merge", `{"concept": "d"}`, http.StatusUnprocessableEntity)
	c.raw(post, art+"/concepts/d/merge", `{"concept": "z"}`, http.StatusNotFound)
	c.raw(post, art+"/concepts/d/merge", `{"concept": "b"}`, http.StatusNoContent)
	const want = "[{a  } {c  d} {d  a}] [{1 [d]  objective []} {2 [a c d]  objective [{s [c d]} {t [a]}]}]"
	if got := bank(); got != want {
		t.Errorf("the bank is %s, want %s", got, want)
	}
	merge := fetch[api.ChangePage](c.client, art+"/changes").Changes[0]
	c.raw(post, fmt.Sprintf("%s/changes/%d/undo", art, merge.ID), "", http.StatusOK)
	if got := bank(); got != before {
		t.Errorf("after the undo the bank is %s, want %s", got, before)
	}
}

func TestADatasetKeepsItsTitle(t *testing.T) {
	c := bankServer(t)
	c.raw(patch, maths, `{"settings": {"title": " Year 7 maths "}}`, http.StatusOK)
	c.raw(patch, maths, `{"settings": {"title": "`+strings.Repeat("é", 101)+`"}}`, http.StatusUnprocessableEntity)
	c.raw(patch, maths, `{"settings": {"secure_from": 0.7}}`, http.StatusOK)
	c.restart()
	if title := fetch[service.DatasetSummary](c.client, maths).Settings.Title; title != "Year 7 maths" {
		t.Errorf("the title is %q", title)
	}
}
