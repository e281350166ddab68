package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
)

func newPredictCommand(app *app) *cobra.Command {
	var pairsPath string
	command := &cobra.Command{
		Use:   "predict MODEL DIR --pairs PAIRS.csv",
		Short: "Predict students' scores on exercises",
		Long: `Writes the CSV student,exercise,probability for each pair: the expected score
if that were the student's next answer after those in DIR. A pair may have a
time at which it would be answered. DIR may hold students, exercises and
concepts that the model has never seen. A student with no answers is taken for
an average one.`,
		Example: `  cogdiag predict school.model school --pairs pairs.csv > predictions.csv`,
		Args:    operands("MODEL", "DIR"),
		RunE: func(command *cobra.Command, args []string) error {
			return predict(command.Context(), app, args[0], args[1], pairsPath)
		},
	}
	command.Flags().StringVar(&pairsPath, "pairs", "",
		"a CSV `FILE` with the columns student, exercise and, optionally, time")
	return command
}

func predict(ctx context.Context, app *app, modelPath, dir, pairsPath string) error {
	if pairsPath == "" {
		return errors.New("--pairs is missing; name a CSV file with the columns student and exercise")
	}
	rows, err := ingest.ReadPairs(pairsPath, app.format)
	if err != nil {
		return err
	}
	snapshot, data, err := app.openWithData(ctx, modelPath, dir)
	if err != nil {
		return err
	}
	pairs := make([]model.Pair, len(rows))
	for i, row := range rows {
		if !snapshot.Knows(row.Exercise) {
			cause := cmp.Or[error](snapshot.CheckExercise(row.Exercise), &model.UnknownExerciseError{ID: row.Exercise})
			return fmt.Errorf("%s, row %d: %w", pairsPath, row.Line, cause)
		}
		pairs[i] = model.Pair{Student: row.Student, Exercise: row.Exercise, Time: row.Time}
	}
	probabilities, err := snapshot.Predict(ctx, data, pairs)
	if err != nil {
		return err
	}
	return report.PredictionsCSV(results(), pairs, probabilities)
}
