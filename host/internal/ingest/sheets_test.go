package ingest_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	json "github.com/go-json-experiment/json/v1"
	"github.com/rogpeppe/go-internal/txtar"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

func (f folder) open(format ingest.Format) (*ingest.Reading, error) {
	files := fstest.MapFS{}
	for name, text := range f {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return ingest.Open(files, ingest.Options{Format: format, Untagged: true})
}

// outcome writes out what was read, or the error's code and the options of its choices.
func outcome(reading *ingest.Reading, err error) string {
	if err != nil {
		text := "refused: " + message.Of(err).Code
		if open, ok := errors.AsType[*ingest.Doubt](err); ok {
			for _, choice := range open.Choices {
				text += fmt.Sprintf(" [%s=%s]", choice.Options[0].Name, choice.Options[0].Value)
			}
		}
		return text + "\n"
	}
	var lines []string
	if reading.Data.Responses.Len() > 0 {
		lines = append(lines, strings.TrimSpace(spell(reading.Data)))
	}
	for _, sheet := range reading.Sheets {
		var headings []string
		for _, column := range sheet.Columns {
			heading := column.Heading
			if column.MaxScore > 0 {
				heading += fmt.Sprintf("/%g", column.MaxScore)
			}
			if column.Concepts != nil {
				heading += fmt.Sprint(column.Concepts)
			}
			headings = append(headings, heading)
		}
		lines = append(lines, filled(sheet.Platform, sheet.Date, strings.Join(headings, " | ")))
		for _, row := range sheet.Rows {
			lines = append(lines, spellRow(row))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func filled(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// spellRow writes #id, email, name, groups, time and then the scores, with - for a blank and the choice after a colon.
func spellRow(row dataset.Row) string {
	parts := []string{strings.TrimSuffix("#"+row.ID, "#"), row.Email, row.Name}
	if row.Groups != nil {
		parts = append(parts, fmt.Sprint(row.Groups))
	}
	if row.Time != 0 {
		parts = append(parts, time.UnixMilli(row.Time).UTC().Format("@Jan2T15:04"))
	}
	parts = append(parts, "=")
	for i, score := range row.Scores {
		text := strings.NewReplacer("-1", "-", "-2", "absent").Replace(fmt.Sprintf("%.2g", score))
		if row.Choices != nil && row.Choices[i] != "" {
			text += ":" + row.Choices[i]
		}
		parts = append(parts, text)
	}
	return filled(parts...)
}

// sheetCase is some files, and what they give under each format.
type sheetCase struct {
	files folder
	// wants goes by the format in JSON.
	wants map[string]string
}

// sheetCases reads the archives in testdata. An entry is "CASE/FILE", or "CASE/want" with any format after it.
func sheetCases(tb testing.TB) map[string]sheetCase {
	paths, _ := filepath.Glob("testdata/*.txtar")
	cases := map[string]sheetCase{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		for _, entry := range archive.Files {
			name, file, _ := strings.Cut(entry.Name, "/")
			if cases[name].files == nil {
				cases[name] = sheetCase{files: folder{}, wants: map[string]string{}}
			}
			text := strings.TrimSpace(string(entry.Data)) + "\n"
			if format, isWant := strings.CutPrefix(file, "want"); isWant {
				cases[name].wants["{"+format+"}"] = text
			} else {
				cases[name].files[file] = text
			}
		}
	}
	return cases
}

func TestSheetsAsTheyAreWrittenAndSaved(t *testing.T) {
	cases := sheetCases(t)
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		for options, want := range cases[name].wants {
			var format ingest.Format
			if err := json.Unmarshal([]byte(options), &format); err != nil {
				t.Fatal(name, err)
			}
			for _, extension := range []string{".csv", ".tsv", ".xlsx"} {
				files := folder{}
				for file, text := range cases[name].files {
					switch extension {
					case ".tsv":
						text = "\ufeff" + strings.ReplaceAll(delimited(cellsOf(text), '\t'), "\n", "\r\n")
					case ".xlsx":
						text = workbook(t, folder{"Data": text}, nil)
					}
					files[file] = text
				}
				reading, err := files.open(format)
				if got := outcome(reading, err); got != want {
					t.Errorf("%s as %s with %s: %v\n%swant\n%s", name, extension, options, err, got, want)
					break
				}
			}
		}
	}
}
