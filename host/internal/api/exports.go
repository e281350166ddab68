package api

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/service"
)

const exportNote = "The headers Cogdiag-Model, Cogdiag-Model-Version and Cogdiag-Exported say what made it, and when."

// CursorQuery limits an export to the students who have changed.
type CursorQuery struct {
	ChangedSince string `query:"changed_since" doc:"The Cogdiag-Cursor header of the last export, or start."`
}

type exportInput struct {
	DatasetPath
	ClassQuery
	ConceptQuery
	CursorQuery
}

type datasetExportInput struct {
	DatasetPath
	CursorQuery
}

// diagnosisTable is a form in which all the diagnoses can be downloaded.
type diagnosisTable struct {
	name, id, summary, contentType string
	newWriter                      func(io.Writer) report.Writer
}

var diagnosisTables = []diagnosisTable{
	{"diagnoses.csv", "export-diagnoses",
		"Download the diagnoses, a row for each student and concept", csvType, report.NewCSV},
	{"diagnoses-wide.csv", "export-wide-diagnoses",
		"Download the expected scores, a row for each student", csvType, report.NewWideCSV},
	{"mastery-wide.csv", "export-wide-mastery",
		"Download the masteries, a row for each student", csvType, report.NewWideMasteryCSV},
	{"diagnoses.xlsx", "export-workbook",
		"Download the diagnoses as a workbook", xlsxType, report.NewXLSX},
	{"class.xlsx", "export-class-workbook",
		"Download a workbook of verdicts, with the students' names and classes", xlsxType, report.NewClassXLSX},
}

func (s *server) exporter(table diagnosisTable) func(context.Context, *exportInput, *none) (file, error) {
	return func(ctx context.Context, in *exportInput, _ *none) (file, error) {
		q, err := in.question(in.DatasetPath, in.Concepts...)
		if err != nil {
			return file{}, err
		}
		export, err := s.service.ExportDiagnoses(ctx, identityOf(ctx), q, in.ChangedSince)
		if err != nil {
			return file{}, err
		}
		write := func(out io.Writer) error {
			writer := table.newWriter(out)
			// Programs rely on the columns of a plain CSV file, so it gains more only when a cursor is asked for.
			if table.contentType != csvType || export.Cursor != "" {
				report.PutStamp(writer, report.Stamp{Model: export.Model, Version: export.Version, Time: export.Time})
			}
			return report.WriteAll(writer, export.Value)
		}
		subject := in.Dataset
		if len(in.Groups) > 0 { // A teacher of two classes has to tell their files apart.
			subject += "-" + safeFileName(strings.Join(in.Groups, " "))
		}
		return file{name: subject + "-" + table.name, write: write, header: exportHeader(export)}, nil
	}
}

func (s *server) exportDataset(ctx context.Context, in *datasetExportInput, _ *none) (file, error) {
	export, err := s.service.ExportDataset(ctx, identityOf(ctx), in.Dataset, in.ChangedSince)
	write := func(out io.Writer) error { return ingest.WriteZip(out, export.Value) }
	return file{name: in.Dataset + ".zip", write: write, header: exportHeader(export)}, err
}

func exportHeader[T any](export service.Export[T]) http.Header {
	header := http.Header{}
	header.Set("Cogdiag-Exported", export.Time.Format(time.RFC3339))
	if export.Model != "" {
		header.Set("Cogdiag-Model", export.Model)
		header.Set("Cogdiag-Model-Version", strconv.Itoa(export.Version))
	}
	if export.Cursor != "" {
		header.Set("Cogdiag-Cursor", export.Cursor)
		header.Set("Cogdiag-Complete", strconv.FormatBool(export.IsComplete))
	}
	return header
}
