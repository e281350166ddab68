package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	json "github.com/go-json-experiment/json/v1"
)

const dataset = "/v1/datasets/bench"

// server is a cogdiag process with default settings, apart from having no limit on the rate.
type server struct {
	process       *exec.Cmd
	dir, url, key string
	client        *http.Client
	// env is added to its environment.
	env []string
	// ctx ends when the client is to leave.
	ctx context.Context
}

func start(env ...string) *server {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256, ExpectContinueTimeout: time.Minute}}
	s := &server{dir: must(os.MkdirTemp("", "cogdiag-bench")), key: rand.Text(), client: client, env: env, ctx: context.Background()}
	s.launch()
	return s
}

func (s *server) logPath() string { return filepath.Join(s.dir, "log") }

func (s *server) launch() {
	log := must(os.Create(s.logPath()))
	defer log.Close()
	arguments := []string{"serve", "--addr", "127.0.0.1:0", "--rate", "0", "--store", filepath.Join(s.dir, "store")}
	s.process = exec.Command(*program, append(arguments, *serveFlags...)...)
	s.process.Env, s.process.Stderr = slices.Concat(os.Environ(), s.env, []string{"COGDIAG_API_KEY=" + s.key}), log
	check(s.process.Start())
	listening := regexp.MustCompile(`url=(\S+)\n`)
	for range 30_000 {
		if found := listening.FindSubmatch(must(os.ReadFile(log.Name()))); found != nil {
			s.url = string(found[1])
			return
		}
		time.Sleep(time.Millisecond)
	}
	panic("the server did not start; see " + log.Name())
}

func (s *server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
}

func (s *server) remove() {
	s.stop()
	check(os.RemoveAll(s.dir))
}

// errRefused is wrapped by the error for a request or job that the server will not do.
var errRefused = errors.New("refused")

// problem is an answer that is an error.
type problem struct {
	Status       int
	Code, Detail string
}

func (p *problem) Error() string { return fmt.Sprint(p.Status, " ", p.Detail) }

// try reads the answer into into: a buffer, what its JSON is decoded to, or nil. header is names and values in turn.
func (s *server) try(method, path string, body []byte, into any, header ...string) error {
	request := must(http.NewRequestWithContext(s.ctx, method, s.url+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+s.key)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		refusal := &problem{Status: response.StatusCode}
		_ = json.NewDecoder(response.Body).Decode(refusal) // The status says enough without it.
		err = fmt.Errorf("%s %s: %w", method, path, refusal)
		if response.StatusCode == http.StatusUnprocessableEntity {
			err = fmt.Errorf("%w: %w", errRefused, err)
		}
		return err
	}
	switch into := into.(type) {
	case nil:
		_, err = io.Copy(io.Discard, response.Body)
	case *bytes.Buffer:
		_, err = into.ReadFrom(response.Body)
	default:
		err = json.Unmarshal(must(io.ReadAll(response.Body)), into)
	}
	return err
}

func (s *server) call(method, path string, body []byte, into any, header ...string) {
	check(s.try(method, path, body, into, header...))
}

func (s *server) get(path string, into any) { s.call(http.MethodGet, path, nil, into) }

// formOf returns the files of a folder that match pattern, as a body and its header.
func formOf(dir, pattern string) ([]byte, []string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for _, path := range must(filepath.Glob(filepath.Join(dir, pattern))) {
		must(must(form.CreateFormFile("files", filepath.Base(path))).Write(must(os.ReadFile(path))))
	}
	check(form.Close())
	return body.Bytes(), []string{"Content-Type", form.FormDataContentType()}
}

func (s *server) upload(dir, pattern string) {
	body, header := formOf(dir, pattern)
	s.call(http.MethodPost, dataset+"/files", body, nil, header...)
}

type job struct {
	ID           int
	State, Error string
}

func (s *server) startTraining(request string) (started job) {
	s.call(http.MethodPost, dataset+"/trainings", []byte(request), &started)
	return started
}

// await returns when a job has ended, at most a fiftieth of its time late.
func (s *server) await(j job) error {
	for began := time.Now(); j.State == "queued" || j.State == "running"; {
		time.Sleep(time.Millisecond + time.Since(began)/50)
		if err := s.try(http.MethodGet, fmt.Sprint("/v1/jobs/", j.ID), nil, &j); err != nil {
			return err
		}
	}
	if j.Error != "" {
		return fmt.Errorf("%w: %s", errRefused, j.Error)
	}
	return nil
}

func (s *server) train(request string) { check(s.await(s.startTraining(request))) }

type response struct {
	Student  string  `json:"student"`
	Exercise string  `json:"exercise"`
	Score    float64 `json:"score"`
}

// object is a JSON object.
type object map[string]any

func (o object) encode() []byte { return must(json.Marshal(o)) }

func batchOf(responses []response) []byte { return object{"responses": responses}.encode() }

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
