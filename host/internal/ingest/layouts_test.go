package ingest_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/sdk"
)

// spell writes out all that a dataset holds: students with their answers, then exercises, then concepts.
func spell(data *dataset.Dataset) string {
	var students, exercises, concepts []string
	starts := data.Responses.Starts(len(data.Students))
	for i, student := range data.Students {
		text := student.ID
		if student.Name != "" || student.Groups != nil {
			text += fmt.Sprintf("(%s)", strings.Join(append([]string{student.Name}, student.Groups...), "|"))
		}
		for j := starts[i]; j < starts[i+1]; j++ {
			text += fmt.Sprintf(" %s=%g", data.Exercises[data.Responses.Exercise[j]].ID, data.Responses.Score[j])
			if times := data.Responses.Time; times != nil && times[j] != 0 {
				text += time.UnixMilli(times[j]).UTC().Format("@Jan2T15:04")
			}
		}
		students = append(students, text)
	}
	for _, exercise := range data.Exercises {
		text := fmt.Sprintf("%s%v%s", exercise.ID, exercise.Concepts, exercise.Text)
		if exercise.Subjective {
			text += "subjective"
		}
		exercises = append(exercises, text)
	}
	for _, concept := range data.Concepts {
		concepts = append(concepts, strings.TrimSpace(concept.ID+" "+concept.Name))
	}
	return strings.Join(students, ", ") + " / " + strings.Join(exercises, " ") + " / " + strings.Join(concepts, ", ")
}

const (
	tags   = "exercise,concepts\nQ1,add\nQ2,add|take\n"
	tagged = " / Q1[add] Q2[add take] / add, take"

	moodle = `Last name,First name,ID number,Email address,Status,Started,Completed,Duration,` +
		`Grade/10.00,Q. 1 /2.00,Q. 2 /8.00,Q. 3 /0.00
Sum,Ann,,ann@x,Finished,14 September 2026  8:00 AM,14 September 2026  8:30 AM,30 mins,4.00,2.00,2.00,-
Sum,Ann,,ann@x,Finished,16 September 2026  1:00 PM,16 September 2026  1:05 PM,5 mins,` +
		`Not yet graded,-0.50,Requires grading,-
Roe,Bo,17,bo@x,-,-,-,-,-,-,-,-
Overall average,,,,,,,,4.00,0.75,2.00,-
`
	canvas = `name,id,sis_id,section,section_id,section_sis_id,submitted,attempt,"11: What is 1/2,
doubled?",1.0,12: Read this,0.0,13: Why?,4.0,14: Spare,1.0,n correct,n incorrect,score
Ann,7,s7,"7A, Club","1, 2",,2026-09-16 13:05:00 UTC,2,one,1.0,,0.0,,0.0,,,1,1,1.0
Ann,7,s7,"7A, Club","1, 2",,2026-09-14 08:30:00 UTC,1,two,0.0,,0.0,so,3.0,x,1.5,1,1,4.5
,,,,,,2026-09-14 08:00:00 UTC,1,two,0.0,,0.0,so,3.0,x,1.0,1,1,4.0
`
	canvasBank = " / 11[]What is 1/2,\ndoubled? 13[]Why? 14[]Spare / "
)

func formatted(format ingest.Format) ingest.Options { return ingest.Options{Format: format} }

var asFlags = message.Voice{Option: func(option message.Option) string {
	return strings.TrimSpace("--" + strings.ReplaceAll(option.Name, "_", "-") + " " + option.Value)
}}

var untagged = ingest.Options{Untagged: true}

