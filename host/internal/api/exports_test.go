package api_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/stores"
)

// download returns a file with its headers.
func (c client) download(path string) (http.Header, []byte) {
	c.tb.Helper()
	request := must(http.NewRequestWithContext(c.tb.Context(), get, c.url+path, nil))
	request.Header.Set("Authorization", "Bearer "+c.key)
	response, err := http.DefaultClient.Do(request)
	must(0, err)
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		c.tb.Fatalf("GET %s: %d %s", path, response.StatusCode, body)
	}
	return response.Header, body
}

// warehouse follows the diagnoses as docs/warehouse.md says to.
type warehouse struct {
	testServer    *testServer
	query, cursor string
	// rows has each student's rows, without the date of their export.
	rows map[string]string
}

func (c *testServer) newWarehouse(query string) *warehouse {
	w := &warehouse{testServer: c, query: query, cursor: service.StartCursor}
	w.load()
	return w
}

// load returns the students who came, or "all" for a complete export.
func (w *warehouse) load() string {
	header, body := w.testServer.download(maths + "/diagnoses.csv?changed_since=" + w.cursor + w.query)
	came := map[string]string{}
	for _, row := range must(csv.NewReader(bytes.NewReader(body)).ReadAll())[1:] {
		came[row[0]] += strings.Join(row[:len(row)-1], " ") + "\n"
	}
	w.cursor = header.Get("Cogdiag-Cursor")
	if header.Get("Cogdiag-Complete") == "true" {
		w.rows = came
		return "all"
	}
	maps.Copy(w.rows, came)
	return strings.Join(slices.Sorted(maps.Keys(came)), " ")
}

// want loads, and checks who came and that the warehouse then has what a first load would give.
func (w *warehouse) want(after, students string) {
	w.testServer.tb.Helper()
	if came := w.load(); came != students {
		w.testServer.tb.Errorf("after %s, the export has %q, want %q", after, came, students)
	}
	w.wantCurrent(after)
}

func (w *warehouse) wantCurrent(after string) {
	w.testServer.tb.Helper()
	fresh := w.testServer.newWarehouse(w.query).rows
	if len(w.rows) != len(fresh) {
		w.testServer.tb.Errorf("after %s, the warehouse has %d students, want %d", after, len(w.rows), len(fresh))
	}
	for student, want := range fresh {
		if got := w.rows[student]; !alike(got, want) {
			w.testServer.tb.Errorf("after %s, the warehouse has\n%swant\n%s", after, got, want)
		}
	}
}

// alike allows for a figure's last digit, which depends on who else is scored in the same batch.
func alike(rows, others string) bool {
	return slices.EqualFunc(strings.Fields(rows), strings.Fields(others), func(cell, other string) bool {
		figure, err := strconv.ParseFloat(cell, 64)
		otherFigure, otherErr := strconv.ParseFloat(other, 64)
		return cell == other || err == nil && otherErr == nil && math.Abs(figure-otherFigure) < 3e-6
	})
}

func TestExportsSayWhatMadeThemAndWhen(t *testing.T) {
	c, _ := trainedServer(t)
	names := []string{"diagnoses.csv", "diagnoses-wide.csv", "mastery-wide.csv", "diagnoses.xlsx", "class.xlsx"}
	for _, name := range names {
		header, body := c.download(maths + "/" + name)
		exported := must(time.Parse(time.RFC3339, header.Get("Cogdiag-Exported")))
		if header.Get("Cogdiag-Model") != "maths" || header.Get("Cogdiag-Model-Version") != "1" {
			t.Errorf("%s comes with %v", name, header)
		}
		if strings.HasSuffix(name, ".xlsx") {
			described := must(must(excelize.OpenReader(bytes.NewReader(body))).GetDocProps()).Description
			if described != "Model maths, version 1, exported on "+exported.Format(time.DateOnly) {
				t.Errorf("%s is described as %q", name, described)
			}
		}
		header, _ = c.download(maths + "/" + name + "?changed_since=start")
		header, _ = c.download(maths + "/" + name + "?changed_since=" + header.Get("Cogdiag-Cursor"))
		if header.Get("Cogdiag-Complete") != "false" {
			t.Errorf("%s starts over with nothing changed", name)
		}
	}
	_, plain := c.download(maths + "/diagnoses.csv")
	header, stamped := c.download(maths + "/diagnoses.csv?changed_since=start")
	want := strings.ReplaceAll(string(plain), "\n", ",maths,1,"+header.Get("Cogdiag-Exported")+"\n")
	want = strings.Replace(want, ",maths,1,"+header.Get("Cogdiag-Exported"), ",model,model_version,exported_at", 1)
	if string(stamped) != want {
		t.Errorf("got\n%.300s\nwant\n%.300s", stamped, want)
	}
}

