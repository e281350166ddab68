package ingest_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

func TestTwoLogsThatBothNumberTheirQuestionsFromOneAreAskedAbout(t *testing.T) {
	marks := func(class, quiz string) *fstest.MapFile {
		text := "student,exercise,score\n"
		for student := range 6 {
			text += fmt.Sprintf("%[1]s%[2]d,%[3]sQ1,1\n%[1]s%[2]d,%[3]sQ2,0\n", class, student, quiz)
		}
		return &fstest.MapFile{Data: []byte(text)}
	}
	for name, test := range map[string]struct {
		second        *fstest.MapFile
		quizzes, code string
	}{
		"the same class":   {marks("a", ""), "", "question_numbers_reused"},
		"said to be same":  {marks("a", ""), "same", ""},
		"another class":    {marks("b", ""), "", ""},
		"ids of their own": {marks("a", "week2:"), "", ""},
	} {
		files := fstest.MapFS{"week1.csv": marks("a", ""), "week2.csv": test.second}
		data, _, err := ingest.Read(files, ingest.Options{Format: ingest.Format{Quizzes: test.quizzes}, Untagged: true})
		switch {
		case test.code != "" && (err == nil || message.Of(err).Code != test.code):
			t.Errorf("%s: got %v, and not %s", name, err, test.code)
		case test.code == "" && (err != nil || data.Responses.Len() != 24):
			t.Errorf("%s: the 24 answers were not read: %v", name, err)
		}
	}
}