var layouts = []struct {
	name    string
	files   folder
	options ingest.Options
	want    string
}{
	{name: "EduCDM in parts", files: folder{
		"train.csv": ",user_id,item_id,score\r\n0,1,5,1.0\r\n1,2,5,0\r\n",
		"test.csv":  "user_id,item_id,score\n1,6,0.0\n",
		"item.csv":  "item_id,knowledge_code\n5,\"[33, 34, 33]\"\n6,[34]\n6,[35]\n7,[]\n",
	}, want: "1 5=1 6=0, 2 5=0 / 5[33 34] 6[34 35] 7[] / 33, 34, 35"},
	{name: "EduCDM whole and in parts", files: folder{
		"record.csv": "user_id,item_id,score\n1,5,1\n",
		"train.csv":  "user_id,item_id,score\n1,5,1\n",
		"item.csv":   "item_id,knowledge_code\n5,\"['a b', 'c']\"\n",
	}, want: "1 5=1 / 5[a b c] / a b, c"},
	{name: "DFCD", files: folder{
		"TotalData.csv": "3.500000000000000000e+01,1.000000000000000000e+00,1.000000000000000000e+00\r\n35,0,0\r\n",
		"q.csv":         "1,0,0\n1,1,0\n",
	}, want: "35 0=0 1=1 / 0[0] 1[0 1] / 0, 1, 2"},
	{name: "InsCD", files: folder{"response.csv": "0,1,1\n4,0,0.5\n", "q_matrix.csv": "1.0e+00,0.0e+00\n0,1\n"},
		want: "0 1=1, 4 0=0.5 / 0[0] 1[1] / 0, 1"},
	{name: "math2015", files: folder{
		"data.txt": "1\t0\t0.25\n0\t1\t1\n", "rawdata.txt": "4\t0\t2\n0\t4\t8\n", "q.txt": "1\t0\n0\t1\n1\t1\n",
		"qnames.txt":      "No.\tSkill Names\n1.0\tSet,\n2\tPlane vector.",
		"problemdesc.txt": "No.\tType\tFull Score\n1\tObj\t4\n2\tObj\t4\n3.0\tSub\t8\nTotal\t\t16\n",
	}, want: "1 1=1 2=0 3=0.25, 2 1=0 2=1 3=1 / 1[1] 2[2] 3[1 2]subjective / 1 Set, 2 Plane vector"},
	{name: "wide by position", files: folder{
		"quiz.csv":         "id,Q1,Q2\na,1,NA\nb,.,0\nc,-,\n",
		"quiz-qmatrix.csv": "```\nadd,take\n1,0\n1,1\n```\n",
	}, want: "a Q1=1, b Q2=0, c" + tagged},
	{name: "R's write.csv", files: folder{
		"x.csv": "\"\",\"Q1\",\"Q2\"\n\"1\",1,0\n\"2\",0,1\n",
		"q.csv": "\"\",\"add\",\"take\"\n\"1\",1,0\n\"2\",1,1\n",
	}, want: "1 Q1=1 Q2=0, 2 Q1=0 Q2=1" + tagged},
	{name: "R's row names with no header", files: folder{
		"x.csv": "Q1,Q2\na,1,0\nb,0,1\n",
		"q.csv": "add,take\nQ2,1,1\nQ1,1,0\n",
	}, want: "a Q1=1 Q2=0, b Q1=0 Q2=1" + tagged},
	{name: "wide with no ids", files: folder{
		"x.csv":      "Q1,Q2\n1,0\n0,1\n",
		"skills.csv": "Item,add,take\nQ1,x,\nQ2,x,x\nTotal,2,1\n",
	}, want: "1 Q1=1 Q2=0, 2 Q1=0 Q2=1" + tagged},
	{name: "gradebook", files: folder{
		"7B.csv": "Autumn quiz,,,,,,\nTeacher:,Ms Roe,,,,,\n" +
			"Name,Class,Q1,Q2,Total,Remarks,Date\nOut of,,2,4,6,,\n" +
			"Max,7B,1,2.5,3.5,good,2026-09-14\nBo,7B,absent,0,0,,\nAverage,,1,1.25,,,\n",
		"exercises.csv": tags,
	}, want: "Bo(|7B) Q2=0@Sep14T00:00, Max(|7B) Q1=0.5@Sep14T00:00 Q2=0.625@Sep14T00:00" + tagged},
	{name: "full marks in names", files: folder{
		"x.csv": "Nr,Schüler,Q1 (2),Q2 /4\n1,Ann,2,1\n", "exercises.csv": tags,
	}, want: "Ann Q1=1 Q2=0.25" + tagged},
	{name: "Canvas gradebook", files: folder{
		"x.csv": "Student,ID,Quiz (123),Current Score\n  Points Possible,,10,(read only)\nAnn,7,5,50\n",
	}, options: untagged, want: "7(Ann) Quiz (123)=0.5 / Quiz (123)[] / "},
	{name: "parts of a question", files: folder{"x.csv": "student,Q1 (1),Q1 (2)\nAnn,1,1\n"}, options: untagged,
		want: "Ann Q1 (1)=1 Q1 (2)=1 / Q1 (1)[] Q1 (2)[] / "},
	{name: "a column left out", files: folder{"x.csv": "student,Q1,Q2,Effort\na,1,0,5\n", "exercises.csv": tags},
		options: formatted(ingest.Format{IgnoreColumns: []string{"effort"}}), want: "a Q1=1 Q2=0" + tagged},
	{name: "mapped columns", files: folder{
		"log.csv": "Kind,Aufgabe,Punkte,von,Wann\na,Q1,1,2,01/02/2026\n",
		"map.csv": "Aufgabe,Thema\nQ1,add\nQ2,add|take\n",
	}, options: formatted(ingest.Format{Dates: "dmy", Columns: map[string]string{
		"student": "Kind", "exercise": "Aufgabe", "score": "Punkte",
		"max_score": "von", "time": "Wann", "concepts": "Thema",
	}}), want: "a Q1=0.5@Feb1T00:00" + tagged},
	{name: "tags and two time columns among the answers", files: folder{
		"log.csv": "Student ID,Question,Correct,Skill,Date,Time\n" +
			"a,Q1,yes,add,02/01/2026,8:30 PM\na,Q2,3/4,add,2/13/2026,\nb,Q2,no,take,,\n",
	}, want: "a Q1=1@Feb1T20:30 Q2=0.75@Feb13T00:00, b Q2=0" + tagged},
	{name: "ASSISTments", files: folder{
		"skill_builder_data.csv": `order_id,assignment_id,user_id,problem_id,correct,skill_id,skill_name,answer_text
30,1,7,100,1,1,Area,x
10,1,7,100,0,1,Area,x
10,1,7,100,0,2,Mean,x
40,1,7,101,1,2_3,Mean,x
50,1,8,102,0,,,x
`,
	}, want: "7 100=0 100=1 101=1, 8 102=0 / 100[1 2] 101[2 3] 102[] / 1 Area, 2 Mean, 3"},
	{name: "Moodle", files: folder{"week1.csv": moodle}, options: untagged,
		want: "ann@x(Ann Sum) week1:Q1=1@Sep14T08:30 week1:Q1=0@Sep16T13:05 week1:Q2=0.25@Sep14T08:30, " +
			"bo@x(Bo Roe) / week1:Q1[] week1:Q2[] / "},
	{name: "Moodle in German, tagged", files: folder{
		"test.csv": "Nachname,Vorname,E-Mail-Adresse,Status,\"Bewertung/10,00\",\"F 1 /2,00\",\"F 2 /8,00\"\n" +
			"Roe,Bo,bo@x,Beendet,\"1,00\",\"1,00\",Bewertung notwendig\n" +
			"Gesamtdurchschnitt,,,,\"1,00\",\"1,00\",-\n",
		"exercises.csv": tags,
	}, want: "bo@x Q1=0.5" + tagged},
	{name: "two Moodle quizzes", files: folder{
		"a.csv": "Surname,First name,Q. 1 /1.00\nRoe,Bo,1.00\n",
		"b.csv": "Surname,First name,Q. 1 /2.00\nRoe,Bo,1.00\n",
	}, options: untagged, want: "Bo Roe a:Q1=1 b:Q1=0.5 / a:Q1[] b:Q1[] / "},
	{name: "Canvas", files: folder{"Quiz Student Analysis Report.csv": canvas}, options: untagged,
		want: "7(Ann|7A|Club) 11=0@Sep14T08:30 11=1@Sep16T13:05 " +
			"13=0.75@Sep14T08:30 13=0@Sep16T13:05 14=1@Sep14T08:30" + canvasBank},
	{name: "Canvas with no times or attempts",
		files:   folder{"quiz.csv": strings.Replace(canvas, "attempt", "other", 1)},
		options: ingest.Options{Untagged: true, Format: ingest.Format{Columns: map[string]string{"time": ""}}},
		want:    "7(Ann|7A|Club) 11=0 11=1 13=0.75 13=0 14=1" + canvasBank},
	{name: "separate quizzes", files: folder{"a.csv": "student,Q1\ns,1\n", "b.csv": "student,Q1\ns,0\n"},
		options: ingest.Options{Untagged: true, Format: ingest.Format{Quizzes: "separate"}},
		want:    "s a:Q1=1 b:Q1=0 / a:Q1[] b:Q1[] / "},
	{name: "two classes on one quiz", files: folder{
		"a.csv": "student,Q1\ns,1\n", "b.csv": "student,Q2,Q1\nt,1,0\n", "exercises.csv": tags,
	}, want: "s Q1=1, t Q1=0 Q2=1" + tagged},
	{name: "a chosen layout", files: folder{"x.csv": "0,1,1\n"},
		options: ingest.Options{Untagged: true, Format: ingest.Format{Layout: "dfcd"}},
		want:    "0 1=1 / 1[] / "},
}

