package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

const dataset = "/v1/datasets/bench"

// server is a cogdiag process with default settings, apart from having no limit on the rate.
type server struct {
	process       *exec.Cmd
	dir, url, key string
	client        *http.Client
}

func start() *server {
	s := &server{dir: must(os.MkdirTemp("", "cogdiag-bench")), key: rand.Text(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}}
	log := must(os.Create(filepath.Join(s.dir, "log")))
	defer log.Close()
	s.process = exec.Command(*program, "serve", "--addr", "127.0.0.1:0", "--rate", "0", "--store", filepath.Join(s.dir, "store"))
	s.process.Env, s.process.Stderr = append(os.Environ(), "COGDIAG_API_KEY="+s.key), log
	check(s.process.Start())
	listening := regexp.MustCompile(`url=(\S+)\n`)
	for range 3000 {
		if found := listening.FindSubmatch(must(os.ReadFile(log.Name()))); found != nil {
			s.url = string(found[1])
			return s
		}
		time.Sleep(10 * time.Millisecond)
	}
	panic("the server did not start; see " + log.Name())
}

func (s *server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
	check(os.RemoveAll(s.dir))
}

// call decodes the answer into into, or only reads it if that is nil. header is names and values in turn.
func (s *server) call(method, path string, body []byte, into any, header ...string) {
	request := must(http.NewRequest(method, s.url+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+s.key)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := s.client.Do(request)
	check(err)
	defer response.Body.Close()
	switch {
	case response.StatusCode >= http.StatusMultipleChoices:
		panic(fmt.Sprintf("%s %s: %s", method, path, must(io.ReadAll(response.Body))))
	case into == nil:
		must(io.Copy(io.Discard, response.Body))
	default:
		check(json.Unmarshal(must(io.ReadAll(response.Body)), into))
	}
}

func (s *server) get(path string, into any) { s.call(http.MethodGet, path, nil, into) }

// upload sends the files of a folder that match pattern.
func (s *server) upload(dir, pattern string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, path := range must(filepath.Glob(filepath.Join(dir, pattern))) {
		must(must(form.CreateFormFile("files", filepath.Base(path))).Write(must(os.ReadFile(path))))
	}
	check(form.Close())
	s.call(http.MethodPost, dataset+"/files", body.Bytes(), nil, "Content-Type", form.FormDataContentType())
}

type job struct {
	ID           int
	State, Error string
}

func (s *server) startTraining(request string) (started job) {
	s.call(http.MethodPost, dataset+"/trainings", []byte(request), &started)
	return started
}

func (s *server) isRunning(j job) bool {
	if s.get(fmt.Sprint("/v1/jobs/", j.ID), &j); j.Error != "" {
		panic(j.Error)
	}
	return j.State == "queued" || j.State == "running"
}

func (s *server) train(request string) {
	for started := s.startTraining(request); s.isRunning(started); {
		time.Sleep(100 * time.Millisecond)
	}
}

type response struct {
	Student  string  `json:"student"`
	Exercise string  `json:"exercise"`
	Score    float64 `json:"score"`
}

func batchOf(responses []response) []byte {
	return must(json.Marshal(map[string]any{"responses": responses}))
}

func (s *server) store(batch []byte) {
	s.call(http.MethodPost, dataset+"/responses", batch, nil, "Idempotency-Key", rand.Text())
}

func (s *server) exercises() (ids []string) {
	var page struct{ Exercises []struct{ ID string } }
	s.get(dataset+"/exercises?limit=10000", &page)
	for _, exercise := range page.Exercises {
		ids = append(ids, exercise.ID)
	}
	return ids
}
