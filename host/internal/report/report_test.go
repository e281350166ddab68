package report

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/sdk/tensor"
)

func TestFiguresAreWhatStrconvGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float32{
		0, 1, 0.5, 0.001, 0.01, 0.1, 0.09999997, 0.009999998, 0.9999996, 1e-7, 2.5, 999999, 1e6, 0.1015625, 0.0078125,
	}
	for range 100_000 {
		values = append(values, random.Float32()*float32(math.Pow10(1-random.IntN(6))))
	}
	for _, value := range values {
		got := string(appendFigure([]byte("0"), value, ""))
		if want := "0" + strconv.FormatFloat(float64(value), 'g', 6, 64); got != want {
			t.Fatalf("%v is written as %s, want %s", value, got, want)
		}
	}
}

func example(student dataset.Student) *analysis.Diagnoses {
	none := float32(math.NaN())
	row := func(values ...float32) tensor.Matrix { return tensor.Wrap(1, len(values), values) }
	return analysis.Judge(&model.Diagnoses{
		Students: []dataset.Student{student},
		Concepts: []dataset.Concept{
			{ID: "a", Name: "Angles"}, {ID: "1/2", Name: "分数"}, {ID: "c"},
			{ID: "d", Name: "Area"}, {ID: "e", Name: "Sets"},
		},
		Mastery: row(0.9, 0.123456789, 0.1, 0.5, none), Expected: row(0.8, 0.42, 0.1, 0.5, none),
		Low: row(0.7, 0.3, 0.02, none, none), High: row(0.9, 0.55, 0.4, none, none),
		Departure: row(0.1, -0.6, -2, 0, none), Evidence: row(10, 9, 2, 0, 0), Earned: row(8.5, 2, 0, 0, 0),
	}, dataset.Settings{})
}

func render(t *testing.T, newWriter func(io.Writer) Writer, students ...dataset.Student) string {
	t.Helper()
	var out bytes.Buffer
	writer := newWriter(&out)
	for _, student := range students {
		if err := writer.Write(example(student)); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTheTableGroupsConceptsByVerdict(t *testing.T) {
	const want = `Student 007 (Ada �[2J L)
  Needs work:
    分数     answered 2 of 9 right      likely to score 30-55%   weak for this student
  Secure:
    Angles   answered 8.5 of 10 right   likely to score 70-90%
  Under three answers, so not judged:
    c        answered 0 of 2 right      likely to score 2-40%
  No answers, so inferred from other concepts:
    Area                                likely to score about 50%
  No exercises, so no estimate:
    Sets
`
	if got := render(t, NewTable, dataset.Student{ID: "007", Name: "Ada \x1b[2J\nL"}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCSVKeepsIDsButRunsNoFormula(t *testing.T) {
	for id, want := range map[string]string{
		"007": "007", "-12": "-12", "a,\"b\"\nc": "a,\"b\"\nc", "=1+1": "'=1+1", "@SUM(A1)": "'@SUM(A1)",
	} {
		rows, err := csv.NewReader(strings.NewReader(render(t, NewCSV, dataset.Student{ID: id}))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for i, row := range map[int][]string{
			0: {
				"student", "concept", "mastery", "expected_score", "low", "high", "evidence", "earned",
				"standing", "verdict",
			},
			2: {want, "1/2", "0.123457", "0.42", "0.3", "0.55", "9", "2", "weak", "needs_work"},
			5: {want, "e", "", "", "", "", "0", "0", "unknown", "unknown"},
		} {
			if !slices.Equal(rows[i], row) {
				t.Errorf("row %d is %q, want %q", i, rows[i], row)
			}
		}
	}
}

func TestJSONIsTheDocumentThatItsSchemaDescribes(t *testing.T) {
	warnings := []message.Message{message.Quote("a", "one"), message.Quote("b", `"two"`)}
	heading := Heading{Model: "maths", Version: 2, Warnings: warnings}
	students := slices.Repeat([]dataset.Student{{ID: "=\"\x1b", Name: "Ada"}}, 3)
	for count := range len(students) + 1 {
		var document DiagnosisDocument
		written := render(t, func(out io.Writer) Writer { return NewJSON(out, heading) }, students[:count]...)
		if err := json.Unmarshal([]byte(written), &document, json.RejectUnknownMembers(true)); err != nil {
			t.Fatal(err)
		}
		if len(document.Students) != count || document.Version != 2 ||
			!slices.Equal(message.Voice{}.SayEach(document.Warnings), []string{"one", `"two"`}) {
			t.Fatalf("got %s", written)
		}
		for _, student := range document.Students {
			second, last := student.Concepts[1], student.Concepts[4]
			if student.ID != students[0].ID || second.Name != "分数" || *second.Mastery != 0.123457 ||
				second.Verdict != "needs_work" || second.Evidence != 9 || last.ExpectedScore != nil {
				t.Fatalf("got %s", written)
			}
		}
	}
}

func TestLongOutputIsWrittenWhole(t *testing.T) {
	const count = chunkSize / 2
	var out bytes.Buffer
	pairs := slices.Repeat([]model.Pair{{Student: "s", Exercise: "e"}}, count)
	if err := PredictionsCSV(&out, pairs, slices.Repeat([]float32{0.25}, count)); err != nil {
		t.Fatal(err)
	}
	if out.String() != "student,exercise,probability\n"+strings.Repeat("s,e,0.25\n", count) {
		t.Error("rows were lost or changed")
	}
}

func TestATerminalGetsNoControlCharacters(t *testing.T) {
	var out bytes.Buffer
	if _, err := io.WriteString(ForTerminal(&out), "a\x1b\u009b\u202eb\r\n分"); err != nil {
		t.Fatal(err)
	}
	if want := "a���b \n分"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestATableSetsTopicsApart(t *testing.T) {
	diagnoses := example(dataset.Student{ID: "a"})
	diagnoses.Topics = []int32{1}
	var out bytes.Buffer
	if err := NewTable(&out).Write(diagnoses); err != nil {
		t.Fatal(err)
	}
	concepts, topics, _ := strings.Cut(out.String(), "Topics, which sum up the concepts under them:\n")
	topic, _, _ := strings.Cut(topics, "\n")
	if strings.Contains(concepts, "分数") || !strings.Contains(topic, "分数") || !strings.Contains(topic, "needs work") {
		t.Errorf("got\n%s", &out)
	}
}
