package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// class times what a teacher's pages ask for. Accuracy is not measured, so the training is short.
func class(s *server, _ string) {
	dir := filepath.Join(s.dir, "school")
	check(exec.Command(*program, "simulate", dir, "--students", strconv.Itoa(*students), "--exercises", "7000", "--concepts", "700", "--answers", "100").Run())
	timed := func(what string, do func()) {
		began := time.Now()
		do()
		fmt.Printf("%-48s %6.0f ms\n", what, time.Since(began).Seconds()*1e3)
	}
	timed("upload", func() { s.upload(dir, "[cer]*.csv") })
	s.train(`{"settings": {"steps": 2, "text_components": 0}}`)
	s.train(`{"model": "factors", "settings": {"text_components": 0}}`)
	var first struct{ Students []struct{ ID string } }
	s.get(dataset+"/diagnoses?limit=1", &first)
	student := "/students/" + first.Students[0].ID
	for _, path := range []string{
		"", "/matrix?limit=100", "/summary", "/concepts/c001/needs", "/impact?version=2", student + "/diagnosis", student + "/next", "/files",
	} {
		timed("GET "+path, func() { s.get(dataset+path, nil) })
	}
}
