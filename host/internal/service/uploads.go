package service

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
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
// nothing,
// and the error is [change.Unanswered]. A dry run returns the questions in its statement instead.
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
	concepts := nameSet{}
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
		reading.Notes = append(
			reading.Notes,
			message.New("marks_corrected", "marks that were corrected: {count}", decided.Changed),
		)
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

// deliver stores a change.
func (h *historyEditor) deliver(decided *change.Change) error {
	for _, student := range decided.Newcomers {
		if err := checkNewID("student", student.ID); err != nil {
			return err
		}
	}
	if err := bankChangesOf(decided).apply(h); err != nil {
		return err
	}
	err := errors.Join(
		h.ChangeBank(store.BankChange{Quizzes: decided.Quizzes}),
		h.PutStudents(decided.Students),
		h.putUnrecorded(decided.Newcomers),
		h.DeleteRecords(returnedKind, decided.Readmitted),
	)
	if err != nil {
		return err
	}
	h.summary.Students += len(decided.Newcomers)
	for _, sheet := range decided.Sheets {
		if sheet.Added+sheet.Changed+sheet.Removed > 0 {
			h.summary.Files = append(h.summary.Files, sheet.Place)
			h.summary.Quizzes = append(h.summary.Quizzes, sheet.QuizName)
		}
	}
	writer := historyWriter{historyEditor: h, checksEvents: h.Info().Responses > 0}
	if err := decided.EachHistory(writer.take); err != nil {
		return err
	}
	if err := writer.flush(); err != nil {
		return err
	}
	h.SetDetail(h.detail())
	return nil
}

// bankChangesOf returns what an upload says of exercises and concepts. What it leaves blank keeps its value.
func bankChangesOf(decided *change.Change) (c Changes) {
	given := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	for _, exercise := range decided.Exercises {
		edit := ExerciseChange{
			ID:         exercise.ID,
			Concepts:   exercise.Concepts,
			Text:       given(exercise.Text),
			Strategies: exercise.Strategies,
		}
		if exercise.Subjective {
			edit.Kind = "subjective"
		}
		c.Exercises = append(c.Exercises, edit)
	}
	for _, concept := range decided.Concepts {
		c.Concepts = append(c.Concepts, ConceptChange{concept.ID, given(concept.Name), given(concept.Parent)})
	}
	return c
}

// historyWriter stores how histories differ from the stored ones, many students at a time.
type historyWriter struct {
	*historyEditor
	// checksEvents is set if the dataset had responses, one of which may have an arriving event.
	checksEvents        bool
	additions, removals []dataset.Response
	corrections         []correction
}

func (w *historyWriter) take(history change.History) error {
	before := history.Before
	if len(before) == 0 && !history.IsNew {
		w.of(history.Student).WasListed = true
	}
	// After has the stored responses that stay in their order, and then those that are new.
	for i := range history.After {
		response := &history.After[i]
		if response.ID == 0 {
			w.additions = append(w.additions, *response)
			continue
		}
		for before[0].ID != response.ID {
			w.removals, before = append(w.removals, before[0]), before[1:]
		}
		if before[0] != *response {
			w.corrections = append(w.corrections, correction{before[0], *response})
		}
		before = before[1:]
	}
	w.removals = append(w.removals, before...)
	const atOnce = 1 << 15
	if len(w.additions)+len(w.corrections)+len(w.removals) < atOnce {
		return nil
	}
	return w.flush()
}

func (w *historyWriter) flush() error {
	if err := w.checkEvents(); err != nil {
		return err
	}
	err := errors.Join(w.remove(w.removals), w.correct(w.corrections), w.add(w.additions))
	w.additions, w.removals, w.corrections = w.additions[:0], w.removals[:0], w.corrections[:0]
	return err
}

// checkEvents refuses a new response whose event is stored. If that were the same student's, it would not be new.
func (w *historyWriter) checkEvents() error {
	var events []string
	for i := range w.additions {
		if event := w.additions[i].Event; event != "" && w.checksEvents {
			events = append(events, event)
		}
	}
	if len(events) == 0 {
		return nil
	}
	stored, err := w.ByEvent(events)
	if i := slices.IndexFunc(events, func(event string) bool { return stored[event].ID != 0 }); i >= 0 {
		return dataset.EventReused(events[i])
	}
	return err
}

// storedData is a stored dataset as package change reads it.
type storedData struct {
	reader store.Reader
	// secret is nil unless some student has been erased.
	secret []byte
}

func knownIn(r store.Reader) (change.Known, error) {
	secret, err := r.Record(erasedKind, secretKey)
	return storedData{r, secret}, err
}

func (d storedData) Bank() *dataset.Dataset { return d.reader.Bank() }

func (d storedData) Students() ([]dataset.Student, error) {
	ids, err := d.reader.Roster(store.Roster{})
	if err != nil {
		return nil, err
	}
	return d.reader.Students(ids)
}

func (d storedData) Student(id string) (dataset.Student, bool, error) {
	return currentStudent(d.reader, id)
}

func (d storedData) Responses(student string) ([]dataset.Response, error) {
	return responsesOf(d.reader, student)
}

func (d storedData) Superseded(student string) (superseded []dataset.Response, err error) {
	changes, err := changesOfStudent(d.reader, student)
	for _, c := range changes {
		superseded = append(superseded, c.Superseded()...)
	}
	return superseded, err
}

func (d storedData) WasErased(identifier dataset.Alias) (bool, error) {
	if d.secret == nil {
		return false, nil
	}
	found, err := d.reader.Record(erasedKind, erasedKey(d.secret, identifier))
	return found != nil, err
}
