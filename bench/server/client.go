package main

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
)

// dataset is the path of the dataset that most measurements use.
const dataset = "/v1/datasets/bench"

// errRefused is wrapped by the error for a request or job that the server will not do.
var errRefused = errors.New("refused")

// problem is an answer that is an error.
type problem struct {
	Status       int
	Code, Detail string
}

func (p *problem) Error() string { return fmt.Sprint(p.Status, " ", p.Detail) }

// try makes a request, whose header is names and values in turn. The answer goes into a buffer, or is decoded into
// any other value, or is dropped if into is nil.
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
		_ = decode(response.Body, refusal) // The status says enough without it.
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
		err = decode(response.Body, into)
	}
	return err
}

// decode lets a struct do without tags.
func decode(body io.Reader, into any) error {
	return json.UnmarshalRead(body, into, json.MatchCaseInsensitiveNames(true))
}

func (s *server) call(method, path string, body []byte, into any, header ...string) {
	check(s.try(method, path, body, into, header...))
}

func (s *server) get(path string, into any) { s.call(http.MethodGet, path, nil, into) }

// formOf returns the files of a folder that match pattern, as a body and its header.
func formOf(dir, pattern string) ([]byte, []string) {
	files := map[string]string{}
	for _, path := range must(filepath.Glob(filepath.Join(dir, pattern))) {
		files[filepath.Base(path)] = string(must(os.ReadFile(path)))
	}
	return formOfFiles(files)
}

// formOfFiles returns some files, which go by name, as a body and its header.
func formOfFiles(files map[string]string) (body []byte, header []string) {
	var content bytes.Buffer
	form := multipart.NewWriter(&content)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		part := must(form.CreateFormFile("files", name))
		must(io.WriteString(part, files[name]))
	}
	check(form.Close())
	return content.Bytes(), []string{"Content-Type", form.FormDataContentType()}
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