func TestACursorBringsEveryKindOfChange(t *testing.T) {
	c, data := trainedServer(t)
	ada, ben, cy := data.Students[0].ID, data.Students[1].ID, data.Students[2].ID
	all, class := c.newWarehouse(""), c.newWarehouse("&group=7a")
	all.want("nothing", "")

	answers := batch(answer(ada, "e01", 1), answer(ben, "e02", 0))
	first := ask[service.Receipt](c.client, post, maths+"/responses", answers, http.StatusOK).FirstID
	all.want("new answers", ada+" "+ben)
	class.want("new answers", ada)
	response := fmt.Sprint(maths, "/students/", ada, "/responses/", first)
	c.raw(patch, response, `{"score": 0}`, http.StatusOK)
	c.restart()
	all.want("a correction and a restart", ada)
	c.raw(remove, response, "", http.StatusNoContent)
	all.want("a removal", ada)
	removal := fetch[api.ChangePage](c.client, maths+"/changes").Changes[0].ID
	c.raw(post, fmt.Sprint(maths, "/changes/", removal, "/undo"), "", http.StatusOK)
	all.want("an undo", ada)
	class.want("an undo", ada)

	c.raw(patch, maths, `{"students": [{"id": "`+cy+`", "groups": ["7b"]}, {"id": "new"}]}`, http.StatusOK)
	all.want("edits of students", "new "+cy)
	class.want("a student's leaving", "all")
	c.raw(post, maths+"/students/"+ada+"/merge", `{"student": "`+cy+`", "prefer": "kept"}`, http.StatusOK)
	all.want("a merge", "all")
	c.raw(remove, maths+"/students/"+ben, "", http.StatusAccepted)
	all.want("an erasure", "all")
	if all.rows[ben]+all.rows[cy] != "" {
		t.Error("the warehouse still has students who have gone")
	}
	all.want("nothing", "")

	c.raw(patch, maths, `{"exercises": [{"id": "e01", "concepts": ["c1", "c2"]}]}`, http.StatusOK)
	all.want("new tags", "all")
	c.raw(post, maths+"/responses", batch(answer(ada, "e01", 1)), http.StatusOK)
	all.want("an answer that moves an exercise's figures", "all")
	c.train(`{"model": "factors", "promote": true, "settings": {"text_components": 0}}`)
	all.want("a new version", "all")
	all.want("nothing", "")
	c.raw(patch, maths, `{"settings": {"secure_from": 0.7}}`, http.StatusOK)
	all.want("another line between verdicts", "all")
	all.query = "&concept=c1"
	all.want("another question", "all")
	c.uploadDataset(maths+"/files?replace=true", data.OfStudents([]int32{0, 4, 5}))
	all.want("a replacement", "all")
}

func TestACursorFromAfterABackupStartsOverOnceThatIsRestored(t *testing.T) {
	c, data := trainedServer(t)
	ada, ben := data.Students[0].ID, data.Students[1].ID
	older := c.newWarehouse("")
	_, backup := c.download("/v1/backup")
	c.raw(post, maths+"/responses", batch(answer(ada, "e01", 1)), http.StatusOK)
	newer := c.newWarehouse("")

	restored := pgtest.Location(t)
	must(0, stores.Restore(t.Context(), restored, bytes.NewReader(backup)))
	c.restartOn(restored)
	for range 3 { // The restored store's revisions pass those that it lost.
		c.raw(post, maths+"/responses", batch(answer(ben, "e01", 1)), http.StatusOK)
	}
	newer.want("a restore", "all")
	older.want("a restore", ben)
}

func TestACursorMissesNothingThatIsWrittenMeanwhile(t *testing.T) {
	c, data := trainedServer(t)
	w := c.newWarehouse("")
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			// Each student is written to once, so no later change can make up for one that was missed.
			for i := writer; i < len(data.Students); i += 4 {
				time.Sleep(rand.N(5 * time.Millisecond))
				c.call(post, maths+"/responses", []byte(batch(answer(data.Students[i].ID, "e01", 1))), io.Discard)
			}
		})
	}
	for wanted := data.Responses.Len() + len(data.Students); c.size().Responses < wanted; {
		if w.load() == "all" {
			t.Error("new answers made an export start over")
		}
	}
	writers.Wait()
	w.load()
	w.wantCurrent("concurrent batches")
}

func TestACursorLimitsTheExportOfAnswers(t *testing.T) {
	c, data := trainedServer(t)
	ada := data.Students[0].ID
	header, _ := c.download(maths + "/files?changed_since=start")
	cursor := header.Get("Cogdiag-Cursor")
	c.raw(post, maths+"/responses", batch(answer(ada, "e01", 1)), http.StatusOK)
	c.raw(patch, maths, `{"exercises": [{"id": "new", "concepts": ["c1"]}]}`, http.StatusOK)
	for range 2 { // A load that failed is made again with the same cursor.
		header, body := c.download(maths + "/files?changed_since=" + cursor)
		archive := must(zip.NewReader(bytes.NewReader(body), int64(len(body))))
		count := func(name string) int { return len(must(csv.NewReader(must(archive.Open(name))).ReadAll())) - 1 }
		got := fmt.Sprintln(
			header.Get("Cogdiag-Complete"), count("students.csv"), count("responses.csv"), count("exercises.csv"))
		from, to := data.Span(0)
		if want := fmt.Sprintln(false, 1, to-from+1, len(data.Exercises)+1); got != want {
			t.Errorf("got %swant %s", got, want)
		}
	}
	header, _ = c.download(maths + "/diagnoses.csv?changed_since=" + cursor)
	if header.Get("Cogdiag-Complete") != "true" {
		t.Error("a cursor of answers limits the diagnoses")
	}
	c.raw(get, maths+"/files?changed_since=2026-09-01", "", http.StatusUnprocessableEntity)
	teacher := c.issue(`{"name": "t", "role": "read", "datasets": ["maths"], "groups": ["7a"]}`)
	teacher.raw(get, maths+"/files?changed_since="+cursor, "", http.StatusForbidden)
}
