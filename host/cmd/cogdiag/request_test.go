package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// oneTry keeps no connection, because Go repeats some requests that fail on a kept one.
var oneTry = &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableKeepAlives: true}}

// exchange sends a request for a route, "METHOD PATH", and fails unless it succeeds. A body is JSON, unless it is a zip.
func exchange(url, key, route, body string) (http.Header, []byte, error) {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, url+path, strings.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	if strings.HasPrefix(body, "PK") {
		request.Header.Set("Content-Type", "application/zip")
	}
	response, err := oneTry.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s: %s", route, response.Status, answer)
	}
	return response.Header, answer, err
}
