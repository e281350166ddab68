// Command dina times the dina plugin's Fit through its real process, and prints the median in seconds.
// compare.R runs it beside the R package CDM, on the same two matrices:
//
//	dina PLUGIN ANSWERS Q TOLERANCE
//
// ANSWERS has a line for each student and Q one for each exercise, of 0s and 1s with nothing between them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"cogdiag/sdk"
	"cogdiag/sdk/client"
)

const runs = 5

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) != 4 {
		return errors.New("usage: dina PLUGIN ANSWERS Q TOLERANCE")
	}
	answers, answersErr := os.ReadFile(args[1])
	q, qErr := os.ReadFile(args[2])
	if err := errors.Join(answersErr, qErr); err != nil {
		return err
	}
	process, err := client.Start(ctx, client.Command{Path: args[0], Env: os.Environ()})
	if err != nil {
		return err
	}
	defer process.Stop()
	models := process.Models()
	dina := slices.IndexFunc(models, func(m client.Model) bool { return m.Name == "dina" })
	estimator := client.Bind(models[dina], process).(sdk.Estimator)
	request := newRequest(strings.Fields(string(answers)), strings.Fields(string(q)))
	request.Options, err = sdk.ResolveOptions(estimator.Describe().Options, sdk.Options{"tolerance": args[3]})
	if err != nil {
		return err
	}
	var seconds []float64
	for range runs {
		start := time.Now()
		if _, err := estimator.Fit(ctx, request); err != nil {
			return err
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	slices.Sort(seconds)
	fmt.Println(seconds[runs/2])
	return nil
}

func newRequest(answers, q []string) *sdk.FitRequest {
	request := &sdk.FitRequest{Cohort: sdk.Cohort{Students: len(answers)}, Progress: func(sdk.Progress) {}}
	bank, responses := &request.Bank, &request.Responses
	bank.KnownExercises, bank.KnownConcepts, bank.Subjective = len(q), len(q[0]), make([]bool, len(q))
	for concept := range bank.KnownConcepts {
		bank.Concepts = append(bank.Concepts, strconv.Itoa(concept))
	}
	for exercise, line := range q {
		var tags []int32
		for concept, digit := range line {
			if digit == '1' {
				tags = append(tags, int32(concept))
			}
		}
		bank.Exercises = append(bank.Exercises, strconv.Itoa(exercise))
		bank.Tags.Append(tags...)
	}
	for student, line := range answers {
		for exercise, digit := range line {
			responses.Student = append(responses.Student, int32(student))
			responses.Exercise = append(responses.Exercise, int32(exercise))
			responses.Score = append(responses.Score, float32(digit-'0'))
		}
	}
	return request
}
