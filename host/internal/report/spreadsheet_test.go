package report

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

var oddStudents = []dataset.Student{{ID: "007", Name: "=1+1"}, {ID: "@a,b"}}

func TestWideCSV(t *testing.T) {
	want := "student,a,1/2,c,d,e\n007,0.8,0.42,0.1,0.5,\n\"'@a,b\",0.8,0.42,0.1,0.5,\n"
	if got := render(t, NewWideCSV, oddStudents...); got != want {
		t.Errorf("got %q", got)
	}
}

func TestXLSXKeepsTextAsText(t *testing.T) {
	book, err := excelize.OpenReader(strings.NewReader(render(t, NewXLSX, oddStudents...)))
	if err != nil {
		t.Fatal(err)
	}
	overview, _ := book.GetRows(overviewSheet)
	detail, _ := book.GetRows(detailSheet)
	if len(overview) != 3 || len(detail) != 11 ||
		!slices.Equal(overview[0], []string{"student", "name", "Angles", "分数", "c", "Area", "Sets"}) ||
		!slices.Equal(overview[1], []string{"007", "=1+1", "80%", "42%", "10%", "50%"}) ||
		!slices.Equal(detail[7], []string{
			"@a,b", "", "1/2", "分数", "0.123457", "0.42", "0.3", "0.55", "9", "2", "weak", "needs_work",
		}) {
		t.Errorf("got %q\nand %q", overview, detail)
	}
	if formula, _ := book.GetCellFormula(overviewSheet, "B2"); formula != "" {
		t.Errorf("a name became the formula %s", formula)
	}
}

func TestXLSXRefusesMoreRowsThanASheetHolds(t *testing.T) {
	large := &model.Diagnoses{Students: make([]dataset.Student, 1024), Concepts: make([]dataset.Concept, 1024)}
	if err := NewXLSX(io.Discard).Write(&analysis.Diagnoses{Diagnoses: large}); sdk.CodeOf(err) != sdk.CodeInvalid {
		t.Errorf("got %v", err)
	}
}

func TestXLSXTakesAnyNameAndUsesNoTemporaryFile(t *testing.T) {
	temporary, untouched := t.TempDir(), time.Unix(1e9, 0)
	t.Setenv("TMPDIR", temporary)
	if err := os.Chtimes(temporary, untouched, untouched); err != nil {
		t.Fatal(err)
	}
	longNamed := dataset.Student{ID: "long", Name: strings.Repeat("n", 40_000)}
	students := slices.Repeat([]dataset.Student{longNamed}, excelize.StreamChunkSize/70_000)
	const odd = " <a> & _x0041_x0042_\n"
	students[0].Name = odd
	content := render(t, NewXLSX, students...)
	if info, err := os.Stat(temporary); err != nil || !info.ModTime().Equal(untouched) {
		t.Errorf("the temporary folder was written to (%v)", err)
	}
	book, err := excelize.OpenReader(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	rows, _ := book.GetRows(overviewSheet)
	if len(rows) != 1+len(students) || rows[1][1] != odd || len(rows[2][1]) > excelize.TotalCellChars {
		t.Errorf("got %d rows, and the name %q", len(rows), rows[1][1])
	}
}
