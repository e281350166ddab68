package ingest_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
)

func TestTheStructureOfAWorkbookIsKept(t *testing.T) {
	const tab = "Data"
	merge := func(ranges ...string) func(*excelize.File) {
		return func(book *excelize.File) {
			for _, cells := range ranges {
				first, last, _ := strings.Cut(cells, ":")
				_ = book.MergeCell(tab, first, last)
			}
		}
	}
	formula := func(cell string) func(*excelize.File) {
		return func(book *excelize.File) {
			_ = book.SetCellValue(tab, cell, nil)
			_ = book.SetCellFormula(tab, cell, "1+0")
		}
	}
	set := func(values map[string]any) func(*excelize.File) {
		return func(book *excelize.File) {
			for cell, value := range values {
				_ = book.SetCellValue(tab, cell, value)
			}
		}
	}
	hide := func(book *excelize.File) { _ = book.SetRowVisible(tab, 3, false) }
	const plain = "Name,Q1,Q2,Total\nAda,1,0,1\nBo,0,0,0\n"
	for name, test := range map[string]struct {
		text   string
		adjust func(*excelize.File)
		format ingest.Format
		want   string
	}{
		"merged title, topic, class and absence": {
			text:   "Autumn quiz\nName,Class,Q1,Q2\nTopic,,add,\nAda,7,1,0\nBo,,absent,\n",
			adjust: merge("A1:D1", "C3:D3", "B4:B5", "C5:D5"),
			want:   "Q1[add] | Q2[add]\nAda [7] = 1 0\nBo [7] = absent absent",
		},
		"merged header": {
			text: "Name,Fractions,\n,Q1,Q2\nAda,1,0\n", adjust: merge("A1:A2", "B1:C1"),
			want: "Q1 | Q2\nAda = 1 0",
		},
		"merged above full marks": {
			text: "Name,Q1,Q2\n,2,4\nAda,1,1\n", adjust: merge("A1:A2"),
			want: "Q1/2 | Q2/4\nAda = 0.5 0.25",
		},
		"uncalculated total": {text: plain, adjust: formula("D2"), want: "Q1 | Q2\nAda = 1 0\nBo = 0 0"},
		"uncalculated name":  {text: plain, adjust: formula("A3"), want: "refused: formula_uncalculated"},
		"uncalculated mark": {
			text: plain, adjust: formula("B2"),
			want: "refused: formula_uncalculated [ignore_column=Q1]",
		},
		"uncalculated column": {
			text: "Name,Q1,Essay\nAda,1,1\n", adjust: formula("C2"),
			want: "refused: formula_uncalculated [ignore_column=Essay]",
		},
		"hidden row": {text: plain, adjust: hide, want: "Q1 | Q2\nAda = 1 0\nBo = 0 0"},
		"hidden row skipped": {
			text: plain, adjust: hide, format: ingest.Format{HiddenRows: "skip"},
			want: "Q1 | Q2\nAda = 1 0",
		},
		"long ids": {
			text: "id,Q1\na,1\nb,0\n", adjust: set(map[string]any{"A2": 2024010100011230, "A3": 2024010100011231}),
			want: "Q1\n#2024010100011230 = 1\n#2024010100011231 = 0",
		},
		"rounded ids": {
			text: "id,Q1\na,1\nb,0\n", adjust: set(map[string]any{"A2": 2024010100011230, "A3": 2024010100011230}),
			want: "refused: ids_rounded",
		},
		"a fraction that became a date": {
			text: plain, adjust: set(map[string]any{"B2": time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)}),
			want: "refused: mark_became_date",
		},
		"escaped text": {
			text: plain, adjust: set(map[string]any{"A2": "A & <B> _x0041_"}),
			want: "Q1 | Q2\nA & <B> A = 1 0\nBo = 0 0",
		},
	} {
		reading, err := folder{"x.xlsx": workbook(t, folder{tab: test.text}, test.adjust)}.open(test.format)
		if got := outcome(reading, err); got != test.want+"\n" {
			t.Errorf("%s: %v\n%swant\n%s", name, err, got, test.want)
		}
		isHidden := func(note message.Message) bool { return strings.HasPrefix(note.Code, "hidden_rows") }
		if strings.HasPrefix(name, "hidden") && !slices.ContainsFunc(reading.Notes, isHidden) {
			t.Errorf("%s: no note in %v", name, reading.Notes)
		}
	}
}

func TestAPictureIsRefusedByName(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n\x00\x00"
	empty := workbookParts(t)
	empty[sheetPart], empty["xl/media/image1.png"] = "<worksheet><sheetData/></worksheet>", png
	pictures := folder{"marks.png": png, "marks.csv": png, "marks.pdf": "%PDF-1.7", "marks.xlsx": empty.zipped()}
	for name, content := range pictures {
		_, err := folder{name: content}.open(ingest.Format{})
		if err == nil || message.Of(err).Code != "file_is_picture" || message.Of(err).Field != name {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAWorksheetThatIsCutShortIsRefused(t *testing.T) {
	parts := workbookParts(t)
	parts[sheetPart], _, _ = strings.Cut(parts[sheetPart], `<row r="3"`)
	if got := outcome(folder{"x.xlsx": parts.zipped()}.open(ingest.Format{})); got != "refused: not_a_workbook\n" {
		t.Errorf("got %s", got)
	}
}

func BenchmarkGradebook(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for row := range 10_001 {
		text.WriteString(strings.Replace(fmt.Sprintf("student%d", row), "student0", "student", 1))
		for column := range 50 {
			if row == 0 {
				fmt.Fprintf(&text, ",Q%d /4", column+1)
			} else {
				fmt.Fprintf(&text, ",%d", random.IntN(5))
			}
		}
		text.WriteString("\n")
	}
	files := folder{"x.csv": text.String(), "x.xlsx": workbook(b, folder{"Data": text.String()}, nil)}
	for name, content := range files {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := (folder{name: content}).open(ingest.Format{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTabsThatAreClassesSitTheWorkbooksQuiz(t *testing.T) {
	tabs := folder{"7A": "Name,Q1,Q2\nAda,1,0\nBo,0,0\n", "7B": "Name,Q1,Q2\nCy,1,1\nDi,0,1\n"}
	files := fstest.MapFS{"week1.xlsx": {Data: []byte(workbook(t, tabs, nil))}}
	data, _, err := ingest.Read(files, ingest.Options{Untagged: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(data.Quizzes) != 1 || len(data.Quizzes[0].Sittings) != 2 {
		t.Errorf("got %+v", data.Quizzes)
	}
}
