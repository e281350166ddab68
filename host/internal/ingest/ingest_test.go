package ingest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/simulate"
	"cogdiag/sdk"
)

type folder map[string]string

const cleanResponses = "student,exercise,score\n007,q1,1\n007,q2,0.5\nZoë,q1,0\n"

var clean = folder{"responses.csv": cleanResponses, "exercises.csv": "exercise,concepts\nq1,分数\nq2,1/2|a^2 (b)\n"}

// read reads the clean folder with some files replaced. The text "absent" removes one.
func read(changes folder, options ingest.Options) (*dataset.Dataset, []string, error) {
	texts := maps.Clone(clean)
	maps.Copy(texts, changes)
	return texts.read(options)
}

func (f folder) read(options ingest.Options) (*dataset.Dataset, []string, error) {
	files := fstest.MapFS{}
	for name, text := range f {
		if text != "absent" {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	data, notes, err := ingest.Read(files, options)
	return data, message.Voice{}.SayEach(notes), err
}

// forModels returns a dataset without the details of its responses that no model reads.
func forModels(data *dataset.Dataset) *dataset.Dataset {
	return &dataset.Dataset{
		Students: data.Students, Exercises: data.Exercises, Concepts: data.Concepts, Responses: data.Responses,
	}
}

func TestEveryColumnAndTheWayBack(t *testing.T) {
	data, notes, err := read(folder{
		"responses.csv": "time,student,exercise,score,max_score\n2026-09-14,=s,q2,2.5,4\n,=s,q1,1,\n,t,q1,NA,\n",
		"exercises.csv": "exercise,concepts,text,kind,author\n" +
			"q1,b | a,\"-3 + \"\"x\"\",\nplease\",Objective,x\n" +
			"q2,a,,subjective,\nq3,,,,\n",
		"concepts.csv":   "concept,name,parent\na,\"A, mostly\",top\n",
		"students.csv":   "student,name,groups\nu,'Ula,7B|7A\n",
		"strategies.csv": "exercise,strategy,concepts\nq2,B,c\nq2,A,a|b\nq1,A,\n",
	}, ingest.Options{})
	want := &dataset.Dataset{
		Students: []dataset.Student{{ID: "=s"}, {ID: "t"}, {ID: "u", Name: "'Ula", Groups: []string{"7A", "7B"}}},
		Exercises: []dataset.Exercise{
			{ID: "q1", Concepts: []string{"a", "b"}, Text: "-3 + \"x\",\nplease"},
			{ID: "q2", Concepts: []string{"a", "b", "c"}, Subjective: true, Strategies: []dataset.Strategy{
				{Name: "A", Concepts: []string{"a", "b"}}, {Name: "B", Concepts: []string{"c"}},
			}},
			{ID: "q3"},
		},
		Concepts: []dataset.Concept{{ID: "a", Name: "A, mostly", Parent: "top"}, {ID: "b"}, {ID: "c"}, {ID: "top"}},
		Responses: dataset.Responses{
			Pairs: sdk.Pairs{Student: []int32{0, 0}, Exercise: []int32{0, 1}},
			Score: []float32{1, 0.625},
			Time:  []int64{0, 1789344000000},
			Order: []int32{0, 1},
		},
	}
	if err != nil || !reflect.DeepEqual(forModels(data), want) {
		t.Fatalf("got %+v, %v\nwant %+v", data, err, want)
	}
	if dated := data.Response(1); dated.Mark() != 2.5 || !dated.DateOnly {
		t.Errorf("got %+v, want 2.5 marks on a bare date", dated)
	}
	wantNotes := []string{
		`concepts.csv: parents with no row of their own, taken as further concepts: "top"`,
		`exercises.csv: ignored columns: "author"`,
		`exercises.csv: concepts that concepts.csv does not list: "b"`,
		"responses.csv: rows with no score, read as not answered: 1",
		"strategies.csv: rows skipped for having no concepts: 1",
		`strategies.csv: concepts that concepts.csv does not list: "c", "b"`,
	}
	if !slices.Equal(notes, wantNotes) {
		t.Errorf("notes: %q", notes)
	}

	dir := t.TempDir()
	if err := ingest.WriteFolder(dir, data); err != nil {
		t.Fatal(err)
	}
	if back, _, err := ingest.ReadPaths([]string{dir}, ingest.Options{}); err != nil || !reflect.DeepEqual(back, data) {
		t.Errorf("read back %+v, %v", back, err)
	}
	if written, _ := os.ReadFile(filepath.Join(dir, "responses.csv")); !strings.Contains(string(written), "\n'=s,") {
		t.Errorf("a spreadsheet would run an id in %s", written)
	}
	if err := ingest.WriteFolder(dir, data); err == nil {
		t.Error("wrote over a dataset")
	}
}

func TestWaysOfSavingChangeNothing(t *testing.T) {
	want, _, err := read(nil, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanResponses) }
	encoder := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	utf16, _ := encoder.String(replace(",", "\t", "\n", "\r\n"))
	for name, text := range map[string]string{
		"byte-order mark":      "\ufeff" + cleanResponses,
		"UTF-16 with tabs":     utf16,
		"CRLF":                 replace("\n", "\r\n"),
		"CR":                   replace("\n", "\r"),
		"CR CR LF":             replace("\n", "\r\r\n"),
		"no last newline":      strings.TrimSpace(cleanResponses),
		"header case":          replace("student", " Student ", "score", "SCORE"),
		"aligned by spaces":    replace(",", "   "),
		"spaces":               replace(",", " , "),
		"decimal commas":       replace(",", ";", ".", ","),
		"quoted comma":         replace("0.5", ` "0,5"`),
		"blank rows":           "\n" + replace("\n", "\n\n,,\n \n"),
		"blank columns":        replace("\n", ",,\n"),
		"title rows":           "sep=,\nAutumn \"quiz\", 7B\n\n" + cleanResponses,
		"code block":           "```csv\n" + cleanResponses + "```\n",
		"full width":           replace("0.5", "０．５"),
		"joined files":         replace("Zoë", "\ufeffstudent,exercise,score\nZoë"),
		"other scores":         replace(",1\n", ",TRUE\n", "0.5", "50 %", ",0\n", ",-0.0\n"),
		"missing scores":       cleanResponses + "Zoë,q2,\nZoë,q2,-\nZoë,q2,n/a\nZoë,q2\n",
		"total row":            cleanResponses + "Total,,1.5\n",
		"CR after a quoted LF": "\"Autumn\nquiz\"\r" + replace("\n", "\r"),
		"index column":         ",Max Score,score,exercise,student\n0,2,1,q2,007\n1,1,0,q1,Zoë\n2,3,3,q1,007\n",
	} {
		got, _, err := read(folder{"responses.csv": "absent", "Responses.CSV": text}, ingest.Options{})
		if err != nil || !reflect.DeepEqual(forModels(got), want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestTimes(t *testing.T) {
	text := "student,exercise,score,time\n"
	forms := []string{
		"2026-09-14T08:30:00Z", "2026-09-14T10:30:00+02:00", "2026-09-14 08:30", "2026-09-14 03:30:00.000-05",
		"2026-09-14 08:30:00 UTC", "20260914T083000Z",
		"1789374600", "1789374600.0", "1789374600000", "1789374600000000000", "46279.3541666667",
		"14/09/2026 08:30", "14.9.26 8:30:00", "14 September 2026  8:30 AM", "14-Sep-26 08:30",
		`"Monday, September 14th, 2026 at 8:30 a.m."`, "2026年9月14日 8:30",
		"2026/09/14 2:00:00 PM GMT+5:30", "Mon Sep 14 08:30:00 UTC 2026", "2026-09-13 22:30 -1000",
		"Mon Sep 14 2026 10:30:00 GMT+0200 (Central European Summer Time)", "2026-09-14 4:30\u202fAM EDT",
		"2026-09-14 08:29:59.9996", "2026-09-14T08:29:60Z",
		"2026-09-13 8:30:00 PM -12", "2026-09-14 12:30:00 AM -8", "2026-09-14 12:30 PM +4",
	}
	for i, form := range forms {
		text += fmt.Sprintf("s%d,q1,1,%s\n", i, form)
	}
	data, _, err := read(folder{"responses.csv": text}, ingest.Options{})
	if err != nil || !slices.Equal(data.Responses.Time, slices.Repeat([]int64{1789374600000}, len(forms))) {
		t.Errorf("got %+v, %v", data, err)
	}
}

func TestBadInputNamesPlaceAndCause(t *testing.T) {
	const (
		responses, exercises = "responses.csv", "exercises.csv"
		scores, tags         = "student,exercise,score\n", "exercise,concepts\n"
	)
	for _, test := range []struct{ file, text, want string }{
		{responses, "\ufeff\n", ": the file is empty"},
		{responses, scores + "s,q1,\n", ": no row has a score"},
		{responses, "PK\x03\x04\x00", ": this is not an xlsx workbook"},
		{responses, "\xd0\xcf\x11\xe0\x00", ": this is not a text file"},
		{
			responses, "student;exercise;answer\ns;q1;1\n",
			`, row 1: no column "score" among "student", "exercise", "answer"`,
		},
		{responses, "s,q1,1\n", `, row 1: no column "student"`},
		{responses, "student,exercise,score,Score\n", `, row 1: two columns are named "score"`},
		{responses, "title\n" + scores + "\ns,q1,4\n", ", row 4: score: 4 is not between 0 and 1"},
		{responses, scores + "s,q1,-1\n", ", row 2: score: -1 is not between 0 and 1; if it stands for no answer"},
		{responses, scores + "s,q1,inf\n", `, row 2: score: "inf" is not a number`},
		{responses, scores + "s,q1,0,5\n", ", row 2: 4 cells under a header of 3"},
		{responses, scores + "s,q1,1\ns,\"q\x1b\n9\",1\n", `, row 3: unknown exercise "q\x1b\n9"`},
		{
			responses, scores + strings.Repeat("s,q1,1\n\n\"a\nb\",q1,\"1\n\"\ns,q1,0\r\n", 9000) + "s,q1,2\n",
			", row 54002: score: 2",
		},
		{responses, scores + ",q1,1\n", ", row 2: student: the id is blank"},
		{responses, scores + "Zo\xeb,q1,1\n", ", row 2: the text is not UTF-8"},
		{responses, scores + "\"s,q1,1\nt,q1,1\n", ", row 2: a double quote is stray"},
		{responses, scores + strings.Repeat("x", 2*ingest.MaxRowBytes), ", row 2: the row is longer than 1 MiB"},
		{responses, "student,exercise,score,max_score\ns,q1,0,0\n", ", row 2: max_score: 0 is not above 0"},
		{responses, "student,exercise,score,max_score\ns,q1,1,\"1,000\"\n", ", row 2: max_score: the comma"},
		{
			responses, "student,exercise,score,max_score\ns,q1,3,4\nt,q1,1,\n",
			`, row 3: max_score: exercise "q1" has one in some rows`,
		},
		{responses, "student,exercise,score,time\ns,q1,1,01/02/2026\n", `, row 2: time: "01/02/2026"`},
		{responses, "student,exercise,score,time\ns,q1,1,2026\n", `, row 2: time: "2026"`},
		{responses, "student,exercise,score,time\ns,q1,1,0001-01-01\n", ", row 2: time: it is before 1970"},
		{responses, "student,exercise,score,time\ns,q1,1,2026-09-14 08:60\n", `, row 2: time: "2026-09-14 08:60"`},
		{exercises, tags + "q1,1|0|0\nq2,0|1|0\n", ", row 2: concepts: this is a row of a 0/1 Q-matrix"},
		{exercises, tags + "q1,3\nq2,\"[3, 4]\"\n", `, row 3: concepts: "[3, 4]" looks like a list`},
		{exercises, tags + "q1,add;take\nq2,add|take\n", `, row 2: concepts: "add;take" looks like a list`},
		{exercises, tags + "q1,add\nq1,take\n", `, row 3: exercise: "q1" is listed twice`},
		{exercises, "exercise,concepts,kind\nq1,a,essay\n", `, row 2: kind: "essay"`},
		{"concepts.csv", "concept,name,parent\na,A,a\n", `: parent: concept "a" is its own ancestor`},
		{"strategies.csv", "exercise,strategy,concepts\nq1,A,x\nq9,A,x\n", `, row 3: unknown exercise "q9"`},
	} {
		_, _, err := read(folder{test.file: test.text}, ingest.Options{})
		said := fmt.Sprint(err)
		hasRemedy := strings.Contains(said, "; ")
		if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.HasPrefix(said, test.file+test.want) || !hasRemedy {
			t.Errorf("got %v\nwant %s%s", err, test.file, test.want)
		}
	}
}

func TestKnownExercisesNeedNoRow(t *testing.T) {
	known := ingest.Options{Known: func(id string) bool { return id == "q1" || id == "q2" }}
	data, _, err := read(folder{"exercises.csv": "absent"}, known)
	if err != nil || len(data.Exercises) != 2 || !data.Exercises[1].Undescribed {
		t.Errorf("got %+v, %v", data, err)
	}
	_, _, err = read(folder{"exercises.csv": "absent", "responses.csv": cleanResponses + "s,q3,1\n"}, known)
	if err == nil || !strings.Contains(err.Error(), `row 5: unknown exercise "q3"`) {
		t.Errorf("got %v", err)
	}
}

func TestPairsAndTheFileLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pairs.csv")
	if _, err := ingest.ReadPairs(path, ingest.Format{}); sdk.CodeOf(err) != sdk.CodeInvalid {
		t.Errorf("a missing file gave %v", err)
	}
	const text = "Exercise;Student;Time\r\nq2;b;\r\n\r\nq1;007;14.09.2026 08:30\r\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	pairs, err := ingest.ReadPairs(path, ingest.Format{})
	if err != nil || !slices.Equal(pairs, []ingest.Pair{{"b", "q2", 0, 2}, {"007", "q1", 1789374600000, 4}}) {
		t.Errorf("got %v, %v", pairs, err)
	}
	if err := os.Truncate(path, ingest.MaxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	_, err = ingest.ReadPairs(path, ingest.Format{})
	if err == nil || !strings.Contains(err.Error(), "larger than 4 GiB") {
		t.Errorf("a huge file gave %v", err)
	}
}

// BenchmarkRead reads rows in random order, which is the slowest, with times and without.
func BenchmarkRead(b *testing.B) {
	for _, test := range []struct {
		rows  int
		timed bool
	}{{200_000, false}, {10_000_000, false}, {10_000_000, true}} {
		b.Run(fmt.Sprintf("rows=%d/timed=%t", test.rows, test.timed), func(b *testing.B) {
			rows := test.rows
			school := simulate.Config{Students: rows / 100, Exercises: 1000, Concepts: 50, Answers: 100}
			data, _ := simulate.Generate(school)
			dir := b.TempDir()
			if err := ingest.WriteFolder(dir, data); err != nil {
				b.Fatal(err)
			}
			text := []byte("student,exercise,score")
			if test.timed {
				text = append(text, ",time"...)
			}
			for _, position := range rand.New(rand.NewPCG(1, 1)).Perm(rows) {
				response := data.Response(position)
				text = fmt.Appendf(text, "\n%s,%s,%g", response.Student, response.Exercise, response.Score)
				if test.timed {
					when := time.UnixMilli(1789374600000 + 3000*int64(position)).UTC()
					text = when.AppendFormat(append(text, ','), time.RFC3339)
				}
			}
			if err := os.WriteFile(filepath.Join(dir, "responses.csv"), text, 0o600); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, _, err := ingest.ReadPaths([]string{dir}, ingest.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
