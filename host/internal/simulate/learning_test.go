package simulate

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
)

func TestFirstTriesFollowTheLevelOfTheirMoment(t *testing.T) {
	// With one exercise for each concept, a concept's expected score is that exercise's probability.
	data, truth := Generate(Config{Students: 600, Exercises: 12, Concepts: 12, Answers: 24, MaxTags: 1, Learning: true})
	var first, repeats struct{ count, excess float64 }
	r := data.Responses
	for i := range r.Len() {
		_, expected := truth.DiagnosisAt(int(r.Student[i]), time.UnixMilli(r.Time[i]-1))
		tally := &first
		if dataset.IsRepeat(r, i) {
			tally = &repeats
		}
		tally.count++
		tally.excess += float64(r.Score[i]) - expected[r.Exercise[i]]
	}
	if math.Abs(first.excess) > 1.5*math.Sqrt(first.count) || repeats.excess < 0.05*repeats.count {
		t.Errorf("first tries %+v should match the truth, and repeats %+v beat it", first, repeats)
	}
}

func TestStudentsLearnAndForget(t *testing.T) {
	data, truth := Generate(Config{Students: 200, Learning: true})
	_, unchanging := Generate(Config{Students: 200})
	termEnd := termStart.Add(termWeeks * week)
	var start, end, holidays float64
	fallen := 0
	for student := range data.Students {
		mean := func(when time.Time) float64 {
			_, expected := truth.DiagnosisAt(student, when)
			return stat.Mean(expected, nil)
		}
		start += mean(termStart) / 200
		end += mean(termEnd) / 200
		holidays += mean(termEnd.Add(6*week)) / 200
		if mean(termEnd) < mean(termStart) {
			fallen++
		}
		atFirst, _ := truth.DiagnosisAt(student, termStart)
		if always, _ := unchanging.DiagnosisAt(student, termEnd); !reflect.DeepEqual(atFirst, always) {
			t.Fatalf("student %d starts at %v, and without learning stays at %v", student, atFirst, always)
		}
		history := data.History(student)
		present, _ := truth.Diagnosis(student)
		atLast, _ := truth.DiagnosisAt(student, data.Response(int(history[len(history)-1])).When())
		if !reflect.DeepEqual(present, atLast) {
			t.Fatalf("student %d is at %v, but after their last answer at %v", student, present, atLast)
		}
	}
	if !(start+0.05 < holidays && holidays < end-0.01) || fallen == 0 || fallen > 50 {
		t.Errorf("the mean is %.3f, then %.3f, and %.3f six weeks later; %d students fell",
			start, end, holidays, fallen)
	}
}

func TestWriteLearning(t *testing.T) {
	config := Config{Students: 5, Exercises: 3, Concepts: 4, Answers: 50, MaxTags: 2, Learning: true}
	want, _ := Generate(config)
	for _, config.School = range []bool{false, true} {
		dir := t.TempDir()
		if _, err := Write(dir, config, 2); err != nil {
			t.Fatal(err)
		}
		data, notes, err := ingest.ReadPaths([]string{dir}, ingest.Options{})
		if err != nil || notes != nil {
			t.Fatalf("school %t: reading the folder gave %v, %v", config.School, notes, err)
		}
		if data.Responses.Len() != 250 || !reflect.DeepEqual(data.Responses, want.Responses) {
			t.Fatalf("school %t: the folder is not the generated data", config.School)
		}
		wantRows := map[string]int{truthFile: 5 * 4, weeklyFile: 5 * 4 * 13, "new/" + weeklyFile: 2 * 4 * 13}
		for name, rows := range wantRows {
			text, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil || strings.Count(string(text), "\n") != 1+rows {
				t.Errorf("%s should have %d rows: %v\n%s", name, rows, err, text)
			}
		}
	}
}

func TestATermOfQuizzesHasSittingsAndItsStudentsImprove(t *testing.T) {
	dir := t.TempDir()
	config := Config{Students: 60, Exercises: 50, Concepts: 4, Answers: 1, MaxTags: 1, Quizzes: 8}
	if _, err := Write(dir, config, 0); err != nil {
		t.Fatal(err)
	}
	data, truth := Generate(config)
	questions := 0
	for _, quiz := range data.Quizzes {
		questions += len(quiz.Questions)
	}
	written, err := os.ReadFile(filepath.Join(dir, "sittings.csv"))
	if err != nil || len(data.Quizzes) != 8 || questions != 50 || !strings.Contains(string(written), "2026-09-11") {
		t.Errorf("%d quizzes ask %d questions, in these sittings: %s %v", len(data.Quizzes), questions, written, err)
	}
	improved := 0
	for student := range data.Students {
		_, before := truth.DiagnosisAt(student, termStart)
		_, after := truth.Diagnosis(student)
		if stat.Mean(after, nil) > stat.Mean(before, nil) {
			improved++
		}
	}
	if improved < 50 {
		t.Errorf("only %d of 60 students improve", improved)
	}
}
