package ingest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"cogdiag/host/internal/dataset"
)

var awkwardIDs = []string{
	"007", "NA", "-", "null", "'quoted", "'=1", "=1+1", "-5", "@home",
	"Total", "Average", "student", "exercise", "max_score", "```",
	"a,b", `say "hi"`, "two\nlines", "a\rb", " padded\r\r\nid ", "tab\there", "bell\a",
	"\ufeffmark", "sep=;", "分数", "1.0", "#N/A",
}

func TestAnExportReadsBackAsTheSameHistory(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		sometimes := func() bool { return random.IntN(3) == 0 }
		anyID := func(among int) string { return CleanCell(awkwardIDs[(int(seed)+random.IntN(among))%len(awkwardIDs)]) }
		var builder dataset.Builder
		for i := range 1 + random.IntN(30) {
			response := dataset.Response{Student: anyID(3), Exercise: anyID(4), Score: random.Float32()}
			response.Arrival = int64(i / 4 * int(seed%2))
			if sometimes() {
				response.MaxScore = float32(1+random.IntN(40)) / 10
			}
			if sometimes() {
				response.Time, response.DateOnly = int64(20_000+random.IntN(3))*secondsPerDay*1e3, sometimes()
			}
			if sometimes() {
				response.Order = random.Int64N(5)
			}
			if sometimes() {
				response.Choice = anyID(30)
				response.Event = fmt.Sprint(anyID(30), i, "e")
				response.Sitting = fmt.Sprint(i, ":", anyID(30))
			}
			if err := builder.AddResponse(response); err != nil {
				t.Fatal(err)
			}
		}
		data, _ := builder.Build()
		var packed bytes.Buffer
		if err := WriteZip(&packed, data); err != nil {
			t.Fatal(err)
		}
		archive, _ := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
		again, _, err := Read(archive, Options{Untagged: true})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		got, want := historyOf(again), historyOf(data)
		gotSteps, wantSteps := again.Responses.Order, data.Responses.Order
		if !slices.Equal(got, want) || !slices.Equal(gotSteps, wantSteps) {
			t.Fatalf("seed %d: got %v in steps %v, want %v in %v", seed, got, gotSteps, want, wantSteps)
		}
	}
}

// historyOf returns the responses without what only decides their steps.
func historyOf(data *dataset.Dataset) (responses []dataset.Response) {
	for i := range data.Responses.Len() {
		response := data.Response(i)
		response.Order, response.Arrival, response.MaxScore = 0, 0, response.FullMarks()
		responses = append(responses, response)
	}
	return responses
}

func TestAColumnOfOurNameWithOtherContentLosesNoRow(t *testing.T) {
	long := strings.Repeat("é", 600)
	for column, cells := range map[string][3]string{
		"event": {"answered", "answered", ""}, "Event": {"7", "7", "7"}, "order": {"1", "2", "last"},
		"sitting": {"am", "am", "pm"}, "choice": {long, "\xff", "B"},
	} {
		rows := fmt.Sprintf("a,q,0,%s\na,q,1,%s\nb,q,1,%s\n", cells[0], cells[1], cells[2])
		text := "student,exercise,score," + column + "\n" + rows
		data, _, err := Read(fstest.MapFS{responsesFile: {Data: []byte(text)}}, Options{Untagged: true})
		if err != nil || data.Responses.Len() != 3 {
			t.Fatalf("%s: %v, %v", column, data, err)
		}
		first := data.Response(0)
		kept := strings.TrimSuffix(first.Choice, "…")
		if first.Event+first.Sitting != "" || first.Order != 0 || !strings.HasPrefix(long, kept) {
			t.Errorf("%s: got %+v", column, first)
		}
	}
}