func cellsOf(text string) [][]string {
	reader := csv.NewReader(strings.NewReader(text))
	if reader.FieldsPerRecord = -1; strings.Contains(text, "\t") {
		reader.Comma = '\t'
	}
	rows, _ := reader.ReadAll()
	return rows
}

func delimited(rows [][]string, delimiter rune) string {
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = delimiter
	_ = writer.WriteAll(rows)
	return text.String()
}

// workbook returns an xlsx file with a sheet for each text, in which numbers are numbers, shown with no decimals.
func workbook(t testing.TB, sheets folder, adjust func(*excelize.File)) string {
	t.Helper()
	book := excelize.NewFile()
	rounded, _ := book.NewStyle(&excelize.Style{NumFmt: 1})
	for _, name := range slices.Sorted(maps.Keys(sheets)) {
		_, _ = book.NewSheet(name)
		_ = book.SetColStyle(name, "A:Z", rounded)
		for i, cells := range cellsOf(sheets[name]) {
			var row []any
			for _, cell := range cells {
				if number, err := strconv.ParseFloat(cell, 64); err == nil && !strings.Contains(cell, "_") {
					row = append(row, number)
				} else {
					row = append(row, cell)
				}
			}
			_ = book.SetSheetRow(name, "A"+strconv.Itoa(i+1), &row)
		}
	}
	if adjust != nil {
		adjust(book)
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func TestEveryLayoutInEveryFormat(t *testing.T) {
	formats := map[string]func(text string) string{
		".csv":  func(text string) string { return text },
		".TSV":  func(text string) string { return delimited(cellsOf(text), '\t') },
		".xlsx": func(text string) string { return workbook(t, folder{"Data": text}, nil) },
		".txt": func(text string) string {
			rows := cellsOf(text)
			for _, row := range rows {
				for i, cell := range row {
					if _, err := strconv.ParseFloat(cell, 64); err == nil {
						row[i] = strings.Replace(cell, ".", ",", 1)
					}
				}
			}
			return "\ufeff" + delimited(rows, ';')
		},
	}
	for _, test := range layouts {
		for extension, save := range formats {
			files := folder{"README.txt": "Read me, please.\nThank you.\n", "._x.csv": "\x00", "~$x.xlsx": "\x00"}
			for name, text := range test.files {
				files[name[:len(name)-len(".csv")]+extension] = save(text)
			}
			if data, _, err := files.read(test.options); err != nil {
				t.Errorf("%s as %s: %v", test.name, extension, err)
			} else if got := spell(data); got != test.want {
				t.Errorf("%s as %s:\n got %s\nwant %s", test.name, extension, got, test.want)
			}
		}
	}
}

func TestNotesTellWhatWasDroppedAndAssumed(t *testing.T) {
	_, notes, err := folder{"week1.csv": moodle, "old.ods": ""}.read(untagged)
	for _, want := range []string{
		"answers read in the moodle layout: 3", `told apart by column 4, "Email address"`,
		"random questions", `"Q. 3 /0.00"`, "not read: old.ods",
		"such as averages: 1", "not finished, read as not answered: 1", "read as none or full marks: 1",
	} {
		if err != nil || !strings.Contains(strings.Join(notes, "\n"), want) {
			t.Errorf("no %q in %q, %v", want, notes, err)
		}
	}
}

func TestWhatCannotBeToldIsAMessage(t *testing.T) {
	const wide, slots = "student,Q1,Q2\na,1,0\n", "Email address,Q. 1 /1.00\na,1\n"
	for _, test := range []struct {
		files  folder
		format ingest.Format
		want   string
	}{
		{files: folder{"exercises.csv": tags}, want: "no file holds answers; add responses.csv"},
		{files: folder{"x.csv": wide}, want: "there is no Q-matrix*--q-matrix"},
		{
			files: folder{"x.csv": wide, "exercises.csv": "exercise,concepts\nQ1,\nQ2,\n"},
			want:  "exercises.csv: no exercise has a concept",
		},
		{
			files: folder{"x.csv": wide, "q.csv": "1,1\n0,1\n0,0\n"},
			want:  "q.csv: it has a column for each of the 2 exercises*transposed",
		},
		{
			files: folder{"x.csv": wide, "q.csv": "skill,Q1,Q2\nadd,1,1\ntake,0,1\n"},
			want:  `q.csv has the exercise "Q1" as a concept*transposed`,
		},
		{files: folder{"x.csv": wide, "q.csv": "Q1,Q2\n1,1\n0,1\n"}, want: "transposed"},
		{
			files: folder{"TotalData.csv": "0,2,1\n", "q.csv": "1,1,0\n0,1,1\n"},
			want:  "exercise 2 has no row among the 2*transposed",
		},
		{
			files: folder{"x.csv": wide, "q.csv": "a,b,c\n1,0,1\n"},
			want:  `1 rows with no ids under the header *"c"*for the 2 exercises`,
		},
		{files: folder{"x.csv": wide, "q.csv": "a,b\n1,0\n1,1\n1,2\n"}, want: `q.csv, row 4: "2" is not 0 or 1`},
		{
			files: folder{"x.csv": wide, "q.csv": "1,0\n1,1\n", "q_matrix.csv": "1,0\n1,1\n"},
			want:  "q_matrix.csv: this or q.csv*--q-matrix",
		},
		{
			files: folder{"x.csv": "0,1,1\n1,0,1\n"},
			want:  "student,exercise,score or*three exercises*--layout dfcd or --layout wide",
		},
		{files: folder{"x.csv": "student,task,score\na,1,1\n"}, want: "--column exercise=NAME or --layout wide"},
		{
			files: folder{"x.csv": wide + "a,0,0\n", "q.csv": tags},
			want:  `row 3: "a" is in row 2 too*further attempt, or another student`,
		},
		{
			files: folder{"x.csv": "user,item,problem,score\n"},
			want:  `"item" and "problem" could each be the exercise*--column exercise=`,
		},
		{
			files: folder{"x.csv": "student,Q1,Q2\na,1,4\n", "q.csv": tags},
			want:  `row 2: column "Q2": 4 is not between 0 and 1*max_score`,
		},
		{files: folder{"x.csv": "student,Q1,Q3\na,1,1\n", "q.csv": tags}, want: `unknown exercise "Q3"`},
		{files: folder{"x.csv": "student,Q1,Q1\na,1,1\n", "q.csv": tags}, want: `two columns are named "Q1"`},
		{
			files: folder{"a.csv": wide, "b.csv": wide, "q.csv": tags},
			want:  "b.csv*a correction, a retake or a new quiz",
		},
		{
			files: folder{"a.csv": slots, "b.csv": slots, "q.csv": tags},
			want:  "b.csv*a correction, a retake or a new quiz",
		},
		{files: folder{"a.csv": wide, "a.tsv": wide}, want: `a.tsv: it could be a copy of "a.csv"`},
		{files: folder{"x.csv": "Ann,1,0\nBo,0,0\n"}, want: "row 1: this looks like a student's scores"},
		{files: folder{"x.csv": "Name,Q1,Q2\nAnn,A,C\n"}, want: `"Q1" holds the answers that were chosen*--key FILE`},
		{
			files: folder{"x.csv": "student,Q1\n1.23457E+11,1\n", "q.csv": tags},
			want:  "row 2: student: a spreadsheet has rounded the id",
		},
		{files: folder{"a.xls": "\x00"}, want: "a.xls: this kind of file is not read*save it as xlsx"},
		{
			files: folder{"x.csv": "student,date,Q1\na,01/02/2026,1\nb,03/03/2026,1\n", "q.csv": tags},
			want:  "row 2*day or the month first*--dates dmy or --dates mdy",
		},
		{
			files: folder{"x.csv": "student,date,Q1\na,13/02/2026,1\nb,02/13/2026,1\n", "q.csv": tags},
			want:  "row 3*not in the order dmy",
		},
		{
			files: folder{"x.csv": "student,date,Q1\na,2026-02-30,1\n", "q.csv": tags},
			want:  "not a time in a known form",
		},
		{files: folder{"x.csv": "student,Q1\nZo\xeb,1\n", "q.csv": tags}, want: "not UTF-8*--encoding windows-1252"},
		{
			files:  folder{"x.csv": wide, "q.csv": tags},
			format: ingest.Format{Columns: map[string]string{"time": "When"}},
			want:   `no file has a column "When"`,
		},
		{
			files:  folder{"x.csv": wide},
			format: ingest.Format{Layout: "canvas"},
			want:   "download the quiz's Student Analysis",
		},
		{files: folder{}, format: ingest.Format{Layout: "long"}, want: `--layout: "long" is not one of: *standard`},
		{files: folder{}, format: ingest.Format{Encoding: "ansi"}, want: "--encoding"},
	} {
		_, _, err := test.files.read(formatted(test.format))
		for part := range strings.SplitSeq(test.want, "*") {
			if sdk.CodeOf(err) != sdk.CodeInvalid || !strings.Contains(asFlags.Say(message.Of(err)), part) {
				t.Errorf("got %v\nwant %s", err, test.want)
				break
			}
		}
	}
}

func TestEncodings(t *testing.T) {
	const log = "order_id,user_id,problem_id,correct,skill_id,skill_name,answer_text\n1,7,9,1,2,Aire du carr\xe9,\x80\n"
	for _, test := range []struct{ text, encoding, want string }{
		{log, "", "7 9=1 / 9[2] / 2 Aire du carré"},
		{strings.Replace(log, "\xe9", "é", 1), "", "7 9=1 / 9[2] / 2 Aire du carré"},
		{"\xb1\xed\nstudent,\xb7\xd6\xca\xfd\n\xc0\xee,1\n", "gbk", "李 分数=1 / 分数[] / "},
		{"\ufeffstudent,Q1\nZoë,1\n", "windows-1252", "Zoë Q1=1 / Q1[] / "},
	} {
		options := ingest.Options{Untagged: true, Format: ingest.Format{Encoding: test.encoding}}
		data, _, err := folder{"x.csv": test.text}.read(options)
		if err != nil || spell(data) != test.want {
			t.Errorf("got %+v, %v; want %s", data, err, test.want)
		}
	}
}

func TestWorkbookValuesAreReadInFull(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		tabs := folder{"Marks": "student,date,Q1,Q2 /4\n7,,0.25,0.5\n", "Q-matrix": tags, "Old": "student,Q1\nz,1\n"}
		content := workbook(t, tabs, func(book *excelize.File) {
			_ = book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904})
			_ = book.SetCellValue("Marks", "B2", time.Date(2026, 2, 1, 8, 30, 0, 0, time.UTC))
			padded, _ := book.NewStyle(&excelize.Style{CustomNumFmt: new("000")})
			percent, _ := book.NewStyle(&excelize.Style{NumFmt: 9})
			_, _ = book.SetCellStyle("Marks", "A2", "A2", padded), book.SetCellStyle("Marks", "D2", "D2", percent)
			_ = book.SetSheetVisible("Old", false)
		})
		data, _, err := folder{"school.xlsx": content}.read(ingest.Options{})
		if want := "007 Q1=0.25@Feb1T08:30 Q2=0.5@Feb1T08:30" + tagged; err != nil || spell(data) != want {
			t.Errorf("got %+v, %v; want %s", data, err, want)
		}
	}
}

