package service

import (
	"context"
	"errors"
	"io/fs"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/set"
	"cogdiag/host/internal/store"
)

// Upload is files on their way into a dataset, which is made if there is none.
type Upload struct {
	Dataset string
	Files   fs.FS
	Options ingest.Options
	// Replace empties the dataset first. DryRun only says what would happen.
	Replace, DryRun bool
}

// Delivery is marks, tags and students on their way into a dataset, whether from files or from a platform.
type Delivery struct {
	Dataset string
	// Action names it in the audit trail and among the dataset's changes.
	Action string
	change.Upload
	Replace, DryRun bool
}

// Reading says what an upload held, and what became of it.
type Reading struct {
	Change   int    `json:"change,omitzero" required:"false" doc:"The id by which to undo it. It is left out if nothing was stored."`
	Read     Counts `json:"read" doc:"What the files hold."`
	Untagged int    `json:"untagged_exercises" doc:"How many of the dataset's exercises are left with no concept."`
	change.Statement
	Notes []message.Message `json:"notes" doc:"What was skipped, assumed or decided, a sentence each."`
}

// Import reads files, and delivers what they hold. The files themselves are not kept.
func (s *Service) Import(ctx context.Context, who auth.Identity, upload Upload) (Reading, error) {
	if !upload.Replace { // A platform sends its bank first, and the answers as they happen.
		upload.Options.Responses = ingest.Optional
	}
	quizzes := 0
	bank, err := s.Bank(ctx, who, upload.Dataset)
	if err != nil && !errors.Is(err, message.ErrNotFound) {
		return Reading{}, err
	}
	if err == nil && !upload.Replace && len(bank.Exercises) > 0 {
		quizzes = len(bank.Quizzes)
		upload.Options.Known = func(exercise string) bool {
			_, ok := bank.ExerciseIndex(exercise)
			return ok
		}
	}
	read, err := ingest.Open(upload.Files, upload.Options)
	if err != nil {
		return Reading{}, err
	}
	if len(read.Sheets)+len(read.Data.Students)+len(read.Data.Exercises)+len(read.Data.Concepts) == 0 {
		return Reading{}, message.Invalid("", "upload_is_empty",
			"the files hold no answers, exercises, concepts or students; check that they are the right ones")
	}
	if err := checkSheetCount(len(read.Sheets), quizzes); err != nil {
		return Reading{}, err
	}
	delivery := Delivery{
		Dataset: upload.Dataset,
		Action:  "upload-files",
		Replace: upload.Replace,
		DryRun:  upload.DryRun,
	}
	if upload.Replace {
		delivery.Action = "replace-dataset"
	}
	if delivery.Upload, err = read.Upload(); err != nil {
		return Reading{}, err
	}
	reading, err := s.Deliver(ctx, who, delivery)
	reading.Notes = append(read.Notes, reading.Notes...)
	return reading, err
}

// checkSheetCount bounds an upload's cost, during which other writers wait: each sheet is compared with every quiz, and
// with the sheets before it.
func checkSheetCount(sheets, quizzes int) error {
	const mostComparisons = 50_000
	if sheets > 1 && sheets*(quizzes+sheets/2) > mostComparisons {
		return message.Invalid("files", "too_many_gradebooks",
			"{sheets} gradebooks are too many to compare with each other and with {quizzes} stored quizzes; "+
				"send them in parts", sheets, quizzes)
	}
	return nil
}

// Deliver makes a change by the rules of package change, whole or not at all. While a question is open it stores
// nothing, and the error is [change.Unanswered]. A dry run returns the questions in its statement instead.
func (s *Service) Deliver(ctx context.Context, who auth.Identity, delivery Delivery) (reading Reading, err error) {
	if err := reserveToDecide(ctx, delivery.Upload); err != nil {
		return reading, err
	}
	var lasting []store.Record
	if delivery.Replace {
		if lasting, err = s.lastingRecords(ctx, who, delivery.Dataset); err != nil {
			return reading, err
		}
	}
	edit := store.Edit{Dataset: delivery.Dataset, Action: delivery.Action, Create: true, Replace: delivery.Replace}
	id, err := s.editUndoably(ctx, who, edit, func(h *historyEditor) error {
		if err := h.PutRecords(lasting); err != nil {
			return err
		}
		known, err := knownIn(h)
		if err != nil {
			return err
		}
		decided, err := change.Decide(ctx, known, delivery.Upload)
		if err != nil {
			return err
		}
		if err := decided.Err(); err != nil && !delivery.DryRun {
			return err
		}
		if err := h.deliver(decided); err != nil {
			return err
		}
		reading = readingOf(decided, h.Bank())
		return rollBackIf(delivery.DryRun)
	})
	if err == nil && delivery.Replace {
		s.compactLater(ctx, who)
	}
	reading.Change = id
	return reading, exceptDryRun(err)
}

func readingOf(decided *change.Change, bank *dataset.Dataset) Reading {
	concepts := set.Set[string]{}
	for _, concept := range decided.Concepts {
		concepts[concept.ID] = true
	}
	for _, exercise := range decided.Exercises {
		for _, concept := range exercise.Concepts {
			concepts[concept] = true
		}
	}
	reading := Reading{
		Read:      Counts{decided.Read.Students, decided.Read.Exercises, len(concepts), decided.Read.Responses},
		Untagged:  countUntagged(bank.Exercises),
		Statement: decided.Statement,
	}
	for _, sheet := range decided.Sheets {
		reading.Notes = append(reading.Notes, sheet.Text)
	}
	if decided.Unchanged > 0 {
		reading.Notes = append(reading.Notes, message.New("responses_repeated",
			"responses that the dataset already had, and that were not added again: {count}", decided.Unchanged))
	}
	if decided.Changed > 0 {
		reading.Notes = append(reading.Notes, message.New("marks_corrected",
			"marks that were corrected: {count}", decided.Changed))
	}
	return reading
}

// QuestionsOf returns the questions that an error leaves open, if it is an upload's.
func QuestionsOf(err error) []change.Question {
	if open, ok := errors.AsType[*change.Unanswered](err); ok {
		return open.Statement.Questions
	}
	doubt, ok := errors.AsType[*ingest.Doubt](err)
	if !ok {
		return nil
	}
	why := message.Of(doubt.Cause)
	question := change.Question{ID: "reading", Kind: "reading", Code: why.Code, Text: why, Required: true}
	for _, choice := range doubt.Choices {
		shown := change.Choice{Label: choice.Label}
		for _, option := range choice.Options {
			shown.Options = append(shown.Options, change.Parameter(option))
		}
		question.Choices = append(question.Choices, shown)
	}
	return []change.Question{question}
}
