package api_test

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/service"
)

type documentedRoute struct {
	method, path string
	Role         auth.Role `json:"x-role"`
	Security     []any     `json:"security"`
	Parameters   []struct {
		Name string `json:"name"`
		In   string `json:"in"`
	} `json:"parameters"`
}

func (c client) routes() (routes []documentedRoute) {
	paths := ask[struct {
		Paths map[string]map[string]documentedRoute `json:"paths"`
	}](c, get, "/openapi.json", "", http.StatusOK).Paths
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		for _, method := range slices.Sorted(maps.Keys(paths[path])) {
			route := paths[path][method]
			route.method, route.path = strings.ToUpper(method), path
			routes = append(routes, route)
		}
	}
	return routes
}

// about returns the route's path for the dataset and model maths, and a student.
func (r documentedRoute) about(student string) string {
	return strings.NewReplacer(
		"{dataset}", "maths", "{name}", "maths", "{student}", student, "{exercise}", "e01", "{concept}", "c1",
		"{version}", "1", "{job}", "1", "{response}", "1", "{key}", "first",
	).Replace(r.path)
}

// A key learns nothing of some students if all its answers stay the same, byte for byte, whatever becomes of them.
func TestATeacherLearnsNothingOfAnotherGroup(t *testing.T) {
	c, data := trainedServer(t)
	own, other := data.Students[0].ID, data.Students[1].ID
	teacher := c.issue(`{"name": "7a's teacher", "role": "read", "datasets": ["maths"], "groups": ["7a"]}`)
	look := func() (seen []string) {
		for _, route := range c.routes() {
			queries, bodies := []string{""}, []string{""}
			for _, parameter := range route.Parameters {
				if parameter.In == "query" {
					queries = append(queries, map[string][]string{
						"student": {"student=" + own, "student=" + other},
						"group":   {"group=7a", "group=7b", "group=7a&group=club"},
						"limit":   {"limit=2"},
						"after":   {"after=" + other, "after=3"},
						"version": {"version=1"},
						"goal":    {"goal=information"},
					}[parameter.Name]...)
				}
			}
			if route.method == post {
				bodies = []string{
					`{"students": [{"id": "` + other + `"}]}`,
					`{"pairs": [{"student": "` + other + `", "exercise": "e01"}]}`,
					`{"pairs": [{"student": "` + own + `", "exercise": "e01"}]}`,
				}
			}
			for _, path := range slices.Compact([]string{route.about(own), route.about(other)}) {
				for _, query := range queries {
					for _, body := range bodies {
						shown := teacher.unpacked(route.method, path+"?"+query, body)
						seen = append(seen, fmt.Sprintln(route.method, path, query, body, shown))
					}
				}
			}
		}
		return seen
	}
	ownAnswer := batch(answer(own, "e02", 1))
	receipt := ask[service.Receipt](c.client, post, maths+"/responses", ownAnswer, http.StatusOK)
	before := look()
	if all := strings.Join(before, ""); strings.Contains(all, `"Pupil 2"`) || strings.Count(all, "Pupil 1") < 10 {
		t.Error("the teacher sees another group's name, or not their own students")
	}

	c.raw(remove, fmt.Sprint(maths, "/students/", own, "/responses/", receipt.FirstID), "", http.StatusNoContent)
	othersAnswers := batch(answer("arrived", "e01", 1), answer(data.Students[3].ID, "e01", 0))
	c.raw(post, maths+"/responses", othersAnswers, http.StatusOK)
	c.raw(post, maths+"/responses", ownAnswer, http.StatusOK)
	c.raw(patch, maths, `{"students": [
		{"id": "arrived", "groups": ["club"]},
		{"id": "`+own+`", "groups": ["7a", "club"]}]}`, http.StatusOK)
	for _, student := range fetch[api.StudentPage](c.client, maths+"/students?group=7b").Students {
		c.raw(remove, maths+"/students/"+student.ID, "", http.StatusAccepted)
	}
	for i, after := range look() {
		if after != before[i] {
			t.Errorf("the teacher can tell\n%.400s\nfrom\n%.400s", before[i], after)
		}
	}
}

// unpacked returns the status and body of an answer, or for an archive its files.
func (c client) unpacked(method, path, body string) string {
	var out strings.Builder
	status, contentType := c.call(method, path, []byte(body), &out)
	if packed := out.String(); contentType == "application/zip" || strings.HasSuffix(contentType, ".sheet") {
		out.Reset()
		files := must(zip.NewReader(strings.NewReader(packed), int64(len(packed)))).File
		slices.SortFunc(files, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
		for _, file := range files {
			must(io.Copy(&out, must(file.Open())))
		}
	}
	return fmt.Sprint(status, out.String())
}

func TestATeacherCannotNameStudentsToAModelThatHoldsThem(t *testing.T) {
	c := newTestServer(t, "simplecd")
	c.uploadDataset(maths+"/files", term())
	c.train(`{"settings": {"response_features": "rows", "steps": 1, "text_components": 0}}`)
	teacher := c.issue(`{"name": "t", "role": "read", "datasets": ["maths"], "groups": ["7a"]}`)
	teacher.raw(post, diagnosePath, `{"students": []}`, http.StatusForbidden)
	erasure := ask[service.Erasure](c.client, remove, maths+"/students/"+term().Students[0].ID, "", http.StatusAccepted)
	if len(erasure.Warnings) != 1 {
		t.Errorf("an erasure does not mention the model: %+v", erasure)
	}
}

func TestKeysOutlastARestartAndAreHeldToTheRate(t *testing.T) {
	c := newTestServer(t)
	for _, bad := range []string{
		`{"name": "x", "role": "root"}`,
		`{"role": "read"}`,
		`{"name": "x", "role": "write", "datasets": ["a"], "groups": ["7a"]}`,
		`{"name": "x", "role": "read", "datasets": ["a"], "groups": []}`,
		`{"name": "x", "role": "read", "datasets": []}`,
	} {
		c.raw(post, "/v1/keys", bad, http.StatusUnprocessableEntity)
	}
	reader := c.issue(`{"name": "r", "role": "read"}`)
	c.rate = 1
	c.restart()
	reader.url = c.url
	reader.raw(get, "/v1/me", "", http.StatusOK)
	eventually(t, "a key is slowed down", func() bool {
		status, _ := reader.call(get, "/v1/me", nil, io.Discard)
		return status == http.StatusTooManyRequests
	})
	if listed := c.raw(get, "/v1/keys", "", http.StatusOK); strings.Contains(listed, reader.key) {
		t.Error("a secret is listed")
	}
}