func TestBombsAreRefused(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	part, _ := archive.Create("xl/worksheets/sheet1.xml")
	_, _ = part.Write(make([]byte, 9<<20))
	_ = archive.Close()
	sparse := workbook(t, folder{"Data": "student,Q1\n"}, func(book *excelize.File) {
		sheet, _ := book.NewStreamWriter("Data")
		for row := range ingest.MaxWorkbookCells/excelize.MaxColumns + 1 {
			_ = sheet.SetRow("XFD"+strconv.Itoa(row+1), []any{1})
		}
		_ = sheet.Flush()
	})
	for content, want := range map[string]string{
		packed.String(): "unpacks to more than",
		sparse:          "more than 10 million cells",
	} {
		if _, _, err := (folder{"x.xlsx": content}).read(untagged); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Shuffled rows and columns, odd names, partial credit and missing cells give one dataset, long or wide.
func TestLongAndWideAgreeInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	concepts := []string{"a^2 (b)", "1/2", "6.RP.A.3", "分数"}
	matrix := [][]string{append([]string{"exercise"}, append(concepts, "unused")...)}
	lists, wide := [][]string{{"exercise", "concepts"}}, [][]string{{"student"}, {"max_score"}}
	for e := range 5 {
		row := []string{"e" + strconv.Itoa(e), "0", "0", "0", "0", "0"}
		lists, wide[0], wide[1] = append(lists, []string{row[0], ""}), append(wide[0], row[0]), append(wide[1], "4")
		if e < len(concepts) {
			row[1+e], lists[1+e][1] = "1", concepts[e]
		}
		matrix = append(matrix, row)
	}
	long := [][]string{{"student", "exercise", "score", "max_score"}}
	for s := range 80 {
		row := []string{fmt.Sprintf("%03d", s)}
		for _, exercise := range wide[0][1:] {
			row = append(row, []string{"0", "2.5", "4", "4", "", "NA"}[random.IntN(6)])
			long = append(long, []string{row[0], exercise, row[len(row)-1], "4"})
		}
		wide = append(wide, row)
	}
	shuffled := func(rows [][]string, fixed int) string {
		rows, order := slices.Clone(rows), random.Perm(len(rows[0]))
		random.Shuffle(len(rows)-fixed, func(i, j int) { rows[fixed+i], rows[fixed+j] = rows[fixed+j], rows[fixed+i] })
		for i, row := range rows {
			rows[i] = nil
			for _, position := range order {
				rows[i] = append(rows[i], row[position])
			}
		}
		return delimited(rows, ',')
	}
	standard := folder{
		"responses.csv": delimited(long, ','),
		"exercises.csv": delimited(lists, ','),
		"concepts.csv":  "concept,name\nunused,\n",
	}
	want, _, err := standard.read(ingest.Options{})
	if err != nil || !slices.Contains(want.Responses.Score, 0.625) || want.Students[7].ID != "007" {
		t.Fatalf("got %+v, %v", want, err)
	}
	for range 10 {
		for _, answers := range []string{shuffled(long, 1), shuffled(wide, 2)} {
			got, _, err := folder{"x.csv": answers, "q.csv": shuffled(matrix, 1)}.read(ingest.Options{})
			if err != nil || spell(got) != spell(want) {
				t.Fatalf("%.80q gave %v", answers, err)
			}
		}
	}
}

func TestKnownExercisesKeepTheirTags(t *testing.T) {
	options := ingest.Options{Untagged: true, Known: func(id string) bool { return id == "11" }}
	data, _, err := folder{"quiz.csv": canvas}.read(options)
	if err != nil || !data.Exercises[0].Undescribed || data.Exercises[1].Undescribed {
		t.Errorf("got %+v, %v", data, err)
	}
}

// FuzzRead reaches every layout: kind picks the files' names and the options.
func FuzzRead(f *testing.F) {
	answers := []string{"x.csv", "responses.csv", "TotalData.csv", "data.txt"}
	extras := []string{
		"y.csv", "concepts.csv", "students.csv", "strategies.csv",
		"qnames.txt", "problemdesc.txt", "q_matrix.csv", "z.txt",
	}
	for _, test := range layouts {
		texts := slices.Repeat([]string{"absent"}, 3)
		for _, name := range slices.Sorted(maps.Keys(test.files)) {
			slot := 0
			isMatrix := strings.Contains(name, "q.") || strings.Contains(name, "matrix")
			if isMatrix || name == "item.csv" || name == "exercises.csv" {
				slot = 1
			} else if texts[0] != "absent" {
				slot = 2
			}
			texts[slot] = test.files[name]
		}
		for _, kind := range []uint16{0, 2, 32} {
			f.Add(texts[0], texts[1], texts[2], kind)
		}
	}
	for i, extra := range []string{
		"concept,name,parent\na,A,b\n",
		"student,groups\ns,a|b\n",
		"exercise,strategy,concepts\nq,A,a\n",
		"No.\tSkill Names\n1\tSet,\n",
		"No.\tType\nq\tSub\n",
	} {
		const log = "student;exercise;score;max_score;time\rs;q;1,5;2;2026-09-14\r"
		f.Add(log, "exercise\tconcepts\ttext\nq\ta\t'=x\n", extra, uint16(1+4*(i+1)))
	}
	for _, test := range sheetCases(f) {
		texts := append(slices.Sorted(maps.Values(test.files)), "absent")
		f.Add(texts[0], "absent", texts[1], uint16(32))
	}
	f.Fuzz(func(t *testing.T, first, qMatrix, extra string, kind uint16) {
		options := ingest.Options{Untagged: kind&32 != 0}
		if choice := int(kind >> 6 & 31); choice > 0 && choice <= len(ingest.Layouts()) {
			options.Layout = ingest.Layouts()[choice-1]
		}
		options.Quizzes = []string{"", "", "same", "separate"}[kind>>11&3]
		data, _, err := folder{answers[kind&3]: first, "q.csv": qMatrix, extras[kind>>2&7]: extra}.read(options)
		checkOutcome(t, data, err)
	})
}

const sheetPart, stylesPart = "xl/worksheets/sheet1.xml", "xl/styles.xml"

// workbookParts returns the files inside a small workbook.
func workbookParts(tb testing.TB) folder {
	content := workbook(tb, folder{"Sheet1": "student,date,Q1,Q2 /4\n7,46279.5,0.25,2\nAnn,,1,\n"}, nil)
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	if err != nil {
		tb.Fatal(err)
	}
	parts := folder{}
	for _, part := range archive.File {
		text, _ := fs.ReadFile(archive, part.Name)
		parts[part.Name] = string(text)
	}
	delete(parts, "xl/theme/theme1.xml")
	return parts
}

// zipped returns an archive of the files, which it does not compress.
func (f folder) zipped() string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for name, text := range f {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = part.Write([]byte(text))
	}
	_ = archive.Close()
	return packed.String()
}

