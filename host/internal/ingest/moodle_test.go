package ingest_test

import (
	"maps"
	"os"
	"strconv"
	"testing"
	"time"

	"cogdiag/host/internal/ingest"
)

// Moodle 5.0 wrote these reports for a made-up class, and expected.csv is from its database.
func TestMoodlesReportsAgreeWithItsDatabase(t *testing.T) {
	const dir = "testdata/moodle-5.0/"
	type answer struct {
		email, question string
		minute          int64
	}
	database, err := os.ReadFile(dir + "expected.csv")
	if err != nil {
		t.Fatal(err)
	}
	want := map[answer]float32{}
	for _, row := range cellsOf(string(database))[1:] {
		email, attemptState, finished, number, state, fraction := row[0], row[5], row[6], row[8], row[14], row[15]
		if attemptState == "finished" && state != "needsgrading" {
			when, _ := time.Parse(time.RFC3339, finished)
			score, _ := strconv.ParseFloat(fraction, 32) // It is blank for a question left out, which counts 0.
			want[answer{email, "Q" + number, when.Unix() / 60}] = float32(score)
		}
	}
	for name, zone := range map[string]string{
		"grades.csv":              "",
		"grades.xlsx":             "",
		"grades-libreoffice.xlsx": "Europe/London",
		"grades-new-york.csv":     "America/New_York",
	} {
		reading, err := ingest.OpenPaths([]string{dir + name}, ingest.Options{Format: ingest.Format{TimeZone: zone}})
		if err != nil {
			t.Fatal(err)
		}
		got, sheet := map[answer]float32{}, reading.Sheets[0]
		for _, row := range sheet.Rows {
			for i, score := range row.Scores {
				if score >= 0 {
					got[answer{row.Email, sheet.Columns[i].Heading, row.Time / 60e3}] = score
				}
			}
			if row.Time != 0 && row.LocalTime != (zone == "") {
				t.Errorf("%s, row %d: LocalTime is %t", name, row.Line, row.LocalTime)
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}
