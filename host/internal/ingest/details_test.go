package ingest_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

func TestAWrittenAnswerThatIsCutShowsItAndIsNoted(t *testing.T) {
	essay := strings.Repeat("é", dataset.MaxChoiceBytes)
	for layout, text := range map[string]string{
		"a log": "student,exercise,score,choice\nada,why,1," + essay + "\n",
		"a form": "Timestamp,Username,Total score,Why?,Why? [Score],Why? [Feedback]\n" +
			"2026-09-14 08:30,ada@x.test,1.00 / 1," + essay + ",1.00 / 1,\n",
	} {
		files := fstest.MapFS{"answers.csv": {Data: []byte(text)}}
		data, notes, err := ingest.Read(files, ingest.Options{Untagged: true})
		if err != nil {
			t.Fatalf("%s: %v", layout, err)
		}
		if choice := data.Response(0).Choice; choice != strings.Repeat("é", 498)+"…" {
			t.Errorf("%s: the choice is %q", layout, choice)
		}
		if !slices.ContainsFunc(notes, func(note message.Message) bool { return note.Code == "choices_cut" }) {
			t.Errorf("%s: the notes are %v", layout, notes)
		}
	}
}
