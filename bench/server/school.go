package main

import (
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

const (
	shapesFile = "bench/shapes.csv"
	// schoolFiles matches the concepts, exercises, responses and students of a simulated school, and not its truth.
	schoolFiles = "[cers]*.csv"
	// midterm is a day in the middle of the simulated term.
	midterm = "2026-10-25"
)

// school is a simulated one, whose students learn and repeat exercises, with what a tour asks about.
type school struct {
	shape  string
	folder string
	// student is the first of them, and answers are their first attempts.
	student string
	answers []response
	// parent is a concept that has others under it.
	parent string
}

// simulate writes a school into a temporary folder.
func simulate(shape string) *school {
	rows := readCSV(shapesFile)
	at := slices.IndexFunc(rows, func(row []string) bool { return row[0] == shape })
	if at < 1 {
		log.Panicf("%s has no shape %q", shapesFile, shape)
	}
	s := &school{shape: shape, folder: must(os.MkdirTemp("", "cogdiag-school"))}
	arguments := []string{"simulate", s.folder, "--school", "--learning"}
	for column, size := range rows[at][1:] {
		arguments = append(arguments, fmt.Sprintf("--%s=%s", rows[0][column+1], size))
	}
	check(exec.Command(*program, arguments...).Run())

	s.student = readCSV(filepath.Join(s.folder, "students.csv"))[1][0]
	s.answers = readResponses(s.folder)[s.student]
	const parentColumn = 2
	for _, concept := range readCSV(filepath.Join(s.folder, "concepts.csv"))[1:] {
		if s.parent == "" {
			s.parent = concept[parentColumn]
		}
	}
	return s
}

func (s *school) deleteFiles() { check(os.RemoveAll(s.folder)) }

func readCSV(path string) [][]string {
	file := must(os.Open(path))
	defer file.Close()
	return must(csv.NewReader(file).ReadAll())
}