func TestALargeWorkbookUsesNoTemporaryFile(t *testing.T) {
	temporary, untouched := t.TempDir(), time.Unix(1e9, 0)
	t.Setenv("TMPDIR", temporary)
	if err := os.Chtimes(temporary, untouched, untouched); err != nil {
		t.Fatal(err)
	}
	parts := workbookParts(t)
	for _, name := range []string{sheetPart, "xl/sharedStrings.xml"} {
		parts[name] += strings.Repeat(" ", excelize.StreamChunkSize)
	}
	if data, _, err := (folder{"x.xlsx": parts.zipped()}).read(untagged); err != nil || data.Responses.Len() != 3 {
		t.Fatalf("got %+v, %v", data, err)
	}
	if info, err := os.Stat(temporary); err != nil || !info.ModTime().Equal(untouched) {
		t.Errorf("the temporary folder was written to (%v)", err)
	}
}

// FuzzWorkbook changes the parts of a workbook that hold its cells and their formats.
func FuzzWorkbook(f *testing.F) {
	parts := workbookParts(f)
	f.Add(parts[sheetPart], parts[stylesPart])
	f.Fuzz(func(t *testing.T, cells, formats string) {
		parts[sheetPart], parts[stylesPart] = cells, formats
		data, _, err := folder{"x.xlsx": parts.zipped()}.read(untagged)
		checkOutcome(t, data, err)
	})
}

// checkOutcome requires a message of one line, or a dataset that is sound.
func checkOutcome(t *testing.T, data *dataset.Dataset, err error) {
	t.Helper()
	if err != nil {
		if sdk.CodeOf(err) != sdk.CodeInvalid || strings.ContainsAny(err.Error(), "\r\n\x1b") {
			t.Fatalf("not a one-line message: %q", err)
		}
		return
	}
	for i, score := range data.Responses.Score {
		if !(score >= 0 && score <= 1) || data.Exercises[data.Responses.Exercise[i]].Undescribed {
			t.Fatalf("response %d of %+v", i, data)
		}
	}
}
