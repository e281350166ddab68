// Command bridge times calls to a plugin that does no work, such as idle.py:
//
//	bridge COGDIAG DIR PLUGIN
//
// It first has COGDIAG train and diagnose on DIR with this program as the plugin, to record real requests with
// simplecd's parameters. It then sends the last step, and one student's diagnosis, to PLUGIN again and again.
package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
	"cogdiag/sdk/server"
)

const (
	calls        = 1000
	recorderName = "cogdiag-plugin-recorder"
)

func main() {
	if filepath.Base(os.Args[0]) == recorderName {
		server.Serve(newRecorder(filepath.Dir(os.Args[0])))
	} else if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 3 {
		return errors.New("usage: bridge COGDIAG DIR PLUGIN")
	}
	var (
		step  sdk.StepRequest
		model sdk.InteractionModel
		query sdk.InteractionQuery
	)
	recorded := map[string]any{stepFile: &step, modelFile: &model, queryFile: &query}
	if err := record(ctx, args[0], args[1], recorded); err != nil {
		return err
	}
	query.Vectors.Students = query.Vectors.Students.RowRange(0, 1)

	process, err := client.Start(ctx, client.Command{Path: args[2], Env: os.Environ()})
	if err != nil {
		return err
	}
	defer process.Stop()
	idle, ok := client.Bind(process.Models()[0], process).(sdk.Interaction)
	if !ok {
		return fmt.Errorf("%s is not an interaction", args[2])
	}
	scorer, err := idle.Load(ctx, &model)
	if err != nil {
		return err
	}
	stepName := fmt.Sprintf("a step of %d students, %d exercises and %d pairs",
		step.Vectors.Students.Rows, step.Vectors.Exercises.Rows, step.Pairs.Len())
	diagnosisName := fmt.Sprintf("a diagnosis of %d concepts by %d exercises", len(query.Concepts), len(query.Grid))
	return errors.Join(
		measure(stepName, func() (any, error) { return idle.Step(ctx, &step) }),
		measure(diagnosisName, func() (any, error) { return scorer.Score(ctx, &query) }))
}

// record fills each request from the recorder's file of that name.
func record(ctx context.Context, host, data string, requests map[string]any) error {
	dir, err := os.MkdirTemp("", "bridge")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.Symlink(self, filepath.Join(dir, recorderName)); err != nil {
		return err
	}
	trained := filepath.Join(dir, "trained")
	for _, args := range [][]string{
		{"train", data, "--model", "recorder", "--set", "steps=10", "--out", trained},
		{"diagnose", trained, data, "--format", "csv"},
	} {
		command := exec.CommandContext(ctx, host, append(args, "--plugin-dir", dir)...)
		command.Stderr = os.Stderr
		if err := command.Run(); err != nil {
			return err
		}
	}
	for name, request := range requests {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if err := errors.Join(gob.NewDecoder(file).Decode(request), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func measure(what string, call func() (any, error)) error {
	times := make([]float64, calls)
	for i := range times {
		start := time.Now()
		if _, err := call(); err != nil {
			return err
		}
		times[i] = 1000 * time.Since(start).Seconds()
	}
	slices.Sort(times)
	fmt.Printf("%s: median %.2f ms, 90th percentile %.2f ms\n", what, times[calls/2], times[calls*9/10])
	return nil
}
