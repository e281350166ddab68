package ingest_test

import (
	"slices"
	"strings"
	"testing"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

// These tests are of files that somebody has typed in, or opened and saved again.

func TestAnAccentIsTheSameInOneCharacterAndInTwo(t *testing.T) {
	for name, c := range map[string]struct {
		files folder
		want  string
	}{
		"an exercise that a log tags": {
			folder{"log.csv": "student,exercise,score,skill\n1,\u00e9,1,a\n2,e\u0301,0,a\n"},
			"1 é=1, 2 é=0 / é[a] / a",
		},
		"an exercise with no tags": {
			folder{"log.csv": "student,exercise,score\n1,\u00e9,1\n2,e\u0301,0\n"},
			"1 é=1, 2 é=0 / é[] / ",
		},
		"an exercise with a strategy": {
			folder{
				"responses.csv":  "student,exercise,score\n1,\u00e9,1\n",
				"exercises.csv":  "exercise,concepts\n\u00e9,\n",
				"strategies.csv": "exercise,strategy,concepts\ne\u0301,A,a\n",
			},
			"1 é=1 / é[a] / a",
		},
		"a student in a gradebook": {
			folder{"quiz.csv": "id,Q1,Q2\ne\u03011,1,0\n", "students.csv": "student,name\n\u00e91,Eve\n"},
			"é1(Eve) Q1=1 Q2=0 / Q1[] Q2[] / ",
		},
	} {
		data, _, err := c.files.read(ingest.Options{Untagged: true})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := spell(data); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnotherEncodingIsNeverMarkedOrKept(t *testing.T) {
	for name, files := range map[string]folder{
		"answers":          {"quiz.csv": "id,Q1,Q2\nKEY,\xe9,B\n501,\xe8,B\n"},
		"a key of one row": {"quiz.csv": "id,Q1,Q2\n501,è,B\n", "key.csv": "Q1,Q2\n\xe8,B\n"},
		"a class":          {"quiz.csv": "Class: 6\xe8me\nid,Q1,Q2\n501,1,0\n"},
	} {
		if _, err := files.open(ingest.Format{}); err == nil || message.Of(err).Code != "not_utf8" {
			t.Errorf("%s: got %v, want the encoding asked for", name, err)
		}
	}
}

func TestSittingsHaveTheirDatesInAnyForm(t *testing.T) {
	for _, c := range []struct {
		first, second string
		format        ingest.Format
	}{
		{"11/09/2026", "23/10/2026", ingest.Format{}},
		{"9/11/26", "10/23/26", ingest.Format{}},
		{"46276", "46318", ingest.Format{}},
		{"11.09.2026", "2026-10-23", ingest.Format{Dates: "dmy"}},
		{"2026-09-11 00:00", "2026-10-23 00:00", ingest.Format{TimeZone: "Asia/Tokyo"}},
	} {
		data, _, err := read(folder{
			"quizzes.csv":  "quiz,heading,exercise\nweek,Q1,q1\n",
			"sittings.csv": "sitting,quiz,date\na,week," + c.first + "\nb,week," + c.second + "\n",
		}, ingest.Options{Format: c.format})
		if err != nil {
			t.Errorf("%s: %v", c.first, err)
			continue
		}
		if got := data.Quizzes[0].Sittings; got[0].Date != "2026-09-11" || got[1].Date != "2026-10-23" {
			t.Errorf("%s: got %+v", c.first, got)
		}
	}
}

func TestSlipsAreNamedInANote(t *testing.T) {
	for want, changes := range map[string]folder{
		`different ones: "Add up", "add up";`: {"exercises.csv": "exercise,concepts\nq1,Add up\nq2,add up\n"},
		`different ones: "a b", "a\u00a0b.";`: {"exercises.csv": "exercise,concepts\nq1,a b\nq2,a\u00a0b.\n"},
		`different ones: "7A", "7a";`:         {"students.csv": "student,groups\n007,7a\nZoë,7A\n"},
		`different students: "007", "7";`:     {"students.csv": "student,name\n7,Bo\nZoë,Zoë\n"},
		`different ones: "Ratio", "ratio";`: {
			"responses.csv": "absent", "exercises.csv": "absent",
			"quiz.csv": "id,Q1,Q2\nTopic,Ratio,ratio\n501,1,0\n",
		},
		`not read: aliases.csv, row 1: no column "source"`: {"aliases.csv": "student,alias\n007,bond\n"},
	} {
		_, notes, err := read(changes, ingest.Options{})
		if err != nil || !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, want) }) {
			t.Errorf("got %q, %v\nwant a note with %s", notes, err, want)
		}
	}
	_, notes, err := read(folder{
		"exercises.csv": "exercise,concepts\nq1,1.1|11\nq2,1.10|1\n",
		"students.csv":  "student,groups\n007,7a\n70,7b\n",
	}, ingest.Options{})
	if err != nil || len(notes) > 0 {
		t.Errorf("ids that plainly differ gave %q, %v", notes, err)
	}
}
