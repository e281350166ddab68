package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

var record = flag.Bool("record", false, "write this release's folder in "+releases)

// TestRecordThisRelease never replaces a file. Until the release is out, delete its folder to record it again.
func TestRecordThisRelease(t *testing.T) {
	if !*record {
		t.Skip("it runs with -record")
	}
	sh := shell{t, hostWithEveryPlugin(t), t.TempDir()}
	sh.run("simulate school --students 30 --exercises 8 --concepts 3 --new-students 1")
	var recorded recording
	recordModels(sh, &recorded)
	recordStore(sh, &recorded)
	content, err := json.MarshalIndent(recorded, "", " ")
	sh.check(err)
	sh.write(recordingFile, append(content, '\n'))
	for _, folder := range []string{"school", filepath.Dir(storeFile)} {
		sh.check(os.RemoveAll(filepath.Join(sh.dir, folder)))
	}
	sh.check(os.CopyFS(filepath.Join(releases, version), os.DirFS(sh.dir)))
}

// recordModels has each model diagnose a new student. A model that can is also given a new exercise and a new concept,
// which need its text basis.
func recordModels(sh shell, recorded *recording) {
	answers := sh.read("school/new/responses.csv")
	sh.write("student/responses.csv", answers)
	sh.write("newcomers/responses.csv", append(answers, "s31,quiz,1\n"...))
	sh.write("newcomers/exercises.csv", []byte("exercise,concepts,text\nquiz,c2|Ratios,Write 25 percent as a ratio.\n"))
	const narrow = " --set width=4 --set rank=2 --set steps=30"
	var lines []string
	for name, settings := range map[string]string{
		"factors": "", "dina": "", "dino": "", "fuzzycdf-sigam": "",
		"simplecd": narrow, "ncdm": narrow, "kancd": narrow, "mirt": narrow, "sigam": narrow,
	} {
		sh.run(fmt.Sprintf("train school --model %s --out %[1]s.model%s", name, settings))
		folder := "newcomers"
		if name == "fuzzycdf-sigam" {
			folder = "student"
		}
		lines = append(lines, fmt.Sprintf("diagnose %s.model %s --format json", name, folder))
	}
	recorded.Commands = sh.answers(sh.run, append(lines, "inspect simplecd.model --format json")...)
}

// recordStore fills each bucket that a client can read. It leaves some responses with their students, and some in the
// journal.
func recordStore(sh shell, recorded *recording) {
	const school = "/v1/datasets/school"
	server := sh.start("", "")
	recorded.AdminKey = server.shown
	send := func(route, body string) []byte { return server.ask(recorded.AdminKey, route, body) }

	sh.check(os.RemoveAll(filepath.Join(sh.dir, "school/new")))
	sh.write("school/students.csv", []byte("student,name,groups\ns01,Pupil één,7A|chess\ns02,,7B\n"))
	var files bytes.Buffer
	archive := zip.NewWriter(&files)
	sh.check(archive.AddFS(os.DirFS(filepath.Join(sh.dir, "school"))))
	sh.check(archive.Close())
	send("POST "+school+"/files", files.String())
	send("PATCH "+school+"/students/s01/responses/1", `{"score": 0.5}`)
	response := `{"student": "s01", "exercise": "e2", "score": 0, "time": "2026-09-01T09:30:00Z"}`
	send("POST "+school+"/responses", `{"responses": [`+response+`]}`)

	send("POST "+school+"/trainings", `{"model": "factors"}`)
	for !bytes.Contains(send("GET /v1/jobs/1", ""), []byte(`"ended"`)) {
		time.Sleep(10 * time.Millisecond)
	}
	send("POST /v1/models/school/versions", string(sh.read("simplecd.model")))
	send("POST /v1/models/school/versions/2/promote", "")
	var teacher struct{ Secret string }
	grant := `{"name": "7A", "role": "read", "datasets": ["school"], "groups": ["7A"]}`
	sh.check(json.Unmarshal(send("POST /v1/keys", grant), &teacher))
	recorded.TeacherKey = teacher.Secret

	recorded.Teacher = sh.answers(server.getter(recorded.TeacherKey), school+"/students")
	recorded.Admin = sh.answers(server.getter(recorded.AdminKey),
		"/v1/keys", "/v1/jobs", "/v1/audit?limit=5", "/v1/models", "/v1/models/school/versions",
		school, school+"/exercises", school+"/concepts", school+"/students?limit=3",
		school+"/students/s01/responses", school+"/students/s01/diagnosis")
	sh.write(backupFile, send("GET /v1/backup", ""))
	sh.check(server.Process.Signal(syscall.SIGTERM))
	sh.check(server.Wait())

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(sh.read(storeFile))
	sh.check(err)
	sh.check(packer.Close())
	sh.write(packedStore, packed.Bytes())
}

func (sh shell) answers(ask func(string) []byte, questions ...string) map[string]any {
	answers := map[string]any{}
	for _, question := range questions {
		answers[question] = json.RawMessage(ask(question))
	}
	return answers
}
