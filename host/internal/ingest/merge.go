package ingest

import (
	"context"
	"io"
	"io/fs"
	"slices"

	"cogdiag/host/internal/change"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
)

// Read is [Open], with the sheets merged into the dataset as they would be by an upload to an empty one.
func Read(files fs.FS, options Options) (*dataset.Dataset, Notes, error) {
	return merged(Open(files, options))
}

// ReadPaths is [OpenPaths], with the sheets merged likewise.
func ReadPaths(paths []string, options Options) (*dataset.Dataset, Notes, error) {
	return merged(OpenPaths(paths, options))
}

// Upload returns what was read as package change takes it.
func (r *Reading) Upload() (change.Upload, error) {
	answers, err := change.ParseAnswers(r.from.Answers)
	options := change.Options{
		Answers: answers, Quizzes: r.from.Quizzes, InOrder: r.inOrder, RepeatsAreAttempts: r.from.Layout != "",
	}
	if !r.from.Untagged {
		options.Undescribed = r.from.undescribed
	}
	return change.Upload{Data: r.Data, Sheets: r.Sheets, Options: options}, err
}

func merged(reading *Reading, err error) (*dataset.Dataset, Notes, error) {
	if err != nil {
		return nil, nil, err
	}
	if len(reading.Sheets) == 0 {
		return reading.Data, reading.Notes, nil
	}
	decided, notes, err := reading.decide()
	if err != nil {
		return nil, nil, err
	}
	data, err := decided.Dataset()
	if err == nil && !slices.ContainsFunc(data.Exercises, isTagged) {
		err = reading.from.refuseUntagged()
	}
	if err != nil {
		return nil, nil, err
	}
	return data, notes, nil
}

// decide says what the sheets are. Its notes are the reading's, and then one for each decision.
func (r *Reading) decide() (*change.Change, Notes, error) {
	upload, err := r.Upload()
	if err != nil {
		return nil, nil, err
	}
	upload.InModel = r.from.Known
	decided, err := change.DecideAfresh(context.Background(), upload)
	if err != nil {
		return nil, nil, err
	}
	notes := r.Notes
	// A lone sheet can be nothing but a new quiz.
	if len(r.Sheets) == 1 && r.Data.Responses.Len() == 0 {
		return decided, notes, nil
	}
	for _, sheet := range decided.Sheets {
		notes = append(notes, message.New(
			"sheet_taken",
			"{decision}; students: {matched} known, {new} new; "+
				"marks: {added} added, {changed} changed, {removed} removed",
			sheet.Text,
			sheet.MatchedStudents,
			sheet.NewStudents,
			sheet.Added,
			sheet.Changed,
			sheet.Removed,
		))
	}
	return decided, notes, nil
}

// Imported is what [Import] wrote.
type Imported struct {
	// Data may lack the responses, of which there are so many.
	Data      *dataset.Dataset
	Responses int
	Notes     Notes
}

// Import is [ReadPaths] and then [WriteFolder]. If all the marks are in sheets, it writes them a student at a time, and
// so holds no more than four bytes of each.
func Import(paths []string, format Format, dir string) (Imported, error) {
	reading, err := OpenPaths(paths, Options{Format: format, Untagged: true})
	if err != nil {
		return Imported{}, err
	}
	if len(reading.Sheets) == 0 || reading.Data.Responses.Len() > 0 {
		data, notes, err := merged(reading, nil)
		if err != nil {
			return Imported{}, err
		}
		return Imported{data, data.Responses.Len(), notes}, WriteFolder(dir, data)
	}
	decided, notes, err := reading.decide()
	if err != nil {
		return Imported{}, err
	}
	outline, err := decided.Outline()
	if err != nil {
		return Imported{}, err
	}
	files := standardFiles(outline)
	for i := range files {
		switch files[i].name {
		case responsesFile:
			files[i].write = func(out io.Writer) error { return writeSheets(out, decided, reading.Sheets) }
		case studentsFile:
			files[i].needed = len(decided.Students) > 0 || slices.ContainsFunc(outline.Students, isDescribedStudent)
		}
	}
	return Imported{outline, decided.Added - decided.Removed, notes}, writeFiles(dir, outline, files)
}
